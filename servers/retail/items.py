"""Tools that act on some of an order's items: changing them before dispatch, exchanging or returning them after."""

from servers.core import Refusal, World, tool
from servers.core.state.store import Record
from servers.retail.steps import book, is_gift_card, order_in, owners_method, require_funds


@tool("write")
def modify_pending_order_items(
    world: World, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Record:
    """Replace items of a pending order with other items of the same products.

    An order allows one such change, so gather everything into one call.
    Describe the change first, and wait for a clear yes or no.

    Args:
        order_id: With its leading '#', as in '#W0000000'.
        item_ids: The items to take out, each ten digits. Repeat an id for each unit.
        new_item_ids: What replaces them, position by position. Ids may repeat.
        payment_method_id: Pays or receives the difference in price, such as 'gift_card_0000000'. Found in the
            customer's profile or in the order.
    """
    order = order_in(world, order_id, ("pending",), "Non-pending order cannot be modified")
    _require_items(world, order, item_ids, "{} not found")
    if len(item_ids) != len(new_item_ids):
        raise Refusal("The number of items to be exchanged should match")
    variants, difference = _quote(world, order, item_ids, new_item_ids, same_ok=world.keeps("swap_for_itself"))
    if not world.keeps("unrounded_amount"):
        difference = round(difference, 2)
    method = owners_method(world, order, payment_method_id)
    require_funds(method, difference, "new item")
    _settle(world, order, difference, method)
    _replace_lines(world, order, item_ids, variants)
    order["status"] = "pending (item modified)"
    return order


@tool("write")
def exchange_delivered_order_items(
    world: World, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Record:
    """Ask for items of a delivered order to be exchanged for items of the same products.

    An order allows one return or one exchange, so gather everything into one call.
    Describe the exchange first, and wait for a clear yes or no.

    Args:
        order_id: With its leading '#', as in '#W0000000'.
        item_ids: The items to send back, each ten digits. Repeat an id for each unit.
        new_item_ids: What replaces them, position by position. Ids may repeat.
        payment_method_id: Pays or receives the difference in price, such as 'gift_card_0000000'. Found in the
            customer's profile or in the order.
    """
    order = order_in(world, order_id, ("delivered",), "Non-delivered order cannot be exchanged")
    _require_items(world, order, item_ids, "Number of {} not found.")
    if len(item_ids) != len(new_item_ids):
        raise Refusal("The number of items to be exchanged should match.")
    _, difference = _quote(world, order, item_ids, new_item_ids, same_ok=True)
    difference = round(difference, 2)
    method = owners_method(world, order, payment_method_id)
    require_funds(method, difference, "price difference")
    if not world.keeps("exchange_unpaid"):
        _settle(world, order, difference, method)
    order.update(
        status="exchange requested",
        exchange_items=sorted(item_ids),
        exchange_new_items=sorted(new_item_ids),
        exchange_payment_method_id=payment_method_id,
        exchange_price_difference=difference,
    )
    return order


@tool("write")
def return_delivered_order_items(world: World, order_id: str, item_ids: list[str], payment_method_id: str) -> Record:
    """Ask for items of a delivered order to be taken back.

    The order becomes 'return requested', and the customer is emailed instructions for sending the items.
    Describe the return first, and wait for a clear yes or no.

    Args:
        order_id: With its leading '#', as in '#W0000000'.
        item_ids: The items to send back, each ten digits. Repeat an id for each unit.
        payment_method_id: Receives the refund, such as 'gift_card_0000000'. Found in the customer's profile or in
            the order.
    """
    order = order_in(world, order_id, ("delivered",), "Non-delivered order cannot be returned")
    if not takes_refund(order, owners_method(world, order, payment_method_id)):
        raise Refusal("Payment method should be the original payment method")
    _require_items(world, order, item_ids, "Some item not found")
    order.update(status="return requested", return_items=sorted(item_ids), return_payment_method_id=payment_method_id)
    return order


def takes_refund(order: Record, method: Record) -> bool:
    return is_gift_card(method) or method["id"] == order["payment_history"][0]["payment_method_id"]


def _require_items(world: World, order: Record, item_ids: list[str], refusal: str) -> None:
    """Refuse a list that names an item more often than the order holds it."""
    if not item_ids and not world.keeps("empty_lists"):
        raise Refusal("Name at least one item")
    held = [line["item_id"] for line in order["items"]]
    for item_id in item_ids:
        if item_ids.count(item_id) > held.count(item_id):
            raise Refusal(refusal.format(item_id))


def _quote(
    world: World, order: Record, item_ids: list[str], new_item_ids: list[str], *, same_ok: bool
) -> tuple[list[Record], float]:
    """The new items, and how much more they cost than the old."""
    variants = []
    difference: float = 0  # added up by hand: `sum` compensates for float noise, which official states contain
    for old_id, new_id in zip(item_ids, new_item_ids, strict=True):
        if old_id == new_id and not same_ok:
            raise Refusal("The new item id should be different from the old item id")
        line = _first_line(order["items"], old_id)
        variant = world["products"].require(line["product_id"], "Product not found")["variants"].get(new_id)
        if variant is None and not world.keeps("unknown_is_unavailable"):
            raise Refusal("Variant not found")
        if variant is None or not variant["available"]:
            raise Refusal(f"New item {new_id} not found or available")
        variants.append(variant)
        difference += variant["price"] - line["price"]
    return variants, difference


def _settle(world: World, order: Record, difference: float, method: Record) -> None:
    book(world, order, "payment" if difference > 0 else "refund", abs(difference), method)


def _replace_lines(world: World, order: Record, item_ids: list[str], variants: list[Record]) -> None:
    candidates = list(order["items"])
    for old_id, variant in zip(item_ids, variants, strict=True):
        line = _first_line(candidates, old_id)
        if not world.keeps("chained_swap"):
            candidates.remove(line)
        described = variants[-1] if world.keeps("last_variant_wins") else variant
        line.update(item_id=variant["item_id"], price=described["price"], options=described["options"])


def _first_line(lines: list[Record], item_id: str) -> Record:
    return next(line for line in lines if line["item_id"] == item_id)
