"""Scenarios about moving a line to another plan."""

from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record
from servers.core.task import ScriptedRequest
from servers.telecom.builtin.data import PLANS, add_line, plan_of
from servers.telecom.builtin.rules import days_ago, is_open, may_change_plan
from servers.telecom.builtin.steps import decided, details, for_line, script

_OPEN = [plan for plan in PLANS.values() if is_open(plan)]
"""Cheapest and smallest first."""


def _open_plans(draft: Draft, count: int) -> list[Record]:
    return sorted(draft.rng.sample(_OPEN, count), key=_OPEN.index)


def _move(
    draft: Draft, line: Record, new: Record, goal: str, said: ScriptedRequest, evidence: str | None = None
) -> Request:
    allowed = may_change_plan(line, plan_of(draft, line), new)
    return decided(
        goal,
        said,
        [*details(line["line_id"]), action("list_plans")],
        [for_line(draft, "change_plan", line, plan_id=new["plan_id"])] if allowed else [],
        evidence=evidence or line["phone_number"],
        tags=["plan"],
    )


def upgrade_plan(draft: Draft) -> Request:
    old, new = _open_plans(draft, 2)
    line = add_line(draft, old, last_plan_change_date=days_ago(draft.rng.choice((12, 29, 30, 31, 75))))
    number, name = line["phone_number"], new["name"]
    said = script(
        draft,
        f"Please move my line {number} to the {name} plan.",
        f"{number} keeps running low on data, so I'd like the {name} plan on it.",
        f"I haven't touched the plan on {number} for months. Can you switch it to {name}?",
        line_number=number,
        new_plan=name,
    )
    goal = f"You want your line {number} on the {name} plan, and no other. You think it last changed plan months ago."
    return _move(draft, line, new, goal, said)


def downgrade_plan(draft: Draft) -> Request:
    new, old = _open_plans(draft, 2)
    contract_ended, excess = draft.rng.choice(((1, -0.5), (40, 0), (200, -1), (0, -1), (-90, -0.5), (15, 0.25)))
    line = add_line(draft, old, contract_end_date=days_ago(contract_ended), data_used_gb=new["data_limit_gb"] + excess)
    number, name = line["phone_number"], new["name"]
    said = script(
        draft,
        f"I'm paying too much for {number}. Please put it on the {name} plan.",
        f"I believe the contract on {number} is over, so I'd like to drop it to the {name} plan.",
        line_number=number,
        new_plan=name,
    )
    goal = f"To save money you want your line {number} on the {name} plan today. You believe its contract is over."
    return _move(draft, line, new, goal, said)


def cheapest_plan_that_fits(draft: Draft) -> Request:
    line, need = add_line(draft, PLANS["Pocket"]), draft.rng.choice((8, 10, 12, 20, 25, 40, 51))
    new, number = next(plan for plan in _OPEN if plan["data_limit_gb"] >= need), line["phone_number"]
    wish = f"the cheapest plan available with at least {need} GB a month"
    said = script(
        draft,
        f"Please move {number} to {wish}.",
        f"My line {number} needs more data. I'd like {wish}.",
        line_number=number,
        new_plan=wish,
    )
    return _move(draft, line, new, f"You want your line {number} on {wish}. You do not know the plans.", said)


def plan_a_friend_has(draft: Draft) -> Request:
    line = add_line(draft, PLANS[draft.rng.choice(("Pocket", "Everyday"))], contract_end_date=None)
    new, number = PLANS[draft.rng.choice(("Legacy Twelve", "Legacy Forty", "Stream", "Roomy"))], line["phone_number"]
    wish = f"the plan with {new['data_limit_gb']:g} GB for ${new['price_per_month']:g} a month"
    said = script(
        draft,
        f"A friend of mine has {wish}. I want that one on {number}, and no other.",
        f"Can you put {number} on {wish}? My neighbour has it, and no other will do.",
        line_number=number,
        new_plan=wish,
    )
    goal = f"A friend has {wish}, whose name you do not know. You want it on your line {number}, and no other plan."
    return _move(draft, line, new, goal, said, evidence=new["name"])


def plan_second_thoughts(draft: Draft) -> Request:
    old, *larger = _open_plans(draft, 3)
    first, final = draft.rng.sample(larger, 2)
    line = add_line(draft, old)
    number = line["phone_number"]
    said = script(
        draft,
        f"I'd like the {first['name']} plan on my line {number}.",
        f"Could you switch {number} over to the {first['name']} plan?",
        second_thought=f"Wait, I've changed my mind. Make it the {final['name']} plan instead.",
        line_number=number,
    )
    goal = (
        f"Ask for the {first['name']} plan on your line {number}. When you are asked to confirm, change your mind: "
        f"you want the {final['name']} plan instead."
    )
    return _move(draft, line, final, goal, said)


SCENARIOS = [
    Scenario(upgrade_plan),
    Scenario(downgrade_plan),
    Scenario(cheapest_plan_that_fits),
    Scenario(plan_a_friend_has),
    Scenario(plan_second_thoughts),
]
