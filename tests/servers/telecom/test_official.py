import gzip
import json
import re
import shutil
from hashlib import sha256

import pytest

from evaluator.grading import grade
from servers.core import InputError, SuiteOptions, Task, World, load_suite
from servers.core.message import PARTY
from servers.core.state.diff import pointer
from servers.telecom import DOMAIN
from tests.support.conformance import check_cases, check_tools
from tests.support.data import official_suite, shared
from tests.support.play import episode_of, play

FOLDER = "tau3/data/tau2/domains/telecom"


def by_position(world):
    """The cases point at the carrier's records by their place in a list, and at the phone's by name."""
    return {
        pointer(key) if table == "phone" else pointer(table, list(world.store.overlay(table)).index(key)): record
        for table, records in world.changes().items()
        for key, record in records.items()
    }


def without_new_bill_ids(text):
    return re.sub(r"\bB[0-9a-f]{8}\b", "B########", text)


@pytest.mark.anyio
async def test_every_conformance_case_holds_through_mcp():
    await check_cases("telecom", official_suite("telecom"), changes=by_position, mask=without_new_bill_ids)


def test_tools_are_the_references():
    check_tools("telecom", official_suite("telecom"))


def test_reference_actions_pass_every_task():
    suite = official_suite("telecom")
    assert len(suite.tasks) == 2285
    assert [task.id for task in suite.tasks if play(suite, task)[1].reward != 1] == []


@pytest.mark.parametrize("name", ["gpt-4.1", "gpt-4o", "solo-gpt-4.1", "workflow-grok-3"])
def test_recorded_conversations_get_their_recorded_reward(name):
    results = json.loads(gzip.decompress(shared(f"recorded/telecom-{name}.json.gz").read_bytes()))
    suite = official_suite("telecom", solo=True) if "solo" in name else official_suite("telecom")
    tasks = {task["id"]: Task.model_validate(task) for task in results["tasks"]}
    for run in results["simulations"]:
        world = World(suite, tasks[run["task_id"]])
        for message in run["messages"]:
            for call in message.get("tool_calls") or []:
                world.call(PARTY[message["role"]], call["name"], call["arguments"])
        assert grade(suite, world.task, episode_of(world)).reward == run["reward_info"]["reward"], run["id"]


def test_the_default_policy_is_the_references_with_the_manual():
    suite = official_suite("telecom")
    assert (suite.variant, suite.upstream_name) == ("manual", None)
    assert sha256(suite.policy.encode()).hexdigest() in shared("conformance/wording.json").read_text("utf-8")


@pytest.fixture
def folder(tmp_path):
    """A copy of the official folder with only the short task file."""
    for path in shared(FOLDER).iterdir():
        if path.name != "tasks.json":
            shutil.copyfile(path, tmp_path / path.name.replace("tasks_small", "tasks"))
    return tmp_path


@pytest.mark.parametrize(
    ("variant", "solo", "main", "guide", "upstream_name"),
    [
        ("manual", True, "main_policy_solo", "tech_support_manual", None),
        ("workflow", False, "main_policy", "tech_support_workflow", "telecom-workflow"),
        ("workflow", True, "main_policy_solo", "tech_support_workflow_solo", "telecom-workflow"),
    ],
)
def test_variant_and_mode_choose_the_policy_files(folder, variant, solo, main, guide, upstream_name):
    suite = load_suite(DOMAIN, "tau3", SuiteOptions(data=folder, variant=variant, solo=solo))
    assert (suite.variant, suite.upstream_name) == (variant, upstream_name)
    assert all((folder / f"{name}.md").read_text("utf-8") in suite.policy for name in (main, guide))
    assert len(World(suite).tools("agent")) == (44 if solo else 13)


def test_an_unknown_variant_is_refused_with_the_choices():
    with pytest.raises(InputError, match="'flow'; choose manual or workflow"):
        load_suite(DOMAIN, "tau3", SuiteOptions(variant="flow"))


@pytest.mark.parametrize(
    ("text", "problem"),
    [("[[plans]", r"db\.toml: .*line 1"), ("[[plans]]", "needs a plan_id"), ("[[plans]]\nplan_id='P'", r"P\.name")],
)
def test_a_broken_database_file_names_its_problem(folder, text, problem):
    (folder / "db.toml").write_text(text)
    with pytest.raises(InputError, match=problem):
        load_suite(DOMAIN, "tau3", SuiteOptions(data=folder))


def test_an_apn_of_the_wrong_type_sticks_until_a_valid_one_replaces_it():
    world = World(official_suite("telecom"))
    assert world.call("user", "set_apn_settings", {"apn_settings": "internet"}).error
    assert all(world.call("user", tool).error for tool in ("reboot_device", "check_apn_settings", "can_send_mms"))
    assert world.call("user", "set_apn_settings", {"apn_settings": {}}).ok
    assert world.call("user", "reboot_device").ok
