import json
from dataclasses import replace
from pathlib import Path

import pytest

from evaluator.audit import audit
from evaluator.catalog import OURS
from servers.core import Task
from servers.core.generation.scenarios import generate
from servers.core.task import UserScenario
from tests.support.cli import evaluator
from tests.support.data import builtin_suite, official_suite, shared

COMPLETE = {"name": "update_task_status", "arguments": {"task_id": "task_1", "status": "completed"}}
CREATE = {"name": "create_task", "arguments": {"user_id": "user_1", "title": "Sweep"}}
ONE_MORE = {
    "env_type": "assistant",
    "func_name": "assert_number_of_tasks",
    "arguments": {"user_id": "user_1", "expected_number": 2},
}


@pytest.mark.parametrize("domain", OURS)
@pytest.mark.slow
def test_builtin_and_freshly_generated_tasks_are_clean(domain):
    suite = builtin_suite(domain)
    tasks = [*suite.tasks, *generate(suite, suite.templates, 60, seed=7)]
    assert [finding for task in tasks for finding in audit(suite, task)] == []


@pytest.mark.parametrize(
    ("told", "criteria", "kinds"),
    [
        ("Finish my only task.", {"actions": [COMPLETE]}, []),
        ("Chat.", {"actions": []}, ["vacuous"]),
        ("Add one.", {"actions": [CREATE]}, ["out_of_reach"]),
        ("Finish it.", {"actions": [COMPLETE, COMPLETE | {"arguments": {}}]}, ["failing_write"]),
        (
            "Finish it.",
            {"actions": [COMPLETE], "env_assertions": [ONE_MORE], "reward_basis": ["ENV_ASSERTION"]},
            ["reference_fails"],
        ),
        (
            "Add Sweep, and finish task_1.",
            {"actions": [CREATE, COMPLETE], "env_assertions": [ONE_MORE], "reward_basis": ["ENV_ASSERTION"]},
            ["unchecked_argument", "needless_write"],
        ),
    ],
)
def test_each_kind_of_unsound_task_is_found(told, criteria, kinds):
    task = Task(id="t", user_scenario={"instructions": told}, evaluation_criteria=criteria)
    assert [finding.kind for finding in audit(replace(builtin_suite("mock"), official=True), task)] == kinds


def tasks_with(kind, findings):
    return {finding["task_id"] for finding in findings if finding["kind"] == kind}


def test_the_vacuous_official_airline_tasks_are_found():
    audited = evaluator("audit", "--server", "airline", "--data", shared("tau3"), "--json", "--fail-on-findings")
    known = {0, 1, 2, 4, 5, 6, 9, 10, 13, 26, 27, 28, 31, 34, 36, 38, 41, 43, 45, 46, 47, 48, 49}
    assert (audited.status, tasks_with("vacuous", audited.json["findings"])) == (1, set(map(str, known)))


@pytest.mark.parametrize(("domain", "known"), [("retail", {"64", "105"}), ("banking", {"task_051", "task_083"})])
def test_the_failing_writes_of_official_tasks_are_found(domain, known):
    suite = official_suite(domain)
    assert {f.task_id for task in suite.tasks for f in audit(suite, task) if f.kind == "failing_write"} == known


@pytest.mark.parametrize(
    ("ticket", "missing"),
    [
        ("{ticket}", []),
        ("Call {phone}, and add {amount}GB.", []),
        ("Call {phone}, and add data.", ["gb_amount"]),
        ("Add {amount} GB.", ["customer_id", "line_id"]),
    ],
)
def test_a_solo_agent_knows_only_what_its_ticket_says(ticket, missing):
    suite = builtin_suite("telecom", solo=True)
    task = next(task for task in suite.tasks if "you will buy 4 GB" in task.ticket)
    ticket = ticket.format(ticket=task.ticket, phone=task.script.facts["phone number"], amount=4)
    criteria = task.criteria.model_copy(update={"actions": [a for a in task.actions if not a.name.startswith("get_")]})
    findings = audit(suite, task.model_copy(update={"ticket": ticket, "evaluation_criteria": criteria}))
    assert {f.detail.split()[4].partition("=")[0] for f in findings if f.kind == "out_of_reach"} == set(missing)


@pytest.mark.parametrize(("wish", "found"), [("some data", 1), ("four gigabytes", 0), ("data for $20", 0)])
def test_an_amount_that_only_the_customer_can_choose_must_be_in_the_scenario(wish, found):
    suite = builtin_suite("telecom")
    task = next(task for task in suite.tasks if "you will buy 4 GB" in task.scenario_text)
    told = UserScenario(instructions=f"You are 41-year-old {task.script.facts['phone number']}. You want {wish}.")
    findings = audit(suite, task.model_copy(update={"user_scenario": told}))
    assert sum("gb_amount=4" in finding.detail for finding in findings) == found


def test_the_official_solo_tickets_that_never_give_the_refuel_amount_are_found():
    suite = official_suite("telecom", solo=True)
    refuels = [task for task in suite.select() if any(action.name == "refuel_data" for action in task.actions)]
    found = {f.task_id for task in refuels for f in audit(suite, task) if f.kind == "out_of_reach"}
    assert len(found) == 30 and found == {task.id for task in refuels if "GB" not in task.ticket}


@pytest.mark.parametrize(
    "target",
    [
        {"target_state": {"tasks": {"task_1": None}}},
        {"evaluation_criteria": {"env_assertions": [ONE_MORE], "reward_basis": ["ENV_ASSERTION"]}},
    ],
)
def test_a_task_with_a_target_and_no_actions_is_not_checked_and_so_not_clean(target):
    Path("tasks.json").write_text(json.dumps([{"id": "t", "user_scenario": {"instructions": "Do it."}} | target]))
    command = ["audit", "--server", "mock", "--suite", "tasks.json", "--fail-on-findings"]
    audited = evaluator(*command, "--json")
    assert (audited.status, audited.json["clean"], audited.json["not_checked"]) == (1, 0, 1)
    assert "0 of 1 tasks are clean, and 1 not checked" in evaluator(*command).out
