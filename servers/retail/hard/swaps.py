"""Changes of items in which the agent must work out the items, the payment or the order of the steps."""

from servers.core.generation.scenarios import Draft, Request, action
from servers.core.state.store import Record
from servers.retail.builtin.asking import ask, method_name, options_text
from servers.retail.builtin.catalogue import in_stock, neighbour, product_of
from servers.retail.builtin.customers import (
    any_method,
    gift_card,
    line_of,
    new_lines,
    new_order,
    postal_address,
    unordered_products,
)
from servers.retail.builtin.outcomes import cancel, charge, swap
from servers.retail.builtin.rules import can_amend, can_exchange, total
from servers.retail.builtin.swaps import swap_text
from servers.retail.hard.accounts import (
    add_history,
    explained,
    fresh_line,
    insisting_on,
    open_exchange,
    repriced,
    whole_account,
)
from servers.retail.hard.rules import reroute


def trim_to_budget(draft: Draft) -> Request | None:
    """The savings count from the prices paid, and the budget is within a dollar of what some swaps reach."""
    method, lines = any_method(draft), [repriced(draft, line) for line in new_lines(draft, 5)]
    kept = {line["name"]: draft.rng.choice(list(line["options"])) for line in lines}
    pairs = sorted(((line, _cheapest(draft, line, kept[line["name"]])) for line in lines), key=_extra)
    extras = [_extra(pair) for pair in pairs]
    if len(set(extras)) < len(extras) or any(line["item_id"] == variant["item_id"] for line, variant in pairs):
        return None
    reached = [round(total(lines) + sum(extras[:count]), 2) for count in range(len(pairs) + 1)]
    budget = int(reached[draft.rng.randint(2, 4)]) + draft.rng.choice((0, 1))
    if budget >= reached[1]:
        return None
    order = new_order(draft, "pending", lines)
    add_history(draft)
    enough = next((pairs[:count] for count, cost in enumerate(reached) if cost <= budget), None)
    wish = (
        f"I want my order with the {lines[0]['name']} to cost ${budget} or less, by swapping as few of its items as "
        "possible for cheaper versions. If several ways do that, I want the one that saves most. These must stay as "
        f"they are: {', '.join(f'the {option} of the {name}' for name, option in kept.items())}. The difference should "
        f"go to {method_name(method)}. If no way gets it that low, I can do without the order and want it cancelled."
    )
    steps = swap(draft, order, enough, method) if enough else cancel(order, "no longer needed")
    request = ask(draft, wish, steps, facts={"payment method": method_name(method), "reason": "it costs too much"})
    solution = f"The order costs ${total(lines):.2f}. The cheapest swaps change that by: {_extras(pairs)}."
    return explained(insisting_on(draft, method, request), solution)


def resize_all_footwear(draft: Draft) -> Request | None:
    """The size that fits is the new item of an earlier exchange, and the caller remembers the old one."""
    rng, method, old = draft.rng, any_method(draft), fresh_line(draft, "width")
    fits = rng.choice(in_stock(product_of(draft, old)))
    if fits["options"]["size"] == old["options"]["size"] or fits["options"]["width"] == "wide":
        return None
    open_exchange(draft, old, fits)
    footwear = [product for product in unordered_products(draft) if "width" in in_stock(product)[0]["options"]]
    orders = []
    for status, days in (("pending", 0), ("delivered", 45), ("delivered", 46), ("delivered", 20), ("pending", 0)):
        lines = [line_of(product, rng.choice(in_stock(product))) for product in rng.sample(footwear, 2)]
        lines[0]["final_sale"] = days == 20
        orders.append(new_order(draft, status, lines, days_ago=days))
    orders.pop()["address"] = postal_address(rng)
    add_history(draft)
    choices, steps = [fits["options"], fits["options"] | {"width": "wide"}], []
    for order in orders:
        lines = [line for line in order["items"] if can_amend(order) or can_exchange(order, line)]
        if pairs := [(line, variant) for line in lines if (variant := _first_choice(draft, line, choices))]:
            steps += swap(draft, order, pairs, method)
    if not steps:
        return None
    wish = (
        f"My order with the {old['name']} in it is being exchanged, and the size and width that I asked for in that "
        f"exchange are the ones that fit. I think it was size {old['options']['size']}, but the record will be right. "
        "I want all my other footwear, skates included, swapped for that size and width wherever that is still "
        "allowed, delivered or not. "
        "If a pair is sold out in that, I will take that size in wide, and failing that keep the pair. Orders for "
        f"any address but my own are presents, and stay. For any difference I want to use {method_name(method)}."
    )
    steps.insert(0, action("get_item_details", item_id=fits["item_id"]))
    request = ask(draft, wish, steps, facts={"payment method": method_name(method)})
    solution = (
        f"The exchange was for {options_text(fits['options'])}. {orders[1]['order_id']} is on its last day for an "
        f"exchange, {orders[2]['order_id']} is a day late, and {orders[3]['order_id']} holds a final sale."
    )
    return explained(insisting_on(draft, method, request), solution)


def swaps_on_one_gift_card(draft: Draft) -> Request | None:
    """The card covers the two dearer items, if at all, only after the refund for the swap that is named last."""
    card, other = gift_card(draft), any_method(draft)
    pairs = [(repriced(draft, line), neighbour(draft, line)) for line in new_lines(draft, 3)]
    down, small, large = pairs = sorted(pairs, key=_extra)
    needed = round(sum(map(_extra, pairs)), 2)
    if not (0 < _extra(small) < _extra(large) < -_extra(down) and needed > 1):
        return None
    card["balance"] = round(needed - draft.rng.choice((0, 0, 0.01)), 2)
    steps, balance = [], card["balance"]
    for pair in pairs:
        order = new_order(draft, draft.rng.choice(("pending", "delivered")), [pair[0]])
        steps += swap(draft, order, [pair], card | {"balance": balance}) or swap(draft, order, [pair], other)
        balance = round(balance - _extra(pair), 2)
    add_history(draft)
    wish = (
        f"I want {swap_text(*large)}; {swap_text(*small)}; and {swap_text(*down)}. I want every difference in price, "
        "up or down, settled with the gift card. Only if there is no way for it to cover them all, the largest "
        f"extra charge should go on {method_name(other)}."
    )
    choice = f"the gift card, and {method_name(other)} for the largest extra charge only if there is no other way"
    solution = f"The card holds ${card['balance']:.2f}, and the refund must come first: {_extras(pairs)}."
    return explained(ask(draft, wish, steps, facts={"payment method": choice}), solution)


def rethink_before_locking(draft: Draft) -> Request | None:
    """A change of mind adds two steps that must come before the swap, and one of them drains the gift card."""
    rng, card, other = draft.rng, gift_card(draft), any_method(draft)
    lines = [repriced(draft, fresh_line(draft, kind)) for kind in (None, "width", rng.choice(("wood", "bed size")))]
    dropped, pair = ((line, neighbour(draft, line)) for line in lines[:2])
    if _extra(pair) <= 0:
        return None
    order, present = new_order(draft, "pending", lines), fresh_line(draft)
    address = new_order(draft, "delivered", [present], days_ago=70)["address"] = postal_address(rng)
    add_history(draft)
    left = card | {"balance": round(_extra(pair) - rng.choice((0, 0.01)), 2)}
    card["balance"] = round(total(lines) + left["balance"], 2)
    swapping = swap(draft, order, [pair], left) or swap(draft, order, [pair], other)
    request = ask(
        draft,
        f"I want {swap_text(*dropped)}. For any difference in price I want to use {method_name(other)}.",
        [*reroute(order, address), *charge(order, card), *swapping],
        second_thought=f"I will keep the {lines[0]['name']} as it is. Instead I want {swap_text(*pair)}. I also want "
        "the whole order paid with the gift card, and the difference too if enough is left, and otherwise the "
        f"difference on {method_name(other)}. And if it is allowed, I want the order sent to my sister, where the "
        f"{present['name']} went. If not, the address stays.",
    )
    solution = (
        "The swap locks the order, so it comes last. Furniture cannot leave its state. Paying for the order leaves "
        f"${left['balance']:.2f} on the gift card, against a difference of ${_extra(pair):.2f}."
    )
    return explained(request, solution)


def _extra(pair: tuple[Record, Record]) -> float:
    line, variant = pair
    return float(round(variant["price"] - line["price"], 2))


def _extras(pairs: list[tuple[Record, Record]]) -> str:
    return ", ".join(f"{pair[0]['name']} {_extra(pair):+.2f}" for pair in pairs)


def _cheapest(draft: Draft, line: Record, kept: str) -> Record:
    matches = [item for item in in_stock(product_of(draft, line)) if item["options"][kept] == line["options"][kept]]
    return min(matches, key=lambda item: item["price"])


def _first_choice(draft: Draft, line: Record, choices: list[dict[str, str]]) -> Record | None:
    """The first of these sets of options that is in stock, or None if there is none or the line already has it."""
    stocked = [item for choice in choices for item in in_stock(product_of(draft, line)) if item["options"] == choice]
    return stocked[0] if stocked and stocked[0]["item_id"] != line["item_id"] else None


SCENARIOS = [
    whole_account(build)
    for build in (trim_to_budget, resize_all_footwear, swaps_on_one_gift_card, rethink_before_locking)
]
