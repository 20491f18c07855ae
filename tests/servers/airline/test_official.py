import json

import pytest

from servers.core import World
from servers.core.state.diff import pointer, same
from tests.support.conformance import by_table_and_key, check_cases, check_tools
from tests.support.data import official_suite, shared
from tests.support.play import play


def by_flight_day(world):
    """The cases name each changed day of a flight, where we name the flight."""
    changes = by_table_and_key(world)
    for number in world.changes().get("flights", {}):
        before = world.suite.data["flights"][number]["dates"]
        for date, day in changes.pop(pointer("flights", number))["dates"].items():
            if day != before[date]:
                changes[pointer("flights", number, "dates", date)] = day
    return changes


@pytest.mark.anyio
async def test_every_conformance_case_holds_through_mcp():
    await check_cases("airline", official_suite("airline"), changes=by_flight_day)


def test_tools_are_the_references():
    check_tools("airline", official_suite("airline"))


@pytest.mark.parametrize(("name", "passed_idle"), [("tau3", 23), ("tau1", 19)])
def test_reference_actions_pass_every_task_and_doing_nothing_passes_the_known_few(name, passed_idle):
    suite = official_suite("airline", name)
    assert [play(suite, task)[1].reward for task in suite.tasks] == [1] * 50
    assert sum(play(suite, task, [], [])[1].reward for task in suite.tasks) == passed_idle


def parsed(output):
    return json.loads(output) if output.startswith(("{", "[")) else output


def test_tau1_tools_answer_the_recorded_calls_as_they_were_answered():
    suite = official_suite("airline", "tau1")
    replayed = 0
    for conversation in json.loads(shared("tau1/historical_trajectories/gpt-4o-airline.json").read_bytes()):
        world = World(suite)
        calls = [call["function"] for message in conversation["traj"] for call in message.get("tool_calls") or []]
        results = [message["content"] for message in conversation["traj"] if message["role"] == "tool"]
        for call, result in zip(calls, results, strict=True):
            output = world.call("agent", call["name"], json.loads(call["arguments"])).output
            renamed = result.replace('"province":', '"state":')  # as the data was, after the recording
            assert same(parsed(output), parsed(renamed)), call
            replayed += 1
    assert replayed == 1164
