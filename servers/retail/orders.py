"""Tools that act on a pending order as a whole, and on the customer's default address."""

from collections import defaultdict

from servers.core import Refusal, World, tool
from servers.core.state.store import Record
from servers.retail.records import Address
from servers.retail.steps import book, checked, order_in, owners_method, require_funds

CANCEL_REASONS = ("no longer needed", "ordered by mistake")


@tool("write")
def cancel_pending_order(world: World, order_id: str, reason: str) -> Record:
    """Cancel an order that is still pending, and refund it.

    A gift card gets its money back at once, any other method in 5 to 7 business days.
    Describe the cancellation first, and wait for a clear yes or no.

    Args:
        order_id: With its leading '#', as in '#W0000000'.
        reason: Exactly 'no longer needed' or 'ordered by mistake'.
    """
    order = order_in(world, order_id, ("pending",), "Non-pending order cannot be cancelled")
    if reason not in CANCEL_REASONS:
        raise Refusal("Invalid reason")
    for method_id, amount in _refunds_due(world, order):
        book(world, order, "refund", amount, owners_method(world, order, method_id))
    order.update(status="cancelled", cancel_reason=reason)
    return order


@tool("write")
def modify_pending_order_payment(world: World, order_id: str, payment_method_id: str) -> Record:
    """Charge a pending order to another payment method, and refund the one that paid for it.

    Describe the change first, and wait for a clear yes or no.

    Args:
        order_id: With its leading '#', as in '#W0000000'.
        payment_method_id: The new method, such as 'gift_card_0000000'. The customer's profile lists them.
    """
    order = _open_order(world, order_id)
    method = owners_method(world, order, payment_method_id)
    if [entry["transaction_type"] for entry in order["payment_history"]] != ["payment"]:
        raise Refusal("There should be exactly one payment for a pending order")
    (paid,) = order["payment_history"]
    if paid["payment_method_id"] == payment_method_id:
        raise Refusal("The new payment method should be different from the current one")
    require_funds(method, paid["amount"], "order")
    book(world, order, "payment", paid["amount"], method)
    book(world, order, "refund", paid["amount"], owners_method(world, order, paid["payment_method_id"]))
    return order


@tool("write")
def modify_pending_order_address(
    world: World, order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Record:
    """Send a pending order to another address. The customer's default address stays as it is.

    Read the address back first, and wait for a clear yes or no.

    Args:
        order_id: With its leading '#', as in '#W0000000'.
        address1: Number and street, such as '12 Kiln Road'.
        address2: Such as 'Unit 4', or '' if there is no second line.
        city: Such as 'Fresno'.
        state: Such as 'CA'.
        country: Such as 'USA'.
        zip: Such as '93701'.
    """
    order = _open_order(world, order_id)
    order["address"] = checked(
        world, Address, address1=address1, address2=address2, city=city, state=state, country=country, zip=zip
    )
    return order


@tool("write")
def modify_user_address(
    world: World, user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Record:
    """Replace a customer's default address. Orders already placed keep theirs.

    Read the address back first, and wait for a clear yes or no.

    Args:
        user_id: Such as 'ada_novak_1234'.
        address1: Number and street, such as '12 Kiln Road'.
        address2: Such as 'Unit 4', or '' if there is no second line.
        city: Such as 'Fresno'.
        state: Such as 'CA'.
        country: Such as 'USA'.
        zip: Such as '93701'.
    """
    user = world["users"].require(user_id, "User not found")
    user["address"] = checked(
        world, Address, address1=address1, address2=address2, city=city, state=state, country=country, zip=zip
    )
    return user


def _open_order(world: World, order_id: str) -> Record:
    statuses = ("pending", "pending (item modified)") if world.keeps("modified_still_pending") else ("pending",)
    return order_in(world, order_id, statuses, "Non-pending order cannot be modified")


def _refunds_due(world: World, order: Record) -> list[tuple[str, float]]:
    """Each payment method's id, and what it has paid and not yet had back."""
    if world.keeps("refund_of_refund"):
        return [(entry["payment_method_id"], entry["amount"]) for entry in order["payment_history"]]
    net: dict[str, float] = defaultdict(float)
    for entry in order["payment_history"]:
        net[entry["payment_method_id"]] += entry["amount"] * (1 if entry["transaction_type"] == "payment" else -1)
    return [(method_id, due) for method_id, amount in net.items() if (due := round(amount, 2)) > 0]
