"""The terms that apply to one customer: each product's sheet, and the benefits that their records qualify them for."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

from servers.banking.accounts import TRANSACTIONS
from servers.banking.builtin.holdings import days_since
from servers.banking.builtin.rules import NOW
from servers.banking.dates import parsed
from servers.banking.hard.catalog import REGIONS, STATES, TOPICS
from servers.banking.hard.grants import BILL_DAYS, PAYROLL_DAYS, PURCHASE_DAYS, Grant, offering
from servers.banking.hard.sheets import in_force
from servers.core.state.store import Database, Record

_TOPIC_OF = {
    (subject, term): name for name, topic in TOPICS.items() for subject in topic.subjects for term in topic.choices
}


def holdings_of(records: Database) -> list[Record]:
    return [*records.get("accounts", {}).values(), *records.get("credit_card_accounts", {}).values()]


def product_of(holding: Record) -> str:
    return str(holding.get("level") or holding["card_type"])


def town_of(customer: Record) -> str:
    return str(customer["address"].split(", ")[-2])


def facts_of(customer: Record, records: Database) -> frozenset[str]:
    """What grants go by, apart from the products held. All of the records must be this customer's."""

    def recent(table: str, date: str, days: int) -> list[Record]:
        return [record for record in records.get(table, {}).values() if days_since(parsed(record[date])) <= days]

    holdings = holdings_of(records)
    born = parsed(customer["date_of_birth"])
    age = NOW.year - born.year - ((NOW.month, NOW.day) < (born.month, born.day))
    employers = [t["description"] for t in recent(TRANSACTIONS, "date", PAYROLL_DAYS) if t["type"] == "direct_deposit"]
    paid = Counter(t["description"] for t in recent(TRANSACTIONS, "date", BILL_DAYS) if t["type"] == "bill_payment")
    payees = [payee for payee, times in paid.items() if times >= 2]
    purchases = recent("credit_card_transaction_history", "transaction_date", PURCHASE_DAYS)
    first = min(parsed(holding.get("date_opened") or holding["date_of_account_open"]) for holding in holdings)
    referred = sum(referral["referral_status"] == "COMPLETE" for referral in records.get("referrals", {}).values())
    facts = {
        "town": [town_of(customer)],
        "state": [STATES[town_of(customer)]],
        "age": ["older"] * (age >= 60) + ["younger"] * (age < 35),
        "history": ["long"] * (first.year < 2021) + ["ambassador"] * (referred >= 2),
        "held": [product_of(holding).split()[0] for holding in holdings if holding["status"] == "CLOSED"],
        "employer": employers,
        "trade": [employer.split()[-1] for employer in employers],
        "payee": payees,
        "cause": [payee.split()[-1] for payee in payees],
        "buys": [category for category, times in Counter(t["category"] for t in purchases).items() if times >= 3],
    }
    return frozenset(f"{kind}:{value}" for kind, values in facts.items() for value in values)


@lru_cache(maxsize=1024)
def _holding(products: tuple[str, ...]) -> frozenset[str]:
    """The facts that follow from the products held: each name, each word of one, and the words that three share."""
    words = Counter(word for name in products for word in name.split())
    threes = [f"3 {word}" for word, times in words.items() if times >= 3]
    return frozenset(f"holds:{name}" for name in (*products, *words, *threes))


@dataclass
class Terms:
    """It notes each document that it reads, and these become the task's."""

    town: str
    products: Collection[str]
    """Those that the customer holds open."""
    facts: frozenset[str] = frozenset()
    widened: dict[str, str] = field(default_factory=dict)
    """Facts that only count as true because of a guide, with its title."""
    lapsed: dict[str, str] = field(default_factory=dict)
    """Products that do not count as held because of a guide, with its title."""
    unread: Collection[str] = ()
    """Documents to overlook, to see what mistake that leads to."""
    sheets: dict[str, None] = field(default_factory=dict, init=False)
    extras: dict[str, tuple[str, ...]] = field(default_factory=dict, init=False)
    """The grants and bulletins that bear on the case, each with the titles that belong together with it."""

    def __post_init__(self) -> None:
        self.region = next(region for region, towns in REGIONS.items() if self.town in towns)
        widened = {fact for fact, guide in self.widened.items() if guide not in self.unread}
        held = tuple(name for name in self.products if name not in self.lapsed or self.lapsed[name] in self.unread)
        self._true = self.facts | _holding(held) | widened
        self._granted: dict[tuple[str, str], list[tuple[Grant, float]]] = {}
        self.extras.update({guide: (guide,) for guide in self.lapsed.values()})

    def stated(self, subject: str, term: str, day: datetime = NOW) -> Any:
        """A term as the sheet of a product or region gives it."""
        edition = in_force(subject, _TOPIC_OF[subject, term], self.region, day)
        self.sheets[edition.title] = None
        return edition.terms[term]

    def benefit(self, name: str, term: str, day: datetime = NOW) -> float:
        if (term, name) not in self._granted:
            self._granted[term, name] = [offer for offer in offering(term, name) if offer[0].needs <= self._true]
            for grant, _ in self._granted[term, name]:
                titles = (grant.title, *grant.bulletins)
                guides = [self.widened[fact] for fact in grant.needs - self.facts if fact in self.widened]
                self.extras.update(dict.fromkeys(titles, (*guides, *titles)))
        return sum(amount * grant.times(day, self.unread) for grant, amount in self._granted[term, name])

    def figure(self, subject: str, term: str, day: datetime = NOW) -> float:
        return max(round(float(self.stated(subject, term, day)) + self.benefit(subject, term, day), 2), 0)

    def amended(self, bulletin: str) -> bool:
        """Whether a bulletin that amends a procedure is heeded."""
        self.extras[bulletin] = (bulletin,)
        return bulletin not in self.unread

    def points(self, card: str, category: str, day: datetime) -> int:
        """What a dollar earns."""
        own = self.stated(card, "points", day) if self.stated(card, "category", day) == category else 1
        return int(own + self.benefit(category, "points", day))
