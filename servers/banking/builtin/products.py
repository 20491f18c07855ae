"""Larkspur Bank's accounts and credit cards, each with the text of its document."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Checking:
    name: str
    minimum_balance: int
    atm_rebate_cap: int
    expedited_fee: int
    rush_fee: int

    @property
    def description(self) -> str:
        rebate = f"up to ${self.atm_rebate_cap} a calendar month" if self.atm_rebate_cap else "none"
        return (
            f"{self.name} is a personal checking account with a debit card.\n\n"
            f"- Minimum balance to avoid a service charge: ${self.minimum_balance:,}\n"
            f"- Rebate of other banks' ATM fees: {rebate}\n"
            f"- Debit card delivery: STANDARD free, EXPEDITED ${self.expedited_fee}, RUSH ${self.rush_fee}"
        )


@dataclass(frozen=True)
class Savings:
    name: str
    minimum_balance: int
    apy: float

    @property
    def description(self) -> str:
        return (
            f"{self.name} is a personal savings account. It has no debit card.\n\n"
            f"- Interest rate: {self.apy:.2f}% APY\n"
            f"- Least opening deposit, and minimum balance to avoid a service charge: ${self.minimum_balance:,}"
        )


@dataclass(frozen=True)
class Card:
    name: str
    annual_fee: int
    bonus_category: str
    bonus_rate: int
    most_increase_percent: int
    expedited: bool

    @property
    def description(self) -> str:
        return (
            f"The {self.name} is a personal credit card.\n\n"
            f"- Annual fee: ${self.annual_fee}\n"
            f"- Rewards: {self.bonus_rate} points a dollar in the category {self.bonus_category}, 1 in all others\n"
            f"- Largest credit limit increase at one time: {self.most_increase_percent}% of the present limit\n"
            f"- Expedited shipping of a replacement card: {'free on request' if self.expedited else 'not offered'}"
        )


CHECKING = (
    Checking("Everyday Checking", minimum_balance=100, atm_rebate_cap=0, expedited_fee=12, rush_fee=30),
    Checking("Wayfarer Checking", minimum_balance=750, atm_rebate_cap=10, expedited_fee=6, rush_fee=22),
    Checking("Keystone Checking", minimum_balance=1500, atm_rebate_cap=16, expedited_fee=0, rush_fee=14),
)
SAVINGS = (
    Savings("Acorn Savings", minimum_balance=50, apy=1.5),
    Savings("Sapling Savings", minimum_balance=2500, apy=2.75),
    Savings("Old Oak Savings", minimum_balance=7500, apy=3.6),
)
CARDS = (
    Card("Pebble Card", 0, "Groceries", 2, most_increase_percent=20, expedited=False),
    Card("Meadow Card", 0, "Fuel", 3, most_increase_percent=25, expedited=False),
    Card("Harbor Card", 60, "Dining", 3, most_increase_percent=30, expedited=False),
    Card("Compass Card", 120, "Travel", 4, most_increase_percent=40, expedited=True),
    Card("Summit Card", 240, "Travel", 6, most_increase_percent=50, expedited=True),
)
_ALL: tuple[Checking | Savings | Card, ...] = (*CHECKING, *SAVINGS, *CARDS)
PRODUCTS = {product.name: product for product in _ALL}
