from dataclasses import replace

import pytest

from evaluator.audit import audit
from evaluator.catalog import OURS
from servers.core import Task
from servers.core.scenarios import generate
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
