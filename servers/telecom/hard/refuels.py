"""Scenarios in which extra data meets the limits of a line, of the account and of plan changes."""

from math import ceil

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.telecom.builtin.data import PLANS, model_of, plan_of
from servers.telecom.builtin.rules import data_remaining, days_ago
from servers.telecom.hard.account import Case, add_lines, case, lines, paused
from servers.telecom.hard.rules import cheapest_move, may_move, price_rise, room_on_account, room_on_line
from servers.telecom.hard.steps import Solution, devices

_PER_GB = "data_refueling_price_per_gb"


def _running_low(plan: str, left: float, refuelled: float = 0, **fields: str) -> Case:
    return case(plan, PLANS[plan]["data_limit_gb"] + refuelled - left, data_refueling_gb=float(refuelled), **fields)


def share_out_data(draft: Draft) -> Request:
    rng, solution, wanted = draft.rng, Solution(draft), draft.rng.choice((3, 4))
    for line in lines(draft):
        line["data_used_gb"] = plan_of(draft, line)["data_limit_gb"] / 4
    given = zip((0, 0.25, 0.5, 0.75, 1, 1.5), [*rng.sample((0, 0, 1, 2.5), 4), 0, 2], strict=True)
    low = [_running_low(rng.choice(list(PLANS)), left, refuelled) for left, refuelled in given]
    add_lines(draft, [*low, _running_low("Stream", 0.1, rng.choice((1, 2)), **paused(days_ago(1)))])
    room, cost = room_on_account(draft), 0.0
    for line in sorted(lines(draft), key=lambda line: data_remaining(line, plan_of(draft, line))):
        left = data_remaining(line, plan_of(draft, line))
        if left >= 1 or line["status"] != "Active":
            solution.explain(line, f"has {left:g} GB left and is {line['status'].lower()}, so it gets none")
            continue
        amount = float(min(wanted, room_on_line(draft, line), room))
        limits = f"the line may have {room_on_line(draft, line):g} GB more and the account {room:g} GB"
        solution.explain(line, f"has {left:g} GB left; {limits}, so it gets {amount:g} GB")
        if amount:
            solution.do("refuel_data", line, gb_amount=amount)
        room, cost = room - amount, cost + amount * plan_of(draft, line)[_PER_GB]
    return solution.request(
        f"Everyone at home is asking for more data. Please add {wanted} GB to each line that has less than 1 GB left, "
        "or as much of that as it can have. I don't think we have bought any this month. If there is not enough to go "
        "round, serve the line with the least left first, then the next, and so on. Paused lines stay paused, and no "
        "plan is to change. What does it come to in all?",
        "refuel",
        tell=[cost],
    )


def top_up_or_upgrade(draft: Draft) -> Request:
    rng, solution, need = draft.rng, Solution(draft), draft.rng.choice((5, 6))
    left = need + rng.choice((0, 0.25, 0.5))
    cases = [
        _running_low("Everyday", left - 2),
        _running_low("Stream", left - 4),
        _running_low("Stream", left - 4, 2),
        _running_low("Legacy Twelve", left - 3),
        _running_low("Legacy Forty", left - rng.choice((2, 3))),
        _running_low("Everyday", left - 4, last_plan_change_date=days_ago(rng.choice((29, 30)))),
    ]
    # The account's limit is never reached here, so the lines do not compete.
    named = add_lines(draft, [*rng.sample(cases, 5), _running_low("Roomy", need, 1)])
    for line in named:
        plan = plan_of(draft, line)
        short = ceil(need - data_remaining(line, plan))
        new = cheapest_move(draft, line, line["data_used_gb"] - line["data_refueling_gb"] + need)
        cost, room = short * plan[_PER_GB], room_on_line(draft, line)
        top_up = f"{short} GB would cost ${cost:g}, and the line may have {room:g} GB more"
        if short <= 0:
            solution.explain(line, "has enough already")
        elif short <= room and (new is None or cost <= price_rise(draft, line, new)):
            solution.do("refuel_data", line, gb_amount=float(short))
            solution.explain(line, f"{top_up}; no allowed plan is cheaper, so it is refuelled")
        elif new:
            solution.move(line, new)
            solution.explain(line, f"{top_up}, so it moves to {new['name']} for ${price_rise(draft, line, new):g} more")
        else:
            solution.explain(line, f"{top_up}; it cannot change plan either, so it is left alone")
    return solution.request(
        f"We are going camping, and {devices(draft, named)} each need to have at least {need} GB left. For each one "
        "that is short, either buy the fewest whole gigabytes that get it there, or move it to the cheapest plan it "
        "can have that does, but not both. Of the ways that are allowed, take the cheaper: compare the price of the "
        "data with the rise in one month's plan price, and buy the data if they are equal. If neither way gets it "
        "there, leave it.",
        "refuel",
        "plan",
    )


def switch_and_top_up(draft: Draft) -> Request:
    rng, solution, cost = draft.rng, Solution(draft), 0.0
    first, final = rng.sample((2, 3), 2)
    wishes = [
        (case("Pocket", 1.5), rng.choice(("Stream", "Roomy"))),
        (case("Roomy", 7.5), rng.choice(("Everyday", "Stream"))),
        (case("Everyday", 6, last_plan_change_date=days_ago(rng.choice((29, 30)))), "Roomy"),
        (case("Summit", 18, contract_end_date=days_ago(rng.choice((0, 1)))), "Stream"),
        (case("Stream", 1.25, roaming_enabled=rng.random() < 0.6), "Pocket"),
    ]
    rng.shuffle(wishes)
    asked = []
    for line, (_, name) in zip(add_lines(draft, [line for line, _ in wishes]), wishes, strict=True):
        asked.append(f"the {model_of(draft, line)} on {name}")
        old, new = plan_of(draft, line), PLANS[name]
        moves = may_move(draft, line, new)
        moves_first = moves and new[_PER_GB] < old[_PER_GB]
        price = (new if moves_first else old)[_PER_GB]
        if moves_first:
            solution.move(line, new)
        solution.do("refuel_data", line, gb_amount=float(final))
        if moves and not moves_first:
            solution.move(line, new)
        when = f"{'after' if moves_first else 'before'} it moves" if moves else "and may not move"
        solution.explain(line, f"is refuelled at ${price:g} a GB {when} to {name}")
        cost += final * price
    return solution.request(
        f"I'd like {first} GB of extra data on each of five lines, for as little as possible, and new plans on them "
        f"too: {', '.join(asked)}. If one cannot have that plan, it keeps its own and still gets the data. Leave "
        "roaming as it is. What does the extra data come to in all?",
        "refuel",
        "plan",
        tell=[cost],
        second_thought=f"Wait, make that {final} GB on each of the five. The rest stands. What is the total then?",
    )


SCENARIOS = [Scenario(share_out_data), Scenario(top_up_or_upgrade), Scenario(switch_and_top_up)]
