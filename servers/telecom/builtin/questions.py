"""Scenarios in which the user wants a figure, and nothing changed."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.telecom.billing import add_item
from servers.telecom.builtin.data import MONTHS, add_line, bill_for, plan_of
from servers.telecom.builtin.rules import TODAY, data_remaining
from servers.telecom.builtin.steps import details, for_line, read_bills, script


def data_left(draft: Draft) -> Request:
    line = add_line(draft, data_refueling_gb=draft.rng.choice((0.0, 1.5, 2.0, 4.0)))
    number = line["phone_number"]
    said = script(
        draft,
        f"How much data is left on my line {number} this month?",
        f"Can you tell me exactly how many gigabytes {number} has remaining?",
        line_number=number,
    )
    return Request(
        f"You want to know exactly how many GB your line {number} has left in this cycle. You want to buy none.",
        said,
        [*details(line["line_id"]), for_line(draft, "get_data_usage", line)],
        evidence=[str(line["data_used_gb"])],
        tell=[f"{data_remaining(line, plan_of(draft, line)):g}"],
        tags=["question"],
    )


def cost_of_calls_abroad(draft: Draft) -> Request:
    rng, spent = draft.rng, dict.fromkeys(("March", "April", "May"), 0.0)
    for month in spent:
        for day in sorted(rng.sample(range(2, 29), rng.randint(1, 2))):
            amount = rng.randrange(9, 90) / 4
            add_item(bill_for(draft, month), "International calls", amount, TODAY.replace(month=MONTHS[month], day=day))
            spent[month] += amount
    first, second = rng.choice((("March", "April"), ("April", "May")))
    said = script(
        draft,
        f"How much did international calls cost me in {first} and {second}, in total?",
        f"What's the total for international calls on my {first} and {second} bills together?",
        bills=f"{first} and {second}",
    )
    return Request(
        f"You want one total for the international calls on your {first} and {second} bills. You do not contest them.",
        said,
        [read_bills(draft)],
        evidence=["International calls"],
        tell=[f"{spent[first] + spent[second]:.2f}"],
        tags=["question", "billing"],
        effort=2,
    )


SCENARIOS = [Scenario(data_left), Scenario(cost_of_calls_abroad)]
