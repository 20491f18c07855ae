"""Credit card accounts: looking them up, replacing the card, crediting, flagging and closing them."""

from typing import Literal

from servers.banking.checks import check, not_null, one_of
from servers.banking.dates import today
from servers.banking.discovery import discoverable
from servers.banking.ids import decimal_digits, digest, free_id
from servers.banking.listings import listing, look_up, search_term
from servers.banking.money import dollars
from servers.banking.records import as_passed, bank, find, insert, insert_or_refuse
from servers.core import World, tool
from servers.core.state.store import Record

ReplacementReason = Literal["fraud_suspected", "lost", "stolen", "damaged", "expired", "other"]
ClosureReason = Literal[
    "annual_fee",
    "not_using_card",
    "found_better_card",
    "unhappy_with_rewards",
    "simplifying_finances",
    "negative_experience",
    "other",
]
CreditReason = Literal[
    "goodwill_adjustment",
    "promotional_credit",
    "annual_fee_reversal",
    "late_fee_reversal",
    "interest_charge_reversal",
    "dispute_resolution",
    "price_match",
    "retention_offer",
    "error_correction",
    "other",
]
Flag = Literal["annual_fee_waived", "promotional_apr", "rewards_bonus", "other"]
FlagReason = Literal["retention_offer", "loyalty_benefit", "promotional", "error_correction", "other"]


def find_credit_card(world: World, card_id: str) -> Record:
    return find(world, "credit_card_accounts", card_id, "credit card account")


def last_four(card_id: str) -> str:
    return decimal_digits(digest("card_last4", card_id, length=64), 4)


def _search_for_card(world: World, card_id: str) -> Record:
    """Where its search breaks, tau2-bench takes the card for found and goes on."""
    term = search_term(world, card_id)
    return {} if term is None else find_credit_card(world, term)


@tool("read")
def get_credit_card_accounts_by_user(world: World, user_id: str) -> str:
    """List a customer's credit card accounts, with balances and reward points.

    Args:
        user_id: The customer's user id.
    """
    return look_up(world, "credit_card_accounts", "user_id", user_id)


@tool("read")
def get_credit_card_transactions_by_user(world: World, user_id: str) -> str:
    """List the transactions on all of a customer's credit cards.

    Args:
        user_id: The customer's user id.
    """
    return look_up(world, "credit_card_transaction_history", "user_id", user_id)


@discoverable("read", "user", blanks_allowed=True)
def get_card_last_4_digits(world: World, credit_card_account_id: str) -> str:
    """Show the last four digits of a credit card's number.

    Args:
        credit_card_account_id: The card's account.
    """
    _search_for_card(world, credit_card_account_id)
    return f"The card's last 4 digits are {last_four(credit_card_account_id)}."


@discoverable("write")
def order_replacement_credit_card_7291(
    world: World,
    credit_card_account_id: str,
    user_id: str,
    shipping_address: str,
    reason: ReplacementReason,
    expedited_shipping: bool = False,
) -> str:
    """Order a replacement credit card. This cancels the old card.

    Args:
        credit_card_account_id: The card's account.
        user_id: The cardholder.
        shipping_address: Where to send the new card.
        reason: Why it is being replaced.
        expedited_shipping: True for 2-3 business days in place of 7-10.
    """
    order = as_passed(locals())
    one_of(reason, ReplacementReason)
    card = _search_for_card(world, credit_card_account_id)
    key = "ccord_" + digest("credit_card_order", credit_card_account_id, user_id, reason)
    order.update(order_id=key, order_date=today(world), status="ORDERED", old_card_cancelled=True)
    insert_or_refuse(world, "credit_card_orders", key, order)
    card.update(status="CLOSED", closed_date=today(world))
    days = "2-3" if expedited_shipping else "7-10"
    return (
        f"Order {key} for {credit_card_account_id} arrives in {days} business days. The old card is cancelled, to be "
        "safe. The account number stays, while the card number and the CVV change."
    )


@discoverable("read")
def get_pending_replacement_orders_5765(world: World, credit_card_account_id: str) -> str:
    """List the replacement orders of a credit card, each with its status.

    Args:
        credit_card_account_id: The card's account.
    """
    return listing(world, "credit_card_orders", "credit_card_account_id", credit_card_account_id)


@discoverable("write")
def apply_statement_credit_8472(
    world: World, user_id: str, credit_card_account_id: str, amount: float, reason: CreditReason
) -> str:
    """Put a credit on a credit card's next statement.

    Args:
        user_id: The cardholder.
        credit_card_account_id: The card's account.
        amount: In dollars, above zero.
        reason: What the credit is for.
    """
    not_null(amount=amount)
    check(amount > 0, "The amount must be above zero")
    one_of(reason, CreditReason)
    _search_for_card(world, credit_card_account_id)
    key = "txn_" + digest("transaction", user_id, "STATEMENT_CREDIT", reason, f"{amount:.2f}", "Statement Credit")
    key = free_id(world, "credit_card_transaction_history", key)
    credit = {
        "transaction_id": key,
        "user_id": user_id,
        "credit_card_account_id": credit_card_account_id,
        "credit_card_type": "N/A",
        "merchant_name": f"{bank(world)['name']} Statement Credit",
        "transaction_amount": f"-{dollars(amount)}",
        "transaction_date": today(world),
        "category": "Statement Credit",
        "status": "COMPLETED",
        "rewards_earned": "0 points",
        "credit_reason": reason,
    }
    insert_or_refuse(world, "credit_card_transaction_history", key, credit, tell_id=True)
    return f"{dollars(amount)} is credited to {credit_card_account_id} as transaction {key}, dated {today(world)}."


@discoverable("write")
def apply_credit_card_account_flag_6147(
    world: World, credit_card_account_id: str, user_id: str, flag_type: Flag, expiration_date: str, reason: FlagReason
) -> str:
    """Give a credit card account a benefit from today until a set date, such as a waived annual fee.

    Args:
        credit_card_account_id: The card's account.
        user_id: The cardholder.
        flag_type: The benefit.
        expiration_date: When it ends, as MM/DD/YYYY.
        reason: Why it is granted.
    """
    flag = as_passed(locals())
    one_of(flag_type, Flag)
    one_of(reason, FlagReason)
    _search_for_card(world, credit_card_account_id)
    key = "ccflag_" + digest("account_flag", credit_card_account_id, flag_type, expiration_date)
    flag.update(flag_id=key, effective_date=today(world), applied_at=today(world), status="ACTIVE")
    insert_or_refuse(world, "credit_card_account_flags", key, flag, tell_id=True)
    return f"Flag {key} ({flag_type}) is on {credit_card_account_id} from {today(world)} to {expiration_date}."


@discoverable("write")
def log_credit_card_closure_reason_4521(
    world: World, credit_card_account_id: str, user_id: str, closure_reason: ClosureReason
) -> str:
    """Record why a customer wants to close a credit card. This does not close it.

    Args:
        credit_card_account_id: The card's account.
        user_id: The cardholder.
        closure_reason: The code nearest to what the customer said.
    """
    entry = as_passed(locals())
    one_of(closure_reason, ClosureReason)
    key = "clsr_" + digest("closure_reason", credit_card_account_id, user_id)
    key = free_id(world, "credit_card_closure_reasons", key)
    entry.update(record_id=key, logged_at=today(world), status="LOGGED")
    insert(world, "credit_card_closure_reasons", key, entry)
    return f"The reason {closure_reason} is logged for {credit_card_account_id}."


@discoverable("read")
def get_closure_reason_history_8293(world: World, credit_card_account_id: str) -> str:
    """List the reasons logged when the customer asked to close this credit card before.

    Args:
        credit_card_account_id: The card's account.
    """
    return listing(world, "credit_card_closure_reasons", "credit_card_account_id", credit_card_account_id)


@discoverable("write")
def close_credit_card_account_7834(world: World, credit_card_account_id: str, user_id: str) -> str:
    """Close a credit card account for good.

    Args:
        credit_card_account_id: The card's account.
        user_id: The cardholder.
    """
    find_credit_card(world, credit_card_account_id).update(status="CLOSED", closed_date=today(world), closed_by=user_id)
    return f"Credit card account {credit_card_account_id} is closed."
