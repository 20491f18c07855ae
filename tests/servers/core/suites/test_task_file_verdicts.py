"""Ways in which a user's own task could pass a wrong agent or fail a right one."""

import json
from pathlib import Path

import pytest

from evaluator.catalog import open_suite
from servers.core.generation.scenarios import action, user_action
from servers.core.suites.source import SuiteSpec
from tests.support.cli import evaluator
from tests.support.data import shared
from tests.support.dialogue import altered, verdict_on

TOGGLE = user_action("toggle_airplane_mode")
TYPO = {"name": "update_task_status", "arguments": {"task_id": "task_l", "status": "completed"}}


def saved(*tasks):
    Path("mine.json").write_text(json.dumps([{"task_id": n, "instruction": "Help."} | t for n, t in enumerate(tasks)]))
    return "mine.json"


def exported(domain, task_id):
    data = str(shared("tau3"))
    evaluator("tasks", "export", "--server", domain, "--data", data, "--task-ids", task_id, "--out", "plain.json")
    suite = open_suite(SuiteSpec(server=domain, suite="plain.json", data=data))
    return suite, suite.task(task_id)


@pytest.mark.parametrize(
    "goal", [{"target_db_state": {"phone": {"device": {"airplane_mode": False}}}}, {"actions": [TOGGLE.model_dump()]}]
)
def test_without_assertions_the_phone_is_held_to_the_fields_that_the_target_changes(goal):
    path = saved({"initial_db_state": {"phone": {"device": {"airplane_mode": True}}}} | goal)
    suite = open_suite(SuiteSpec(server="telecom", suite=path))
    routes = [[], [TOGGLE], [user_action("toggle_wifi_calling"), TOGGLE]]
    assert [verdict_on(suite, suite.task("0"), *route).reward for route in routes] == [0, 1, 1]


def test_a_refused_write_in_the_actions_is_warned_of():
    path = saved({"actions": []}, {"actions": [TYPO]}, {"actions": [TYPO]})
    [warning] = evaluator("run", "--server", "mock", "--suite", path, "--agent", "noop", "--json").json["warnings"]
    assert all(part in warning for part in ("task '1': actions.0", "task_l not found", "1 more"))


@pytest.mark.parametrize(("mark", "warnings"), [({}, 1), ({"$whole": True}, 0), ({"$whole": False}, 0)])
def test_a_start_that_replaces_the_database_unasked_is_warned_of(mark, warnings):
    data = open_suite(SuiteSpec(server="retail")).data
    state = {table: dict([next(iter(records.items()))]) for table, records in data.items()}
    path = saved({"initial_db_state": state | mark, "actions": []})
    assert evaluator("tasks", "--server", "retail", "--suite", path).err.count("replaces the suite's") == warnings


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"target_db_state": {}}, ["target_db_state", "plain schema"]),
        ({"start_state": {"users": {"user_1": {"name": "Ada"}}}}, ["start_state: users.user_1", "complete"]),
    ],
)
def test_a_state_that_tau2s_schema_cannot_hold_is_refused(fields, words):
    Path("mine.json").write_text(json.dumps({"id": "a", "user_scenario": {"instructions": "Help."}} | fields))
    assert evaluator("tasks", "--server", "mock", "--suite", "mine.json").refused("task 'a'", *words)


def test_a_state_may_be_in_toml():
    Path("state.toml").write_text("[tasks.task_1]\ndescription = 2025-01-31\n")
    suite = open_suite(SuiteSpec(server="mock", suite=saved({"initial_db_state": "state.toml", "actions": []})))
    assert suite.task("0").start_state["tasks"]["task_1"]["description"] == "2025-01-31"
    Path("state.toml").write_text("[tasks")
    assert evaluator("tasks", "--server", "mock", "--suite", "mine.json").refused("state.toml", "not valid TOML")


def test_telecoms_official_database_can_be_a_state():
    state = shared("tau3/data/tau2/domains/telecom/db.toml")
    suite = open_suite(SuiteSpec(server="telecom", suite=saved({"initial_db_state": str(state), "actions": []})))
    assert "C1001" in suite.task("0").start_state["customers"]


def test_an_exported_task_passes_item_pairs_in_either_order():
    suite, task = exported("retail", "100")
    pairs = ("item_ids", "new_item_ids")
    backwards = [altered(a, **{k: v[::-1] for k, v in a.arguments.items() if k in pairs}) for a in task.actions]
    assert task.target_state
    assert [verdict_on(suite, task, *steps).reward for steps in (task.actions, backwards, [])] == [1, 1, 0]


def test_an_exported_task_still_fails_a_write_that_nobody_asked_for():
    suite, task = exported("telecom", "[mobile_data_issue]user_abroad_roaming_disabled_on[PERSONA:Easy]")
    suspend = action("suspend_line", customer_id="C1001", line_id="L1001", reason="none")
    assert [verdict_on(suite, task, *task.actions, *more).reward for more in ([], [suspend])] == [1, 0]


@pytest.mark.parametrize("command", [["tasks", "export", "--out"], ["run", "--csv"]])
def test_no_output_overwrites_the_task_file(command):
    path = saved({"actions": []})
    before = Path(path).read_bytes()
    assert evaluator(*command, path, "--server", "mock", "--suite", path).refused("would overwrite")
    assert Path(path).read_bytes() == before


def test_generated_tasks_do_not_overwrite_those_of_a_run():
    evaluator("run", "--server", "mock", "--out", "run")
    assert evaluator("tasks", "generate", "--server", "mock", "--out", "run/tasks.jsonl").refused("part of a run")


@pytest.mark.parametrize("command", ["generate", "export"])
def test_tasks_may_take_the_name_of_a_runs_file_where_there_is_no_run(command):
    assert evaluator("tasks", command, "--server", "mock", "--out", "tasks.jsonl").status == 0
    assert open_suite(SuiteSpec(server="mock", suite="tasks.jsonl")).tasks
