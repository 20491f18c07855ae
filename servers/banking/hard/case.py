"""What every hard scenario is built with: a customer with a past, and a problem in which that past matters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from servers.banking.builtin.credit_cards import read_charges
from servers.banking.builtin.holdings import add, ago, bank_account, cents, charge, day_of, post
from servers.banking.builtin.steps import use
from servers.banking.hard.catalog import CARDS, CHECKING, MERCHANTS, PAYEES, SAVINGS
from servers.banking.hard.grants import BILL_DAYS, PAYROLL_DAYS, PURCHASE_DAYS, amended_employers
from servers.banking.hard.terms import Terms, facts_of, holdings_of, product_of, town_of
from servers.banking.money import dollars
from servers.core.generation.scenarios import Draft, action
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest

CLOSED_DAYS = 52
PRODUCTS_PROCEDURE = "Moving money and opening and closing products"


class Solution(NamedTuple):
    actions: list[Action]
    outcome: str
    """The actions in words. Two solutions with the same outcome are the same."""
    working: list[str]


class Problem(NamedTuple):
    script: ScriptedRequest
    procedure: str
    solve: Callable[[Terms], Solution | None]
    """None means that the case has no single right outcome."""
    idle_cards: Sequence[Record] = ()
    """The customer may ask to close one as well. With none, they may ask to open an account."""


@dataclass
class Case:
    draft: Draft

    def __post_init__(self) -> None:
        """Every customer has a main account, an employer, bills, a closed account and referrals."""
        draft, rng = self.draft, self.draft.rng
        self.main = self.checking(cents(draft, 1500, 3000))
        former, self.employer = rng.sample(amended_employers(), 2)
        last_pay = PAYROLL_DAYS + rng.choice((-3, 4, 9))
        for age, employer in ((last_pay, former), (last_pay - 30, self.employer)):
            post(draft, self.main, age, employer, cents(draft, 1800, 2600), "direct_deposit")
        for payee, first in zip(rng.sample(PAYEES, 2), (BILL_DAYS + 3, rng.choice((48, BILL_DAYS - 2))), strict=True):
            for age in (first, rng.randint(3, 30)):
                post(draft, self.main, age, payee, -cents(draft, 20, 140), "bill_payment")
        self.closed = self.checking(cents(draft, 600, 900))
        self.closed.update(status="CLOSED", date_closed=ago(CLOSED_DAYS))
        for _ in range(rng.randint(1, 3)):
            status = rng.choice(("COMPLETE", "COMPLETE", "NO_PROGRESS"))
            fields = {
                "referred_account_type": rng.choice(CARDS),
                "referral_status": status,
                "date": ago(rng.randint(150, 390)),
            }
            add(draft, "referrals", "referral_id", "ref", referrer_id=draft.customer["user_id"], **fields)

    def checking(self, funds: float) -> Record:
        return bank_account(self.draft, "checking", self.unheld(CHECKING)[0], funds, self.draft.rng.randint(420, 2500))

    def savings(self, least: int, most: int) -> Record:
        funds, age = cents(self.draft, least, most), self.draft.rng.randint(420, 2500)
        return bank_account(self.draft, "savings", self.unheld(SAVINGS)[0], funds, age)

    def card(self, owed: float = 0) -> Record:
        fields = {
            "user_id": self.draft.customer["user_id"],
            "card_type": self.unheld(CARDS)[0],
            "status": "ACTIVE",
            "date_of_account_open": ago(self.draft.rng.randint(420, 2500)),
            "credit_limit": dollars(15_000),
            "current_balance": dollars(owed),
        }
        return add(self.draft, "credit_card_accounts", "account_id", "cc", **fields)

    def shop(self, cards: Sequence[Record]) -> None:
        """A few purchases in one category, which may be just enough for a benefit."""
        rng = self.draft.rng
        category = rng.choice(list(MERCHANTS))
        for age in (PURCHASE_DAYS + rng.choice((-9, -2, 3)), rng.randint(25, 35), rng.randint(12, 24)):
            card, amount = rng.choice(cards), cents(self.draft, 15, 90)
            points = int(amount) * self.billed().points(card["card_type"], category, day_of(age))
            charge(self.draft, card, age, rng.choice(MERCHANTS[category]), amount, category, points)

    def cards(self) -> dict[str, Record]:
        return {card["card_type"]: card for card in self.draft.records.get("credit_card_accounts", {}).values()}

    def terms(self) -> Terms:
        """As the records stand now."""
        products = [product_of(holding) for holding in holdings_of(self.draft.records) if holding["status"] != "CLOSED"]
        return Terms(town_of(self.draft.customer), products, facts_of(self.draft.customer, self.draft.records))

    def billed(self) -> Terms:
        """What the bank's systems went by: the sheets, and no benefit."""
        return Terms(town_of(self.draft.customer), products=())

    def look_ups(self) -> Iterator[Action]:
        yield action("get_referrals_by_user", user_id=self.draft.customer["user_id"])
        yield read_charges(self.draft)
        for account in self.draft.records["accounts"].values():
            yield from use("get_bank_account_transactions_9173", account_id=account["account_id"])

    def unheld(self, products: Sequence[str]) -> list[str]:
        """Those that the customer has never had, in any order."""
        taken = set(map(product_of, holdings_of(self.draft.records)))
        return [product for product in self.draft.rng.sample(products, len(products)) if product not in taken]
