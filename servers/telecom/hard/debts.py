"""Scenarios in which a debt stands between the customer and what they want."""

from dataclasses import replace

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.telecom.builtin import troubleshooting as phone
from servers.telecom.builtin.data import MONTHS, PLANS, bill_for, model_of, on_phone, own_line, suspend_for_debt
from servers.telecom.builtin.lines import COUNTRIES
from servers.telecom.builtin.rules import data_remaining, days_ago, extension_allowed
from servers.telecom.builtin.steps import for_customer
from servers.telecom.hard.account import add_lines, case, charge, paused, rebill
from servers.telecom.hard.credits import busy_account, charge_twice, put_doubles_right
from servers.telecom.hard.rules import cheapest_move
from servers.telecom.hard.steps import Solution


def _doubtful_debts(solution: Solution) -> None:
    """Three overdue bills. Only April's can hold a double charge that takes it out of the debt."""
    draft, rng = solution.draft, solution.draft.rng
    first, second, third = busy_account(draft)
    for month, status in zip(MONTHS, ("Overdue", "Overdue", "Overdue", "Issued"), strict=False):
        bill_for(draft, month)["status"] = status
    day, amount = rng.choice(((11, 40.25), (19, 65.0), (23, 48.5), (10, 65.0), (19, 40.0)))
    charge_twice(draft, "April", day, "Screen repair", amount, first)
    charge_twice(draft, "March", 21, "Battery swap", 55.0, second)
    charge_twice(draft, rng.choice(("April", "May")), 26, "Music pass", rng.randrange(30, 80) / 4, third)
    for line in (second, third):
        charge(draft, "May", 12, "Device insurance", 44.0, line)


def _with_terms(solution: Solution, repair: Request, terms: str) -> Request:
    """A repair whose customer states these terms at the start."""
    repair.script.say += f" {terms}"
    repair.script.trusts_agent = True
    goal = f'{repair.goal} Say all of this at the start, and leave the working-out to the agent: "{terms}"'
    faults = f"The phone's faults: {', '.join(repair.tags[1:]).replace('_', ' ')}."
    return replace(repair, goal=goal, effort=5, solution=" ".join([*solution.reasons, faults]))


def short_of_money(draft: Draft) -> Request:
    rng, solution = draft.rng, Solution(draft)
    [line] = add_lines(draft, [case("Everyday", 0, **paused(days_ago(rng.choice((60, 90)))))])
    _doubtful_debts(solution)
    draft.customer["last_extension_date"] = days_ago(rng.choice((179, 180, 300)))
    budget = left = int(sum(bill_for(draft, month)["total_due"] for month in ("February", "March"))) + rng.choice(
        (-1, 1, 20, 40)
    )
    payday, in_debt = rng.choice((21, 23, 24, 27)), False
    for bill in put_doubles_right(solution):
        in_debt = in_debt or bill["total_due"] > left
        if not in_debt:
            solution.pay(bill)
            left -= bill["total_due"]
    if in_debt:
        solution.reasons.append(f"The ${left:.2f} left does not cover the next overdue bill, which bars all the rest.")
    else:
        solution.do("resume_line", line)
        solution.explain(line, "is resumed, since nothing is overdue now")
        may = bill_for(draft, "May")
        days = extension_allowed(draft.customer, payday - int(may["due_date"][-2:]))
        solution.reasons.append(
            f"After the extension of {draft.customer['last_extension_date']}, May gets {days} days."
        )
        if days:
            solution.writes.append(for_customer(draft, "extend_due_date", bill_id=may["bill_id"], days=days))
    return solution.request(
        f"I want the paused {model_of(draft, line)} back on, and my May bill to fall due on {payday} June, or as near "
        "to that as you can. I am behind, but I think some things were charged twice, so check all my bills and put "
        f"that right. I can pay ${budget} today at most: use it on what is overdue, oldest first, and stop at the "
        "first bill that it does not cover. Do that even if I cannot have the rest.",
        "billing",
        "suspension",
    )


def cut_off_over_a_wrong_bill(draft: Draft) -> Request:
    solution, line = Solution(draft), own_line(draft)
    _doubtful_debts(solution)
    suspend_for_debt(draft, [])
    for bill in put_doubles_right(solution):
        solution.pay(bill)
    solution.do("resume_line", line)
    solution.explain(line, "is resumed, and the phone restarted; May's bill is not overdue, so it stays unpaid")
    faults = phone.some(draft, [phone.AIRPLANE, phone.LOOSE_SIM, phone.BAD_APN], 1, 2)
    return _with_terms(
        solution,
        phone.repair(draft, phone.NO_SERVICE, faults, solution.actions(), restart=True),
        "I held back some bills because I think things were charged twice, mostly in March. Check all my bills and put "
        "that right. I will pay what has to be paid to get my service back, and nothing more.",
    )


def stranded_abroad(draft: Draft) -> Request:
    rng, solution, line = draft.rng, Solution(draft), own_line(draft)
    name, used = rng.choice((("Pocket", 2.0), ("Legacy Twelve", 8.0), ("Legacy Twelve", 8.25), ("Legacy Twelve", 12.5)))
    line.update(plan_id=PLANS[name]["plan_id"], data_used_gb=used, roaming_enabled=False)
    rebill(draft, line, MONTHS, PLANS[name]["price_per_month"])
    busy_account(draft)
    debt, disputed = (bill_for(draft, month) for month in rng.sample(("February", "March", "April"), 2))
    debt["status"], disputed["status"], bill_for(draft, "May")["status"] = "Overdue", "Disputed", "Issued"
    new = cheapest_move(draft, line, roaming=True)
    assert new is not None
    solution.pay(debt)
    solution.move(line, new)
    solution.do("enable_roaming", line)
    left, place = data_remaining(line, new), f"abroad, in {rng.choice(COUNTRIES)}"
    if left <= 0:
        solution.do("refuel_data", line, gb_amount=2.0)
    solution.explain(
        line, f"moves to {new['name']} for roaming, and with {left:g} GB left it gets {0 if left else 2} GB"
    )
    faults = [*phone.data_faults(draft, 1, 2), phone.ROAMING_OFF]
    repair = phone.repair(draft, phone.POOR_DATA, faults, solution.actions(), location=place, amount_of_data="2 GB")
    repair.setup[:0] = [on_phone("set_user_location", abroad=True)]
    return _with_terms(
        solution,
        repair,
        f"I'm {place}. If my plan does not allow roaming, move me to the cheapest one I can have that does. If I have "
        "no data left after that, add 2 GB, but not otherwise. If a bill has to be paid first I will pay it, but "
        "no other.",
    )


SCENARIOS = [Scenario(short_of_money), Scenario(cut_off_over_a_wrong_bill), Scenario(stranded_abroad)]
