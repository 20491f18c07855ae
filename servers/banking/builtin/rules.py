"""Larkspur Bank's limits and fees, and the decisions that follow from them. The documents quote these figures."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal

from servers.banking.builtin.products import Card, Checking

BANK = {"name": "Larkspur Bank", "site": "larkspur.example.com"}
NOW = datetime(2026, 2, 17, 10, 15)
MONTHS = (datetime(2025, 10, 1), datetime(2025, 11, 1), datetime(2025, 12, 1), datetime(2026, 1, 1))
"""Those that have a statement."""
YEAR = 365

DAILY_TRANSFER_LIMIT = 10_000
LEAST_AGE_TO_CLOSE = 90
NEW_ACCOUNT_DAYS = 30
CHECK_LIMIT, NEW_ACCOUNT_CHECK_LIMIT = 5_000, 1_000
OVERDRAFT_FEE, DAYS_BETWEEN_REFUNDS = 28, 90
FREE_COPIES, COPY_FEE = 2, 6

LATE_FEE, CLEAN_PAYMENTS = 32, 5
LEAST_AGE_FOR_WAIVER, WAIVER_ENDS = 730, "02/28/2027"
MOST_REFERRALS = 3
LEAST_AGE_FOR_INCREASE, DAYS_BETWEEN_INCREASES, MOST_UTILIZATION, ON_TIME_PAYMENTS = 180, 120, 70, 3

DESIGN_FEES = {"CLASSIC": 0, "PREMIUM": 8, "CUSTOM": 20}
FREE_REPLACEMENTS, EXCESS_REPLACEMENT_FEE = 2, 15
LEAST_AGE_FOR_DAILY_LIMIT = 60

DISPUTE_DAYS, LARGEST_DISPUTE = 60, 5_000
MOST_PROVISIONAL_CREDIT, MOST_EARLIER_DISPUTES = 500, 1
PROMPT_REPORT_DAYS, PROMPT_LIABILITY, LATE_LIABILITY = 2, 50, 500


def within(days: int, ages: Iterable[int]) -> int:
    """How many of the events, each given by its age in days, fall within that many days."""
    return sum(age <= days for age in ages)


def check_limit(account_age: int) -> int:
    return NEW_ACCOUNT_CHECK_LIMIT if account_age < NEW_ACCOUNT_DAYS else CHECK_LIMIT


def monthly_interest(opening_balance: float, apy: float) -> float:
    interest = Decimal(str(opening_balance)) * Decimal(str(apy)) / 1200
    return float(interest.quantize(Decimal("0.01"), ROUND_HALF_UP))


def copy_fee(month: datetime, delivery: str) -> int:
    return COPY_FEE if delivery == "mail" and month not in MONTHS[-FREE_COPIES:] else 0


def points(card: Card, category: str, amount: float) -> int:
    return int(amount) * (card.bonus_rate if category == card.bonus_category else 1)


def delivery_fee(product: Checking, option: str) -> int:
    return {"STANDARD": 0, "EXPEDITED": product.expedited_fee, "RUSH": product.rush_fee}[option]


def liability(amount: float, days_since_noticed: int) -> float:
    return min(amount, PROMPT_LIABILITY if days_since_noticed <= PROMPT_REPORT_DAYS else LATE_LIABILITY)


@dataclass(frozen=True)
class Standing:
    """What a request for a higher credit limit is decided on."""

    age: int
    days_since_increase: int | None
    open_dispute: bool
    card_in_transit: bool
    past_due: bool
    utilization: int
    on_time_payments: int
    percent_asked: int

    def denial_reason(self, card: Card) -> str | None:
        failed = {
            "insufficient_account_age": self.age < LEAST_AGE_FOR_INCREASE,
            "cooldown_period_active": (self.days_since_increase or YEAR) <= DAYS_BETWEEN_INCREASES,
            "pending_disputes": self.open_dispute,
            "pending_replacement_card": self.card_in_transit,
            "past_due_balance": self.past_due,
            "high_utilization": self.utilization > MOST_UTILIZATION,
            "insufficient_payment_history": self.on_time_payments < ON_TIME_PAYMENTS,
            "requested_amount_exceeds_limit": self.percent_asked > card.most_increase_percent,
        }
        return next((reason for reason, fails in failed.items() if fails), None)
