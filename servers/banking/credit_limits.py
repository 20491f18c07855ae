"""Requests for a higher credit limit, and the decisions on them."""

from itertools import takewhile
from typing import Literal

from servers.banking.checks import check, not_null, one_of, whole_dollars
from servers.banking.credit_cards import find_credit_card
from servers.banking.dates import latest_first, today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest, free_id
from servers.banking.listings import listing
from servers.banking.money import amount_of, dollars
from servers.banking.records import check_owner, insert, insert_or_refuse, where
from servers.core import World
from servers.core.errors import SoftRefusal
from servers.core.state.store import Record

DenialReason = Literal[
    "insufficient_account_age",
    "cooldown_period_active",
    "pending_disputes",
    "pending_replacement_card",
    "past_due_balance",
    "high_utilization",
    "insufficient_payment_history",
    "requested_amount_exceeds_limit",
    "other",
]
_REQUESTS = "credit_limit_increase_requests"


@discoverable("write")
def submit_credit_limit_increase_request_7392(
    world: World, credit_card_account_id: str, user_id: str, requested_increase_amount: int
) -> str:
    """Record a customer's request for a higher credit limit, to be approved or denied afterwards.

    Args:
        credit_card_account_id: The card's account.
        user_id: The cardholder.
        requested_increase_amount: The increase, not the new total, in whole dollars.
    """
    increase = whole_dollars(requested_increase_amount)
    check_owner(find_credit_card(world, credit_card_account_id), user_id, "card")
    request = _request(credit_card_account_id, user_id, increase)
    request.update(requested_increase_amount=increase, submitted_at=today(world), status="PENDING")
    insert_or_refuse(world, _REQUESTS, request["request_id"], request)
    return f"Request {request['request_id']} for an increase of {dollars(increase)} is PENDING."


@discoverable("write")
def approve_credit_limit_increase_5847(
    world: World, credit_card_account_id: str, user_id: str, new_credit_limit: int
) -> str:
    """Approve a higher credit limit and apply it.

    Args:
        credit_card_account_id: The card's account.
        user_id: The cardholder.
        new_credit_limit: The new total, not the increase, in whole dollars.
    """
    not_null(new_credit_limit=new_credit_limit)
    card = find_credit_card(world, credit_card_account_id)
    check_owner(card, user_id, "card")
    check(not _is_blocked(world, credit_card_account_id, card), "This increase cannot be approved at present")
    old, new = amount_of(card.get("credit_limit", 0)), float(new_credit_limit)
    card["credit_limit"] = dollars(new)
    _decide(
        world,
        _request(credit_card_account_id, user_id, new - old),
        status="APPROVED",
        previous_limit=dollars(old),
        new_limit=dollars(new),
        increase_amount=dollars(new - old),
    )
    return (
        f"The limit of {credit_card_account_id} went from {dollars(old)} to {dollars(new)}, up {dollars(new - old)}, "
        f"as of {today(world)}. An email will confirm this to the customer."
    )


@discoverable("write")
def deny_credit_limit_increase_5848(
    world: World, credit_card_account_id: str, user_id: str, denial_reason: DenialReason
) -> str:
    """Deny a request for a higher credit limit.

    Args:
        credit_card_account_id: The card's account.
        user_id: The cardholder.
        denial_reason: The condition that was not met.
    """
    one_of(denial_reason, DenialReason)
    find_credit_card(world, credit_card_account_id)
    denial = _request(credit_card_account_id, user_id, 0)
    denial["request_id"] = free_id(world, _REQUESTS, denial["request_id"])
    _decide(world, denial, status="DENIED", denial_reason=denial_reason)
    return (
        f"The increase for {credit_card_account_id} is denied as of {today(world)}: {denial_reason}. "
        "The customer will be sent the reason."
    )


@discoverable("read")
def get_credit_limit_increase_history_4829(world: World, credit_card_account_id: str) -> str:
    """List a credit card's requests for a higher limit, with dates and outcomes.

    Args:
        credit_card_account_id: The card's account.
    """
    return listing(world, _REQUESTS, "credit_card_account_id", credit_card_account_id)


@discoverable("read")
def get_payment_history_6183(world: World, credit_card_account_id: str, months: int) -> str:
    """List a credit card's latest monthly payments, and whether each was on time.

    Args:
        credit_card_account_id: The card's account.
        months: How many to list.
    """
    try:
        count = int(months)
    except (TypeError, ValueError):
        raise SoftRefusal("months must be an integer") from None
    check(count > 0, "months must be above zero")
    found = where(world, "payment_history", "credit_card_account_id", credit_card_account_id)
    payments = latest_first(world, list(found.values()), "payment_date")[:count]
    if not payments:
        return f"Account {credit_card_account_id} has no payments on record."
    streak = len(list(takewhile(lambda payment: payment.get("status") == "ON_TIME", payments)))
    heading = f"Payments found for {credit_card_account_id}: {len(payments)}. On time in a row, from the top: {streak}."
    return "\n".join([heading, *(f"- {p.get('payment_date')}: {p.get('amount')}, {p.get('status')}" for p in payments)])


def _request(card_id: str, user_id: str, increase: float) -> Record:
    key = "cli_" + digest("cli_request", card_id, user_id, f"{increase:.2f}")
    return {"request_id": key, "credit_card_account_id": card_id, "user_id": user_id}


def _decide(world: World, request: Record, **decision: str) -> None:
    """Settle the card's pending request. tau2-bench leaves it pending, and drops a decision that has its key."""
    decision["decision_date"] = today(world)
    if world.keeps("approval_not_recorded"):
        insert(world, _REQUESTS, request["request_id"], request | decision)
        return
    earlier = where(world, _REQUESTS, "credit_card_account_id", request["credit_card_account_id"])
    key = next((key for key in reversed(earlier) if earlier[key].get("status") == "PENDING"), request["request_id"])
    world[_REQUESTS][key] = earlier.get(key, {}) | request | decision | {"request_id": key}


def _is_blocked(world: World, card_id: str, card: Record) -> bool:
    disputes = {d.get("status") for d in where(world, "transaction_disputes", "user_id", card["user_id"]).values()}
    orders = {o.get("status") for o in where(world, "credit_card_orders", "credit_card_account_id", card_id).values()}
    by_own_tools = "ORDERED" in orders or card.get("status") == "CLOSED"
    return bool(
        disputes & {"SUBMITTED", "UNDER_REVIEW", "PENDING"}
        or orders & {"PENDING", "PROCESSING", "SHIPPED"}
        or card.get("account_status", "").upper() in ("PAST_DUE", "DELINQUENT", "COLLECTIONS", "CLOSED")
        or (by_own_tools and not world.keeps("limit_checks_miss"))
    )
