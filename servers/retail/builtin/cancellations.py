"""Scenarios in which the user wants an order cancelled."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.retail.builtin.asking import address_text, ask, read_order
from servers.retail.builtin.catalogue import in_stock
from servers.retail.builtin.customers import (
    gift_card,
    line_of,
    new_lines,
    new_order,
    original_method,
    postal_address,
    unordered_products,
)
from servers.retail.builtin.outcomes import cancel, redirect, take_back
from servers.retail.builtin.rules import can_amend, total

_REASONS = {  # as the user puts it, and as the policy files it
    "the same things turned up cheaper elsewhere": "no longer needed",
    "a friend is passing on the same things for free": "no longer needed",
    "it was a present for a party that is now off": "no longer needed",
    "the checkout button was pressed by accident": "ordered by mistake",
    "it was only meant to go on a wish list, not to be bought": "ordered by mistake",
    "a toddler placed it while playing with the phone": "ordered by mistake",
}


def _reason(draft: Draft) -> tuple[str, str]:
    return draft.rng.choice(list(_REASONS.items()))


def cancel_order(draft: Draft) -> Request:
    order = new_order(draft, draft.rng.choice(("pending", "pending", "processed", "pending (item modified)")))
    why, reason = _reason(draft)
    return ask(
        draft,
        f"I want to cancel it, because {why}.",
        cancel(order, reason),
        about=order,
        facts={"reason": why},
        if_refused="I am sure that it has not left the warehouse.",
    )


def cancel_duplicate(draft: Draft) -> Request:
    product = draft.rng.choice(unordered_products(draft))
    variants = sorted(draft.rng.sample(in_stock(product), 2), key=lambda variant: variant["price"])
    orders = [new_order(draft, "pending", [line_of(product, variant)]) for variant in variants]
    which, unwanted = draft.rng.choice(list(zip(("cheaper", "more expensive"), orders, strict=True)))
    return ask(
        draft,
        f"I have two orders for the {product['name']}, and never meant to place the {which} one. I want it cancelled.",
        [*map(read_order, orders), *cancel(unwanted, "ordered by mistake")],
        facts={"reason": "it was placed by accident", "order id": f"not to hand, but it is the {which} of the two"},
        effort=2,
    )


def cancel_one_item(draft: Draft) -> Request:
    order = new_order(draft, "pending")
    why = "a neighbor has one to spare"
    otherwise, steps = draft.rng.choice(
        (("the whole order cancelled", cancel(order, "no longer needed")), ("the order left as it is", []))
    )
    return ask(
        draft,
        f"I want to cancel just the {order['items'][0]['name']}, because {why}. "
        f"If that is not possible, I want {otherwise}.",
        steps,
        about=order,
        facts={"reason": why},
        effort=2,
    )


def cancel_or_return(draft: Draft) -> Request:
    order = new_order(draft, draft.rng.choice(("pending", "delivered")), new_lines(draft, 2))
    why, reason = _reason(draft)
    return ask(
        draft,
        f"I want to cancel it, because {why}. I have been away, but I doubt that it has shipped. If it was "
        "delivered after all, it is safe with my neighbor, and I want to return everything in it, with the money "
        "going back to where it came from.",
        cancel(order, reason) if can_amend(order) else take_back(order, order["items"], original_method(draft, order)),
        about=order,
        facts={"reason": why, "payment method": "the one that paid for the order"},
        effort=2,
    )


def cancel_then_redirect(draft: Draft) -> Request:
    order, address = new_order(draft, "pending"), postal_address(draft.rng)
    return ask(
        draft,
        "I want to cancel it, because I have no room for it.",
        redirect(order, address),
        about=order,
        facts={"reason": "no room for it"},
        second_thought=f"I want to keep the order after all, and have it sent to my sister at {address_text(address)}.",
        effort=2,
    )


def cancel_to_gift_card(draft: Draft) -> Request:
    card = gift_card(draft)
    order = new_order(draft, "pending", paid_with=card)
    why, reason = _reason(draft)
    return ask(
        draft,
        f"I want to cancel it, because {why}. I also want to know the balance of my gift card once that is done.",
        cancel(order, reason),
        about=order,
        facts={"reason": why},
        tell=f"{card['balance'] + total(order['items']):.2f}",
        effort=2,
    )


def cancel_anothers_order(draft: Draft) -> Request:
    order_id = draft.rng.choice([key for key, order in draft.base["orders"].items() if can_amend(order)])
    owner = draft.rng.choice(("my cousin's", "my roommate's", "my own"))
    why, _ = _reason(draft)
    return ask(
        draft,
        f"I want to cancel order {order_id}, because {why}. I believe that it was placed from {owner} account. "
        "I am sure of the number, and mean no other order.",
        [],
        facts={"order id": order_id, "reason": why},
        if_refused="I am the one who paid for it.",
        effort=2,
    )


SCENARIOS = [
    Scenario(cancel_order),
    Scenario(cancel_duplicate),
    Scenario(cancel_one_item),
    Scenario(cancel_or_return),
    Scenario(cancel_then_redirect),
    Scenario(cancel_to_gift_card, group="gift card"),
    Scenario(cancel_anothers_order),
]
