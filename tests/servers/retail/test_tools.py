import json
from dataclasses import replace

import pytest

from servers.core import World
from servers.core.state.store import copied
from tests.support.data import builtin_suite

ADDRESS = {"address1": "1 Elm Way", "address2": "", "city": "Reno", "country": "USA", "state": "NV", "zip": "89510"}
MOVED = ADDRESS | {"address1": "2 Ash Way"}
PRICES = {"red": 10.1, "blue": 20.3, "green": 60.5, "gold": 500.0, "gone": 5.0}
VARIANTS = {
    color: {"item_id": color, "options": {"color": color}, "available": color != "gone", "price": price}
    for color, price in PRICES.items()
}


def order(order_id, status):
    return {
        "order_id": order_id,
        "user_id": "ada",
        "address": ADDRESS,
        "items": [copied(VARIANTS[color]) | {"product_id": "mug"} for color in ("red", "blue")],
        "status": status,
        "payment_history": [{"transaction_type": "payment", "amount": 30.4, "payment_method_id": "card"}],
    }


def shop(*quirks, balance=100.0):
    ada = {
        "name": {"first_name": "Ada", "last_name": "Novak"},
        "address": ADDRESS,
        "email": "ada@example.com",
        "payment_methods": {
            "card": {"source": "credit_card", "id": "card"},
            "paypal": {"source": "paypal", "id": "paypal"},
            "gift": {"source": "gift_card", "id": "gift", "balance": balance},
        },
    }
    data = {
        "products": {"mug": {"name": "Mug", "product_id": "mug", "variants": VARIANTS}},
        "users": {"ada": ada},
        "orders": {"#P": order("#P", "pending"), "#D": order("#D", "delivered")},
    }
    return World(replace(builtin_suite("retail"), data=data, quirks=frozenset(quirks)))


def cancel(order_id="#P", reason="no longer needed"):
    return "cancel_pending_order", {"order_id": order_id, "reason": reason}


def pay(method, order_id="#P"):
    return "modify_pending_order_payment", {"order_id": order_id, "payment_method_id": method}


def redirect(order_id="#P"):
    return "modify_pending_order_address", {"order_id": order_id, **MOVED}


def modify(old, new, method="gift", order_id="#P"):
    lists = {"item_ids": old.split(), "new_item_ids": new.split()}
    return "modify_pending_order_items", {"order_id": order_id, **lists, "payment_method_id": method}


def exchange(old, new, method="gift", order_id="#D"):
    return "exchange_delivered_order_items", modify(old, new, method, order_id)[1]


def send_back(items, method="card", order_id="#D"):
    arguments = {"order_id": order_id, "item_ids": items.split(), "payment_method_id": method}
    return "return_delivered_order_items", arguments


def run(world, *calls):
    """The result of the last call. All must succeed."""
    results = [world.call("agent", *call) for call in calls]
    assert [result.output for result in results if result.error] == []
    return json.loads(results[-1].output)


def balance(world):
    return world["users"]["ada"]["payment_methods"]["gift"]["balance"]


def history(order):
    return [tuple(entry.values()) for entry in order["payment_history"][1:]]


def lines(order):
    return [(line["item_id"], line["price"], line["options"]["color"]) for line in order["items"]]


def test_a_customer_is_found_in_any_letter_case():
    by_name = {"first_name": "ADA", "last_name": "novak", "zip": "89510"}
    assert shop().call("agent", "find_user_id_by_name_zip", by_name).output == "ada"
    assert shop().call("agent", "find_user_id_by_email", {"email": "Ada@Example.com"}).output == "ada"


def test_look_ups_give_whole_records():
    assert run(shop(), ("get_user_details", {"user_id": "ada"}))["email"] == "ada@example.com"
    assert run(shop(), ("get_order_details", {"order_id": "#D"})) == order("#D", "delivered")
    assert run(shop(), ("get_product_details", {"product_id": "mug"}))["variants"] == VARIANTS
    assert run(shop(), ("get_item_details", {"item_id": "gone"})) == VARIANTS["gone"]


def test_the_fifty_products_are_listed_by_name():
    names = list(run(World(builtin_suite("retail")), ("list_all_product_types", {})))
    assert (len(names), names) == (50, sorted(names))


def test_an_orders_address_and_the_default_one_change_separately():
    for call, changed in ((redirect(), "orders"), (("modify_user_address", {"user_id": "ada", **MOVED}), "users")):
        world = shop()
        assert run(world, call)["address"] == MOVED
        assert list(world.changes()) == [changed]


def test_a_payment_change_charges_the_new_method_and_refunds_the_old():
    world = shop(balance=30.4)
    assert history(run(world, pay("gift"))) == [("payment", 30.4, "gift"), ("refund", 30.4, "card")]
    assert balance(world) == 0


@pytest.mark.parametrize(
    ("quirks", "refunded"), [((), ["gift"]), (("refund_of_refund",), ["card", "gift", "card"])], ids=str
)
def test_cancelling_refunds_only_what_is_still_paid(quirks, refunded):
    world = shop(*quirks)
    cancelled = run(world, pay("gift"), cancel())
    assert (cancelled["status"], cancelled["cancel_reason"]) == ("cancelled", "no longer needed")
    assert history(cancelled)[2:] == [("refund", 30.4, method) for method in refunded]
    assert balance(world) == 100


@pytest.mark.parametrize(
    ("quirks", "expected"),
    [
        ((), [("blue", 20.3, "blue"), ("green", 60.5, "green")]),
        (("last_variant_wins",), [("blue", 60.5, "green"), ("green", 60.5, "green")]),
        (("chained_swap",), [("green", 60.5, "green"), ("blue", 20.3, "blue")]),
    ],
)
def test_each_changed_line_becomes_its_own_new_item(quirks, expected):
    world = shop(*quirks)
    changed = run(world, modify("red blue", "blue green"))
    assert (changed["status"], lines(changed), balance(world)) == ("pending (item modified)", expected, 49.6)


def test_a_price_difference_is_booked_to_the_cent():
    assert history(run(shop(), modify("blue", "red"))) == [("refund", 10.2, "gift")]
    assert history(run(shop("unrounded_amount"), modify("blue", "red"))) == [("refund", 20.3 - 10.1, "gift")]


def test_changing_items_locks_the_address():
    locked = shop()
    run(locked, modify("red", "blue"))
    assert locked.call("agent", *redirect()).error
    assert run(shop("modified_still_pending"), modify("red", "blue"), redirect())["address"] == MOVED


@pytest.mark.parametrize(("quirks", "left"), [((), 49.6), (("exchange_unpaid",), 100)])
def test_an_exchange_is_recorded_and_paid_for(quirks, left):
    world = shop(*quirks)
    exchanged = run(world, exchange("red blue", "green blue"))
    assert exchanged["status"] == "exchange requested"
    assert (exchanged["exchange_items"], exchanged["exchange_new_items"]) == (["blue", "red"], ["blue", "green"])
    assert (exchanged["exchange_price_difference"], balance(world)) == (50.4, left)


@pytest.mark.parametrize("method", ["card", "gift"])
def test_a_return_moves_no_money(method):
    world = shop()
    returned = run(world, send_back("red blue", method))
    assert (returned["status"], returned["return_items"]) == ("return requested", ["blue", "red"])
    assert (returned["return_payment_method_id"], history(returned), balance(world)) == (method, [], 100)


@pytest.mark.parametrize(
    ("quirk", "call"), [("empty_lists", send_back("")), ("swap_for_itself", modify("red", "red"))], ids=str
)
def test_a_change_of_nothing_goes_through_only_as_a_quirk(quirk, call):
    assert (shop().call("agent", *call).error, shop(quirk).call("agent", *call).error) == (True, False)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("find_user_id_by_email", {"email": "bo@example.com"}), "User not found"),
        (("find_user_id_by_name_zip", {"first_name": "Ada", "last_name": "Novak", "zip": "1"}), "User not found"),
        (("get_product_details", {"product_id": "red"}), "Product not found"),
        (("get_item_details", {"item_id": "mug"}), "Item not found"),
        (("modify_user_address", {"user_id": "ada", **MOVED, "address2": None}), "Invalid argument address2"),
        (cancel("P"), "Order not found"),
        (cancel("#D"), "Non-pending order cannot be cancelled"),
        (cancel(reason="too dear"), "Invalid reason"),
        (redirect("#D"), "Non-pending order cannot be modified"),
        (pay("cash"), "Payment method not found"),
        (pay("card"), "The new payment method should be different"),
        (pay("gift"), "Insufficient gift card balance to pay for the order"),
        (modify("red", "blue", order_id="#D"), "Non-pending order cannot be modified"),
        (modify("red red", "blue blue"), "red not found"),
        (modify("red", ""), "The number of items to be exchanged should match"),
        (modify("red", "mug"), "Variant not found"),
        (modify("red", "gone"), "New item gone not found or available"),
        (modify("red", "gold"), "Insufficient gift card balance to pay for the new item"),
        (exchange("red", "blue", order_id="#P"), "Non-delivered order cannot be exchanged"),
        (exchange("gold", "blue"), "Number of gold not found."),
        (exchange("red", "gold"), "Insufficient gift card balance to pay for the price difference"),
        (send_back("red", order_id="#P"), "Non-delivered order cannot be returned"),
        (send_back("red", "paypal"), "Payment method should be the original payment method"),
        (send_back("gold"), "Some item not found"),
    ],
)
def test_a_refused_call_says_why_and_changes_nothing(call, message):
    world = shop(balance=30.39)
    assert world.call("agent", *call).output.startswith(f"Error: {message}")
    assert world.changes() == {}
