"""Debit cards in use: listing, freezing, closing, alerts, PINs and daily limits."""

from typing import Literal

from servers.banking.accounts import check_class, find_account
from servers.banking.checks import check, check_digits, one_of, whole_dollars
from servers.banking.dates import age_in_days, latest_first, today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest
from servers.banking.records import find, where
from servers.core import World
from servers.core.state.store import Record

ClosureReason = Literal["lost", "stolen", "fraud_suspected", "damaged", "no_longer_needed", "account_closing"]
AlertReason = Literal["velocity_clear", "customer_verified"]
LimitType = Literal["atm", "purchase"]
_SHOWN_AS = (("last_4_digits", "card_number_last_4"), ("issue_date", "date_issued"), ("created_date", "date_issued"))
_NEW_PIN_ADVICE = "The new one works at once, at ATMs and in shops. It should be kept secret."
_ATM_LIMITS = {
    "blue account": 500,
    "green account": 600,
    "light blue account": 400,
    "green fee-free account": 500,
    "evergreen account": 750,
    "bluest account": 1500,
    "dark green account": 300,
    "gold years account": 600,
    "purple account": 1000,
}


def find_debit_card(world: World, card_id: str, *statuses: str) -> Record:
    """The card, which must have one of the statuses if any are named."""
    card = find(world, "debit_cards", card_id, "debit card")
    if statuses:
        check_status(card, *statuses)
    return card


def check_status(card: Record, *statuses: str) -> None:
    check(card.get("status") in statuses, f"The card is {card.get('status')}; it must be {' or '.join(statuses)}")


def check_may_turn(card: Record, old: str, new: str) -> None:
    check(card.get("status") != new, f"The card is already {new}")
    check_status(card, old)


def check_account_open(world: World, card: Record) -> None:
    account = world["accounts"].get(doc_id=card.get("account_id", ""))
    is_open = account is None or account.get("status") == "OPEN"
    check(is_open, f"The card's account {card.get('account_id')} is not open")


def check_last_four(card: Record, last_4_digits: str) -> None:
    check(card.get("last_4_digits") == last_4_digits, "These are not the last 4 digits of the card")


def check_new_pin(pin: str) -> None:
    check_digits(pin, 4, "A PIN")
    check(len(set(pin)) > 1, "A PIN must not be one digit repeated, as in 1111")
    check(pin not in "0123456789" and pin not in "9876543210", "A PIN must not be a run of digits, as in 1234")


def checks_secrets(world: World) -> bool:
    """tau2-bench stores no PIN, and compares no PIN, CVV or expiry date with the card's."""
    return not world.keeps("card_secrets_unchecked")


def pin_digest(card_id: str, pin: str) -> str:
    return digest("pin", card_id, pin)


def store_pin(world: World, card: Record, pin: str) -> None:
    if checks_secrets(world):
        card["pin_digest"] = pin_digest(card["card_id"], pin)


@discoverable("read")
def get_debit_cards_by_account_id_7823(world: World, account_id: str) -> list[Record] | str:
    """List the debit cards of a checking account, whatever their status.

    Args:
        account_id: The account.
    """
    check_class(find_account(world, account_id), "checking", "business_checking")
    cards = [card | {"card_id": key} for key, card in where(world, "debit_cards", "account_id", account_id).items()]
    for card in cards:
        card.pop("pin_digest", None)
        for stored, shown in _SHOWN_AS:
            if stored in card and shown not in card:
                card[shown] = card.pop(stored)
    return latest_first(world, cards, "date_issued") or f"Account {account_id} has no debit cards."


@discoverable("write")
def freeze_debit_card_3892(world: World, card_id: str) -> str:
    """Stop a debit card from working until it is unfrozen.

    Args:
        card_id: The card.
    """
    card = find_debit_card(world, card_id)
    check_may_turn(card, "ACTIVE", "FROZEN")
    card.update(status="FROZEN", frozen_date=today(world))
    return (
        f"Card {card_id} is FROZEN as of {today(world)}. New and recurring charges will fail; those already authorized "
        "may still settle. The customer can unfreeze it by phone or in the app. If it turns out to be lost or stolen, "
        "advise closing it for good."
    )


@discoverable("write")
def unfreeze_debit_card_3893(world: World, card_id: str) -> str:
    """Make a frozen debit card work again.

    Args:
        card_id: The card.
    """
    card = find_debit_card(world, card_id)
    check_may_turn(card, "FROZEN", "ACTIVE")
    check_account_open(world, card)
    card.update(status="ACTIVE", unfrozen_date=today(world))
    return f"Card {card_id} is ACTIVE again as of {today(world)}, and works as usual at once."


@discoverable("write")
def close_debit_card_4721(world: World, card_id: str, reason: ClosureReason) -> str:
    """Close a debit card for good. A frozen card has to be unfrozen first.

    Args:
        card_id: The card.
        reason: Why it is being closed.
    """
    why = one_of(reason.lower(), ClosureReason)
    card = find_debit_card(world, card_id, "ACTIVE", "PENDING")
    answer = [f"Card {card_id} was {card['status']}, and is CLOSED as of {today(world)}."]
    card.update(status="CLOSED", closed_date=today(world), closure_reason=why)
    if why in ("lost", "stolen", "fraud_suspected"):
        answer.append("To be safe it stopped working at once, though pending charges may still settle.")
    if why == "fraud_suspected":
        answer.append("The customer should review recent charges, dispute any not theirs, and change their password.")
    answer.append("It cannot be reopened, but a new one can be ordered. Recurring payments will need new card details.")
    return " ".join(answer)


@discoverable("write")
def set_debit_card_recurring_block_7382(world: World, card_id: str, block_recurring: bool) -> str:
    """Block or allow all recurring payments on a debit card. Other purchases are not affected.

    Args:
        card_id: The card.
        block_recurring: True to block them, false to allow them again.
    """
    card = find_debit_card(world, card_id)
    check(card.get("status", "").upper() == "ACTIVE", f"The card is {card.get('status')}; it must be ACTIVE")
    card["recurring_blocked"] = block_recurring
    if block_recurring:
        return f"Recurring payments on {card_id} will be BLOCKED within 24 hours. Single purchases still go through."
    return f"Recurring payments on {card_id} will be UNBLOCKED within 24 hours."


@discoverable("write")
def clear_debit_card_fraud_alert_4892(world: World, card_id: str, reason: AlertReason) -> str:
    """Lift a debit card's velocity block or fraud alert.

    Args:
        card_id: The card.
        reason: 'velocity_clear' lifts a velocity block; 'customer_verified' lifts a fraud alert.
    """
    one_of(reason, AlertReason)
    card = find_debit_card(world, card_id)
    if reason == "velocity_clear":
        check(card.get("velocity_blocked"), "The card has no velocity block")
        card.update(velocity_blocked=False, velocity_cleared_date=today(world))
        return (
            f"The velocity block on {card_id} is cleared as of {today(world)}, and the card works as usual. "
            "It is still watched, and the same pattern of use may block it again."
        )
    check(card.get("fraud_alert_active"), "The card has no fraud alert")
    check(card.get("alert_source") != "bank_initiated", "The bank raised this alert; hand over to the security team")
    card.update(fraud_alert_active=False, alert_source=None, fraud_alert_cleared_date=today(world))
    return (
        f"The fraud alert on {card_id} is cleared as of {today(world)}, and the card works as usual. "
        "The customer should look over recent charges and report any that are not theirs."
    )


@discoverable("write")
def reset_debit_card_pin_6284(world: World, card_id: str, last_4_digits: str, new_pin: str) -> str:
    """Set a new PIN on a debit card whose PIN is forgotten or locked.

    Args:
        card_id: The card.
        last_4_digits: The last four digits of its number.
        new_pin: Four digits, neither all alike nor a run such as 1234.
    """
    check_digits(last_4_digits, 4, "last_4_digits")
    check_new_pin(new_pin)
    card = find_debit_card(world, card_id)
    check_last_four(card, last_4_digits)
    check_status(card, "ACTIVE")
    store_pin(world, card, new_pin)
    card.update(pin_last_changed=today(world), pin_locked=False, pin_attempts_remaining=3)
    return f"The PIN of {card_id} is reset as of {today(world)}, and the card is unlocked. {_NEW_PIN_ADVICE}"


@discoverable("write")
def change_debit_card_pin_6285(world: World, card_id: str, current_pin: str, new_pin: str) -> str:
    """Change the PIN of a debit card for a customer who knows the present one.

    Args:
        card_id: The card.
        current_pin: The present PIN.
        new_pin: Four digits, neither all alike nor a run such as 1234.
    """
    check_digits(current_pin, 4, "The current PIN")
    check_new_pin(new_pin)
    check(new_pin != current_pin, "The new PIN must differ from the current one")
    card = find_debit_card(world, card_id, "ACTIVE")
    check(card.get("pin_digest") in (None, pin_digest(card_id, current_pin)), "That is not the current PIN")
    store_pin(world, card, new_pin)
    card["pin_last_changed"] = today(world)
    return f"The PIN of {card_id} is changed as of {today(world)}. {_NEW_PIN_ADVICE}"


@discoverable("write")
def request_temporary_debit_card_limit_increase_8374(
    world: World, card_id: str, limit_type: LimitType, new_limit: int
) -> str:
    """Raise one of a debit card's daily limits for 24 hours.

    Args:
        card_id: The card.
        limit_type: Which limit to raise.
        new_limit: The new daily total, in whole dollars.
    """
    one_of(limit_type, LimitType)
    new = whole_dollars(new_limit)
    card = find_debit_card(world, card_id, "ACTIVE")
    account = find_account(world, card.get("account_id", ""))
    status = account.get("status")
    check(status == "OPEN", f"The card's account {card.get('account_id')} is {status}, so not in good standing")
    age = age_in_days(world, account)
    check(age >= 60, f"The account must be at least 60 days old, and is {age} days old")
    old = _daily_limit(card, account, limit_type)
    most = int(old * 1.5)
    check(new <= most, f"The limit can go up to ${most} at most, which is 150% of the present ${old}")
    check(new > old, f"The new limit must be above the present one of ${old}")
    card[f"daily_{limit_type}_limit"] = new
    card[f"original_{limit_type}_limit"] = old
    card[f"temporary_{limit_type}_limit_increase"] = True
    card[f"temporary_{limit_type}_limit_expires"] = today(world)
    return (
        f"The daily {limit_type} limit of {card_id} went from ${old} to ${new}, up ${new - old}. It goes back after "
        "24 hours, and can be raised once in that time. Other banks' ATMs may have caps that this bank cannot lift, "
        "so the customer may need one of the bank's own, or several smaller withdrawals."
    )


def _daily_limit(card: Record, account: Record, limit_type: str) -> int:
    if (limit := card.get(f"daily_{limit_type}_limit")) is not None:
        return int(limit)
    check(limit_type == "atm", "The card has no purchase limit on record; its type of account may fix the limits")
    level = account.get("level", "").lower()
    teen = "A Light Green Account is for teens, so its ATM limit is fixed at $150; a parent can withdraw cash instead"
    check("light green" not in level, teen)
    check(level in _ATM_LIMITS, "The card has no ATM limit on record")
    return _ATM_LIMITS[level]
