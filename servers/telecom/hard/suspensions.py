"""Scenarios in which the bills tell which lines to suspend, and other changes have to come first."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.telecom.builtin.data import bill_for, model_of
from servers.telecom.builtin.rules import TODAY, days_ago
from servers.telecom.hard.account import add_extras, add_lines, case, charge, device_of, items_of, lines
from servers.telecom.hard.rules import cheapest_move, price_rise
from servers.telecom.hard.steps import Solution


def _put_away(solution: Solution, line: Record) -> None:
    """Roaming and the plan cannot be changed after the suspension, and roaming bars the cheapest plan."""
    if line["roaming_enabled"]:
        solution.do("disable_roaming", line)
    new = cheapest_move(solution.draft, line | {"roaming_enabled": False})
    if new and price_rise(solution.draft, line, new) < 0:
        solution.move(line, new)
        solution.explain(line, f"with roaming off it moves to {new['name']}, and only then is it suspended")
    else:
        solution.explain(line, "can have no cheaper plan, and is suspended once roaming is off")
    solution.do("suspend_line", line, reason="it is not in use")


def lost_one_of_three(draft: Draft) -> Request:
    rng, solution = draft.rng, Solution(draft)
    alike = [
        case(rng.choice(("Stream", "Roomy")), rng.choice((1.75, 2, 2.25, 9)), roaming_enabled=True) for _ in range(3)
    ]
    lost, mistaken, third, other = add_lines(draft, [*alike, case("Stream", 11)])
    model = "Juniper 7"
    for line in (lost, mistaken, third):
        device_of(draft, line).update(model=model, device_type="phone")
    add_extras(draft)
    most = rng.randrange(160, 240)  # in quarters of a dollar
    for line, total, calls in (
        (lost, most, 5),
        (mistaken, most - rng.randint(1, 6), 2),
        (third, most - 9, 4),
        (other, most + 20, 3),
    ):
        cuts = [0, *sorted(rng.sample(range(4, total - 4, 4), calls - 1)), total]
        for n, day in enumerate(rng.sample(range(2, 29), calls)):
            charge(draft, ("April", "May")[n % 2], day, "International calls", (cuts[n + 1] - cuts[n]) / 4, line)
        solution.reasons.append(
            f"The {model_of(draft, line)} on {line['line_id']} spent ${total / 4:.2f} on those calls."
        )
    charge(draft, "March", 9, "International calls", 21.5, mistaken)
    _put_away(solution, lost)
    return solution.request(
        f"My son has lost his {model}, so please suspend its line. We have three of those. His number may be "
        f"{mistaken['phone_number']}, but I mix them up. What I know for sure is that, of the three, his cost the most "
        "in international calls on the April and May bills together, so go by that. I also want roaming off on his "
        "line, and that line on the cheapest plan it can have.",
        "suspension",
        "plan",
    )


def pause_idle_lines(draft: Draft) -> Request:
    rng, solution, months = draft.rng, Solution(draft), ("March", "April", "May")
    add_lines(draft, [case("Stream", 12.5)])
    add_extras(draft)
    near_misses = [
        case("Roomy", 0.5, last_plan_change_date=days_ago(rng.choice((29, 30)))),
        case("Everyday", rng.choice((0.95, 1))),
        case("Stream", 0.25, contract_end_date=days_ago(rng.choice((0, 1))), roaming_enabled=True),
        case("Legacy Twelve", 0.1),
        case("Pocket", 0.3),
        case("Summit", 0.6, contract_end_date=days_ago(-45)),
    ]
    _, *others = add_lines(draft, [case("Stream", 0.4, roaming_enabled=True), *rng.sample(near_misses, 6)])
    for line, month in zip(others, ("February", *rng.sample(months, 2)), strict=False):
        charge(draft, month, rng.randint(2, 28), "Premium texts", 1.5, line)
    for line in lines(draft)[1:]:
        extras = [month for month in months if len(items_of(bill_for(draft, month), line)) > 1]
        if line["data_used_gb"] >= 1 or (line["contract_end_date"] or "") >= str(TODAY):
            solution.explain(line, "has used 1 GB or is in contract, so it is left alone")
        elif extras:
            solution.explain(line, f"has another charge in {extras[0]}, so it is left alone")
        else:
            _put_away(solution, line)
    return solution.request(
        "I am paying for lines that nobody uses, two I think. Apart from the one I am calling from, please suspend "
        "every line that is out of contract, has used less than 1 GB this month, and had nothing but its monthly plan "
        "charged on the March, April and May bills. On those same lines I want roaming off, and the cheapest plan they "
        "can have if it is cheaper than their own.",
        "suspension",
        "plan",
    )


SCENARIOS = [Scenario(lost_one_of_three), Scenario(pause_idle_lines)]
