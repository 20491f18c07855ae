"""New debit cards: ordering one, and activating it when it arrives."""

from calendar import monthrange
from datetime import date
from typing import Any, Literal

from servers.banking.accounts import find_account, post
from servers.banking.checks import check, check_digits, number, one_of
from servers.banking.dates import parsed, today, written
from servers.banking.debit_cards import (
    check_account_open,
    check_last_four,
    check_may_turn,
    check_new_pin,
    checks_secrets,
    find_debit_card,
    store_pin,
)
from servers.banking.discovery import discoverable
from servers.banking.ids import decimal_digits, digest, free_id
from servers.banking.money import add_to_balance, balance, dollars, funds_for_card_order
from servers.banking.records import check_owner, insert, insert_or_refuse, where
from servers.core import Tool, World
from servers.core.state.store import Record

Delivery = Literal["STANDARD", "EXPEDITED", "RUSH"]
Design = Literal["CLASSIC", "PREMIUM", "CUSTOM"]
ACTIVATED_BY = {
    **dict.fromkeys(("new_account", "first_card"), "activate_debit_card_8291"),
    **dict.fromkeys(("lost", "stolen", "fraud"), "activate_debit_card_8292"),
    **dict.fromkeys(("expired", "damaged", "upgrade", "bank_reissue"), "activate_debit_card_8293"),
}
"""The tool for each reason that a card is issued for."""
_BUSINESS_DAYS = {"STANDARD": "7-10", "EXPEDITED": "3-5", "RUSH": "1-2"}
_SUCCEEDS = {"lost": "lost", "stolen": "stolen", "fraud": "fraud", "fraud_suspected": "fraud"}
_LEAST_FUNDS = 25


@discoverable("write")
def order_debit_card_5739(
    world: World,
    account_id: str,
    user_id: str,
    delivery_option: Delivery,
    delivery_fee: float,
    card_design: Design,
    design_fee: float,
    shipping_address: str,
    excess_replacement_fee: float | None = None,
) -> str:
    """Order a debit card for a checking account that has no active one. The fees are taken from the account.

    Args:
        account_id: The account.
        user_id: Its holder.
        delivery_option: How fast to send it.
        delivery_fee: In dollars, as the knowledge base sets it. 0 if free.
        card_design: The card's look.
        design_fee: In dollars, as the knowledge base sets it. 0 if free.
        shipping_address: Where to send it.
        excess_replacement_fee: In dollars, if the customer has had more replacements than are free.
    """
    delivery, design, excess = number(delivery_fee), number(design_fee), _excess(excess_replacement_fee)
    option, look = one_of(delivery_option.upper(), Delivery), one_of(card_design.upper(), Design)
    total = delivery + design + excess
    account = find_account(world, account_id)
    _check_may_order(world, account_id, account, user_id, total)
    key = free_id(world, "debit_card_orders", "dcord_" + digest("debit_card_order", account_id, user_id, option))
    order = {
        "order_id": key,
        "account_id": account_id,
        "user_id": user_id,
        "delivery_option": option,
        "delivery_fee": delivery,
        "card_design": look,
        "design_fee": design,
        "shipping_address": shipping_address,
        "excess_replacement_fee": excess,
        "total_fee": total,
        "order_date": today(world),
        "expected_delivery": f"{_BUSINESS_DAYS[option]} business days",
        "status": "PENDING",
    }
    insert_or_refuse(world, "debit_card_orders", key, order)
    card_id = _issue_card(world, account_id, user_id, look)
    answer = (
        f"Order {key}: card {card_id} arrives in {order['expected_delivery']}, "
        "and is PENDING until the customer calls to activate it."
    )
    if total <= 0:
        return f"{answer} The fees come to $0."
    fees = (("Delivery ${}", delivery), ("Design ${}", design), ("Excess Replacement ${:.0f}", excess))
    items = ", ".join(label.format(fee) for label, fee in fees if fee > 0)
    post(world, f"btxn_dcfee_{key[-8:]}", account_id, f"DEBIT CARD ORDER FEE - {items}", -total, "debit_card_fee")
    add_to_balance(world, account, -total)
    return f"{answer} The account paid {dollars(total)} ({items}), and now holds {dollars(balance(account))}."


def _excess(fee: Any) -> float:
    try:
        return float(fee or 0)
    except (TypeError, ValueError):
        return 0


def _check_may_order(world: World, account_id: str, account: Record, user_id: str, fees: float) -> None:
    kind, status = account.get("class"), account.get("status")
    check(kind == "checking", f"Only a checking account can have a debit card, and the class of {account_id} is {kind}")
    check(status == "OPEN", f"Account {account_id} is {status}; it must be OPEN")
    check_owner(account, user_id, "account")
    funds = funds_for_card_order(world, account)
    check(funds >= _LEAST_FUNDS, f"The account needs at least {dollars(_LEAST_FUNDS)}, and holds {dollars(funds)}")
    orders, cards = (where(world, table, "account_id", account_id) for table in ("debit_card_orders", "debit_cards"))
    check(all(order.get("status") != "PENDING" for order in orders.values()), "A card is already on order")
    statuses = [card.get("status") for card in cards.values()]
    check("ACTIVE" not in statuses, "The account already has an active card, and may have only 1")
    check(funds >= fees, f"The fees come to {dollars(fees)}, and the account holds {dollars(funds)}")


def _issue_card(world: World, account_id: str, user_id: str, design: str) -> str:
    key = free_id(world, "debit_cards", "dbc_" + digest("debit_card", account_id, user_id, today(world)))
    holder = world["users"].get(doc_id=user_id) or {}
    year, month = world.now.year + 4, world.now.month
    card = {
        "card_id": key,
        "account_id": account_id,
        "user_id": user_id,
        "cardholder_name": holder.get("name", "Cardholder").upper(),
        "last_4_digits": decimal_digits(digest("card_details", key, "last4", length=8), 4),
        "cvv": decimal_digits(digest("card_details", key, "cvv", length=6), 3),
        "status": "PENDING",
        "issue_date": today(world),
        "expiration_date": written(date(year, month, monthrange(year, month)[1])),
        "card_design": design,
        "issue_reason": _issue_reason(world, account_id),
    }
    insert(world, "debit_cards", key, card)
    return key


def _issue_reason(world: World, account_id: str) -> str:
    """What became of the card before. tau2-bench asks the first card ever closed, and knows nothing of damage."""
    cards = where(world, "debit_cards", "account_id", account_id).values()
    closed = [card for card in cards if card.get("status") == "CLOSED"]
    if not closed:
        return "first_card" if cards else "new_account"
    if _tracks_successors(world):
        latest = max(reversed(closed), key=lambda card: parsed(card.get("closed_date")))
        return (_SUCCEEDS | {"damaged": "damaged"}).get(latest.get("closure_reason", ""), "first_card")
    return _SUCCEEDS.get(closed[0].get("closure_reason", ""), "first_card")


def _tracks_successors(world: World) -> bool:
    return not world.keeps("issue_reason")


def _activation_tool(name: str, cards: str, deactivation_reason: str, old_status: str, dated_in: str) -> Tool:
    """The three tools differ only in the cards that they take, and in what happens to the account's other cards."""

    def activate(world: World, card_id: str, last_4_digits: str, expiration_date: str, cvv: str, pin: str) -> str:
        """Activate {cards}.

        Args:
            card_id: The card.
            last_4_digits: The last four digits of its number.
            expiration_date: As printed on it, MM/YY.
            cvv: The three digits on its back.
            pin: The PIN that the customer chooses: four digits, neither all alike nor a run such as 1234.
        """
        check_new_pin(pin)
        check_digits(cvv, 3, "The CVV")
        check_digits(last_4_digits, 4, "last_4_digits")
        card = find_debit_card(world, card_id)
        reason = card.get("issue_reason", "new_account")
        right_tool = ACTIVATED_BY.get(reason, "another tool")
        check(right_tool == name, f"A card whose issue_reason is {reason!r} is activated with {right_tool}")
        check_may_turn(card, "PENDING", "ACTIVE")
        check_last_four(card, last_4_digits)
        check_account_open(world, card)
        if checks_secrets(world):
            printed = (card.get("cvv"), f"{parsed(card.get('expiration_date')):%m/%y}")
            check((cvv, expiration_date) == printed, "The CVV or the expiration date (MM/YY) is not the card's")
        siblings = where(world, "debit_cards", "account_id", card.get("account_id"))
        replaced = [key for key, other in siblings.items() if other.get("status") == "ACTIVE"]
        retirement = {"status": old_status, dated_in: today(world)}
        for key in replaced:
            world["debit_cards"][key].update(retirement, deactivation_reason=deactivation_reason.format(reason))
        card.update(status="ACTIVE", activated_date=today(world))
        store_pin(world, card, pin)
        _complete_orders(world, card)
        fate = "works for 24 more hours, and is then deactivated" if old_status == "GRACE_PERIOD" else "is deactivated"
        old_cards = "".join(f" The old card {key} {fate}." for key in replaced)
        return f"Card {card_id} is ACTIVE as of {today(world)}, and ready for use. {_advice(reason)}{old_cards}"

    activate.__name__, activate.__doc__ = name, (activate.__doc__ or "").format(cards=cards)
    return discoverable("write")(activate)


def _advice(issue_reason: str) -> str:
    """What the customer should know about a card that has just been activated."""
    if issue_reason in ("new_account", "first_card"):
        return "It works at any ATM and in shops. The customer should sign its back."
    why = f"It was issued for the reason {issue_reason!r}."
    if issue_reason not in _SUCCEEDS:
        return f"{why} If its number is new, recurring payments need the new details."
    password = " They should also change their online banking password." if issue_reason == "fraud" else ""
    return f"{why} The customer should review recent charges, and report anything suspicious at once.{password}"


def _complete_orders(world: World, card: Record) -> None:
    if _tracks_successors(world):
        for key in where(world, "debit_card_orders", "account_id", card.get("account_id")):
            world["debit_card_orders"][key]["status"] = "DELIVERED"


activate_debit_card_8291 = _activation_tool(
    "activate_debit_card_8291", "an account's first debit card", "New card activated", "DEACTIVATED", "deactivated_date"
)
activate_debit_card_8292 = _activation_tool(
    "activate_debit_card_8292",
    "a debit card that replaces a lost, stolen or misused one",
    "Replacement card activated ({})",
    "DEACTIVATED",
    "deactivated_date",
)
activate_debit_card_8293 = _activation_tool(
    "activate_debit_card_8293",
    "a debit card that was reissued: for expiry, damage, an upgrade or the bank's own reasons",
    "Reissued card activated ({})",
    "GRACE_PERIOD",
    "grace_period_ends",
)
