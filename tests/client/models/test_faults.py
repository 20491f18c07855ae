"""Models that misbehave, behind a real HTTP server, reached directly and through the real litellm."""

import json
import threading
import time
from email.utils import formatdate

import anyio
import pytest

from client.chat_format import from_chat, to_chat
from client.endings import Outage
from client.models import pacing
from client.models.connections import connections
from client.models.model import Model
from evaluator.run.workers.local import allow_open_files, for_each
from servers.core.episode import Usage
from servers.core.message import Message
from tests.support.data import shared
from tests.support.model_server import MODEL, Failure, calls, is_agents, model_server, opens_episode, says, small_talk
from tests.support.runs import APPROVAL, judged_by, played_by, run, saved_episodes, then

pytestmark = pytest.mark.usefixtures("either_path")

HELLO = [{"role": "user", "content": "Hello."}]


def play(*agents_replies, flags=(), **arguments):
    """One episode in which the agent gives these replies first. Gives the run, the episode and all requests."""
    agent = then(agents_replies, lambda request: says("All done."))
    with model_server(lambda request: agent(request) if is_agents(request) else small_talk(request)) as server:
        finished = run(*played_by(server, **arguments), "--num-tasks", 1, *flags)
    return finished, saved_episodes()[0], server.requests


@pytest.mark.parametrize("call", [("get_users", '{"user_id":'), ("get_users", "[]"), ("nope", {})])
def test_a_bad_call_is_a_tool_error_that_the_model_sees_and_that_counts_toward_the_limit(call):
    _, episode, requests = play(calls(call), calls(call), flags=["--max-errors", 2])
    assert requests[-1]["messages"][-1]["role"] == "tool"
    assert requests[-1]["messages"][-1]["content"].startswith("Error")
    assert episode["ending"] == "too_many_errors"


def test_eight_calls_at_once_are_each_atomic_and_logged_in_order():
    made = [("create_task", {"user_id": "nobody" if n == 3 else "user_1", "title": f"T{n}"}) for n in range(8)]
    _, episode, requests = play(calls(*made))
    assert [(call["args"]["title"], "changes" in call) for call in episode["calls"]] == [
        (f"T{n}", n != 3) for n in range(8)
    ]
    assert [message["tool_call_id"] for message in requests[-2]["messages"][-8:]] == [f"call_{n}" for n in range(8)]


def test_reasoning_alone_is_nudged_and_then_is_the_agents_failure():
    finished, episode, _ = play(*[says(None, reasoning_content="Hmm.")] * 3)
    assert (finished.status, episode["ending"], len(episode["notes"])) == (0, "agent_error", 2)


def test_a_refusal_is_speech_and_half_a_surrogate_pair_does_no_harm():
    _, episode, _ = play(calls(("get_users", {}), text="\ud83d"), says(None, refusal="I cannot."))
    assert (episode["ending"], episode["messages"][-2]["content"]) == ("user_stop", "I cannot.")


def test_half_a_surrogate_pair_that_a_tool_echoes_is_no_outage():
    _, episode, _ = play(calls(("create_task", {"user_id": "\ud83d", "title": "x"})))
    assert episode["ending"] == "user_stop"


def test_reasoning_goes_back_to_its_model_and_to_neither_the_user_nor_the_judge(judged):
    details = [{"type": "reasoning.encrypted", "data": "PRIVATE-2"}]
    call = calls(("get_users", {}), reasoning_content="PRIVATE-1", reasoning_details=details)
    call["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "PRIVATE-3"}}
    with model_server(lambda request: APPROVAL) as judge:
        _, _, requests = play(call, says("Done.", reasoning_content="PRIVATE-4"), flags=[*judged, *judged_by(judge)])
    sent_back = requests[2]["messages"][-2]
    assert (sent_back["reasoning_content"], sent_back["reasoning_details"]) == ("PRIVATE-1", details)
    assert sent_back["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "PRIVATE-3"}}
    assert "Done." in str(requests[3]) and "Done." in str(judge.requests[-1])
    assert "PRIVATE" not in str([requests[3], judge.requests])


async def second_request(model, answer, **arguments):
    """What a provider is sent once its first answer, a tool call, has been through a saved message."""
    tools = [{"type": "function", "function": {"name": "f", "parameters": {"type": "object", "properties": {}}}}]
    with model_server(lambda request: json.dumps(answer).encode()) as server:
        async with connections():
            model, seen = Model(model, server.arguments | arguments), [Message(role="user", content="Hello.")]
            reply = from_chat(
                await model.complete(to_chat("Policy.", seen, "agent"), Usage(), tools=tools), "assistant"
            )
            seen += [Message.model_validate_json(reply.model_dump_json())]
            seen += [Message(role="tool", id=reply.tool_calls[0].id, content="Result.")]
            await model.complete(to_chat("Policy.", seen, "agent"), Usage(), tools=tools)
    return server.requests[1]


@pytest.mark.anyio
async def test_claude_gets_its_thinking_blocks_back_and_is_asked_to_cache_the_prompt():
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "SIGNED"}
    content = [thinking, {"type": "tool_use", "id": "toolu_1", "name": "f", "input": {}}]
    answer = {"content": content, "stop_reason": "tool_use", "usage": {"input_tokens": 9, "output_tokens": 9}}
    answer |= {"id": "1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
    sent = await second_request("anthropic/claude-sonnet-4-5", answer, reasoning_effort="low")
    assert sent["messages"][1]["content"][0] == thinking
    assert "thinking" in sent and sent.get("temperature", 1) == 1
    assert "cache_control" in sent["system"][0] and "cache_control" in str(sent["messages"][-1])


@pytest.mark.anyio
async def test_gemini_gets_its_thought_signature_back():
    part = {"functionCall": {"name": "f", "args": {}}, "thoughtSignature": "U0lHTkVE"}
    answer = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 9, "candidatesTokenCount": 9, "totalTokenCount": 18},
    }
    sent = await second_request("gemini/gemini-2.5-pro", answer)
    assert sent["contents"][1]["parts"][0]["thoughtSignature"] == "U0lHTkVE"


@pytest.mark.slow
def test_a_rate_limited_request_is_sent_again_after_the_wait_which_the_timeout_does_not_count():
    started = time.monotonic()
    finished, episode, requests = play(*[Failure(429, headers={"Retry-After": "1"})] * 2, flags=["--timeout", 1.9])
    assert time.monotonic() - started >= 2
    assert (finished.status, episode["ending"], episode["agent_usage"]["requests"]) == (0, "user_stop", 1)
    assert requests[1] == requests[2] == requests[3]
    assert sum(map(opens_episode, requests)) == 1


@pytest.mark.parametrize(
    ("failure", "tries"),
    [
        (Failure(500), 5),
        (b"<html>", 5),
        (b'{"choices": []}', 5),
        (Failure(429), 9),
        (Failure(429, headers={"Retry-After": "nan"}), 9),
        (Failure(429, headers={"Retry-After": formatdate(time.time() + 86400, usegmt=True)}), 1),
        (Failure(400), 1),
        (Failure(403, "Your input was flagged by moderation"), 1),
    ],
)
def test_a_request_that_keeps_failing_is_an_error_after_our_tries_and_no_others(failure, tries):
    finished, episode, requests = play(*[failure] * 50)
    assert (finished.status, episode["ending"], len(requests) - 1) == (3, "infrastructure_error", tries)


def test_num_retries_sets_the_number_of_retries():
    assert len(play(*[Failure(503)] * 50, num_retries=1)[2]) == 1 + 2


@pytest.mark.parametrize(
    "failure",
    [
        Failure(400, "This model's maximum context length is 8192 tokens."),
        Failure(400, "No.", code="context_length_exceeded"),
        Failure(413),
    ],
)
def test_a_chat_that_is_too_long_fails_under_that_name_with_no_retry(failure):
    finished, episode, requests = play(failure)
    assert (finished.json["episodes"][0]["reward"], episode["ending"]) == (0, "context_window_exceeded")
    assert len(requests) == 2


@pytest.mark.parametrize("model", ["openai/home-made", "fireworks_ai/accounts/acme/models/home-made"])
def test_a_model_with_no_known_price_has_tokens_and_an_unknown_cost(model):
    usage = play(model=model)[0].json["usage"]["agent"]
    assert (usage["input_tokens"], usage["cost"]) == (100, None)


def test_an_answer_without_token_counts_is_not_free():
    answer = json.dumps({"choices": [{"index": 0, "message": says("Hi."), "finish_reason": "stop"}]}).encode()
    assert play(answer)[0].json["usage"]["agent"]["cost"] is None


def test_outages_do_not_lower_the_cost_per_task():
    agent = then([Failure(400)] * 3, lambda request: says("All done."))
    with model_server(lambda request: agent(request) if is_agents(request) else small_talk(request)) as server:
        results = run(*played_by(server), "--num-tasks", 1, "--num-trials", 4, "--max-concurrency", 1).json
    assert (results["graded"], results["errors"]) == (1, 3)
    assert results["cost_per_task"] == results["usage"]["agent"]["cost"] > 0


def test_one_pass_and_nine_outages_is_no_perfect_score_and_a_resume_plays_the_nine(judged):
    flags = "--agent", "reference", "--num-tasks", 1, "--num-trials", 10, "--max-concurrency", 1, *judged
    replies = [APPROVAL, *[Failure(400)] * 9]
    with model_server(then(replies, lambda request: APPROVAL)) as judge:
        finished = run(*flags, *judged_by(judge))
        assert (finished.status, finished.json["errors"], finished.json["bounds"]) == (3, 9, [0.1, 1.0])
        assert run(*flags, *judged_by(judge), "--resume").json["graded"] == 10
    assert len(judge.requests) == 19


@pytest.mark.anyio
async def test_after_a_429_every_request_to_that_model_waits(monkeypatch):
    times, heard, hold = [], anyio.Event(), pacing.RateLimit.hold
    monkeypatch.setattr(pacing.RateLimit, "hold", lambda *arguments: (hold(*arguments), heard.set()))

    def script(request):
        times.append(time.monotonic())
        return Failure(429, headers={"Retry-After-Ms": "400"}) if len(times) == 1 else says("Hi.")

    with model_server(script) as server:
        model = Model(MODEL, server.arguments)
        async with connections(), anyio.create_task_group() as tasks:
            tasks.start_soon(model.complete, HELLO, Usage())
            await heard.wait()
            tasks.start_soon(model.complete, HELLO, Usage())
    assert len(times) == 3 and min(times[1:]) - times[0] >= 0.4


@pytest.mark.anyio
async def test_a_429_uses_up_no_retry_while_other_requests_get_through(monkeypatch):
    monkeypatch.setitem(pacing.RETRIES, "rate_limit", 1)
    loop = anyio.lowlevel.current_token()

    def script(request):
        if request["messages"] != HELLO:
            return says("Other.")
        if sum(each["messages"] == HELLO for each in server.requests) <= 3:
            anyio.from_thread.run(model.complete, [{"role": "user", "content": "Other."}], Usage(), token=loop)
        return Failure(429)

    with model_server(script) as server, pytest.raises(Outage, match="rate limited"):
        model = Model(MODEL, server.arguments)
        async with connections():
            await model.complete(HELLO, Usage())
    assert sum(each["messages"] == HELLO for each in server.requests) == 3 + 2


@pytest.mark.anyio
@pytest.mark.slow
async def test_more_requests_can_be_in_flight_than_litellm_allows_by_default():
    together = threading.Barrier(520, timeout=60)
    allow_open_files(4 * together.parties)
    usage = Usage()
    with model_server(lambda request: says(str(together.wait()))) as server:
        model = Model(MODEL, server.arguments | {"num_retries": 0})
        async with connections():
            await for_each(range(together.parties), lambda _: model.complete(HELLO, usage), together.parties)
    assert usage.requests == together.parties


def test_on_an_official_suite_a_yes_with_a_stop_ends_the_episode_and_is_the_simulators_fault():
    user = then([says("Please add a task."), says("Yes, go ahead. ###STOP###")], small_talk)
    with model_server(lambda request: says("Shall I add it?") if is_agents(request) else user(request)) as server:
        (episode,) = run(*played_by(server), "--data", shared("tau3"), "--num-tasks", 1).json["episodes"]
    assert (len(server.requests), episode["reward"]) == (3, 0)
    assert [fault.partition(":")[0] for fault in episode["simulator_faults"]] == ["stopped_while_confirming"]
