"""Streamed replies mean what whole ones do, and no argument of the user's is left out unnoticed."""

import json
import time

import pytest

from client.models import pacing
from tests.client.models.test_providers_failing import ONE, agent_first, dripping_server, ending
from tests.support.model_server import MODEL, Failure, says
from tests.support.providers import provider_server, short_episode
from tests.support.runs import run, saved_episodes

pytestmark = pytest.mark.usefixtures("either_path")


@pytest.mark.parametrize("model", ["hosted_vllm/m", "openrouter/acme/m", "groq/m", "deepseek/m"])
@pytest.mark.parametrize("reason", ["error", "insufficient_system_resource"])
def test_a_streamed_reply_that_was_broken_off_is_never_spoken(model, reason):
    with provider_server("openai", agent_first(says("FRAGMENT", finish_reason=reason))) as server:
        run(*server.flags(model=model, stream=True), *ONE)
    assert ending() == "user_stop" and "FRAGMENT" not in str(saved_episodes()[0]["messages"])


def as_events(script):
    """Streams a script's replies as the Responses API does."""

    def streaming(asked):
        body = asked.answer(reply := script(asked))
        if reply.get("finish_reason") == "error":
            body |= {"status": "failed", "error": {"code": "server_error", "message": "Try again."}}
        events = [("created", {"response": body | {"status": "in_progress", "output": []}})]
        for n, item in enumerate(body["output"]):
            place = {"output_index": n, "item_id": item["id"], "content_index": 0}
            empty = {"arguments": ""} if "arguments" in item else {"content": []}
            events.append(("output_item.added", place | {"item": item | empty}))
            for part in item.get("content", []):
                events.append((f"{part['type']}.delta", place | {"delta": part.get("text") or part["refusal"]}))
            if "arguments" in item:
                events.append(("function_call_arguments.delta", place | {"delta": item["arguments"]}))
            events.append(("output_item.done", place | {"item": item}))
        events.append((body["status"], {"response": body}))
        return "".join(f"data: {json.dumps({'type': f'response.{kind}'} | rest)}\n\n" for kind, rest in events).encode()

    return streaming


@pytest.mark.parametrize(
    ("reply", "heard", "finish_reason"),
    [
        (says("FRAGMENT", finish_reason="error"), "All done.", None),
        (says("One mo", finish_reason="length"), "One mo", "length"),
        (says("Sure.", commentary="Let me think.", reasoning_content="Hm."), "Sure.", None),
        (says(None, refusal="I cannot."), "I cannot.", "refusal"),
    ],
)
def test_the_responses_api_can_be_streamed(reply, heard, finish_reason):
    with provider_server("responses", as_events(agent_first(reply))) as server:
        run(*server.flags(stream=True), *ONE)
    first = next(m for m in saved_episodes()[0]["messages"][1:] if m["role"] == "assistant" and m.get("content"))
    assert (ending(), server.refused) == ("user_stop", [])
    assert (first["content"], first.get("finish_reason")) == (heard, finish_reason)


@pytest.mark.parametrize(
    ("provider", "model", "arguments"),
    [
        ("gemini", None, {"parallel_tool_calls": False}),
        ("bedrock", "bedrock/amazon.nova-pro-v1:0", {"parallel_tool_calls": False}),
        ("ollama", None, {"tool_choice": "required"}),
        ("responses", "openai/responses/gpt-4.1", {"reasoning_effort": "low"}),
    ],
)
def test_an_argument_that_litellm_takes_and_never_sends_is_refused(provider, model, arguments, monkeypatch):
    with provider_server(provider) as server:
        monkeypatch.setenv("OLLAMA_API_BASE", server.arguments["api_base"])
        assert run(*server.flags(model=model, **arguments), *ONE).refused("would not send")
    assert not server.asked


@pytest.mark.parametrize("provider", ["openai", "responses", "anthropic", "bedrock", "vllm"])
def test_the_same_arguments_are_taken_where_they_are_sent(provider):
    with provider_server(provider) as server:
        flags = server.flags(parallel_tool_calls=False, tool_choice="auto")
        assert run(*flags, "--user", "reference", *ONE).status == 0


def test_an_argument_that_the_server_refuses_with_a_422_is_not_left_out():
    detail = json.dumps({"detail": [{"loc": ["body", "top_p"], "msg": "Extra inputs are not permitted"}]})
    with provider_server("openai", lambda asked: Failure(422, detail)) as server:
        assert run(*server.flags(top_p=0.5), *ONE).refused("top_p")
    assert len(server.asked) == 1


@pytest.mark.slow
def test_a_reply_that_drips_past_the_episodes_limit_is_an_error(monkeypatch):
    monkeypatch.setattr(pacing, "OVERTIME", 0.1)
    with dripping_server() as arguments:
        finished = run("--agent-llm", MODEL, "--agent-llm-args", arguments, "--user", "scripted", "--timeout", 1, *ONE)
    assert (finished.status, ending()) == (3, "infrastructure_error")


@pytest.mark.slow
def test_a_model_that_answers_slowly_still_runs_out_of_time():
    with provider_server("openai", lambda asked: time.sleep(0.8) or short_episode(asked)) as server:
        run(*server.flags(), "--user", "scripted", "--timeout", 0.5, *ONE)
    assert ending() == "timeout"
