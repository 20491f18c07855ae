"""A caller with a long history, the near misses in it, and the frame that every hard scenario shares."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import combinations
from math import inf

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.core.task import ProposalCheck
from servers.retail.builtin.asking import method_name, read_order
from servers.retail.builtin.catalogue import in_stock, product_of
from servers.retail.builtin.customers import line_of, new_lines, new_order, original_method, unordered_products
from servers.retail.builtin.rules import total
from servers.retail.hard.rules import is_regular, orders_of

_MANNER = (
    "Open with your whole request and all its conditions, but keep any change of mind for later. You cannot see your "
    "orders, so leave the working out to the agent, and trust its figures."
)


def whole_account(build: Callable[[Draft], Request | None]) -> Scenario:
    """A scenario that makes all of the caller's orders, and so is alone in its task.

    `build` gives None if its draw has a tie or lacks the trap, and is then run again.
    """

    @wraps(build)
    def draw(draft: Draft) -> Request:
        request = None
        while request is None:
            draft.customer["orders"], draft.records["orders"] = [], {}
            request = build(draft)
        request.actions[:0] = map(read_order, orders_of(draft))
        request.goal = f"{_MANNER} {request.goal}"
        request.script.facts["order id"] = "not to hand, so please look through the account"
        request.script.trusts_agent = True
        request.effort = 5
        return request

    return Scenario(draw, group="account")


def explained(request: Request, solution: str) -> Request:
    request.solution = solution
    return request


def insisting_on(draft: Draft, method: Record, request: Request) -> Request:
    """The scripted user turns down a proposal that names another of its payment methods, and not this one."""
    others = [other for other in draft.customer["payment_methods"].values() if other is not method]
    right, wrong = (
        [word for m in methods for word in (m["id"], m.get("brand") or m["source"].replace("_", " "))]
        for methods in ([method], others)
    )
    say = f"I want to use {method_name(method)}."
    request.script.checks.append(ProposalCheck(right=[*right, "cancel", "cancellation"], wrong=wrong, say=say))
    return request


def add_history(draft: Draft) -> None:
    """Old orders of other products, which leave the caller just above or just below a regular's spending."""
    products = unordered_products(draft)
    last = None
    while not is_regular(draft):
        lines = [line_of(product, draft.rng.choice(in_stock(product))) for product in draft.rng.sample(products, 3)]
        last = new_order(draft, "delivered", lines, days_ago=draft.rng.randint(60, 400))
    if last and draft.rng.random() < 0.5:
        last["status"] = "processed"
        del last["delivered_on"]


def fresh_line(draft: Draft, option: str | None = None, *, under: float = inf, but: Sequence[Record] = ()) -> Record:
    """A line of a product that is in no order and not in `but`. It has the option, or else no rule of its own."""
    taken = {line["product_id"] for line in but}
    lines = [line_of(p, draft.rng.choice(in_stock(p))) for p in unordered_products(draft)]
    lines = [line for line in lines if line["product_id"] not in taken and _kind(line) == option]
    return draft.rng.choice([line for line in lines if line["price"] < under] or lines)


def doubtful_lines(draft: Draft, kind: str, under: float = inf) -> list[Record]:
    """A line that a rule may keep from being returned. Bedding comes with a second piece, which may be of its set."""
    line = fresh_line(draft, kind if kind in ("battery life", "bed size") else None, under=under)
    if kind == "clearance":
        line["price"] = round(line["price"] * draft.rng.choice((0.64, 0.68, 0.72)), 2)
    line["final_sale"] = kind == "final sale"
    if kind != "bed size":
        return [line]
    product = product_of(draft, fresh_line(draft, kind, under=under, but=[line]))
    alike = [v for v in product["variants"].values() if v["options"]["bed size"] == line["options"]["bed size"]]
    same = [variant for variant in alike if variant["options"] == line["options"]]
    return [line, line_of(product, draft.rng.choice(alike + same))]


def repriced(draft: Draft, line: Record) -> Record:
    """The line, bought when its price was a little different from today's."""
    return line | {"price": round(line["price"] * draft.rng.uniform(0.92, 1.08), 2)}


def pending(draft: Draft, paid_with: Record, moved_to: Record | None = None) -> Record:
    order = new_order(draft, "pending", new_lines(draft, draft.rng.randint(1, 2)), paid_with=paid_with)
    if moved_to:
        _book(order, total(order["items"]), moved_to)
        _book(order, -total(order["items"]), paid_with)
    return order


def open_return(draft: Draft, paid_with: Record | None = None) -> Record:
    """An order of two items, of which one is being returned."""
    order = new_order(draft, "delivered", new_lines(draft, 2), paid_with=paid_with)
    order["status"], order["return_items"] = "return requested", [order["items"][0]["item_id"]]
    order["return_payment_method_id"] = original_method(draft, order)["id"]
    return order


def open_exchange(draft: Draft, line: Record, variant: Record) -> Record:
    order = new_order(draft, "delivered", [line])
    method, difference = original_method(draft, order), round(variant["price"] - line["price"], 2)
    _book(order, difference, method)
    order.update(
        status="exchange requested",
        exchange_items=[line["item_id"]],
        exchange_new_items=[variant["item_id"]],
        exchange_payment_method_id=method["id"],
        exchange_price_difference=difference,
    )
    return order


def subsets(records: Sequence[Record]) -> list[list[Record]]:
    return [list(chosen) for size in range(len(records) + 1) for chosen in combinations(records, size)]


def fullest(choices: Iterable[list[Record]], limit: float) -> list[Record] | None:
    """The choice whose prices come nearest to the limit without passing it, or None if two are level."""
    best, *others = sorted((c for c in choices if total(c) <= round(limit, 2)), key=total, reverse=True) or [[]]
    return None if others and total(others[0]) == total(best) else best


def _kind(line: Record) -> str | None:
    return next((option for option in ("battery life", "bed size", "wood", "width") if option in line["options"]), None)


def _book(order: Record, amount: float, method: Record) -> None:
    kind = "payment" if amount > 0 else "refund"
    entry = {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method["id"]}
    order["payment_history"].append(entry)
