"""Wishes about whole orders, which the caller picks out by a condition and leaves the agent to find."""

from servers.core.generation.scenarios import Draft, Request
from servers.core.state.store import Record
from servers.retail.builtin.asking import ask, method_name
from servers.retail.builtin.catalogue import neighbour, product_of
from servers.retail.builtin.customers import any_method, gift_card, line_of, new_lines, new_order, postal_address
from servers.retail.builtin.outcomes import cancel, charge, set_default, swap
from servers.retail.builtin.rules import total
from servers.retail.builtin.swaps import swap_text
from servers.retail.hard.accounts import (
    add_history,
    explained,
    fresh_line,
    fullest,
    open_exchange,
    open_return,
    pending,
    subsets,
    whole_account,
)
from servers.retail.hard.rules import on_the_way_back, orders_of, reroute, was_moved

_UNWANTED = {"reason": "the things are not needed any more"}


def close_a_card(draft: Draft) -> Request | None:
    """Some orders have moved to the card or away from it, so their first payment misleads."""
    card, other, paypal = _cards_and_paypal(draft)
    on_card = [pending(draft, card), pending(draft, card), pending(draft, card), pending(draft, other, moved_to=card)]
    pending(draft, card, moved_to=other)
    pending(draft, other)
    new_order(draft, "pending (item modified)", paid_with=card)
    add_history(draft)
    least = int(min(total(order["items"]) for order in on_card[:3])) + draft.rng.choice((0, 1, 1))
    steps = []
    for order in on_card:
        worth_moving = total(order["items"]) >= least and not was_moved(order)
        steps += charge(order, paypal) if worth_moving else cancel(order, "no longer needed")
    wish = (
        f"I am closing {method_name(card)}. Of the orders that are now charged to it and can still be changed, I want "
        f"those that cost less than ${least} cancelled, and the others moved to the PayPal account. If one of those "
        "cannot be moved, I want it cancelled too, as I can do without it. I think there are only two or three in all."
    )
    solution = (
        f"The card now pays for {_costs(on_card)}. The last of these has moved once, and cannot move again. Another "
        "order has already moved away from the card, and one is locked."
    )
    return explained(ask(draft, wish, steps, facts=_UNWANTED | {"payment method": method_name(paypal)}), solution)


def move_with_furniture(draft: Draft) -> Request | None:
    """Furniture cannot leave the state, and the swap that is named first would lock its order."""
    rng, method = draft.rng, any_method(draft)
    old = draft.customer["address"] = draft.customer["address"] | {"address2": f"Unit {rng.randint(2, 9)}"}
    new = postal_address(rng)
    if rng.random() < 0.25:
        new |= {key: old[key] for key in ("city", "state", "zip")}
    line, pointer = fresh_line(draft), fresh_line(draft, "width")
    pair = (line, neighbour(draft, line))
    changed = new_order(draft, "pending", [line])
    new_order(draft, "processed", [pointer])["address"] = new
    moving = [changed, new_order(draft, "pending", [fresh_line(draft), fresh_line(draft, "wood")])]
    moving += [pending(draft, method), pending(draft, method), new_order(draft, "pending (item modified)")]
    pending(draft, method)["address"] = old | {"address2": f"{old['address2']}1"}
    pending(draft, method)["address"] = postal_address(rng)
    add_history(draft)
    steps = [step for order in moving for step in reroute(order, new) or cancel(order, "no longer needed")]
    wish = (
        f"I want {swap_text(*pair)}, using {method_name(method)} for any difference in price. I am also moving out "
        f"of the home in my profile, to the address on my order with the {pointer['name']} in it. I want that as my "
        "default address, and on every order that is still headed for my old home. If an order cannot be sent there, "
        "I can do without it and want it cancelled, where that is possible. Orders for any other unit or address are "
        "presents, and stay as they are."
    )
    facts = {"payment method": method_name(method), "new address": f"the one on the order with the {pointer['name']}"}
    steps += [*set_default(draft, new), *swap(draft, changed, [pair], method)]
    solution = (
        f"Headed for the old home are {_costs(moving)}. The first needs its address before the swap locks it, and the "
        f"last is locked. The move is from {old['state']} to {new['state']}, and furniture cannot leave its state."
    )
    return explained(ask(draft, wish, steps, facts=_UNWANTED | facts), solution)


def use_up_gift_card(draft: Draft) -> Request | None:
    """The cancellation that is named last refills the card, and the best fit may be an order that cannot move."""
    card, (first, second, _) = gift_card(draft), _cards_and_paypal(draft)
    unwanted = pending(draft, card)
    orders = [*(pending(draft, any_method(draft)) for _ in range(5)), pending(draft, first, moved_to=second)]
    priced = [order | {"price": total(order["items"])} for order in orders]
    movable = subsets([order for order in priced if not was_moved(order)])
    refilled = card | {"balance": round(card["balance"] + total(unwanted["items"]), 2)}
    best = fullest(movable, refilled["balance"])
    if not best or len(best) < 2 or best == fullest(movable, card["balance"]):
        return None
    add_history(draft)
    wish = (
        "I want to end this conversation with as little as possible left on my gift card, by moving whichever of my "
        f"pending orders achieve that onto it. I think it holds about ${draft.rng.randint(31, 40)}0. I also want my "
        f"order with the {unwanted['items'][0]['name']} in it cancelled in any case, as I no longer need it. No other "
        "order is to be cancelled, and no item changed."
    )
    steps = [*cancel(unwanted, "no longer needed"), *(step for order in best for step in charge(order, refilled))]
    solution = (
        f"The cancellation comes first, and brings the card to ${refilled['balance']:.2f}. The best fit is "
        f"{_costs(best)}. {orders[-1]['order_id']} has moved once, and cannot move again."
    )
    return explained(ask(draft, wish, steps, facts=_UNWANTED | {"payment method": method_name(card)}), solution)


def cancel_true_repeats(draft: Draft) -> Request | None:
    """Seven pending orders each resemble another order, but only two or three repeat one."""
    rng, steps, notes = draft.rng, [], []
    flaws = ["option", "quantity", "address", "cancelled", None, None, rng.choice(("option", None))]
    for flaw in flaws:
        first, second = lines = new_lines(draft, 2)
        status = rng.choice(("processed", "delivered", "pending (item modified)"))
        new_order(draft, "cancelled" if flaw == "cancelled" else status, lines)
        if flaw == "option":
            lines = [first, line_of(product_of(draft, second), neighbour(draft, second))]
        repeat = new_order(draft, "pending", [*lines, second] if flaw == "quantity" else lines)
        if flaw == "address":
            repeat["address"] = repeat["address"] | {"address2": f"Unit {rng.randint(61, 99)}"}
        if flaw is None:
            steps += cancel(repeat, "ordered by mistake")
        else:
            why = "repeats a cancelled order" if flaw == "cancelled" else f"differs in its {flaw}"
            notes.append(f"{repeat['order_id']} {why}.")
    wish = (
        "My browser placed some orders a second time, which I never meant to do. I want every pending order "
        "cancelled that is an exact repeat of another one: the same things, with the same options and in the same "
        "numbers, to exactly the same address. How it was paid for does not matter. If the other one was cancelled, "
        "I still need the pending one. I think there are five repeats, but I have not checked."
    )
    return explained(ask(draft, wish, steps, facts={"reason": "they were placed by accident"}), " ".join(notes))


def reconcile_a_card(draft: Draft) -> Request | None:
    """Two figures, each of which needs every order."""
    card, other, _ = _cards_and_paypal(draft)
    pending(draft, card, moved_to=other)
    pending(draft, other, moved_to=card)
    for status in ("cancelled", "pending (item modified)"):
        new_order(draft, status, paid_with=card)
    *to_card, to_gift_card = (open_return(draft, card) for _ in range(3))
    to_gift_card["return_payment_method_id"] = gift_card(draft)["id"]
    open_return(draft, other)
    line = fresh_line(draft)
    open_exchange(draft, line, neighbour(draft, line))
    add_history(draft)
    charged = sum(
        entry["amount"] if entry["transaction_type"] == "payment" else -entry["amount"]
        for order in orders_of(draft)
        for entry in order["payment_history"]
        if entry["payment_method_id"] == card["id"]
    )
    wish = (
        f"I want to know two totals for {method_name(card)}, over all my orders. One is what it has been charged, "
        "less the refunds that are already booked to it. The other is what it will still be refunded for the "
        "items that are on their way back to the shop. That is all."
    )
    request = ask(draft, wish, [], tell=f"{charged:.2f}")
    request.tell.append(f"{total(on_the_way_back(to_card)):.2f}")
    solution = (
        "The first total is the card's payments less its refunds, in every order's history. The second is the returned "
        f"item of {' and '.join(order['order_id'] for order in to_card)}. Other returns go to other methods."
    )
    return explained(request, solution)


def _costs(orders: list[Record]) -> str:
    return ", ".join(f"{order['order_id']} (${total(order['items']):.2f})" for order in orders)


def _cards_and_paypal(draft: Draft) -> list[Record]:
    methods = [method for method in draft.customer["payment_methods"].values() if method is not gift_card(draft)]
    return sorted(methods, key=lambda method: method["source"])


SCENARIOS = [
    whole_account(build)
    for build in (close_a_card, move_with_furniture, use_up_gift_card, cancel_true_repeats, reconcile_a_card)
]
