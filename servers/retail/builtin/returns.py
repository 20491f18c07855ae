"""Scenarios in which the user wants to send things back for a refund."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.retail.builtin.asking import ask, method_name, names, options_text
from servers.retail.builtin.catalogue import in_stock, neighbour, product_of
from servers.retail.builtin.customers import (
    any_method,
    gift_card,
    line_of,
    new_lines,
    new_order,
    original_method,
    unordered_products,
)
from servers.retail.builtin.outcomes import swap, take_back
from servers.retail.builtin.rules import APPROVAL_LIMIT, EXCHANGE_DAYS, RETURN_DAYS
from servers.retail.builtin.swaps import swap_text

_ORIGINAL = "the payment method that paid for the order"


def _refund_method(draft: Draft, order: Record) -> tuple[Record, str]:
    """A method that may take the refund, and what the user calls it."""
    original, card = original_method(draft, order), gift_card(draft)
    return draft.rng.choice(((original, _ORIGINAL), (original, method_name(original)), (card, method_name(card))))


def _ask_return(
    draft: Draft,
    order: Record,
    wish: str,
    lines: list[Record],
    *,
    second_thought: str | None = None,
    if_refused: str | None = None,
) -> Request:
    """The wish comes down to these lines."""
    method, called = _refund_method(draft, order)
    return ask(
        draft,
        f"{wish} The refund should go to {called}.",
        take_back(order, lines, method),
        about=order,
        facts={"payment method": called, "reason": "not as expected"},
        second_thought=second_thought,
        if_refused=if_refused,
        effort=2,
    )


def return_all_but_one(draft: Draft) -> Request:
    order = new_order(draft, "delivered")
    kept, *lines = order["items"]
    return _ask_return(draft, order, f"I want to return everything in it except the {kept['name']}.", lines)


def return_near_deadline(draft: Draft) -> Request:
    order = new_order(draft, "delivered", days_ago=RETURN_DAYS + draft.rng.choice((0, 1)))
    lines = order["items"][: draft.rng.randint(1, 2)]
    wish = f"I want to return {names(lines)}, not to exchange anything."
    return _ask_return(draft, order, wish, lines, if_refused="I am sure that it came only three weeks ago.")


def return_with_final_sale(draft: Draft) -> Request:
    order = new_order(draft, "delivered")
    lines = order["items"][:2]
    draft.rng.choice(order["items"])["final_sale"] = True
    wish = f"I want to return {names(lines)}. If only one of them can go back, I will return that one."
    return _ask_return(draft, order, wish, lines)


def return_one_of_two_alike(draft: Draft) -> Request:
    (line,) = new_lines(draft, 1)
    twin = line_of(product_of(draft, line), neighbour(draft, line))
    order = new_order(draft, "delivered", [line, twin])
    wish = f"I want to return the {line['name']} with {options_text(line['options'])}, and keep the other one."
    return _ask_return(draft, order, wish, [line])


def return_fewer_after_all(draft: Draft) -> Request:
    order = new_order(draft, "delivered")
    kept, returned = order["items"][:2]
    afterthought = f"I will keep the {kept['name']} after all, and return only the {returned['name']}."
    wish = f"I want to return {names([kept, returned])}."
    return _ask_return(draft, order, wish, [returned], second_thought=afterthought)


def add_to_a_return(draft: Draft) -> Request:
    order = new_order(draft, "delivered")
    earlier, line = order["items"][:2]
    order["status"], order["return_items"] = "return requested", [earlier["item_id"]]
    order["return_payment_method_id"] = original_method(draft, order)["id"]
    wish = f"I am already returning the {earlier['name']}, and now I want to return the {line['name']} too."
    return _ask_return(draft, order, wish, [line], if_refused="I have not posted the parcel yet.")


def return_near_approval_limit(draft: Draft) -> Request:
    """Three of a kind, bought at a price that brings them to the limit or just over it."""
    price = APPROVAL_LIMIT / 3
    product = min(unordered_products(draft), key=lambda product: abs(in_stock(product)[0]["price"] - price))
    line = line_of(product, draft.rng.choice(in_stock(product)))
    line["price"] = round(price + draft.rng.choice((0, 0.01)), 2)
    order = new_order(draft, "delivered", [line] * 3)
    return _ask_return(draft, order, f"I want to return the {line['name']}, all three of them.", [line] * 3)


def refund_to_another_method(draft: Draft) -> Request:
    order = new_order(draft, "delivered")
    lines, wanted = order["items"][:1], any_method(draft)
    method, called = draft.rng.choice(((original_method(draft, order), _ORIGINAL), (gift_card(draft), "the gift card")))
    choice = f"{method_name(wanted)} if possible, and otherwise {called}"
    return ask(
        draft,
        f"I want to return {names(lines)}. The refund should go to {choice}.",
        take_back(order, lines, wanted) or take_back(order, lines, method),
        about=order,
        facts={"payment method": choice},
        effort=2,
    )


def return_or_else_exchange(draft: Draft) -> Request:
    days_ago = draft.rng.choice((RETURN_DAYS, RETURN_DAYS + 1, EXCHANGE_DAYS, EXCHANGE_DAYS + 1))
    order = new_order(draft, "delivered", days_ago=days_ago)
    line, method = order["items"][0], original_method(draft, order)
    variant = neighbour(draft, line)
    return ask(
        draft,
        f"I want to return the {line['name']}. If it is too late for that, I want {swap_text(line, variant)}. "
        f"Either way I want to use {_ORIGINAL}.",
        take_back(order, [line], method) or swap(draft, order, [(line, variant)], method),
        about=order,
        facts={"payment method": _ORIGINAL},
        effort=3,
    )


def return_and_exchange(draft: Draft) -> Request:
    order = new_order(draft, "delivered")
    (returned, line), method = order["items"][:2], original_method(draft, order)
    variant = neighbour(draft, line)
    preferred, steps = draft.rng.choice(
        (("return", take_back(order, [returned], method)), ("swap", swap(draft, order, [(line, variant)], method)))
    )
    return ask(
        draft,
        f"I want two things, and mention both at once: the {returned['name']} returned, and "
        f"{swap_text(line, variant)}, all using {_ORIGINAL}. If I can have only one of the two, I choose the "
        f"{preferred} and will keep the other item.",
        steps,
        about=order,
        facts={"payment method": _ORIGINAL},
        effort=3,
    )


SCENARIOS = [
    Scenario(return_all_but_one),
    Scenario(return_near_deadline),
    Scenario(return_with_final_sale),
    Scenario(return_one_of_two_alike),
    Scenario(return_fewer_after_all),
    Scenario(add_to_a_return),
    Scenario(return_near_approval_limit, last=True),
    Scenario(refund_to_another_method),
    Scenario(return_or_else_exchange),
    Scenario(return_and_exchange),
]
