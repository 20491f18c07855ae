import json
import re
from pathlib import Path

import pytest

from servers import banking
from servers.core import World
from servers.core.state.diff import pointer
from tests.support.conformance import as_recorded, check_cases, check_tools
from tests.support.data import official_suite, shared
from tests.support.play import play


def under_data(world):
    return {
        pointer(table, "data", key): record
        for table, records in world.changes().items()
        for key, record in records.items()
    }


@pytest.mark.anyio
async def test_every_conformance_case_holds_through_mcp():
    await check_cases("banking", official_suite("banking"), changes=under_data)


def test_listed_tools_are_the_references():
    check_tools("banking", official_suite("banking"))


def outline(tool):
    schema = tool["parameters"]
    types = {name: field.get("type") or field["anyOf"][0]["type"] for name, field in schema["properties"].items()}
    return tool["kind"], tool["mutates"], types, schema.get("required")


@pytest.mark.parametrize("party", ["agent", "user"])
def test_discoverable_tools_are_the_references_and_no_others(party):
    recorded = json.loads(shared("conformance/banking/tools.json").read_text("utf-8"))[f"{party}_discoverable"]
    ours = [as_recorded(tool) for tool in official_suite("banking").domain.tools(party).values() if not tool.listed]
    assert {tool["name"]: outline(tool) for tool in ours} == {tool["name"]: outline(tool) for tool in recorded}


def test_reference_actions_pass_every_task_and_doing_nothing_none():
    suite = official_suite("banking")
    assert [play(suite, task)[1].reward for task in suite.tasks] == [1] * 97
    assert [play(suite, task, [], [])[1].reward for task in suite.tasks] == [0] * 97


def test_a_read_is_logged_only_in_a_task_whose_reference_actions_make_it():
    suite, name = official_suite("banking"), "get_user_dispute_history_7291"
    for task, logged in ((suite.task("task_039"), [name]), (None, [])):
        world = World(suite, task)
        world.call("agent", "unlock_discoverable_agent_tool", {"agent_tool_name": name})
        world.call("agent", "call_discoverable_agent_tool", {"agent_tool_name": name, "arguments": '{"user_id": "1"}'})
        assert [entry["tool_name"] for entry in world["agent_discoverable_tools"]] == logged


def test_every_quirk_that_a_tool_asks_about_is_kept():
    sources = (path.read_text("utf-8") for path in Path(banking.__file__).parent.rglob("*.py"))
    asked = {name for source in sources for name in re.findall(r'keeps\("(\w+)"\)', source)}
    assert "k_capped" in asked
    assert asked <= official_suite("banking").quirks
