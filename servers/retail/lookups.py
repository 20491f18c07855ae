"""Tools that change nothing: finding a customer, and reading profiles, orders and the catalogue."""

from servers.core import Refusal, World, tool
from servers.core.state.store import Record


@tool("read")
def find_user_id_by_email(world: World, email: str) -> str:
    """Get the id of the customer who has this email address.

    Args:
        email: Such as 'ada@example.com'.
    """
    for user_id, user in world["users"].scan():
        if user["email"].lower() == email.lower():
            return user_id
    raise Refusal("User not found")


@tool("read")
def find_user_id_by_name_zip(world: World, first_name: str, last_name: str, zip: str) -> str:
    """Get a customer's id from their name and zip code.

    This is the fallback, for when they cannot give an email address or it finds nobody.

    Args:
        first_name: Such as 'Ada'.
        last_name: Such as 'Novak'.
        zip: That of their default address, such as '93701'.
    """
    for user_id, user in world["users"].scan():
        name = user["name"]
        named = name["first_name"].lower() == first_name.lower() and name["last_name"].lower() == last_name.lower()
        if named and user["address"]["zip"] == zip:
            return user_id
    raise Refusal("User not found")


@tool("read")
def get_user_details(world: World, user_id: str) -> Record:
    """Read a customer's profile, with their payment methods and the ids of their orders.

    Args:
        user_id: Such as 'ada_novak_1234'.
    """
    return world["users"].require(user_id, "User not found")


@tool("read")
def get_order_details(world: World, order_id: str) -> Record:
    """Read an order: its status, items, address, shipments and payments.

    Args:
        order_id: With its leading '#', as in '#W0000000'.
    """
    return world["orders"].require(order_id, "Order not found")


@tool("read")
def get_product_details(world: World, product_id: str) -> Record:
    """List every item (variant) of a product, with its options, price and availability.

    Args:
        product_id: Ten digits. An item id looks the same, but will not work here.
    """
    return world["products"].require(product_id, "Product not found")


@tool("read")
def get_item_details(world: World, item_id: str) -> Record:
    """Read the options, price and availability of one item.

    Args:
        item_id: Ten digits. A product id looks the same, but will not work here.
    """
    for _, product in world["products"].scan():
        if item_id in product["variants"]:
            return dict(product["variants"][item_id])
    raise Refusal("Item not found")


@tool("read")
def list_all_product_types(world: World) -> dict[str, str]:
    """List the name and product id of all 50 products. Each comes as many items, which differ in their options."""
    ids = {product["name"]: product["product_id"] for _, product in world["products"].scan()}
    return dict(sorted(ids.items()))
