"""A broken set-up stops the run and gets no score. An agent that only does badly is scored."""

import itertools
from pathlib import Path

import anyio
import pytest

from evaluator import Harness, TauBench
from servers.core import InputError
from tests.support.cli import evaluator
from tests.support.runs import run, saved_episodes

ONE_TASK = "--num-tasks", 1
CRASHER = "--agent", "cmd:sh agent.sh"


def play(agent, trials=20, **options):
    return Harness(agent, TauBench("mock"), num_tasks=1, num_trials=trials, out="run", **options).run()


def crashing(when, pause=0.0):
    """An agent that crashes in the episodes, counted as they start, for which `when` holds."""
    numbers = itertools.count()

    async def agent(conversation):
        if when(number := next(numbers)):
            raise RuntimeError(f"no database on port {5000 + number}")
        await anyio.sleep(pause)

    return agent


@pytest.fixture
def script():
    Path("agent.sh").write_text("echo 'ImportError: no such module' >&2; exit 1")


@pytest.mark.parametrize(("at_once", "played"), [(1, 5), (3, 5), (8, 8)])
def test_the_same_crash_stops_the_run_and_a_resume_plays_it_all_again(at_once, played):
    with pytest.raises(InputError, match=f"first {played} episodes .* no database on port .*--resume"):
        play(crashing(lambda number: True), max_concurrency=at_once)
    assert len(saved_episodes()) == played
    results = play(crashing(lambda number: False), resume=True, agent_timeout=60)
    assert (results.graded, results.crash, results.endings) == (20, None, {"agent_stop": 20})


def test_quick_crashes_do_not_stop_an_agent_whose_other_episodes_take_longer():
    results = play(crashing(lambda number: number != 7, pause=0.2))
    assert (results.graded, results.crash, results.endings["agent_error"]) == (20, None, 19)
    assert play(crashing(lambda number: False), resume=True).endings["agent_error"] == 19


def test_crashes_that_stop_a_resume_are_not_scored_beside_the_earlier_episodes():
    play(crashing(lambda number: False), trials=2)
    with pytest.raises(InputError, match="same way"):
        play(crashing(lambda number: True), resume=True)
    shown = evaluator("show", "run", "--json").json
    assert (shown["graded"], shown["errors"]) == (2, 8)
    assert play(crashing(lambda number: False), resume=True).endings == {"agent_stop": 20}


def test_an_agent_that_no_longer_starts_gets_no_score_for_the_last_few_episodes_of_a_resume():
    play(crashing(lambda number: False), trials=2)
    for _ in range(2):
        with pytest.raises(InputError, match="no database"):
            play(crashing(lambda number: True), trials=4, resume=True)
    assert play(crashing(lambda number: number == 0), trials=4, resume=True).endings["agent_error"] == 1


def test_a_stopped_run_has_status_2_and_still_writes_its_files(script):
    stopped = run(*CRASHER, *ONE_TASK, "--num-trials", 9, "--max-concurrency", 2, "--junit", "junit.xml")
    assert (stopped.status, stopped.json["errors"], stopped.json["pass_hat_k"]) == (2, 5, {})
    assert "ImportError: no such module" in stopped.err.splitlines()[-1]
    assert "ImportError: no such module" in Path("junit.xml").read_text()


def test_a_run_in_which_every_episode_crashed_has_no_score_anywhere(script):
    crashed = run(*CRASHER, *ONE_TASK, "--num-trials", 2)
    for finished in (crashed, evaluator("grade", "run", "--json"), evaluator("show", "run", "--json")):
        results = finished.json
        assert (finished.status, results["graded"], results["pass_hat_k"], results["mean_reward"]) == (3, 0, {}, None)
        assert "ImportError" in results["crash"]
    shown = evaluator("show", "run").out
    assert ("No score" in shown, "ImportError" in shown, "%" in shown) == (True, True, False)
    reported = evaluator("report", "run")
    assert (reported.status, "ImportError" in reported.err) == (3, True)
    assert "No score" in Path("run/report.html").read_text()
    assert evaluator("grade", "run", "--fail-under", 0).status == 2
    evaluator("run", "--server", "mock", *ONE_TASK, "--agent", "noop", "--out", "other")
    assert evaluator("compare", "run", "other").refused("A has no score", "ImportError")
    assert evaluator("compare", "other", "run").refused("B has no score")


def test_the_harness_gives_no_score_for_crashes_alone(caplog):
    results = play(crashing(lambda number: True), trials=2)
    assert (results.mean_reward, [episode.reward for episode in results.episodes]) == (None, [None, None])
    assert "every episode crashed" in caplog.text


def test_a_gate_is_refused_unless_an_agent_was_named():
    assert run("--fail-under", 1).refused("--agent reference")
    assert run().status == 0
    assert evaluator("grade", "run", "--fail-under", 1).refused("--agent reference")
    assert evaluator("compare", "run", "run", "--fail-on-regression").refused("--agent reference")
    assert evaluator("run", "--server", "mock", "--agent", "reference", "--fail-under", 1).status == 0
