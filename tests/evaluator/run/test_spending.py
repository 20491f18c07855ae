"""The estimate, the limits on cost and rate, and the cache of replies."""

import time
from itertools import count
from pathlib import Path

import pytest

from evaluator import Harness, TauBench
from evaluator.storage.folder import RunFolder
from tests.support.cli import evaluator
from tests.support.model_server import MODEL, Failure, is_agents, model_server, says, small_talk
from tests.support.runs import APPROVAL, EPISODE_COST, REQUEST_COST, judged_by, played_by, run, saved_episodes, then

PRICES = {"input_cost_per_token": 1e-4, "output_cost_per_token": 0}


def test_a_dry_run_estimates_each_role_and_neither_calls_nor_writes(judged):
    with model_server(small_talk) as server:
        one, four = (run(*played_by(server), *judged, "--dry-run", "--num-trials", n).json for n in (1, 4))
    assert not server.requests and not Path("run").exists()
    assert list(one["usage"]) == ["agent", "user", "judge"]
    assert one["cost"] == pytest.approx(sum(usage["cost"] for usage in one["usage"].values()))
    assert all(usage["cost"] > 0 for usage in one["usage"].values())
    assert (four["to_run"], four["cost"]) == (12, pytest.approx(4 * one["cost"], rel=0.01))


@pytest.mark.slow
def test_a_dry_run_needs_no_key_and_says_when_it_knows_no_price():
    finished = evaluator("run", "--server", "mock", "--agent-llm", "openai/home-made", "--dry-run")
    assert (finished.status, finished.out.count("cost unknown")) == (0, 3)


def test_the_estimate_of_a_resume_is_for_what_is_left():
    run()
    assert Harness("reference", TauBench("mock"), out="run", resume=True, num_trials=3).estimate().to_run == 10


@pytest.mark.parametrize("at_once", [1, 8])
def test_max_cost_stops_cleanly_counts_earlier_attempts_and_can_be_raised(at_once):
    with model_server(small_talk) as server:
        flags = *played_by(server), "--max-concurrency", at_once, "--resume"
        stopped = run(*flags, "--max-cost", 2.4 * EPISODE_COST)
        assert (stopped.status, stopped.json["graded"], stopped.json["errors"], len(server.requests)) == (3, 2, 0, 10)
        assert "--max-cost" in stopped.err and "--resume --out run" in stopped.err
        assert (run(*flags, "--max-cost", 2.4 * EPISODE_COST).status, len(server.requests)) == (3, 10)
        assert run(*flags, "--max-cost", 1).status == 0
    assert len(saved_episodes()) == 5
    assert RunFolder(Path("run")).spent() == pytest.approx(len(server.requests) * REQUEST_COST)


def test_max_cost_counts_the_judge_who_still_judges_a_conversation_that_has_finished(judged):
    with model_server(small_talk) as server, model_server(lambda request: APPROVAL) as judge:
        flags = *judged, *played_by(server), *judged_by(judge), "--resume"
        assert run(*flags, "--max-cost", 3.5 * REQUEST_COST).json["graded"] == 1
        run(*flags, "--max-cost", 4.5 * REQUEST_COST)
    assert (len(server.requests), len(judge.requests)) == (4, 1)


def test_max_cost_counts_episodes_that_ended_in_an_error():
    with model_server(lambda request: Failure(400) if is_agents(request) else small_talk(request)) as server:
        flags = *played_by(server), "--resume"
        run(*flags)
        run(*flags)
        assert "stopped" in run(*flags, "--max-cost", 9 * REQUEST_COST).err
    assert len(server.requests) == 20


def test_max_cost_is_refused_for_a_model_with_no_price_until_it_is_given_one():
    with model_server(small_talk) as server:
        assert run(*played_by(server, "openai/own"), "--max-cost", 0.05).refused("openai/own", "input_cost_per_token")
        assert run(*played_by(server, "openai/own", **PRICES), "--max-cost", 0.045).json["graded"] == 1


@pytest.mark.parametrize("flag", ["--max-cost", "--max-rpm"])
@pytest.mark.parametrize("value", ["0", "nan", "inf"])
def test_a_limit_is_a_positive_number(flag, value):
    assert run(flag, value).refused(flag[2:].replace("-", "_"))


@pytest.mark.slow
def test_max_rpm_holds_for_agent_and_user_together():
    with model_server(small_talk) as server:
        run(*played_by(server), "--num-tasks", 1, "--out", "warm-up")
        started = time.monotonic()
        assert run(*played_by(server), "--max-rpm", 1200).status == 0
    assert time.monotonic() - started >= 19 * 60 / 1200


def never_the_same():
    numbers = count()

    def script(request):
        reply = small_talk(request)
        return says(f"{reply['content']} {next(numbers)}") if reply["content"] else reply

    return script


def conversations(folder):
    return {episode["id"]: episode["messages"] for episode in saved_episodes(folder)}


@pytest.mark.slow
def test_a_cache_repeats_a_run_exactly_with_no_server_no_key_and_no_cost():
    with model_server(never_the_same()) as server:
        first = run(*played_by(server), "--cache", "cache", "--num-trials", 2)
    again = run(*played_by(server, api_key=None), "--cache", "cache", "--num-trials", 2, "--out", "again")
    assert (again.status, conversations("again")) == (0, conversations("run"))
    assert len({str(messages) for messages in conversations("run").values()}) == 10
    assert again.json["usage"]["agent"] == first.json["usage"]["agent"] | {"cost": 0}


def test_a_cache_serves_neither_other_settings_nor_another_server_nor_a_damaged_reply():
    with model_server(small_talk) as server, model_server(small_talk) as other:
        flags = "--cache", "cache", "--num-tasks", 1
        run(*played_by(server), *flags)
        next(Path("cache").rglob("*.json")).write_text("{")
        assert (run(*played_by(server), *flags, "--out", "b").status, len(server.requests)) == (0, 5)
        run(*played_by(server, temperature=1), *flags, "--out", "c")
        run(*played_by(other), *flags, "--out", "d")
    assert (len(server.requests), len(other.requests)) == (9, 4)


def test_replies_that_made_an_error_are_not_served_to_the_resume(judged):
    silent, evasive = then([says("")] * 3, small_talk), then([says("{}")] * 3, lambda request: APPROVAL)
    with model_server(silent) as server, model_server(evasive) as judge:
        flags = *judged, *played_by(server), *judged_by(judge), "--num-tasks", 1, "--cache", "cache", "--resume"
        assert [run(*flags).status for _ in range(3)] == [3, 3, 0]


def test_a_cache_that_cannot_be_written_is_refused_before_anything_is_spent():
    Path("cache").write_text("")
    with model_server(small_talk) as server:
        assert run("--agent-llm", MODEL, "--agent-llm-args", server.arguments, "--cache", "cache").refused("cache")
    assert not server.requests
