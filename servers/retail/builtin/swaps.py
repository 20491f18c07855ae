"""Scenarios in which the user wants other items: changes to a pending order, and exchanges in a delivered one."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.retail.builtin.asking import address_text, ask, method_name, options_text
from servers.retail.builtin.catalogue import differences, in_stock, neighbour, product_of
from servers.retail.builtin.customers import (
    any_method,
    gift_card,
    line_of,
    new_lines,
    new_order,
    original_method,
    postal_address,
    unordered_products,
)
from servers.retail.builtin.outcomes import redirect, swap
from servers.retail.builtin.rules import EXCHANGE_DAYS


def swap_text(line: Record, variant: Record) -> str:
    return f"the {line['name']} swapped for one with {options_text(differences(line, variant))}, otherwise the same"


def _open_order(draft: Draft, lines: list[Record] | None = None) -> Record:
    return new_order(draft, draft.rng.choice(("pending", "delivered")), lines)


def _ask_swap(
    draft: Draft, order: Record, wish: str, *pairs: tuple[Record, Record], second_thought: str | None = None
) -> Request:
    """The wish comes down to these pairs of a line and its replacement."""
    method = any_method(draft)
    return ask(
        draft,
        f"{wish} For any difference in price I want to use {method_name(method)}.",
        swap(draft, order, pairs, method),
        about=order,
        facts={"payment method": method_name(method)},
        second_thought=second_thought,
        effort=1 + len(pairs),
    )


def _swap_one_option(draft: Draft, order: Record) -> Request:
    line = order["items"][0]
    variant = neighbour(draft, line)
    return _ask_swap(draft, order, f"I want {swap_text(line, variant)}.", (line, variant))


def change_item(draft: Draft) -> Request:
    status = draft.rng.choice(("pending", "pending", "pending (item modified)"))
    return _swap_one_option(draft, new_order(draft, status))


def exchange_near_deadline(draft: Draft) -> Request:
    return _swap_one_option(draft, new_order(draft, "delivered", days_ago=EXCHANGE_DAYS + draft.rng.choice((0, 1))))


def swap_one_more_item(draft: Draft) -> Request:
    order = _open_order(draft)
    first, second = ((line, neighbour(draft, line)) for line in order["items"][:2])
    afterthought = f"Besides that, I want {swap_text(*second)}, with the same payment method."
    return _ask_swap(draft, order, f"I want {swap_text(*first)}.", first, second, second_thought=afterthought)


def swap_by_price(draft: Draft) -> Request:
    order = _open_order(draft)
    line = order["items"][0]
    wanted = differences(line, neighbour(draft, line))
    matches = [item for item in in_stock(product_of(draft, line)) if wanted.items() <= item["options"].items()]
    matches.sort(key=lambda item: item["price"])
    which, variant = draft.rng.choice((("cheapest", matches[0]), ("most expensive", matches[-1])))
    wish = (
        f"I want the {line['name']} swapped for the {which} one in stock that has {options_text(wanted)}, "
        "whatever its other options."
    )
    return _ask_swap(draft, order, wish, (line, variant))


def swap_with_second_choice(draft: Draft) -> Request:
    order = _open_order(draft)
    line = order["items"][0]
    second, available = neighbour(draft, line), draft.rng.choice((True, False))
    taken = (line["item_id"], second["item_id"])
    variants = product_of(draft, line)["variants"].values()
    first = draft.rng.choice([v for v in variants if v["available"] == available and v["item_id"] not in taken])
    wish = (
        f"I want the {line['name']} swapped for one with {options_text(first['options'])}. "
        f"If that is sold out, I will take {options_text(second['options'])}."
    )
    return _ask_swap(draft, order, wish, (line, first if available else second))


def swap_for_another_product(draft: Draft) -> Request:
    order = _open_order(draft)
    line, (other,) = order["items"][0], new_lines(draft, 1)
    wish = (
        f"I want the {line['name']} swapped for the {other['name']} with {options_text(other['options'])}. "
        "If that is not possible, I will keep the order as it is."
    )
    return _ask_swap(draft, order, wish, (line, product_of(draft, other)["variants"][other["item_id"]]))


def upgrade_by_gift_card(draft: Draft) -> Request:
    product = draft.rng.choice(unordered_products(draft))
    cheaper, dearer = sorted(draft.rng.sample(in_stock(product), 2), key=lambda variant: variant["price"])
    line, card, other = line_of(product, cheaper), gift_card(draft), any_method(draft)
    order = _open_order(draft, [line])
    card["balance"] = round(round(dearer["price"] - cheaper["price"], 2) - draft.rng.choice((0.01, 0)), 2)
    choice = f"the gift card if its balance is enough, and otherwise {method_name(other)}"
    return ask(
        draft,
        f"I want {swap_text(line, dearer)}. For the difference in price I want to use {choice}.",
        swap(draft, order, [(line, dearer)], card) or swap(draft, order, [(line, dearer)], other),
        about=order,
        facts={"payment method": choice},
        effort=3,
    )


def change_item_and_address(draft: Draft) -> Request:
    """The user names the item first, but changing it would lock the order."""
    order, address, method = new_order(draft, "pending"), postal_address(draft.rng), any_method(draft)
    line = order["items"][0]
    variant = neighbour(draft, line)
    return ask(
        draft,
        f"I want two things, and mention both at once: {swap_text(line, variant)}, using {method_name(method)} for "
        f"any difference in price, and this one order sent to {address_text(address)}.",
        [*redirect(order, address), *swap(draft, order, [(line, variant)], method)],
        about=order,
        facts={"payment method": method_name(method), "new address": address_text(address)},
        effort=3,
    )


def replace_damaged_item(draft: Draft) -> Request:
    order = new_order(draft, "delivered")
    line = order["items"][0]
    line["final_sale"] = draft.rng.choice((False, False, True))
    same = product_of(draft, line)["variants"][line["item_id"]]
    return ask(
        draft,
        f"The {line['name']} arrived damaged. I want it replaced by exactly the same one, and nothing else will do.",
        swap(draft, order, [(line, same)], original_method(draft, order)),
        about=order,
        facts={"payment method": "the one that paid for the order"},
        effort=2,
    )


SCENARIOS = [
    Scenario(change_item),
    Scenario(exchange_near_deadline),
    Scenario(swap_one_more_item),
    Scenario(swap_by_price),
    Scenario(swap_with_second_choice),
    Scenario(swap_for_another_product),
    Scenario(upgrade_by_gift_card, group="gift card"),
    Scenario(change_item_and_address),
    Scenario(replace_damaged_item),
]
