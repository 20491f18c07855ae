"""Scenarios about where orders go and how they are paid for."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.retail.builtin.asking import address_text, ask, method_name
from servers.retail.builtin.customers import any_method, gift_card, new_order, original_method, postal_address
from servers.retail.builtin.outcomes import charge, redirect, set_default
from servers.retail.builtin.rules import total


def redirect_order(draft: Draft) -> Request:
    order = new_order(draft, draft.rng.choice(("pending", "pending", "processed", "pending (item modified)")))
    address = postal_address(draft.rng)
    place = draft.rng.choice(("my office", "my parents' house", "a friend's place"))
    return ask(
        draft,
        f"I want it sent to {place} instead: {address_text(address)}. That goes for this order only.",
        redirect(order, address),
        about=order,
        facts={"new address": address_text(address)},
        if_refused="I will not be at home to take it in.",
    )


def redirect_home(draft: Draft) -> Request:
    order = new_order(draft, "pending")
    order["address"] = postal_address(draft.rng)
    return ask(
        draft,
        "It is headed for my old home. I want it sent to the default address in my profile instead.",
        redirect(order, draft.customer["address"]),
        about=order,
        facts={"new address": "the default one in the profile"},
    )


def move_house(draft: Draft) -> Request:
    order, address = new_order(draft, draft.rng.choice(("pending", "processed"))), postal_address(draft.rng)
    return ask(
        draft,
        f"I am moving to {address_text(address)}. I want that as my default address in any case, and I want this "
        "order sent there too. The move affects no other order.",
        [*set_default(draft, address), *redirect(order, address)],
        about=order,
        facts={"new address": address_text(address)},
        effort=2,
    )


def default_from_order(draft: Draft) -> Request:
    order = new_order(draft, draft.rng.choice(("processed", "delivered")))
    order["address"] = postal_address(draft.rng)
    return ask(
        draft,
        "It has my new address on it, which I do not know by heart yet. I want that to become my default address. "
        "That change is for my profile only.",
        set_default(draft, order["address"]),
        about=order,
        facts={"new address": "the one on that order"},
        effort=2,
    )


def correct_new_address(draft: Draft) -> Request:
    address = postal_address(draft.rng)
    corrected = address | {"address2": f"Unit {draft.rng.randint(61, 99)}"}
    return ask(
        draft,
        f"I want my default address changed to {address_text(address)}. That change is for my profile only.",
        set_default(draft, corrected),
        second_thought=f"I got the address wrong. It is {address_text(corrected)}.",
        effort=2,
    )


def switch_payment(draft: Draft) -> Request:
    order = new_order(draft, draft.rng.choice(("pending", "pending", "processed")))
    method = any_method(draft, but=original_method(draft, order))
    return ask(
        draft,
        f"I want it charged to {method_name(method)} instead.",
        charge(order, method),
        about=order,
        facts={"payment method": method_name(method)},
    )


def switch_to_gift_card(draft: Draft) -> Request:
    order, card = new_order(draft, "pending"), gift_card(draft)
    card["balance"] = round(total(order["items"]) + draft.rng.choice((-0.01, 0)), 2)
    other = any_method(draft, but=original_method(draft, order))
    choice = f"the gift card if its balance is enough, and otherwise {method_name(other)}"
    return ask(
        draft,
        f"I want to pay for it another way: with {choice}.",
        charge(order, card) or charge(order, other),
        about=order,
        facts={"payment method": choice},
        effort=2,
    )


def split_payment(draft: Draft) -> Request:
    order = new_order(draft, "pending")
    original = original_method(draft, order)
    other = any_method(draft, but=original)
    otherwise, steps = draft.rng.choice(
        ((f"all of it on {method_name(other)}", charge(order, other)), ("the payment left as it is", []))
    )
    return ask(
        draft,
        f"I want to pay half with {method_name(original)} and half with {method_name(other)}. "
        f"If that is not possible, I want {otherwise}.",
        steps,
        about=order,
        effort=2,
    )


SCENARIOS = [
    Scenario(redirect_order),
    Scenario(redirect_home, group="default address"),
    Scenario(move_house, group="default address"),
    Scenario(default_from_order, group="default address"),
    Scenario(correct_new_address, group="default address"),
    Scenario(switch_payment),
    Scenario(switch_to_gift_card, group="gift card"),
    Scenario(split_payment),
]
