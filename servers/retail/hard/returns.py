"""Returns in which the time limits, clearance items, sets and the limit for approval bear on each other."""

from servers.core.generation.scenarios import Draft, Request
from servers.core.state.store import Record
from servers.retail.builtin.asking import address_text, ask, names
from servers.retail.builtin.catalogue import neighbour
from servers.retail.builtin.customers import new_order, original_method, postal_address
from servers.retail.builtin.outcomes import swap
from servers.retail.builtin.rules import APPROVAL_LIMIT, needs_approval, total
from servers.retail.builtin.swaps import swap_text
from servers.retail.hard.accounts import (
    add_history,
    doubtful_lines,
    explained,
    fresh_line,
    fullest,
    open_exchange,
    open_return,
    subsets,
    whole_account,
)
from servers.retail.hard.rules import explain_returns, on_the_way_back, orders_of, returnable, send_back

_ORIGINAL = "For each order I want to use the payment method that paid for it."
_FACTS = {"payment method": "the one that paid for each order", "reason": "no longer wanted"}


def clear_out_studio(draft: Draft) -> Request | None:
    """Every order for one address is in question, and each has another reason to doubt it."""
    rng = draft.rng
    studio = postal_address(rng) | {"address2": f"Unit {rng.randint(2, 9)}"}
    ages = {"battery life": (14, 15), "clearance": (9, 30), "final sale": (31, 45), "bed size": (20, 38), "": (45, 46)}
    orders = []
    for kind, days in ages.items():
        lines = doubtful_lines(draft, kind, under=60)
        if kind == "bed size":
            lines[1]["final_sale"] = True
        lines.append(fresh_line(draft, under=60, but=lines))
        orders.append(new_order(draft, "delivered", lines, days_ago=rng.choice(days)))
        orders[-1]["address"] = studio
    next_door = new_order(draft, "delivered", [fresh_line(draft)])
    next_door["address"] = studio | {"address2": f"{studio['address2']}1"}
    new_order(draft, "delivered")
    add_history(draft)
    if needs_approval([line for order in orders for line in returnable(draft, order, order["items"])]):
        return None
    wish = (
        f"I am giving up my studio at {address_text(studio)}. I want to return every item that was delivered there "
        f"and can still be returned, and will keep the rest. What went to any other unit or address stays. {_ORIGINAL}"
    )
    return explained(
        ask(draft, wish, send_back(draft, _whole(orders)), facts=_FACTS), explain_returns(draft, _whole(orders))
    )


def most_back_without_approval(draft: Draft) -> Request | None:
    """Returns that the caller has forgotten use up part of the limit."""
    room = APPROVAL_LIMIT - total(on_the_way_back([open_return(draft), open_return(draft)]))
    orders = []
    for kind in ("clearance", "battery life", "bed size"):
        lines = doubtful_lines(draft, kind)
        orders.append(new_order(draft, "delivered", [*lines, fresh_line(draft, but=lines)]))
    add_history(draft)
    lines = [line for order in orders for line in order["items"]]
    allowed = [
        choice
        for choice in subsets(lines)
        if choice == [line for o in orders for line in returnable(draft, o, [x for x in o["items"] if x in choice])]
    ]
    best = fullest(allowed, room)
    if not best or best in (fullest(allowed, APPROVAL_LIMIT), fullest(subsets(lines), room)):
        return None
    wish = (
        f"I need money back, and could part with any of these: {_listed(draft, lines)}. I will not wait for a person "
        "to approve anything, so I want to return whichever of them give the largest refund that needs no approval, "
        f"and keep the rest. As far as I remember, I have no other return under way. {_ORIGINAL}"
    )
    steps = send_back(draft, [(order, [line for line in order["items"] if line in best]) for order in orders])
    solution = f"{explain_returns(draft, _whole(orders))} The best fit for the ${room:.2f} left is ${total(best):.2f}."
    return explained(ask(draft, wish, steps, facts=_FACTS), solution)


def one_more_return(draft: Draft) -> Request | None:
    """A small return looks harmless, but a change of mind brings all the open ones close to the limit."""
    for _ in range(3):
        open_return(draft)
    exchanged = fresh_line(draft)
    open_exchange(draft, exchanged, neighbour(draft, exchanged))
    first = fresh_line(draft)
    second = fresh_line(draft, but=[first])
    earlier = on_the_way_back(orders_of(draft))
    if total([*earlier, first]) > APPROVAL_LIMIT or not -15 < total([*earlier, first, second]) - APPROVAL_LIMIT < 40:
        return None
    wishes = [(new_order(draft, "delivered", [line]), [line]) for line in (first, second)]
    add_history(draft)
    request = ask(
        draft,
        f"I want to return the {first['name']}. {_ORIGINAL}",
        send_back(draft, wishes),
        facts=_FACTS,
        second_thought=f"I want to return the {second['name']} as well. It is both or neither, so if a person has to "
        "approve that, I want to be handed over.",
    )
    request.evidence.append(max(earlier, key=lambda line: line["price"])["item_id"])
    return explained(request, explain_returns(draft, wishes))


def return_or_else_swap(draft: Draft) -> Request | None:
    """The caller's standing decides two of four items, and rules of their own decide the others."""
    ages = [("", (31, 45)), ("battery life", (14, 15, 28)), ("clearance", (12, 30, 40)), ("", (38, 45, 46))]
    orders = [
        new_order(draft, "delivered", doubtful_lines(draft, kind, under=130), days_ago=draft.rng.choice(days))
        for kind, days in draft.rng.sample(ages, len(ages))
    ]
    add_history(draft)
    pairs = [(order["items"][0], neighbour(draft, order["items"][0])) for order in orders]
    steps = send_back(draft, _whole(orders))
    for order, pair in zip(orders, pairs, strict=True):
        if not returnable(draft, order, order["items"]):
            steps += swap(draft, order, [pair], original_method(draft, order))
    belief = draft.rng.choice(("I count as a regular customer", "they all came within the last month"))
    wish = (
        f"I want to return {_listed(draft, [line for line, _ in pairs])}. I believe that {belief}. If one of them "
        f"cannot be returned, I want this for that one instead: {'; '.join(swap_text(*pair) for pair in pairs)}. "
        f"If neither is possible, I will keep it. {_ORIGINAL}"
    )
    return explained(ask(draft, wish, steps, facts=_FACTS), explain_returns(draft, _whole(orders)))


def return_against_exchange(draft: Draft) -> Request | None:
    """An order allows only one of the two, and the choice turns on how much of the return is allowed."""
    cases = []
    for kind in ("bed size", draft.rng.choice(("clearance", "battery life"))):
        lines = doubtful_lines(draft, kind, under=130)
        lines.append(fresh_line(draft, under=130, but=lines))
        lines.append(fresh_line(draft, but=lines))
        order = new_order(draft, "delivered", lines, days_ago=draft.rng.choice((14, 15, 29, 33)))
        cases.append((order, [lines[0], lines[-2]], (lines[-1], neighbour(draft, lines[-1]))))
    add_history(draft)
    wishes, returns, swaps = [], [], []
    for order, wanted, pair in cases:
        least = int(wanted[1]["price"] + wanted[0]["price"] * draft.rng.choice((0, 0.5, 0.5)))
        wishes.append(
            f"I want {names(wanted)} returned, and {swap_text(*pair)}. If I cannot have both the return and the swap, "
            f"I choose the return if what can go back of those two comes to ${least} or more, and otherwise the swap."
        )
        if total(returnable(draft, order, wanted)) >= least:
            returns.append((order, wanted))
        else:
            swaps += swap(draft, order, [pair], original_method(draft, order))
    if all(returnable(draft, order, wanted) == wanted for order, wanted, _ in cases):
        return None
    wish = f"This is about two orders. {' From the other order, '.join(wishes)} I will keep all else. {_ORIGINAL}"
    solution = explain_returns(draft, [(order, wanted) for order, wanted, _ in cases])
    return explained(ask(draft, wish, swaps + send_back(draft, returns), facts=_FACTS), solution)


def _whole(orders: list[Record]) -> list[tuple[Record, list[Record]]]:
    return [(order, order["items"]) for order in orders]


def _listed(draft: Draft, lines: list[Record]) -> str:
    first, *others = draft.rng.sample(lines, len(lines))
    return ", ".join(names([line]) for line in others) + f" and {names([first])}"


SCENARIOS = [
    whole_account(build)
    for build in (
        clear_out_studio,
        most_back_without_approval,
        one_more_return,
        return_or_else_swap,
        return_against_exchange,
    )
]
