"""The steps that the writing tools share: finding an order in the right state, and moving money."""

from typing import Any, Literal

from servers.core import Refusal, World, conform
from servers.core.state.store import Record
from servers.retail.records import Payment


def order_in(world: World, order_id: str, statuses: tuple[str, ...], refusal: str) -> Record:
    order = world["orders"].require(order_id, "Order not found")
    if order["status"] not in statuses:
        raise Refusal(refusal)
    return order


def owners_method(world: World, order: Record, method_id: str) -> Record:
    methods: dict[str, Record] = world["users"].require(order["user_id"], "User not found")["payment_methods"]
    if method_id not in methods:
        raise Refusal("Payment method not found")
    return methods[method_id]


def is_gift_card(method: Record) -> bool:
    return bool(method["source"] == "gift_card")


def covers(method: Record, amount: float) -> bool:
    return not is_gift_card(method) or method["balance"] >= amount


def require_funds(method: Record, amount: float, purpose: str) -> None:
    if not covers(method, amount):
        raise Refusal(f"Insufficient gift card balance to pay for the {purpose}")


def book(world: World, order: Record, kind: Literal["payment", "refund"], amount: float, method: Record) -> None:
    """Add to an order's payment history. A gift card's balance follows at once."""
    entry = checked(world, Payment, transaction_type=kind, amount=amount, payment_method_id=method["id"])
    order["payment_history"].append(entry)
    if is_gift_card(method):
        method["balance"] = round(method["balance"] + (amount if kind == "refund" else -amount), 2)


def checked(world: World, shape: type, **fields: Any) -> Any:
    return fields if world.keeps("untyped_records") else conform(shape, fields)
