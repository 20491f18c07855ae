"""The rules of this suite's policy.md. Each works from the draft's records, so no outcome is written in by hand."""

from itertools import combinations

from servers.core.generation.scenarios import Draft
from servers.core.state.store import Record
from servers.telecom.builtin.data import PLANS, plan_of
from servers.telecom.builtin.rules import HOLDING_FEE, is_open, may_change_plan, may_contest, may_roam
from servers.telecom.hard.account import bills, device_of, lines

OPEN_PLANS = [plan for plan in PLANS.values() if is_open(plan)]
"""Cheapest and smallest first."""


def may_move(draft: Draft, line: Record, new: Record) -> bool:
    return (
        line["status"] == "Active"
        and (may_roam(new) or not line["roaming_enabled"])
        and may_change_plan(line, plan_of(draft, line), new)
    )


def cheapest_move(draft: Draft, line: Record, allowance: float = 0, *, roaming: bool = False) -> Record | None:
    """The cheapest plan that the line may move to, of those with this allowance and, if it is wanted, with roaming."""
    fitting = (plan for plan in OPEN_PLANS if plan["data_limit_gb"] >= allowance and (may_roam(plan) or not roaming))
    return next((plan for plan in fitting if may_move(draft, line, plan)), None)


def price_rise(draft: Draft, line: Record, new: Record) -> float:
    return float(new["price_per_month"] - plan_of(draft, line)["price_per_month"])


def room_on_line(draft: Draft, line: Record) -> float:
    """How many more gigabytes the line can be refuelled with."""
    return float((3 if device_of(draft, line)["device_type"] == "tablet" else 5) - line["data_refueling_gb"])


def room_on_account(draft: Draft) -> float:
    return float(15 - sum(line["data_refueling_gb"] for line in lines(draft)))


def credit_for(item: Record) -> str:
    """The description of a past credit that names this charge."""
    return f"Credit for {item['description']} of {item['date']}"


def may_credit(draft: Draft, bill: Record, item: Record) -> bool:
    described = {other["description"] for later in bills(draft) for other in later["line_items"]}
    return bill["status"] != "Disputed" and credit_for(item) not in described


def doubled_charges(draft: Draft, bill: Record) -> list[Record]:
    """One item of each pair on the bill that is still to be put right."""
    pairs = combinations(bill["line_items"], 2)
    return [first for first, second in pairs if may_contest(first, second) and may_credit(draft, bill, first)]


def excess(draft: Draft, line: Record, bill: Record, item: Record) -> float:
    """By how much this monthly charge is too high."""
    start, paused, changed = bill["period_start"], line["suspension_start_date"], line["last_plan_change_date"]
    if changed and changed >= start:
        return 0.0
    return float(
        item["amount"] - (HOLDING_FEE if paused and paused < start else plan_of(draft, line)["price_per_month"])
    )
