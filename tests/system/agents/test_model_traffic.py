"""An attached agent's model requests are counted and limited, and its model's outage is never its score."""

import threading
import time
from pathlib import Path

import pytest

from evaluator import Harness, TauBench
from servers.core.errors import InputError
from tests.support.agents import PROGRAMS
from tests.support.model_server import Failure, model_server, says
from tests.support.runs import REQUEST_COST, run, saved_episodes, then

AGENT = f"python:{PROGRAMS}/swallower.py:agent"


def answering(request):
    return says("I cannot do that.")


def play(script, *flags, tasks=1, **env):
    with model_server(script) as server:
        env = {"OPENAI_BASE_URL": server.url} | {
            name: str(value).replace("{url}", server.url) for name, value in env.items()
        }
        given = [f"{name}={value}" for name, value in env.items()]
        return run("--agent", AGENT, "--num-tasks", tasks, *flags, "--agent-env", *given), server.requests


def test_requests_are_counted_once_and_nothing_of_them_is_saved():
    finished, asked = play(answering, tasks=2, USAGE='{"cost": 5}')
    count = len(asked)
    cost = pytest.approx(count * REQUEST_COST)
    assert finished.json["usage"]["agent"] == {
        "requests": count,
        "input_tokens": 100 * count,
        "output_tokens": 10 * count,
        "cost": cost,
    }
    saved = [request for episode in saved_episodes() for request in episode["model_requests"]]
    assert [(request["status"], request["seconds"] > 0) for request in saved] == [(200, True)] * count
    assert not [path for path in Path("run").iterdir() if b"PRIVATE" in path.read_bytes()]


@pytest.mark.parametrize("ending", ["apologise", "leave", "crash", "transfer", "hang"])
def test_an_agent_whose_model_is_down_has_no_score_however_it_gives_up(ending):
    patience = ("--agent-timeout", 3) if ending == "hang" else ()
    finished, _ = play(lambda request: Failure(503, "no capacity for sk-from-a-vault"), *patience, THEN=ending)
    [episode] = finished.json["episodes"]
    assert (finished.status, episode["reward"], episode["ending"]) == (3, None, "infrastructure_error")
    assert "no capacity for [hidden]" in episode["reason"]
    assert not [path for path in Path("run").iterdir() if b"a-vault" in path.read_bytes()]


@pytest.mark.parametrize(("flags", "wait"), [((), 1), (("--timeout", 3), 60)])
def test_a_model_that_never_answers_is_an_outage(flags, wait):
    over = threading.Event()
    finished, _ = play(lambda request: over.wait(60) and Failure(500), *flags, WAIT=wait)
    over.set()
    assert "and none came" in finished.json["episodes"][0]["reason"]
    assert finished.json["errors"] == 1


def test_an_agent_that_tries_again_and_recovers_is_scored():
    finished, asked = play(then([Failure(429), Failure(500)], answering), TRIES=3)
    assert (finished.status, finished.json["usage"]["agent"]["requests"]) == (0, len(asked) - 2)
    assert [request.get("failure") for request in saved_episodes()[0]["model_requests"][:3]] == [
        "rate_limit",
        "passing",
        None,
    ]


def test_a_chat_that_is_too_long_is_the_agents_own_failure():
    finished, _ = play(lambda request: Failure(400, "This model's maximum context length is 8192 tokens"))
    assert (finished.status, finished.json["episodes"][0]["reward"]) == (0, 0)


@pytest.mark.parametrize("tries", [1, 1000])
def test_a_bad_key_stops_the_run(tries):
    finished, asked = play(lambda request: Failure(401, "Incorrect API key"), TRIES=tries)
    assert finished.status == 2
    assert "the key is missing or was turned down" in finished.err
    assert len(asked) <= 3


def test_a_crash_after_an_answer_is_still_a_crash():
    assert "a bug" in play(answering, THEN="crash")[0].json["crash"]


@pytest.mark.parametrize(("flags", "env"), [((), {"DIRECT": "{url}"}), (("--no-model-proxy",), {})])
def test_without_the_proxy_the_cost_is_unknown(flags, env):
    finished, asked = play(answering, "--max-cost", 1, *flags, **env)
    assert (finished.status, finished.json["usage"]["agent"]["cost"], bool(asked)) == (0, None, True)
    assert "--max-cost did not see" in finished.err


def test_an_episode_that_ends_before_the_agent_acts_leaves_the_cost_known():
    waiting = [True]

    def agent(conversation):
        if waiting and waiting.pop():
            conversation.outage("not up yet")
        for _ in conversation:
            conversation.say("No.", usage={"cost": 1})

    results = Harness(agent=agent, benchmark=TauBench("mock"), num_tasks=2, max_concurrency=1).run()
    assert results.errors == 1
    assert results.cost_per_task == results.usage["agent"].requests > 0


def test_max_cost_cuts_an_episode_off_without_failing_it():
    finished, asked = play(answering, "--max-cost", 1.5 * REQUEST_COST, "--max-concurrency", 1, tasks=3)
    assert (finished.status, len(asked), finished.json["errors"]) == (3, 2, 0)
    assert float(Path("run/spent.txt").read_text()) == pytest.approx(2 * REQUEST_COST)


def test_max_cost_needs_a_price():
    finished, asked = play(answering, "--max-cost", 1, MODEL="home-made")
    assert (finished.status, len(asked)) == (2, 1)
    assert "needs a price for home-made" in finished.err


def test_max_rpm_holds_requests_back_at_no_cost_to_the_agent():
    times = []

    def script(request):
        times.append(time.monotonic())
        return Failure(500) if len(times) == 1 else answering(request)

    finished, _ = play(script, "--max-rpm", 15, "--timeout", 3, "--agent-timeout", 3, "--max-steps", 2, TRIES=2)
    assert times[1] - times[0] > 3
    assert finished.json["endings"] == {"max_steps": 1}
    assert finished.json["latency"]["p95"] < 3


def test_a_function_in_a_process_reports_its_usage():
    finished, asked = play(answering, DIRECT="{url}", USAGE='{"prompt_tokens": 7, "cost": 0.5}')
    assert finished.json["usage"]["agent"] == {
        "requests": len(asked),
        "input_tokens": 7 * len(asked),
        "output_tokens": 0,
        "cost": 0.5 * len(asked),
    }


def reporting(usage, **options):
    def agent(conversation):
        for _ in conversation:
            conversation.say("No.", usage=usage)

    return Harness(agent=agent, benchmark=TauBench("mock"), num_tasks=2, max_concurrency=1, **options).run()


def test_what_a_function_reports_is_priced_and_limited():
    used = reporting({"input_tokens": 100, "output_tokens": 10, "model": "gpt-4.1"}).usage["agent"]
    assert used.cost == pytest.approx(used.requests * REQUEST_COST) and used.requests
    assert reporting({"input_tokens": 100}).usage["agent"].cost is None
    assert reporting({"cost": 1}, max_cost=1).graded < 2
    assert "number of 0 or more" in reporting({"cost": -1}).crash
    with pytest.raises(InputError, match="needs a price"):
        reporting({"input_tokens": 100}, max_cost=1)
