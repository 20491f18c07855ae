import json
from collections import Counter
from functools import cache

import pytest

from servers.core import World
from servers.core.generation.scenarios import generate
from servers.core.state.shapes import conform_tables
from servers.telecom.builtin import TEMPLATES, rules
from servers.telecom.builtin.data import PLANS
from servers.telecom.builtin.rules import days_ago
from servers.telecom.records import TABLES
from tests.support.data import builtin_suite
from tests.support.play import play


@pytest.fixture
def suite():
    return builtin_suite("telecom")


@cache
def tasks(count=135):
    suite = builtin_suite("telecom")
    return [*suite.tasks, *generate(suite, TEMPLATES, count, seed=1)]


def only(name):
    return next(task for task in tasks() if task.description.purpose == name.replace("_", " "))


def writes(suite, task):
    return [i for i, step in enumerate(task.actions) if suite.domain.tools(step.party)[step.name].mutates]


def solved(suite, task, actions):
    """By the assertions and the carrier's records, with no help from the phone's settings."""
    world, verdict = play(suite, task, actions)
    met = all(world.invoke(assertion) for assertion in task.criteria.env_assertions or [])
    return met and all(change.path.startswith("/phone/") for change in verdict.differences)


def test_the_suite_has_fifty_tasks_that_cover_every_scenario(suite):
    tags = Counter(tag for task in suite.tasks for tag in task.tags)
    assert len(suite.tasks) == 50
    assert all(tags[scenario.name] for scenario in TEMPLATES.scenarios)
    assert min(tags["refusal"], tags["hand_over"], tags["change_of_mind"]) >= 4


def test_generated_records_fit_their_tables_and_add_up(suite):
    for data in (suite.data, *(task.start_state for task in suite.tasks)):
        conformed = conform_tables(TABLES, dict(data), "test")
        assert all(json.dumps(conformed[table]) == json.dumps(data[table]) for table in data)
        assert all(b["total_due"] == sum(i["amount"] for i in b["line_items"]) for b in data["bills"].values())


@pytest.mark.slow
def test_reference_actions_succeed_and_pass_and_doing_nothing_fails(suite):
    for task in tasks():
        world, verdict = play(suite, task)
        assert [call.output for call in world.calls if not call.ok] == []
        assert (verdict.reward, play(suite, task, [], [])[1].reward) == (1, 0), task.id


@pytest.mark.slow
def test_every_write_of_a_solution_is_needed(suite):
    for task in tasks():
        assert solved(suite, task, task.actions)
        for i in writes(suite, task):
            assert not solved(suite, task, task.actions[:i] + task.actions[i + 1 :]), (task.id, task.actions[i])


def test_every_id_and_word_of_a_solution_can_be_learnt(suite):
    for task in tasks():
        known = task.user_scenario.model_dump_json() + suite.policy
        for call in play(suite, task)[0].calls:
            values = [v for name, v in call.args.items() if isinstance(v, str) and name != "summary"]
            assert [value for value in values if value not in known] == [], task.id
            known += call.output


def test_a_phone_may_be_mended_by_another_route(suite):
    task = only("no_service")
    detour = [task.actions[-1].model_copy(update={"name": name}) for name in ("toggle_wifi", "connect_vpn")]
    assert solved(suite, task, [*task.actions, *detour])


def test_a_hand_over_before_any_diagnosis_fails(suite):
    task = next(task for task in tasks() if "locked_sim" in task.tags)
    hasty = [step for step in task.actions if step.name != "check_sim_status"]
    assert play(suite, task, hasty)[1].reward == 0


@pytest.mark.slow
def test_an_agent_alone_can_pass_every_solo_task_without_a_word():
    suite = builtin_suite("telecom", solo=True)
    assert "Working from a ticket" in suite.policy
    assert len(suite.tasks) >= 35
    for task in [*suite.tasks, *generate(suite, suite.templates, 27, seed=1)]:
        alone = [step.model_copy(update={"requestor": "assistant"}) for step in task.actions]
        assert play(suite, task, alone, said=[])[1].reward == 1, task.id


def test_without_a_task_the_phone_is_on_a_customers_line(suite):
    world = World(suite)
    customer = next(iter(suite.data["customers"].values()))
    line = {"customer_id": customer["customer_id"], "line_id": customer["line_ids"][0]}
    world.call("agent", "suspend_line", {**line, "reason": "lost"})
    assert "No Signal" in world.call("user", "reboot_device").output


@pytest.mark.parametrize(
    ("fields", "new", "allowed"),
    [
        ({"last_plan_change_date": days_ago(30)}, "Roomy", True),
        ({"last_plan_change_date": days_ago(29)}, "Roomy", False),
        ({"contract_end_date": days_ago(1)}, "Everyday", True),
        ({"contract_end_date": days_ago(0)}, "Everyday", False),
        ({"contract_end_date": days_ago(0)}, "Roomy", True),
        ({"data_used_gb": 8.0}, "Everyday", True),
        ({"data_used_gb": 8.25}, "Everyday", False),
        ({}, "Legacy Forty", False),
    ],
)
def test_plan_changes_turn_at_the_policys_limits(fields, new, allowed):
    line = {"last_plan_change_date": None, "contract_end_date": None, "data_used_gb": 1.0, **fields}
    assert rules.may_change_plan(line, PLANS["Stream"], PLANS[new]) is allowed


def test_the_other_rules_turn_at_the_policys_limits():
    assert [rules.refuel_allowed({"data_refueling_gb": had}, 3) for had in (2, 3.5, 5)] == [3, 1.5, 0]
    assert [rules.may_roam(PLANS[name]) for name in ("Everyday", "Legacy Twelve")] == [True, False]
    assert [rules.suspended_too_long({"suspension_start_date": days_ago(n)}) for n in (90, 91)] == [False, True]
    assert [rules.extension_allowed({"last_extension_date": days_ago(n)}, 11) for n in (180, 179)] == [10, 0]
    assert [rules.may_contest(*[{"date": days_ago(n)}] * 2) for n in (60, 61)] == [True, False]
    assert [rules.needs_dispute({"amount": amount}) for amount in (40, 40.25)] == [False, True]
    assert [rules.may_waive({"goodwill_credit_used_this_year": 20}, fee) for fee in (10, 10.5)] == [True, False]
