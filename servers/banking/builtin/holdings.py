"""Giving a task's customer accounts, cards and a past. What is not specified is left to chance."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from servers.banking.accounts import TRANSACTIONS
from servers.banking.builtin import rules
from servers.banking.builtin.products import CARDS, CHECKING, SAVINGS, Card, Checking, Savings
from servers.banking.builtin.rules import MONTHS, NOW
from servers.banking.dates import written
from servers.banking.debit_cards import pin_digest
from servers.banking.money import balance, dollars
from servers.core.generation.people import digits
from servers.core.generation.scenarios import Draft
from servers.core.state.store import Record

_NICKNAMES = {
    "checking": ("Household", "Bills", "Daily Spending", "Side Jobs", "Allowance", "Workshop", "Rent", "Errands"),
    "savings": ("Rainy Day", "New Roof", "Big Trip", "Tuition", "Wedding", "Nest Egg", "Next Car", "Sabbatical"),
}
_BILLERS = ("RIVERSIDE WATER", "NORTHERN POWER", "BEACON INTERNET")
_EVERYDAY_SHOPS = (("Corner Pantry", "Groceries"), ("Pump & Go", "Fuel"), ("Noodle Loft", "Dining"))
SHOPS = ("Brightwater Audio", "Kestrel Outfitters", "Tin Roof Furniture", "Halcyon Cameras", "Fable Street Books")
"""Those that requests are about. No other purchase is made there."""


def day_of(age: int) -> datetime:
    return NOW - timedelta(days=age)


def ago(days: int) -> str:
    return written(day_of(days))


def days_since(day: datetime) -> int:
    return (NOW - day).days


def cents(draft: Draft, least: int, most: int) -> float:
    """An amount of dollars and cents."""
    return draft.rng.randrange(least * 100, most * 100) / 100


def new_pin(draft: Draft) -> str:
    """Never a run or one digit repeated, since the first two digits are not neighbours."""
    return draft.rng.choice(("27", "40", "58", "73", "91")) + digits(draft.rng, 2)


def add(draft: Draft, table: str, id_field: str, prefix: str, **fields: object) -> Record:
    key = draft.new_key(table, lambda: f"{prefix}_{draft.rng.getrandbits(40):010x}")
    return draft.add(table, key, {id_field: key, **fields})


def _held(draft: Draft, table: str, field: str) -> list[str]:
    return [r[field] for r in draft.records.get(table, {}).values() if r["user_id"] == draft.customer["user_id"]]


def bank_account(draft: Draft, account_class: str, product: str, funds: float, age: int) -> Record:
    taken = _held(draft, "accounts", "nickname")
    fields = {
        "user_id": draft.customer["user_id"],
        "class": account_class,
        "level": product,
        "nickname": draft.rng.choice([name for name in _NICKNAMES[account_class] if name not in taken]),
        "date_opened": ago(age),
        "status": "OPEN",
        "current_holdings": f"{funds:.2f}",
        "history_starts": ago(min(age, days_since(MONTHS[0]))),
        "balance_brought_forward": f"{funds:.2f}",
    }
    return add(draft, "accounts", "account_id", "chk" if account_class == "checking" else "sav", **fields)


def checking(draft: Draft, product: Checking | None = None, funds: float | None = None, age: int = 0) -> Record:
    """An account that started with `funds`, and has spent under $200 of them since."""
    rng = draft.rng
    age = age or rng.randint(400, 2500)
    account = bank_account(
        draft, "checking", (product or rng.choice(CHECKING)).name, funds or cents(draft, 3000, 9000), age
    )
    for biller in rng.sample(_BILLERS, 2):
        post(draft, account, rng.randint(1, min(age, 130)), biller, -cents(draft, 8, 95), "bill_payment")
    return account


def savings(
    draft: Draft, product: Savings | None = None, funds: float | None = None, last_apy: float | None = None
) -> Record:
    """An account that has been paid interest each month: in the last one at `last_apy`, if that is given."""
    product = product or draft.rng.choice(SAVINGS)
    funds = funds or product.minimum_balance + cents(draft, 1500, 6000)
    account = bank_account(draft, "savings", product.name, funds, draft.rng.randint(400, 2500))
    for following in (*MONTHS[1:], NOW.replace(day=1)):
        apy = last_apy if last_apy and following > MONTHS[-1] else product.apy
        interest = rules.monthly_interest(balance(account), apy)
        post(draft, account, days_since(following) + 1, f"INTEREST AT {apy:.2f}% APY", interest, "interest")
    return account


def post(draft: Draft, account: Record, age: int, description: str, amount: float, kind: str) -> Record:
    account["current_holdings"] = f"{balance(account) + amount:.2f}"
    fields = {"date": ago(age), "description": description, "amount": float(amount), "type": kind, "status": "posted"}
    return add(draft, TRANSACTIONS, "transaction_id", "btxn", account_id=account["account_id"], **fields)


def debit_card(draft: Draft, account: Record, pin: str | None = None, **state: object) -> Record:
    fields = {
        "account_id": account["account_id"],
        "user_id": account["user_id"],
        "cardholder_name": draft.customer["name"].upper(),
        "last_4_digits": digits(draft.rng, 4),
        "cvv": digits(draft.rng, 3),
        "status": "ACTIVE",
        "issue_date": account["date_opened"],
        "issue_reason": "new_account",
        "expiration_date": f"{draft.rng.choice(('03', '05', '08', '10'))}/31/{draft.rng.randint(2027, 2030)}",
        "daily_atm_limit": draft.rng.choice((300, 400, 600, 800)),
        "daily_purchase_limit": draft.rng.choice((1500, 2000, 3000)),
    }
    card = add(draft, "debit_cards", "card_id", "dbc", **fields | state)
    card["pin_digest"] = pin_digest(card["card_id"], pin or new_pin(draft))
    return card


def unheld_card(draft: Draft, among: Sequence[Card] = CARDS) -> Card:
    """A product that the customer does not have yet, so that its name identifies one card."""
    taken = _held(draft, "credit_card_accounts", "card_type")
    return draft.rng.choice([card for card in among if card.name not in taken])


def credit_card(draft: Draft, product: Card, age: int = 0, late: Sequence[int] = (), **state: object) -> Record:
    """A card with one purchase and up to seven monthly payments. `late` names the late ones, 0 being the latest."""
    age = age or draft.rng.randint(400, 2000)
    fields = {
        "user_id": draft.customer["user_id"],
        "card_type": product.name,
        "status": "ACTIVE",
        "account_status": "CURRENT",
        "date_of_account_open": ago(age),
        "credit_limit": dollars(draft.rng.randrange(4000, 12_001, 1000)),
        "current_balance": dollars(cents(draft, 700, 2400)),
    }
    card = add(draft, "credit_card_accounts", "account_id", "cc", **fields | state)
    for months_back in range(min(7, age // 31)):
        payment = {
            "payment_date": ago(9 + 30 * months_back),
            "amount": dollars(draft.rng.randrange(80, 600)),
            "status": "LATE" if months_back in late else "ON_TIME",
        }
        add(draft, "payment_history", "payment_id", "pay", **of_card(card), **payment)
    shop, category = draft.rng.choice(_EVERYDAY_SHOPS)
    amount = cents(draft, 8, 95)
    charge(draft, card, draft.rng.randint(10, 50), shop, amount, category, rules.points(product, category, amount))
    return card


def of_card(card: Record) -> Record:
    """The two fields by which records and tools name a credit card."""
    return {"credit_card_account_id": card["account_id"], "user_id": card["user_id"]}


def charge(
    draft: Draft,
    card: Record,
    age: int,
    shop: str,
    amount: float,
    category: str = "Shopping",
    points: int | None = None,
) -> Record:
    fields = {
        "credit_card_type": card["card_type"],
        "merchant_name": shop,
        "transaction_amount": dollars(amount),
        "transaction_date": ago(age),
        "category": category,
        "status": "COMPLETED",
        "rewards_earned": f"{int(amount) if points is None else points} points",
    }
    return add(draft, "credit_card_transaction_history", "transaction_id", "txn", **of_card(card), **fields)


def past_dispute(draft: Draft, card: Record, age: int, status: str) -> Record:
    disputed = charge(draft, card, age + 5, "Parcel Post Outlet", cents(draft, 20, 150))
    fields = {"transaction_id": disputed["transaction_id"], "submitted_at": ago(age), "status": status}
    return add(draft, "transaction_disputes", "dispute_id", "dsp", **of_card(card), **fields)


def past_replacement(draft: Draft, card: Record, status: str) -> Record:
    fields = {"reason": "damaged", "order_date": ago(4 if status == "SHIPPED" else 100), "status": status}
    return add(draft, "credit_card_orders", "order_id", "ccord", **of_card(card), **fields)
