"""A server that the user names gets the same requests, and gives the same episode, with or without litellm."""

import asyncio
import json
import re

import anyio
import pytest

from client.chat_format import function_tool
from client.models.connections import connections
from client.models.direct.session import shared_session
from client.models.model import Model
from client.models.prices import listed_provider
from client.models.through_litellm.setup import load_litellm
from servers.core.episode import Usage
from tests.support.model_server import KEY, MODEL, calls, model_server, says, small_talk
from tests.support.providers import provider_server, short_episode
from tests.support.runs import played_by, run, saved_episodes, then

ONE = "--num-tasks", 1
HELLO = [{"role": "user", "content": "Hello."}]
LOOK_UP = ("get_users", {})
OWN = {"api_base": "http://127.0.0.1:8000/v1", "api_key": KEY}
SIGNED = calls(LOOK_UP, text="Looking.", reasoning_details=[{"type": "reasoning.encrypted", "data": "x"}])
SIGNED["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "y"}}
AS_OBJECT = calls(LOOK_UP)
AS_OBJECT["tool_calls"][0]["function"]["arguments"] = {}
REPLIES = [
    calls(LOOK_UP, ("get_users", '{"a":'), reasoning_content="Hmm."),
    calls(("get_users", ""), text="", reasoning="Hmm."),
    says(None),
    says("<think>Hmm.</think>\nWell? ☃"),
    says("Hmm.</think>So, wh", finish_reason="length"),
    says(None, refusal="No."),
]
SAMPLING = {
    "temperature": 0.7, "top_p": 0.9, "top_k": 20, "max_tokens": 99, "stop": ["END"], "seed": 3, "logprobs": True,
    "presence_penalty": 0.5, "parallel_tool_calls": False, "tool_choice": "auto",
    "chat_template_kwargs": {"enable_thinking": False}, "extra_body": {"min_p": 0.1}, "extra_headers": {"X-Team": "a"},
    "input_cost_per_token": 1e-6, "output_cost_per_token": 3e-6,
}  # fmt: skip


def played(out, model, arguments, replies):
    agent = then(replies, short_episode)
    with provider_server("openai", lambda asked: agent(asked) if asked.is_agents else short_episode(asked)) as server:
        finished = run(*server.flags(model=model, **arguments), *ONE, "--out", out)
    (episode,) = saved_episodes(out)
    assert (finished.status, episode["ending"], server.refused) == (0, "user_stop", [])
    for usage in (episode["agent_usage"], episode["user_usage"]):
        usage["cost"] = usage.get("cost") and round(usage["cost"], 12)
    for call in episode["calls"]:
        del call["seconds"]
    requests = [asked.request for asked in server.asked]
    headers = [(each.path, each.headers["Authorization"], each.headers["X-Team"]) for each in requests]
    return requests, headers, {name: episode[name] for name in episode.keys() - {"started", "seconds", "turn_times"}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "arguments", "replies"),
    [
        (MODEL, {}, [SIGNED, AS_OBJECT, *REPLIES]),
        ("gpt-4o", {"temperature": None, "stream": False}, []),
        ("openai/Qwen/Qwen3-8B", SAMPLING, []),
        (MODEL, {"stream": True}, REPLIES),
        ("hosted_vllm/gpt-4.1", {}, [SIGNED, AS_OBJECT, *REPLIES]),
        ("hosted_vllm/Qwen/Qwen3-8B", SAMPLING | {"reasoning_effort": "low"}, []),
        ("hosted_vllm/m", {"stream": True}, REPLIES),
        ("lm_studio/m", SAMPLING, REPLIES),
        ("llamafile/m", SAMPLING, REPLIES),
    ],
)
def test_both_paths_send_the_same_bodies_and_give_the_same_episode(model, arguments, replies):
    assert Model(model, OWN | arguments).direct and not Model(model, OWN | arguments | {"use_litellm": True}).direct
    direct = played("direct", model, arguments, replies)
    assert direct == played("litellm", model, arguments | {"use_litellm": True}, replies)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openai/m", "hosted_vllm/m"])
def test_a_tool_with_a_closed_schema_and_no_description_is_sent_alike(model):
    schema = {"type": "object", "properties": {"a": {"additionalProperties": False}}, "additionalProperties": False}

    async def ask(**arguments):
        async with connections():
            tools = [function_tool("f", None, schema)]
            await Model(model, server.arguments | arguments).complete(HELLO, Usage(), tools=tools)

    with model_server(lambda request: says("Hi.")) as server:
        anyio.run(ask)
        anyio.run(lambda: ask(use_litellm=True))
    assert server.requests[0] == server.requests[1]


@pytest.mark.parametrize(
    ("model", "arguments"),
    [
        (MODEL, {"api_base": None}),
        (MODEL, {"api_base": "https://eu.api.openai.com/v1"}),
        (MODEL, {"api_base": "https://acme.openai.azure.com/openai/v1"}),
        (MODEL, {"api_base": "http://127.0.0.1:8000/v1?api-version=1"}),
        (MODEL, {"ssl_verify": False}),
        (MODEL, {"additional_drop_params": ["seed"]}),
        (MODEL, {"response_format": Usage}),
        *((name, {}) for name in ("openai/responses/m", "openai/gpt-5-codex", "openai/o3", "openai/claude-opus-4")),
        *((name, {}) for name in ("anthropic/m", "azure/m", "ollama/m", "groq/m", "claude-sonnet-4-5", "m")),
    ],
)
def test_what_litellm_does_more_for_stays_with_it(model, arguments):
    assert not Model(model, OWN | arguments).direct


@pytest.mark.slow
def test_each_listed_model_of_openai_that_litellm_treats_specially_stays_with_it():
    litellm = load_litellm()
    for name, entry in litellm.model_cost.items():
        if entry.get("mode") in ("chat", "responses") and listed_provider(name) == "openai":
            config = litellm.ProviderConfigManager.get_provider_chat_config(name, litellm.LlmProviders.OPENAI)
            special = entry["mode"] == "responses" or re.search("OSeries|GPT5|Reasoning", type(config).__name__)
            assert not (special and Model(f"openai/{name}", OWN).direct), name


def test_one_of_litellms_own_variables_keeps_the_model_with_it(monkeypatch):
    monkeypatch.setenv("SSL_VERIFY", "false")
    assert not Model(MODEL, OWN).direct


def test_a_server_gets_only_its_own_providers_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with model_server(small_talk) as server:
        monkeypatch.setenv("HOSTED_VLLM_API_BASE", server.url + "/")
        assert run("--agent-llm", "hosted_vllm/m", *ONE).status == 0
    assert {(each.path, each.headers["Authorization"]) for each in server.requests} == {("/v1/chat/completions", None)}


def test_an_event_loop_has_one_session_which_is_closed_when_the_loop_ends():
    async def ask():
        await Model(MODEL, server.arguments).complete(HELLO, Usage())
        return await shared_session(), await shared_session()

    with model_server(lambda request: says("Hi.")) as server:
        (first, same), (second, _) = asyncio.run(ask()), anyio.run(ask)
    assert first is same and first is not second and first.closed and second.closed


@pytest.mark.slow
def test_replies_that_one_path_has_cached_serve_the_other_and_a_run_resumes_on_either():
    with model_server(small_talk) as server:
        run(*played_by(server, use_litellm=True), *ONE, "--cache", "replies")
        assert run(*played_by(server), *ONE, "--cache", "replies", "--out", "again").status == 0
        assert len(server.requests) == 4
        assert run(*played_by(server), *ONE, "--resume", "--num-trials", 2).json["graded"] == 2


@pytest.mark.parametrize("message", [None, "Hi.", {"tool_calls": [1]}, {"tool_calls": [{"function": {"name": 1}}]}])
def test_an_answer_of_the_wrong_shape_is_asked_for_again(message):
    answer = json.dumps({"choices": [{"message": message}]}).encode()
    with model_server(then([answer], small_talk)) as server:
        assert run(*played_by(server), *ONE).json["graded"] == 1
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("arguments", "named"), [({"use_litellm": "no"}, "use_litellm"), ({"api_key": "sk-0123\n456789"}, "key")]
)
def test_arguments_that_cannot_work_are_refused(arguments, named):
    with model_server(small_talk) as server:
        finished = run(*played_by(server, **arguments), *ONE)
    assert finished.refused(named) and "456789" not in str(finished)
