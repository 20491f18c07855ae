"""A provider's quirk or a mistake in the set-up never becomes the agent's score."""

import json
import shutil
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from client.models import pacing
from client.models.connections import connections
from client.models.model import Model
from servers.core.episode import Usage
from tests.support.model_server import KEY, MODEL, Failure, says
from tests.support.providers import provider_server, short_episode
from tests.support.runs import EPISODE_COST, run, saved_episodes, then

pytestmark = pytest.mark.usefixtures("either_path")

ONE = "--num-tasks", 1


def agent_first(*replies):
    agent = then(replies, short_episode)
    return lambda asked: agent(asked) if asked.is_agents else short_episode(asked)


def ending():
    (episode,) = saved_episodes()
    return episode["ending"]


@pytest.mark.parametrize(("provider", "stream"), [("openai", False), ("vllm", False), ("openai", True)])
@pytest.mark.parametrize(("times", "expected"), [(2, "user_stop"), (5, "infrastructure_error")])
def test_a_reply_that_the_provider_broke_off_is_asked_for_again_and_never_spoken(provider, stream, times, expected):
    with provider_server(provider, agent_first(*[says("FRAGMENT", finish_reason="error")] * times)) as server:
        run(*server.flags(stream=stream), *ONE)
    assert ending() == expected
    assert "FRAGMENT" not in str(saved_episodes()[0]["messages"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "model", "arguments", "named"),
    [
        ("bedrock", "bedrock/meta.llama9-v1:0", {}, "tools"),
        ("bedrock", "bedrock/converse/acme.new-v1", {}, "tools"),
        ("azure", "azure/my-deployment", {"reasoning_effort": "low"}, "reasoning_effort"),
        ("openai", "openai/gpt-5", {"temperature": 0.3}, "temperature"),
        ("responses", None, {"stop": ["END"]}, "stop"),
        ("gemini", "gemini/gemini-3-pro-preview", {"presence_penalty": 0.5}, "presence_penalty"),
        ("anthropic", None, {"seed": 1, "drop_params": True}, "seed"),
    ],
)
def test_what_litellm_would_leave_out_is_refused_before_any_request(provider, model, arguments, named):
    with provider_server(provider) as server:
        assert run(*server.flags(model=model, **arguments)).refused(named)
    assert not server.asked and not Path("run").exists()


@pytest.mark.slow
def test_the_way_out_that_the_refusal_names_sends_the_argument():
    arguments = {"reasoning_effort": "low", "allowed_openai_params": ["reasoning_effort"]}
    with provider_server("azure") as server:
        assert run(*server.flags(model="azure/my-deployment", **arguments), *ONE).status == 0
    assert {asked.request["reasoning_effort"] for asked in server.asked} == {"low"}


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "model"), [("anthropic", "anthropic/claude-opus-6"), ("openai", "openai/gpt-9")])
def test_a_model_newer_than_the_price_table_has_an_unknown_cost_and_no_limit_on_it(provider, model):
    with provider_server(provider, lambda asked: says("###STOP###")) as server:
        flags = "--agent", "noop", *server.flags("user", model), *ONE
        usage = run(*flags).json["usage"]["user"]
        shutil.rmtree("run")
        assert run(*flags, "--max-cost", 1).refused("--max-cost", model)
    assert (usage["input_tokens"], usage["cost"]) == (100, None)


@pytest.mark.parametrize(("arguments", "requests"), [({"stream": True}, 4), ({}, 6)])
def test_an_endpoint_that_only_streams_plays_and_is_priced_like_any_other(arguments, requests):
    def script(asked):
        return short_episode(asked) if asked.request.get("stream") else Failure(400, "Stream must be set to true")

    with provider_server("openai", script) as server:
        usage = run(*server.flags(**arguments), *ONE).json["usage"]
    assert (ending(), len(server.asked), saved_episodes()[0]["calls"][0]["tool"]) == (
        "user_stop",
        requests,
        "get_users",
    )
    assert usage["agent"]["cost"] + usage["user"]["cost"] == pytest.approx(EPISODE_COST)


@pytest.mark.parametrize("provider", ["openai", "vllm"])
def test_an_endpoint_that_streams_without_being_asked_is_understood(provider):
    def script(asked):
        asked.request["stream"] = True
        return short_episode(asked)

    with provider_server(provider, script) as server:
        run(*server.flags(), *ONE)
    assert ending() == "user_stop"


def test_a_stream_that_is_empty_or_cut_is_asked_for_again_and_one_without_counts_has_no_cost():
    cut = {"id": "1", "choices": [{"index": 0, "delta": {"content": "FRAGMENT"}}]}
    with provider_server("openai", agent_first(b"", f"data: {json.dumps(cut)}\n\n".encode())) as server:
        finished = run(*server.flags(stream=True, stream_options={}), *ONE)
    assert (ending(), saved_episodes()[0].get("notes", []), len(server.asked)) == ("user_stop", [], 6)
    assert finished.json["usage"]["agent"]["cost"] is None


@contextmanager
def ollama(monkeypatch):
    with provider_server("ollama") as server:
        monkeypatch.setenv("OLLAMA_API_BASE", server.arguments["api_base"])  # where litellm looks a model up
        yield server


@pytest.mark.parametrize("model", ["ollama/qwen3", "ollama_chat/qwen3"])
def test_ollama_gets_native_tools_and_room_for_the_whole_prompt(model, monkeypatch):
    Path("policy.md").write_text("Be polite. " * 3000)
    with ollama(monkeypatch) as server:
        assert run(*server.flags(model=model), "--policy", "policy.md", *ONE).status == 0
    assert ending() == "user_stop" and "get_users" in server.asked[1].tools
    assert server.asked[1].tokens > 4096 and not any(asked.is_cut for asked in server.asked)


@pytest.mark.anyio
@pytest.mark.parametrize(("arguments", "contexts"), [({}, [32768, 65536, 65536]), ({"num_ctx": 99}, [99] * 3)])
async def test_ollamas_context_grows_with_the_chat_unless_the_user_has_set_it(arguments, contexts, monkeypatch):
    with ollama(monkeypatch) as server:
        model = Model(server.model, server.arguments | arguments)
        async with connections():
            for text in ("Hello.", "word " * 28000, "Hello."):
                await model.complete([{"role": "user", "content": text}], Usage())
    assert [asked.request["options"]["num_ctx"] for asked in server.asked] == contexts
    assert all(asked.request["truncate"] is False for asked in server.asked)


def test_an_address_that_holds_the_endpoints_path_is_named():
    with provider_server("openai", lambda asked: Failure(404, "Not Found")) as server:
        address = server.arguments["api_base"] + "/chat/completions"
        finished = run(*server.flags(api_base=address))
        assert finished.refused(address, "without /chat/completions") and "unknown model" not in str(finished)
        assert run(*server.flags()).refused("unknown model", server.arguments["api_base"])


def gemini_quota(quota, delay):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": delay}]
    error = {"code": 429, "message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED"}
    return Failure(429, body={"error": error | {"details": details}})


@pytest.mark.parametrize(
    ("provider", "failure", "cause"),
    [
        ("anthropic", Failure(400, "You have reached your specified API usage limits."), "out of credit"),
        ("gemini", gemini_quota("GenerateRequestsPerDayPerProjectPerModel", "31s"), "quota"),
        ("gemini", Failure(400, "API key expired. Please renew the API key."), "the key"),
        ("gemini", Failure(400, "User location is not supported for the API use."), "region"),
        ("bedrock", Failure(400, "The provided model identifier is invalid."), "unknown model"),
        ("bedrock", Failure(400, "The maximum tokens you requested exceeds the model limit of 8192."), "argument"),
        ("openai", Failure(400, "Unsupported value: 'temperature' does not support 0."), '"temperature": null'),
        ("vllm", Failure(400, "max_tokens=9000 cannot be greater than max_model_len=8192."), "argument"),
    ],
)
def test_a_failure_that_every_episode_would_meet_stops_the_run_at_its_first_request(provider, failure, cause):
    with provider_server(provider, lambda asked: failure) as server:
        finished = run(*server.flags(), "--max-concurrency", 1)
    assert finished.refused(cause), finished
    assert len(server.asked) == 1 and not Path("run").exists()


@pytest.mark.slow
def test_geminis_retry_delay_is_waited_for():
    times = []
    script = agent_first(gemini_quota("GenerateRequestsPerMinutePerProjectPerModel", "0.5s"))
    with provider_server("gemini", lambda asked: times.append(time.monotonic()) or script(asked)) as server:
        run(*server.flags(), *ONE)
    assert ending() == "user_stop" and times[2] - times[1] >= 0.5


def test_vllms_maximum_model_length_is_a_context_overflow():
    failure = Failure(400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192.")
    with provider_server("vllm", agent_first(failure)) as server:
        run(*server.flags(), *ONE)
    assert ending() == "context_window_exceeded"


@contextmanager
def dripping_server():
    """Yields the arguments for a model whose every reply comes a byte at a time and never ends."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            if self.request.recv(65536).startswith(b"POST"):
                with suppress(OSError):
                    self.request.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
                    while not over.wait(0.05):
                        self.request.sendall(b" ")

    over = threading.Event()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield {"api_base": f"http://127.0.0.1:{server.server_address[1]}/v1", "api_key": KEY}
        finally:
            over.set()
            server.shutdown()


@pytest.mark.slow
def test_a_dripping_reply_meets_its_deadline_and_the_failed_tries_are_not_the_agents_time():
    with dripping_server() as arguments:
        agent = "--agent-llm", MODEL, "--agent-llm-args", arguments | {"timeout": 0.4, "num_retries": 6}
        finished = run(*agent, "--user", "scripted", "--timeout", 2.5, *ONE)
    assert (finished.status, ending()) == (3, "infrastructure_error")
    assert "timed out" in saved_episodes()[0]["problem"]


@pytest.mark.slow
def test_a_user_model_that_hangs_under_a_time_limit_is_an_error(monkeypatch):
    monkeypatch.setattr(pacing, "SHORTEST_TURN_LIMIT", 0)
    monkeypatch.setattr(pacing, "OVERTIME", 0)
    with dripping_server() as arguments:
        finished = run("--agent", "noop", "--user-llm", MODEL, "--user-llm-args", arguments, "--timeout", 1.5, *ONE)
    assert (finished.status, ending()) == (3, "infrastructure_error")
    assert "no whole reply" in saved_episodes()[0]["problem"]


@pytest.mark.slow
def test_a_slow_user_model_costs_the_agent_no_time():
    with provider_server("openai", lambda asked: time.sleep(2) or says("###STOP###")) as server:
        run("--agent", "noop", *server.flags("user"), "--timeout", 1.5, *ONE)
    assert ending() == "user_stop"
