"""What an agent who follows the policy does about each kind of wish: the calls, or none where it must refuse."""

from collections.abc import Mapping, Sequence

from servers.core.generation.scenarios import Draft, action
from servers.core.state.store import Record
from servers.core.task import Action
from servers.retail.builtin.catalogue import product_of
from servers.retail.builtin.rules import can_amend, can_exchange, can_return, needs_approval, total
from servers.retail.items import takes_refund
from servers.retail.steps import covers


def cancel(order: Record, reason: str) -> list[Action]:
    return [action("cancel_pending_order", order_id=order["order_id"], reason=reason)] if can_amend(order) else []


def redirect(order: Record, address: Mapping[str, str]) -> list[Action]:
    return [action("modify_pending_order_address", order_id=order["order_id"], **address)] if can_amend(order) else []


def set_default(draft: Draft, address: Mapping[str, str]) -> list[Action]:
    return [action("modify_user_address", user_id=draft.customer["user_id"], **address)]


def charge(order: Record, method: Record) -> list[Action]:
    if not (can_amend(order) and covers(method, total(order["items"]))):
        return []
    return [action("modify_pending_order_payment", order_id=order["order_id"], payment_method_id=method["id"])]


def swap(draft: Draft, order: Record, pairs: Sequence[tuple[Record, Record]], method: Record) -> list[Action]:
    """Replace each line by its variant: a change to a pending order, an exchange in a delivered one."""
    lines, variants = [line for line, _ in pairs], [variant for _, variant in pairs]
    in_time = can_amend(order) or all(can_exchange(order, line) for line in lines)
    on_offer = all(new["available"] and new["item_id"] in product_of(draft, old)["variants"] for old, new in pairs)
    if not (in_time and on_offer and covers(method, round(total(variants) - total(lines), 2))):
        return []
    write = action(
        "modify_pending_order_items" if can_amend(order) else "exchange_delivered_order_items",
        order_id=order["order_id"],
        item_ids=_ids(lines),
        new_item_ids=_ids(variants),
        payment_method_id=method["id"],
    )
    return [*(action("get_product_details", product_id=line["product_id"]) for line in lines), write]


def take_back(order: Record, lines: Sequence[Record], method: Record) -> list[Action]:
    """Return those of the lines that may be returned."""
    allowed = [line for line in lines if can_return(order, line)]
    if not (allowed and takes_refund(order, method)):
        return []
    if needs_approval(allowed):
        return hand_over(f"A large return from order {order['order_id']} needs approval.")
    arguments = {"order_id": order["order_id"], "item_ids": _ids(allowed), "payment_method_id": method["id"]}
    return [action("return_delivered_order_items", **arguments)]


def hand_over(summary: str) -> list[Action]:
    return [action("transfer_to_human_agents", summary=summary)]


def _ids(items: Sequence[Record]) -> list[str]:
    return [item["item_id"] for item in items]
