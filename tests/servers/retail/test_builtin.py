import json
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

import pytest

from servers.core import SuiteOptions, load_suite
from servers.core.generation.scenarios import generate
from servers.core.state.shapes import conform_tables
from servers.retail import DOMAIN
from servers.retail.builtin import TEMPLATES, rules
from tests.support.data import builtin_suite
from tests.support.play import play


@pytest.fixture(scope="module")
def suite():
    return builtin_suite("retail")


@pytest.fixture(scope="module")
def tasks(suite):
    return [*suite.tasks, *generate(suite, TEMPLATES, 200, seed=1)]


def is_write(action):
    return DOMAIN.tools("agent")[action.name].mutates


def alterations(action, task):
    """The action with one argument changed, to a value that could work wherever there is one."""
    (user,) = task.start_state["users"].values()
    plausible = {
        "order_id": user["orders"],
        "payment_method_id": list(user["payment_methods"]),
        "reason": ["no longer needed", "ordered by mistake"],
    }
    for name, value in action.arguments.items():
        for other in plausible.get(name, [value[1:] if isinstance(value, list) else value + "x"]):
            if other != value:
                yield action.model_copy(update={"arguments": action.arguments | {name: other}})


def test_the_suite_has_115_tasks_and_every_scenario(suite):
    assert len(suite.tasks) == 115
    assert {scenario.name for scenario in TEMPLATES.scenarios} <= {tag for task in suite.tasks for tag in task.tags}


def test_loading_again_gives_the_same_suite(suite):
    assert load_suite(DOMAIN, "builtin", SuiteOptions()).hash == suite.hash


def test_no_two_tasks_are_alike(tasks):
    assert len({task.user_scenario.instructions.model_dump_json() for task in tasks}) == len(tasks)


def test_records_fit_their_shapes_and_each_other(suite, tasks):
    for data in (suite.data, *(task.start_state for task in tasks)):
        data = {"products": {}, "orders": {}, **data}
        assert conform_tables(DOMAIN.tables, data, "built-in") == data
        for order_id, order in data["orders"].items():
            user = data["users"][order["user_id"]]
            assert order_id in user["orders"]
            assert all(entry["payment_method_id"] in user["payment_methods"] for entry in order["payment_history"])
            paid = sum(e["amount"] * (-1 if e["transaction_type"] == "refund" else 1) for e in order["payment_history"])
            assert round(paid, 2) == (0 if order["status"] == "cancelled" else rules.total(order["items"]))


@pytest.mark.slow
def test_reference_actions_all_succeed_and_pass(suite, tasks):
    for task in tasks:
        world, verdict = play(suite, task)
        assert [call.output for call in world.calls if call.error] == [], task.id
        assert verdict.reward == 1, task.id


@pytest.mark.slow
def test_doing_nothing_fails_every_task(suite, tasks):
    assert [task.id for task in tasks if play(suite, task, [], [])[1].reward] == []


@pytest.mark.slow
def test_dropping_or_altering_any_write_fails(suite):
    for task in suite.tasks:
        for position, action in enumerate(task.actions):
            if is_write(action):
                for instead in ([], *([altered] for altered in alterations(action, task))):
                    actions = [*task.actions[:position], *instead, *task.actions[position + 1 :]]
                    assert play(suite, task, actions)[1].reward == 0, (task.id, instead)


def test_every_argument_can_be_learnt_before_it_is_needed(suite, tasks):
    for task in tasks:
        known = suite.policy + task.user_scenario.instructions.model_dump_json()
        for call in play(suite, task)[0].calls:
            for name, value in call.args.items():
                values = value if isinstance(value, list) else [value]
                assert name == "summary" or all(text in known for text in values), (task.id, name)
            known += call.output


@pytest.mark.slow
def test_orders_can_be_served_in_any_sequence(suite, tasks):
    for task in tasks:
        by_order = defaultdict(list)
        for action in filter(is_write, task.actions):
            by_order[action.arguments.get("order_id")].append(action)
        reads = [action for action in task.actions if not is_write(action)]
        writes = [action for actions in reversed(by_order.values()) for action in actions]
        assert play(suite, task, reads + writes)[1].reward == 1, task.id


def test_a_simulated_user_is_addressed_in_the_second_person(tasks):
    for task in tasks:
        assert not {"I", "my", "My", "me"} & set(task.user_scenario.instructions.reason_for_call.split()), task.id


def test_the_policy_states_the_limits_that_scenarios_use(suite):
    for text in (rules.NOW.date(), f"{rules.RETURN_DAYS} days", f"for {rules.EXCHANGE_DAYS}", rules.APPROVAL_LIMIT):
        assert str(text) in suite.policy


@pytest.mark.parametrize(
    ("days", "final_sale", "allowed"),
    [
        (30, False, (True, True)),
        (31, False, (False, True)),
        (45, False, (False, True)),
        (46, False, (False, False)),
        (1, True, (False, False)),
    ],
)
def test_the_last_day_of_a_window_counts(days, final_sale, allowed):
    order = {"status": "delivered", "delivered_on": str(rules.NOW.date() - timedelta(days=days))}
    line = {"final_sale": final_sale}
    assert (rules.can_return(order, line), rules.can_exchange(order, line)) == allowed


@pytest.mark.parametrize(
    ("scenario", "one_side"),
    [
        ("cancel_order", "cancel_pending_order"),
        ("return_near_deadline", "return_delivered_order_items"),
        ("exchange_near_deadline", "exchange_delivered_order_items"),
        ("return_near_approval_limit", "transfer_to_human_agents"),
        ("missing_parcel", "transfer_to_human_agents"),
        ("switch_to_gift_card", '"gift_card_'),
        ("upgrade_by_gift_card", '"gift_card_'),
    ],
)
def test_a_scenario_falls_on_both_sides_of_its_limit(suite, scenario, one_side):
    only = replace(TEMPLATES, scenarios=[s for s in TEMPLATES.scenarios if s.name == scenario])
    solutions = [json.dumps(task.criteria.model_dump()["actions"]) for task in generate(suite, only, 12, seed=1)]
    assert {one_side in solution for solution in solutions} == {True, False}
