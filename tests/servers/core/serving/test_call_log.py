"""The folder of a server on its own."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from servers.core import tool
from servers.core.errors import InputError
from servers.core.serving.call_log import open_call_log, read_call_log
from servers.core.suites.source import SuiteSpec
from servers.core.world import World
from tests.support.cli import evaluator
from tests.support.data import builtin_suite

OUT = Path("out")


def serve(domain, task, actions):
    world = World(builtin_suite(domain), task)
    with open_call_log(OUT, SuiteSpec(server=domain).resolved(world.suite), world) as log:
        for action in actions:
            log.add(world.call(action.party, action.name, action.arguments))
    return world


def test_a_second_server_on_one_folder_is_refused():
    suite = builtin_suite("mock")
    with open_call_log(OUT, SuiteSpec(server="mock"), World(suite)):
        assert evaluator("serve", "--server", "mock", "--out", OUT).refused("another process is writing")


def test_a_server_restarted_after_every_call_ends_where_one_server_would():
    task = max(builtin_suite("airline").tasks, key=lambda task: len(task.actions))
    whole = serve("airline", task, task.actions)
    shutil.rmtree(OUT)
    for action in task.actions:
        serve("airline", task, [action])
        with (OUT / "calls.jsonl").open("a") as calls:
            calls.write('{"by": "ag')
    served, calls = read_call_log(OUT)
    assert served.changes == whole.changes() != {}
    assert [call.output for call in calls] == [call.output for call in whole.calls]


def test_a_restarted_server_restores_what_a_look_up_kept_in_working_memory():
    @tool("read")
    def ticket(world):
        return world.new_id("ticket")

    suite = builtin_suite("mock")
    suite = replace(suite, domain=replace(suite.domain, agent_tools=[ticket]))
    for _ in range(2):
        with open_call_log(OUT, SuiteSpec(server="mock"), world := World(suite)) as log:
            log.add(world.call("agent", "ticket"))
    first, second = read_call_log(OUT)[1]
    assert first.ok and second.ok and first.output != second.output


def test_the_log_of_another_task_is_refused_and_left_alone():
    first, second = builtin_suite("mock").tasks[:2]
    serve("mock", first, first.actions)
    before = read_call_log(OUT)
    with pytest.raises(InputError, match="another suite or task"):
        serve("mock", second, [])
    assert read_call_log(OUT) == before


@pytest.mark.slow
def test_a_fact_is_not_checked_in_a_served_world_or_its_export_and_the_writes_still_are():
    tasks = builtin_suite("airline").tasks
    writes = {tool.name: tool.mutates for tool in builtin_suite("airline").domain.agent_tools}
    task = next(t for t in tasks if t.criteria.communicate_info and any(writes[a.name] for a in t.actions))
    for actions, reward in (([], 0), (task.actions, 1)):
        serve("airline", task, actions)
        assert evaluator("export", OUT, "--out", "export.json").status == 0
        for path in (OUT, "export.json"):
            assert evaluator("grade", path, "--json").json["episodes"][0]["reward"] == reward
    assert "not checked: a server alone" in evaluator("show", OUT, task.id, "--json").out
