"""The further rules of this folder's policy.md, and the calls that an agent who follows them makes."""

from collections.abc import Mapping, Sequence
from datetime import date

from servers.core.generation.scenarios import Draft, action
from servers.core.state.store import Record
from servers.core.task import Action
from servers.retail.builtin.catalogue import product_of
from servers.retail.builtin.customers import original_method
from servers.retail.builtin.outcomes import hand_over, redirect
from servers.retail.builtin.rules import NOW, RETURN_DAYS, needs_approval, total

REGULAR_SPEND = 2500
REGULAR_DAYS = 45
BATTERY_DAYS = 14
CLEARANCE_SHARE = 0.7


def orders_of(draft: Draft) -> list[Record]:
    return [draft.records["orders"][order_id] for order_id in draft.customer["orders"]]


def is_regular(draft: Draft) -> bool:
    return _spent(draft) >= REGULAR_SPEND


def returnable(draft: Draft, order: Record, wanted: Sequence[Record]) -> list[Record]:
    """Those of the wanted lines that may go back, if the order's other lines are kept."""
    allowed = [line for line in wanted if not _obstacle(draft, order, line)]
    broken_sets = {_set_of(line) for line in order["items"] if line not in allowed} - {None}
    return [line for line in allowed if _set_of(line) not in broken_sets]


def on_the_way_back(orders: Sequence[Record]) -> list[Record]:
    return [line for order in orders for line in order["items"] if line["item_id"] in (order["return_items"] or [])]


def send_back(draft: Draft, wishes: Sequence[tuple[Record, Sequence[Record]]]) -> list[Action]:
    """Return what may be returned of each order's wanted lines, to the method that paid for the order."""
    returns = [(order, lines) for order, wanted in wishes if (lines := returnable(draft, order, wanted))]
    going = [line for _, lines in returns for line in lines]
    prices = [action("get_item_details", item_id=line["item_id"]) for line in going]
    if going and needs_approval(going + on_the_way_back(orders_of(draft))):
        return prices + hand_over("The customer's returns together need approval.")
    return prices + [
        action(
            "return_delivered_order_items",
            order_id=order["order_id"],
            item_ids=[line["item_id"] for line in lines],
            payment_method_id=original_method(draft, order)["id"],
        )
        for order, lines in returns
    ]


def reroute(order: Record, address: Mapping[str, str]) -> list[Action]:
    has_furniture = any("wood" in line["options"] for line in order["items"])
    return [] if has_furniture and address["state"] != order["address"]["state"] else redirect(order, address)


def was_moved(order: Record) -> bool:
    """Whether a pending order has used up its one change of payment method."""
    return len(order["payment_history"]) > 1


def explain_returns(draft: Draft, wishes: Sequence[tuple[Record, Sequence[Record]]]) -> str:
    """The figures that decide these returns, and why each line that may not go back may not."""
    notes = [
        f"Delivered orders come to ${_spent(draft):.2f}, so the customer is {'a' if is_regular(draft) else 'no'} "
        f"regular. Open returns come to ${total(on_the_way_back(orders_of(draft))):.2f}."
    ]
    for order, wanted in wishes:
        for line in wanted:
            why = "may go back" if line in returnable(draft, order, wanted) else _obstacle(draft, order, line)
            notes.append(f"The {line['name']} (${line['price']:.2f}) {why or 'is part of a set that stays'}.")
    return " ".join(notes)


def _spent(draft: Draft) -> float:
    return total([line for order in orders_of(draft) if order["status"] == "delivered" for line in order["items"]])


def _obstacle(draft: Draft, order: Record, line: Record) -> str | None:
    """What keeps a line of a delivered order from being returned, apart from its set."""
    listed = product_of(draft, line)["variants"][line["item_id"]]["price"]
    if line["final_sale"]:
        return "was a final sale"
    if line["price"] < CLEARANCE_SHARE * listed:
        return f"is a clearance item, as it now costs ${listed:.2f}"
    days = BATTERY_DAYS if "battery life" in line["options"] else REGULAR_DAYS if is_regular(draft) else RETURN_DAYS
    age = (NOW.date() - date.fromisoformat(order["delivered_on"])).days
    return f"came {age} days ago, and had {days}" if age > days else None


def _set_of(line: Record) -> tuple[str, str] | None:
    options = line["options"]
    return (options["fabric"], options["bed size"]) if "bed size" in options else None
