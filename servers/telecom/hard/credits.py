"""Scenarios in which every bill has to be read, to find what can be given back."""

from itertools import combinations

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.telecom.builtin.data import PLANS, bill_for, model_of, plan_of
from servers.telecom.builtin.rules import may_waive, needs_dispute
from servers.telecom.builtin.steps import for_customer
from servers.telecom.hard.account import (
    ISSUED,
    add_extras,
    add_lines,
    bills,
    case,
    charge,
    day_in,
    items_of,
    lines,
    paused,
    rebill,
)
from servers.telecom.hard.rules import credit_for, doubled_charges, excess, may_credit
from servers.telecom.hard.steps import Solution


def busy_account(draft: Draft) -> list[Record]:
    """Add three ordinary lines, and purchases on every bill."""
    added = add_lines(draft, [case(plan, 1.5) for plan in draft.rng.sample(list(PLANS), 3)])
    add_extras(draft)
    return added


def charge_twice(draft: Draft, month: str, day: int, what: str, amount: float, line: Record) -> Record:
    charge(draft, month, day, what, amount, line)
    return charge(draft, month, day, what, amount, line)


def put_doubles_right(solution: Solution) -> list[Record]:
    """Dispute or credit every doubled charge, and give the bills that are then overdue, oldest first."""
    draft, overdue = solution.draft, []
    for bill in bills(draft):
        doubled = doubled_charges(draft, bill)
        if large := next(filter(needs_dispute, doubled), None):
            solution.writes.append(for_customer(draft, "dispute_bill", bill_id=bill["bill_id"]))
            solution.reasons.append(
                f"'{large['description']}' is doubled and over $40, so {bill['bill_id']} is disputed, and is neither "
                "credited nor collected."
            )
            continue
        for item in doubled:
            solution.credit(item, item["amount"], "correction")
        if bill["status"] == "Overdue":
            overdue.append(bill)
    solution.reasons.append(
        "Any other pair is over 60 days old, was credited before, or differs in line, amount or date."
    )
    return overdue


def _given_back(solution: Solution, item: Record, amount: float) -> None:
    charge(solution.draft, "June", 3, credit_for(item), -amount)
    solution.reasons.append(f"The draft bill already has a credit for '{item['description']}' of {item['date']}.")


def find_double_charges(draft: Draft) -> Request:
    rng, solution = draft.rng, Solution(draft)
    first, second, third = busy_account(draft)
    prices = [quarters / 4 for quarters in rng.sample(range(30, 150), 7)]
    late = rng.choice(("April", "May"))
    charge_twice(draft, "April", rng.choice((10, 11)), "Phone case", prices[0], first)
    charge_twice(draft, "April", rng.randint(12, 28), "Music pass", prices[1], second)
    charge_twice(draft, "May", rng.randint(2, 28), "Charger and cable", prices[2], third)
    charge_twice(draft, late, rng.randint(12, 28), "Screen repair", rng.choice((40.0, 40.25)), first)
    charge_twice(draft, "March", rng.randint(2, 28), "Battery swap", 55.0, second)
    _given_back(
        solution, charge_twice(draft, "April" if late == "May" else "May", 17, "Earphones", prices[3], third), prices[3]
    )
    for month in ("April", "May"):
        for n, line in enumerate((first, second)):
            charge(draft, month, 20 + n, "Sports pass", prices[4], third)
            charge(draft, month, 14, "Device insurance", prices[5], line)
            charge(draft, month, 25, "International calls", prices[6] + n / 4, second)
    put_doubles_right(solution)
    return solution.request(
        f"I am sure I was charged twice for a sports pass on the {model_of(draft, third)}, and now I trust none of my "
        "bills. Please go through all of them, and put right every double charge that you can, in whatever way your "
        "rules say.",
        "billing",
    )


def check_monthly_charges(draft: Draft) -> Request:
    rng, solution = draft.rng, Solution(draft)
    # Each line was billed at its former price for this many months after the month of its change.
    for plan, month, lag in (
        ("Everyday", 0, 2),
        ("Stream", rng.randint(1, 2), 1),
        ("Pocket", 2, rng.randint(0, 1)),
        ("Stream", 3, 0),
    ):
        changed = str(day_in(ISSUED[month], rng.choice((1, 9, 28))))
        [line] = add_lines(draft, [case(plan, 1.5, last_plan_change_date=changed)])
        rebill(draft, line, ISSUED[: month + 1 + lag], PLANS[rng.choice(("Legacy Forty", "Roomy"))]["price_per_month"])
    for since in (day_in("March", 31), day_in(rng.choice(("April", "May")), 2)):
        [line] = add_lines(draft, [case(rng.choice(("Everyday", "Roomy")), 0, **paused(str(since)))])
        rebill(draft, line, rng.choice((["April"], ["May"], ["April", "May"])), plan_of(draft, line)["price_per_month"])
    rebill(
        draft,
        own := lines(draft)[0],
        [rng.choice(ISSUED)],
        plan_of(draft, own)["price_per_month"] + rng.choice((0, 2, 5)),
    )
    add_extras(draft)
    monthly = [(line, bill, items_of(bill, line)[0]) for bill in bills(draft) for line in lines(draft)]
    too_high = [(item, amount) for line, bill, item in monthly if (amount := excess(draft, line, bill, item)) > 0]
    _given_back(solution, *too_high.pop(rng.randrange(len(too_high))))
    for item, amount in too_high:
        solution.credit(item, amount, "correction")
    solution.reasons.append("The other monthly charges are right, or are no later than the month of a plan change.")
    return solution.request(
        "We changed some plans and paused some lines this spring, and the bills never seemed to go down. I think it "
        "began in May. Please check the monthly charge of every line on all my bills, and give me back whatever was "
        "too much. How much are you giving back today in all?",
        "billing",
        tell=[sum(amount for _, amount in too_high)],
    )


def most_late_fees_back(draft: Draft) -> Request:
    rng, solution = draft.rng, Solution(draft)
    busy_account(draft)
    # No two choices among these fees have the same total.
    amounts = rng.sample(rng.choice(((5.5, 7.25, 9.75, 11.0), (6.0, 7.5, 10.25, 12.5))), 4)
    fees = [
        (bill_for(draft, month), charge(draft, month, 16, "Late fee", fee))
        for month, fee in zip(ISSUED, amounts, strict=True)
    ]
    (barred_bill, barred), (debt, _) = rng.sample(fees[:3], 2)
    if rng.random() < 0.5:
        barred_bill["status"] = "Disputed"
        solution.reasons.append(f"The fee of {barred['date']} is on a disputed bill.")
    else:
        _given_back(solution, barred, barred["amount"])
    used = draft.customer["goodwill_credit_used_this_year"] = barred["amount"] + rng.choice((0, 2.5, 4))
    debt["status"], bill_for(draft, "May")["status"] = "Overdue", "Issued"
    solution.pay(debt)
    open_fees = [fee for bill, fee in fees if may_credit(draft, bill, fee)]
    choices = {sum(fee["amount"] for fee in some): some for n in (1, 2, 3) for some in combinations(open_fees, n)}
    best = max(total for total in choices if may_waive(draft.customer, total))
    solution.reasons.append(f"${30 - used:.2f} of goodwill is left, and whole fees come to ${best:.2f} of it at most.")
    for fee in choices[best]:
        solution.credit(fee, fee["amount"], "goodwill")
    return solution.request(
        "I have had a late fee on every bill since February, and I don't think I have had anything back this year. I "
        "want them all back. If I cannot have them all, pick the ones that get me the most money. If a bill has to be "
        "paid first I will pay it, but no other.",
        "billing",
    )


SCENARIOS = [Scenario(find_double_charges), Scenario(check_monthly_charges), Scenario(most_late_fees_back)]
