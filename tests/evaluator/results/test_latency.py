"""The time of each turn and call is saved, and the agent's latency stands in every summary."""

import json
from pathlib import Path
from xml.etree import ElementTree

import anyio
import pytest

from client.models.pacing import Stopwatch, wait
from evaluator import Harness, TauBench
from evaluator.results.metrics import Latency
from tests.support.cli import evaluator
from tests.support.runs import run, saved_episodes, saved_lines


def test_the_95th_percentile_is_a_time_that_a_turn_took():
    assert Latency.of(range(100, 0, -1)) == Latency(median=50.5, p95=95, turns=100)
    assert Latency.of([1, 9]) == Latency(median=5, p95=9, turns=2)
    assert Latency.of([]) is None


def test_a_turn_lasts_from_the_users_message_to_the_reply_with_its_calls():
    results = run("--num-tasks", 1).json
    [episode] = saved_episodes()
    messages, turns = episode["messages"], episode["turn_times"]
    speech = [n for n, m in enumerate(messages) if m["role"] != "tool" and "tool_calls" not in m]
    assert [turn["last_message"] for turn in turns] == speech[1:]  # the greeting takes no time
    agents = [turn["seconds"] for turn in turns if turn["by"] == "agent"]
    assert 0 < sum(call["seconds"] for call in episode["calls"]) < sum(agents) < episode["seconds"]
    assert (results["latency"]["p95"], results["latency"]["turns"]) == (max(agents), len(agents))


def test_a_turn_that_runs_out_of_time_counts():
    async def stuck(conversation):
        async for _ in conversation:
            await anyio.sleep_forever()

    results = Harness(agent=stuck, benchmark=TauBench("mock"), num_tasks=1, agent_timeout=0.2).run()
    assert results.endings == {"timeout": 1}
    assert results.latency.turns == 1
    assert results.latency.median > 0


def test_our_own_waits_are_left_out():
    async def timed():
        started, stopwatch = anyio.current_time(), Stopwatch()
        with stopwatch.paused_by_waits():
            await wait(0.05)
        return stopwatch.seconds, anyio.current_time() - started

    counted, passed = anyio.run(timed)
    assert passed - counted >= 0.049


@pytest.fixture
def timed_run():
    """A run in which each of the agent's turns took 2.5 seconds, and each of the user's a minute."""
    run("--num-tasks", 2)
    records = [json.loads(line) for line in saved_lines()]
    for turn in (turn for record in records for turn in record["episode"]["turn_times"]):
        turn["seconds"] = 2.5 if turn["by"] == "agent" else 60
    Path("run/episodes.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def test_every_summary_and_comparison_shows_the_latency(timed_run):
    said = "median 2.5 s, p95 2.5 s"
    assert said in evaluator("grade", "run", "--markdown", "run.md", "--junit", "run.xml").out
    assert said in Path("run.md").read_text()
    properties = {each.get("name"): each.get("value") for each in ElementTree.parse("run.xml").iter("property")}
    assert [float(properties[name]) for name in ("latency_median", "latency_p95", "cost_per_pass")] == [2.5, 2.5, 0]
    assert evaluator("compare", "run", "run").out.count(said) == 2
    assert evaluator("compare", "run", "run", "--json").json["b"]["latency"]["median"] == 2.5
