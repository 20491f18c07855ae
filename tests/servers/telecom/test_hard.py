from functools import cache
from random import Random

import pytest

from servers.core import SuiteOptions, load_suite
from servers.core.generation.scenarios import Draft
from servers.telecom import DOMAIN
from servers.telecom.builtin.data import PLANS, add_customer, bill_for, database
from servers.telecom.builtin.rules import NOW
from servers.telecom.hard import rules
from servers.telecom.hard.account import add_lines, case, charge, device_of, paused
from servers.telecom.hard.credits import charge_twice, put_doubles_right
from servers.telecom.hard.steps import Solution
from tests.support.play import play


@cache
def hard(solo=False):
    return load_suite(DOMAIN, "hard", SuiteOptions(solo=solo))


@pytest.fixture
def draft():
    draft = Draft(Random(1), database(), NOW)
    add_customer(draft)
    return draft


def test_every_task_explains_itself_and_hands_over_no_id():
    for task in hard().tasks:
        assert task.description.notes
        assert not [key for table in ("lines", "bills") for key in task.start_state[table] if key in task.scenario_text]
        for bill in task.start_state["bills"].values():
            assert bill["total_due"] == sum(item["amount"] for item in bill["line_items"])


@pytest.mark.parametrize("first", ["change_plan", "refuel_data"])
def test_no_fixed_order_of_plan_changes_and_refuels_passes(first):
    task = next(task for task in hard().tasks if "switch_and_top_up" in task.tags)
    in_one_order = sorted(task.actions, key=lambda step: step.name in {"change_plan", "refuel_data"} - {first})
    assert (play(hard(), task)[1].reward, play(hard(), task, in_one_order)[1].reward) == (1, 0)


def test_an_agent_alone_passes_every_scenario_without_a_word():
    suite = hard(solo=True)
    for task in suite.tasks[: len(suite.templates.scenarios)]:
        alone = [step.model_copy(update={"requestor": "assistant"}) for step in task.actions]
        assert play(suite, task, alone, said=[])[1].reward == 1, task.id


def test_roaming_and_suspension_bar_plans(draft):
    cases = [case("Stream", 1), case("Stream", 1, roaming_enabled=True), case("Stream", 1, **paused("2025-06-01"))]
    moves = [rules.cheapest_move(draft, line) for line in add_lines(draft, cases)]
    assert moves == [PLANS["Pocket"], PLANS["Everyday"], None]


def test_refuels_count_toward_the_limits_of_the_device_and_the_account(draft):
    both = add_lines(draft, [case("Stream", 1, data_refueling_gb=2.0)] * 2)
    for line, kind in zip(both, ("phone", "tablet"), strict=True):
        device_of(draft, line)["device_type"] = kind
    assert [rules.room_on_line(draft, line) for line in both] == [3, 1]
    assert rules.room_on_account(draft) == 11


def test_a_dispute_covers_its_bill_and_a_charge_is_credited_once(draft):
    [line] = add_lines(draft, [case("Stream", 1)])
    bill_for(draft, "April")["status"] = "Overdue"
    for month, what, amount in (("April", "Repair", 40.25), ("April", "Case", 9.0), ("May", "Cable", 40.0)):
        charge_twice(draft, month, 20, what, amount, line)
    charge(draft, "June", 3, rules.credit_for(charge_twice(draft, "May", 5, "Pass", 7.0, line)), -7.0)
    solution = Solution(draft)
    assert put_doubles_right(solution) == []
    assert [(step.name, step.arguments.get("amount")) for step in solution.writes] == [
        ("dispute_bill", None),
        ("apply_credit", 40),
    ]


@pytest.mark.parametrize(
    ("fields", "too_much"),
    [
        ({"last_plan_change_date": "2025-04-01"}, 0),
        ({"last_plan_change_date": "2025-03-31"}, 15),
        (paused("2025-04-02"), 15),
        (paused("2025-03-31"), 55),
    ],
)
def test_a_lower_price_is_owed_from_the_next_month(draft, fields, too_much):
    [line] = add_lines(draft, [case("Stream", 1, **fields)])
    assert rules.excess(draft, line, bill_for(draft, "April"), {"amount": 60}) == too_much
