"""Scenarios that put a condition on the plan of every line."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.telecom.builtin.data import model_of, plan_of
from servers.telecom.builtin.lines import COUNTRIES
from servers.telecom.builtin.rules import days_ago, may_roam
from servers.telecom.hard.account import add_lines, case, device_of, lines, paused
from servers.telecom.hard.rules import cheapest_move, price_rise
from servers.telecom.hard.steps import Solution, devices


def _oversized_plans(draft: Draft, spare: float) -> dict[str, Record]:
    """Add lines whose plans look too large, and give the cheaper plan of each line that can have one."""
    rng = draft.rng
    near_misses = [
        case("Roomy", 20 - spare + rng.choice((0, 0.25))),
        case("Stream", 0.5, roaming_enabled=True),
        case("Everyday", 0.75, roaming_enabled=rng.random() < 0.5),
        case("Legacy Twelve", 4.5),
        case("Summit", 31.5, contract_end_date=days_ago(rng.choice((0, 1)))),
        case("Summit", 5.25, contract_end_date=days_ago(-rng.randint(20, 25))),
        case("Roomy", 6.5, last_plan_change_date=days_ago(rng.choice((29, 30)))),
        case("Roomy", 0, **paused(days_ago(20))),
    ]
    add_lines(draft, [case("Legacy Forty", 14.5), case("Stream", 8 - spare), *rng.sample(near_misses, 7)])
    moves = ((line, cheapest_move(draft, line, line["data_used_gb"] + spare)) for line in lines(draft))
    return {line["line_id"]: new for line, new in moves if new and price_rise(draft, line, new) < 0}


def _downgrade(draft: Draft, spare: float, cheaper: dict[str, Record], chosen: list[Record], which: str) -> Request:
    solution = Solution(draft)
    for line in lines(draft):
        if not (new := cheaper.get(line["line_id"])):
            solution.explain(line, "no cheaper plan is both allowed and large enough")
        elif line in chosen:
            solution.move(line, new)
            solution.explain(line, f"moves to {new['name']}, which saves ${-price_rise(draft, line, new):g}")
        else:
            solution.explain(line, f"stays, since {new['name']} would save only ${-price_rise(draft, line, new):g}")
    return solution.request(
        f"My bill is too high, and I believe all our contracts have run out. I want lines moved to the cheapest plan "
        f"they can have whose allowance is at least {spare:g} GB above what they have used this month. {which} Leave "
        "roaming as it is, and leave anything that is paused alone. How much will I save a month in all?",
        "plan",
        tell=[-sum(price_rise(draft, line, cheaper[line["line_id"]]) for line in chosen)],
    )


def trim_every_plan(draft: Draft) -> Request:
    spare = draft.rng.choice((0.5, 1))
    cheaper = _oversized_plans(draft, spare)
    chosen = [line for line in lines(draft) if line["line_id"] in cheaper]
    return _downgrade(draft, spare, cheaper, chosen, "Do it for every line where that saves money, mine included.")


def two_best_savings(draft: Draft) -> Request:
    spare = draft.rng.choice((0.5, 1))
    cheaper = _oversized_plans(draft, spare)
    ranked = sorted(
        (line for line in lines(draft) if line["line_id"] in cheaper),
        key=lambda line: (price_rise(draft, line, cheaper[line["line_id"]]), device_of(draft, line)["activation_date"]),
    )
    which = (
        "Do it only for the two lines where it saves the most, and mine may be one of them. Between lines that save "
        "the same, take the one whose device was activated first."
    )
    return _downgrade(draft, spare, cheaper, ranked[:2], which)


def family_trip(draft: Draft) -> Request:
    rng, solution, limit = draft.rng, Solution(draft), draft.rng.choice((15, 16, 17))
    dropout, latecomer, *going = add_lines(
        draft,
        [
            case(rng.choice(("Pocket", "Stream")), 1.25),
            case("Legacy Twelve", rng.choice((8, 8.25)), contract_end_date=days_ago(-200)),
            case("Pocket", 1.5, last_plan_change_date=days_ago(rng.choice((29, 30)))),
            case("Legacy Twelve", rng.choice((6.5, 9.5))),
            case("Everyday", 3),
            case(rng.choice(("Pocket", "Stream")), 0, **paused(days_ago(40))),
        ],
    )
    add_lines(
        draft,
        [case("Roomy", 22, roaming_enabled=True), case("Stream", 0, roaming_enabled=True, **paused(days_ago(25)))],
    )
    for line in lines(draft):
        if line in (latecomer, *going):
            _prepare_to_roam(solution, line, limit)
        elif line["roaming_enabled"] and line["status"] == "Active":
            solution.do("disable_roaming", line)
            solution.explain(line, "stays at home, so roaming goes off")
        else:
            solution.explain(line, "stays at home, and is suspended or has no roaming, so it is left alone")
    return solution.request(
        f"The family is off to {rng.choice(COUNTRIES)} with {devices(draft, [dropout, *going])}, and those need "
        "roaming. If one of them is paused, switch it back on. If one's plan does not allow roaming, move it to the "
        f"cheapest plan it can have that does, provided that adds no more than ${limit} a month for that line; "
        "otherwise it goes without. On all the lines that stay at home, mine included, turn roaming off where you can, "
        "but do not switch a paused one back on.",
        "roaming",
        "plan",
        second_thought=f"Wait, I mixed them up. The {model_of(draft, dropout)} stays at home, and the "
        f"{model_of(draft, latecomer)} is going instead. The rest is as I said.",
    )


def _prepare_to_roam(solution: Solution, line: Record, limit: float) -> None:
    draft = solution.draft
    if line["status"] == "Suspended":
        solution.do("resume_line", line)
    if may_roam(plan_of(draft, line)):
        solution.explain(line, "travels, and its plan allows roaming")
    elif (new := cheapest_move(draft, line | {"status": "Active"}, roaming=True)) and price_rise(
        draft, line, new
    ) <= limit:
        solution.move(line, new)
        solution.explain(line, f"travels, and moves to {new['name']} before it gets roaming")
    else:
        solution.explain(line, f"travels without roaming, since it can move to no such plan for ${limit:g} more")
        return
    solution.do("enable_roaming", line)


SCENARIOS = [Scenario(trim_every_plan), Scenario(two_best_savings), Scenario(family_trip)]
