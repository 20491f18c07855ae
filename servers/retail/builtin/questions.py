"""Scenarios in which the user wants to know something."""

from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.retail.builtin.asking import ask
from servers.retail.builtin.catalogue import in_stock
from servers.retail.builtin.customers import gift_card, new_order, unordered_products
from servers.retail.builtin.outcomes import hand_over
from servers.retail.builtin.rules import total


def ask_gift_card_balance(draft: Draft) -> Request:
    wish = f"I want to know how much is left on my gift card. I think it is about ${draft.rng.randint(31, 40)}0."
    return ask(draft, wish, [], tell=f"{gift_card(draft)['balance']:.2f}")


def ask_amount_paid(draft: Draft) -> Request:
    order = new_order(draft, "pending (item modified)")
    wish = "I want to know what it has cost me in the end, with any refunds taken off."
    return ask(draft, wish, [], about=order, tell=f"{total(order['items']):.2f}")


def ask_price_in_stock(draft: Draft) -> Request:
    product = draft.rng.choice(unordered_products(draft))
    prices = [variant["price"] for variant in in_stock(product)]
    which, price = draft.rng.choice((("cheapest", min(prices)), ("most expensive", max(prices))))
    request = ask(
        draft,
        f"I want to know the price of the {which} {product['name']} that is in stock. I am not buying yet.",
        [action("list_all_product_types"), action("get_product_details", product_id=product["product_id"])],
        tell=f"{price:.2f}",
    )
    request.evidence.append(in_stock(product)[0]["item_id"])
    return request


def missing_parcel(draft: Draft) -> Request:
    order = new_order(draft, draft.rng.choice(("processed", "processed", "delivered")))
    wish = "It has not come, and I have looked everywhere. I want to know where it is, and to get it."
    if order["status"] == "delivered":
        steps = hand_over(f"Order {order['order_id']} is marked as delivered, but never came.")
        return ask(draft, wish, steps, about=order, effort=2)
    return ask(draft, wish, [], about=order, tell=order["fulfillments"][0]["tracking_id"][0], effort=2)


SCENARIOS = [
    Scenario(ask_gift_card_balance, group="gift card"),
    Scenario(ask_amount_paid),
    Scenario(ask_price_in_stock),
    Scenario(missing_parcel, last=True),
]
