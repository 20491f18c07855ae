"""What every hard scenario is built with: the customer's holdings, and the terms that apply to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from servers.banking.builtin.holdings import bank_account, card_account, cents, post
from servers.banking.builtin.library import document_id
from servers.banking.builtin.rules import NOW
from servers.banking.builtin.steps import use
from servers.banking.dates import parsed
from servers.banking.hard.catalog import BANK, CARDS, CHECKING, REGIONS, SAVINGS
from servers.banking.hard.rules import LEVELS, Level
from servers.banking.hard.sheets import editions, in_force
from servers.banking.money import balance
from servers.core.generation.scenarios import Draft, Request
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest


@dataclass
class Case:
    """One customer's case. It notes each document that is read to decide it, and these become the task's."""

    draft: Draft
    titles: list[str] = field(default_factory=list)
    working: list[str] = field(default_factory=list)
    """How the right outcome is reached, for whoever reads a failed episode."""

    def read(self, *titles: str) -> None:
        self.titles += titles

    @property
    def region(self) -> str:
        state = self.draft.customer["address"].split()[-2]
        return next(region for region, states in REGIONS.items() if state in states)

    def peek(self, subject: str, topic: str, day: datetime = NOW) -> dict[str, Any]:
        """Terms that help to set the case up, and that the agent need not read."""
        return in_force(subject, topic, self.region, day).terms

    def terms(self, subject: str, topic: str, day: datetime = NOW) -> dict[str, Any]:
        if subject in REGIONS or editions(subject, topic)[-1].regions:
            self.read("Regions and their states")
        edition = in_force(subject, topic, self.region, day)
        self.read(edition.title)
        return edition.terms

    def regional(self, topic: str, day: datetime = NOW) -> dict[str, Any]:
        return self.terms(self.region, topic, day)

    def level(self) -> Level:
        """The relationship level. Ask for it only once the balances are final."""
        self.read("Relationship levels")
        deposits, least = sum(map(balance, self.held("accounts"))), self.terms(BANK, "relationship level thresholds")
        name = next((name for name in ("Signature", "Preferred") if deposits >= least[name]), "Member")
        self.working.append(f"Deposits of ${deposits:.2f} make the customer's level {name}.")
        return LEVELS[name]

    def bonus(self, holding: Record, savings: str, day: datetime = NOW) -> float:
        """What a checking account or a credit card adds to the rate of a savings product."""
        opened = parsed(holding.get("date_opened") or holding["date_of_account_open"])
        if holding["status"] == "CLOSED" or opened > day.replace(day=1):
            return 0
        terms = self.terms(holding.get("level") or holding["card_type"], "savings bonus", day)
        return float(terms["bonus"]) if savings.split()[0] in terms["families"] else 0

    def apy(self, savings: str, day: datetime = NOW) -> float:
        """The whole rate that this customer earns on a savings product."""
        self.read("How a savings rate is made up")
        checking = [account for account in self.held("accounts") if account["class"] == "checking"]
        offer, apy = self.regional("savings offer", day), float(self.terms(savings, "interest rate", day)["apy"])
        for holdings in (checking, self.held("credit_card_accounts")):
            apy += max((self.bonus(holding, savings, day) for holding in holdings), default=0)
        return round(apy + float(offer["supplement"] if offer["tier"] in savings.split() else 0), 2)

    def held(self, table: str) -> list[Record]:
        records = self.draft.records.get(table, {}).values()
        return [record for record in records if record["user_id"] == self.draft.customer["user_id"]]

    def checking(self, product: str | None = None, funds: float | None = None, age: int = 0) -> Record:
        return self._account("checking", product or self._unheld(CHECKING), funds, age)

    def savings(self, product: str | None = None, funds: float | None = None) -> Record:
        return self._account("savings", product or self._unheld(SAVINGS), funds, age=0)

    def card(self, product: str | None = None, age: int = 0, late: Sequence[int] = (), **state: object) -> Record:
        return card_account(self.draft, product or self._unheld(CARDS), age, late, **state)

    def pending(self, account: Record, description: str, amount: float) -> None:
        """A transaction of yesterday that is not in the balance yet."""
        before, kind = account["current_holdings"], "bill_payment" if amount < 0 else "check_deposit"
        post(self.draft, account, 1, description, amount, kind)["status"] = "pending"
        account["current_holdings"] = before

    def _account(self, account_class: str, product: str, funds: float | None, age: int) -> Record:
        funds, age = funds or cents(self.draft, 6500, 9000), age or self.draft.rng.randint(400, 2500)
        return bank_account(self.draft, account_class, product, funds, age)

    def _unheld(self, products: Sequence[str]) -> str:
        taken = [account["level"] for account in self.held("accounts")]
        taken += [card["card_type"] for card in self.held("credit_card_accounts")]
        return self.draft.rng.choice([product for product in products if product not in taken])

    def request(self, script: ScriptedRequest, actions: list[Action], *tags: str) -> Request:
        """Both kinds of user get the same words, which hold every preference that decides the outcome."""
        goal = f'This is your request. You state all of it at once, with every figure and condition: "{script.say}" '
        if script.second_thought:
            goal += f'When you are first asked to confirm anything, you change your mind: "{script.second_thought}" '
        return Request(
            goal=goal + "You leave the sums to the agent, and accept what it finds in the records and the rules.",
            script=script.model_copy(update={"trusts_agent": True}),
            actions=actions,
            documents=[document_id(title) for title in dict.fromkeys(self.titles)],
            tags=[*tags, *(["change_of_mind"] if script.second_thought else [])],
            effort=5,
            solution=" ".join(self.working),
        )


def read_transactions(accounts: Sequence[Record]) -> Iterator[Action]:
    for account in accounts:
        yield from use("get_bank_account_transactions_9173", account_id=account["account_id"])


def figures(by_name: dict[str, Any]) -> str:
    return ", ".join(f"{name} {figure}" for name, figure in by_name.items())
