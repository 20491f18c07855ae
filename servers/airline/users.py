"""Users' profiles, and the money that moves through their payment methods."""

from collections.abc import Container, Iterable, Sequence

from servers.airline.records import Payment, Prepaid, shaped
from servers.core import Refusal, World, tool
from servers.core.state.store import Record

_CERTIFICATE_IDS = ("certificate_3221322", "certificate_3221323", "certificate_3221324")


@tool("read")
def get_user_details(world: World, user_id: str) -> Record:
    """Look up a user's profile, which includes the ids of their reservations.

    Args:
        user_id: Such as 'sara_doe_496'.
    """
    return find_user(world, user_id)


@tool("write")
def send_certificate(world: World, user_id: str, amount: int) -> str | None:
    """Give a user a travel certificate. Use it with care.

    Args:
        user_id: Who gets it, such as 'sara_doe_496'.
        amount: Its value in dollars.
    """
    methods = find_user(world, user_id)["payment_methods"]
    _check_amounts(world, [amount])
    key = free_id(world, methods, _CERTIFICATE_IDS, "certificate_{}")
    if key is None:
        if world.keeps("fourth_id_unrefused"):
            return None
        raise Refusal("Too many certificates")
    methods[key] = shaped(world, Prepaid, {"source": "certificate", "id": key, "amount": amount})
    return f"Certificate {key} added to user {user_id} with amount {amount}."


def find_user(world: World, user_id: str) -> Record:
    return world["users"].require(user_id, f"User {user_id} not found")


def free_id(world: World, taken: Container[str], fixed: Sequence[str], pattern: str) -> str | None:
    """An id that is not taken. tau2-bench has only the few `fixed` ones to give."""
    endless = iter(lambda: pattern.format(world.new_id(pattern, digits=6).upper()), None)
    return next((key for key in (fixed if world.keeps("three_ids") else endless) if key not in taken), None)


def pay(world: World, user: Record, payments: Sequence[Payment], total: float) -> None:
    """Take the price of a new booking. A certificate is used up, whatever is left on it."""
    _check_amounts(world, (payment["amount"] for payment in payments))
    if not world.keeps("method_listed_twice") and len({payment["payment_id"] for payment in payments}) < len(payments):
        raise Refusal("A payment method is listed twice")
    methods = user["payment_methods"]
    for payment in payments:
        key = payment["payment_id"]
        if key not in methods:
            raise Refusal(f"Payment method {key} not found")
        if methods[key]["source"] != "credit_card" and methods[key]["amount"] < payment["amount"]:
            raise Refusal(f"Not enough balance in payment method {key}")
    if (paid := sum(payment["amount"] for payment in payments)) != total:
        raise Refusal(f"Payment amount does not add up, total price is {total}, but paid {paid}")
    for payment in payments:
        method = methods[payment["payment_id"]]
        if method["source"] == "gift_card":
            method["amount"] -= payment["amount"]
        elif method["source"] == "certificate":
            del methods[payment["payment_id"]]


def charge(world: World, reservation: Record, payment_id: str, amount: int) -> None:
    """Take the price of a change from the reservation's owner. A negative amount is a refund."""
    method = find_user(world, reservation["user_id"])["payment_methods"].get(payment_id)
    if method is None:
        raise Refusal("Payment method not found")
    if method["source"] == "certificate":
        raise Refusal("Certificate cannot be used to update reservation")
    if method["source"] == "gift_card":
        if method["amount"] < amount:
            raise Refusal("Gift card balance is not enough")
        method["amount"] -= amount
    if amount:
        reservation["payment_history"].append(shaped(world, Payment, {"payment_id": payment_id, "amount": amount}))
        if not world.keeps("history_counts"):
            reservation["payment_history"] = _netted(reservation["payment_history"])


def _check_amounts(world: World, amounts: Iterable[int]) -> None:
    if not world.keeps("any_amount") and any(amount <= 0 for amount in amounts):
        raise Refusal("An amount must be more than zero")


def _netted(history: Sequence[Payment]) -> list[Payment]:
    """One line for each method, so that a change made in two steps ends like the same change made in one."""
    totals: dict[str, int] = {}
    for payment in history:
        totals[payment["payment_id"]] = totals.get(payment["payment_id"], 0) + payment["amount"]
    return [{"payment_id": key, "amount": amount} for key, amount in totals.items() if amount]
