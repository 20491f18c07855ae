"""`--agent URL`, against services that a test scripts."""

import json
import threading
from pathlib import Path

import pytest

from client.models.direct import plain_http
from evaluator.storage.folder import RunFolder
from servers.core.episode import LATE_CALLS
from servers.core.serving import routing
from tests.support.agents import solution
from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.model_server import MODEL, Failure, calls, says, small_talk
from tests.support.services import call_tool, free_port, saved_run, service, sse

USAGE = {"input_tokens": 7, "output_tokens": 3}
SAID = {"type": "message", "content": [{"type": "output_text", "text": "Hi there"}]}
RESPONSE = {"status": "completed", "error": None, "output": [SAID, {"type": "mcp_call"}, SAID], "usage": USAGE}
OWN_API = ["--agent-request", '{"id": "chat-{session}", "text": "{message}"}', "--agent-reply", "/answer/text"]


def delta(text, reason=None):
    return {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": reason}]}


def test_a_service_passes_a_task_and_is_sent_the_policy_and_the_conversation():
    def turn(request):
        if len(request["messages"]) == 3:
            for name, arguments in solution():
                call_tool(bot.port, name, arguments)
        return says("Done.")

    with service(turn) as bot:
        finished, (episode,) = bot.run("--agent-llm-args", {"input_cost_per_token": 1, "output_cost_per_token": 2})
    assert (finished.status, finished.json["pass_hat_k"]) == (0, {"1": 1})
    last, turns = bot.requests[-1], len(bot.requests)
    assert last["messages"][0] == {"role": "system", "content": builtin_suite("mock").policy}
    assert [m["role"] for m in last["messages"][1:]] == ["assistant", "user"] * turns
    assert last.keys() == {"model", "messages"} and last.headers["X-Tau-Session"] in last.headers["traceparent"]
    assert (episode.agent_usage.input_tokens, episode.agent_usage.cost) == (100 * turns, 120 * turns)


@pytest.mark.parametrize(
    ("path", "flags", "answer"),
    [
        ("/chat/completions", [], sse(delta("Hi "), delta("there", "stop"), {"usage": USAGE}, "[DONE]")),
        ("/responses", [], json.dumps(RESPONSE).encode()),
        ("/responses", [], sse({"type": "response.created"}, {"type": "response.completed", "response": RESPONSE})),
        ("/own", OWN_API, json.dumps({"answer": {"text": "Hi there"}, "usage": USAGE}).encode()),
        ("/own", OWN_API, sse({"answer": {"text": "Hi "}}, {"answer": {"text": "there"}}, {"usage": USAGE})),
    ],
)
def test_each_format_gives_the_reply_and_the_usage(path, flags, answer):
    with service(lambda request: answer, path) as bot:
        _, (episode,) = bot.run(*flags, "--policy", "none", "--max-steps", 3)
    assert episode.messages[2].content == "Hi there"
    assert (episode.agent_usage.output_tokens, episode.agent_usage.cost) == (3 * len(bot.requests), None)
    assert "system" not in json.dumps(bot.requests[0])


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Failure(500), "answered 500"),
        (Failure(422), "answered 422"),
        (b"<html>Log in</html>", "is not JSON"),
        (b'{"text": "Hi"}', "not in the Chat Completions format"),
        (sse(delta("Hi")), "ended before the reply did"),
        (sse(delta("Hi"), {"error": {"message": "it broke"}}, "[DONE]"), "it broke"),
        (says("long" * 1000), "larger than the limit"),
    ],
)
def test_a_failed_turn_is_an_error_and_no_score(answer, words, monkeypatch):
    monkeypatch.setattr(plain_http, "MAX_ANSWER_BYTES", 2000)
    with service(lambda request: answer) as bot:
        finished, (episode,) = bot.run()
    assert (finished.status, finished.json["graded"]) == (3, 0) and words in episode.problem


@pytest.mark.parametrize(
    ("answer", "words"),
    [(Failure(403), "--agent-header"), (Failure(404), "answered 404"), (calls(("get_users", {})), "bare model")],
)
def test_a_wrong_set_up_stops_the_run(answer, words):
    with service(lambda request: answer) as bot:
        finished, episodes = bot.run(tasks=3)
    assert (finished.status, episodes, len(bot.requests)) == (2, [], 1) and words in finished.err


def test_tokens_are_priced_as_the_model_that_the_answer_names_and_count_against_the_limit():
    answer = json.dumps({**RESPONSE, "model": "gpt-4.1", "usage": {"input_tokens": 1_000_000}}).encode()
    with service(lambda request: answer, "/responses") as bot:
        _, (episode,) = bot.run("--max-steps", 3)
        assert episode.agent_usage.cost == pytest.approx(2 * len(bot.requests))
        bot.requests.clear()
        assert "stopped with" in str(bot.run("--max-cost", 1, tasks=3)[0].json["warnings"]) and len(bot.requests) == 1
    with service(lambda request: says("Hi")) as bot:
        assert "needs a price" in bot.run("--max-cost", 1)[0].err


def test_one_url_serves_every_domain_of_a_batch():
    def turn(request):
        return says(f"{call_tool(bot.port, 'transfer_to_human_agents', {'summary': 'Help'})}")

    with service(turn) as bot:
        flags = "--agent", f"{bot.url}/chat/completions", "--mcp-at", bot.port, "--num-tasks", 2, "--max-steps", 4
        finished = evaluator("run", "--server", "mock", "retail", *flags, "--out", "batch", "--json")
    episodes = [episode for run in finished.json["runs"] for episode, _ in RunFolder(Path(run["out"])).episodes()]
    assert [episode.calls[0].ok for episode in episodes] == [True] * 4 and finished.err.count("serving the tools") == 1


def test_a_service_is_checked_before_the_first_episode():
    down = f"http://127.0.0.1:{free_port()}/v1/responses"
    finished, _ = saved_run(down, "--mcp-at", 0, "--agent-wait", 0.01)
    assert finished.status == 2 and "is down" in finished.err
    with service(lambda request: says("Hi"), listing=Failure(401)) as bot:
        assert "answered 401" in bot.run()[0].err and not bot.requests


@pytest.mark.parametrize(
    ("status", "acts", "tries"), [(503, False, 5), (503, True, 1), (500, True, 1), (504, False, 1)]
)
def test_a_turn_is_sent_again_only_if_nothing_can_have_come_of_it(status, acts, tries):
    def turn(request):
        if acts:
            call_tool(bot.port, *solution()[-1])
        return Failure(status)

    with service(turn) as bot:
        _, (episode,) = bot.run()
    assert (len(bot.requests), len(episode.calls), episode.ending) == (tries, acts, "infrastructure_error")


def test_a_service_that_lacks_the_token_gets_no_score(monkeypatch):
    monkeypatch.setenv("TAU_MCP_TOKEN", "a-long-token")

    def turn(request):
        with pytest.raises(OSError, match="401"):
            call_tool(bot.port, "get_users")
        return says("Sorry, my tools are down.")

    with service(turn) as bot:
        finished, (episode,) = bot.run()
    assert finished.status == 3 and "TAU_MCP_TOKEN" in episode.problem


def test_a_service_that_kept_its_tools_from_an_earlier_run_gets_no_score():
    with service(lambda request: says(str(call_tool(bot.port, "list_all_airports")))) as bot:
        finished, (episode,) = bot.run()
    assert finished.status == 3 and "list of tools" in episode.problem


@pytest.mark.slow
def test_a_model_that_never_calls_a_tool_may_be_a_service():
    for script, hinted in (lambda request: says("Done."), True), (small_talk, False):
        with service(script) as bot:
            flags = "--agent-llm-args", bot.arguments, "--user", "scripted", "--num-tasks", 1
            assert ("--mcp-at" in str(saved_run(f"llm:{MODEL}", *flags)[0].json["warnings"])) == hinted


def test_headers_come_from_the_environment_and_are_never_saved(monkeypatch):
    monkeypatch.setenv("BOT_PASS", "first-secret-0123")
    with service(lambda request: Failure(422, str(request.headers))) as bot:
        finished, _ = bot.run("--agent-header", "Authorization: Bearer $BOT_PASS", "X-Team: second-secret-4567")
    assert bot.requests[0].headers["Authorization"] == "Bearer first-secret-0123"
    saved = "".join(path.read_text() for path in Path().rglob("*.json*"))
    assert "X-Team" in saved and "-secret-" not in saved + finished.out + finished.err


@pytest.mark.parametrize(
    ("agent", "flags", "words"),
    [
        ("/v1/responses", [], "--mcp-at"),
        ("/v1", ["--mcp-at", 0], "--agent-request"),
        ("/v1/responses", ["--mcp-at", "0.0.0.0:0"], "TAU_MCP_TOKEN"),
        ("/v1/responses", ["--mcp-at", "here"], "HOST:PORT"),
        ("/v1/responses", ["--agent-request", '{"a": "{mesage}"}'], "mesage"),
        ("/v1/responses", ["--agent-request", '{"a": '], "not JSON"),
        ("/v1/responses", ["--agent-reply", "answer.text"], "JSON Pointer"),
        ("/v1/responses", ["--agent-header", "A: $NO_SUCH_NAME"], "NO_SUCH_NAME"),
        ("x/responses", [], "not a URL"),
    ],
)
def test_slips_are_named(agent, flags, words):
    assert saved_run(f"http://127.0.0.1:{free_port()}{agent}", *flags)[0].refused(words)


@pytest.mark.parametrize("carrier", ["headers", "meta"])
@pytest.mark.parametrize("name", ["X-Tau-Session", "traceparent"])
def test_episodes_run_side_by_side_when_the_session_is_passed_on(carrier, name):
    together = threading.Barrier(3, timeout=60)

    def turn(request):
        session = request.headers["X-Tau-Session"]
        if len(request["messages"]) == 3:
            together.wait()
            call_tool(bot.port, "get_users", {"mine": session}, **{carrier: {name: request.headers[name]}})
        return says(session)

    with service(turn) as bot:
        _, episodes = bot.run("--max-concurrency", 3, "--max-steps", 5, tasks=3)
    assert len(episodes) == 3
    assert all([call.args["mine"] for call in each.calls] == [each.messages[4].content] for each in episodes)


def test_calls_that_name_no_episode_give_errors_when_several_may_be_under_way():
    with service(lambda request: says(str(call_tool(bot.port, *solution()[-1])))) as bot:
        finished, episodes = bot.run("--max-concurrency", 2, tasks=2)
    assert (finished.status, finished.json["errors"]) == (3, 2)
    assert all(not episode.calls and "X-Tau-Session" in episode.problem for episode in episodes)


def test_a_call_with_the_trace_of_an_ended_episode_is_refused_but_one_with_a_foreign_trace_is_not():
    def turn(request):
        call_tool(bot.port, *solution()[-1], meta={"traceparent": bot.requests[0].headers["traceparent"]})
        call_tool(bot.port, "get_users", meta={"traceparent": f"00-{'a' * 32}-{'b' * 16}-01"})
        return says("Done.")

    with service(turn) as bot:
        _, (first, second) = bot.run(tasks=2)
    assert first.changes and {call.tool for call in second.calls} == {"get_users"} and LATE_CALLS in second.notes


@pytest.mark.slow
def test_the_next_episode_waits_for_a_turn_that_was_given_up():
    next_began, results = threading.Event(), []

    def turn(request):
        if request is bot.requests[0]:
            next_began.wait(1.5)
            results.append(call_tool(bot.port, *solution()[-1]))
        next_began.set()
        return says("Done.")

    with service(turn) as bot:
        _, (first, second) = bot.run("--agent-timeout", 0.5, tasks=2)
    assert first.ending == "infrastructure_error" and results[0]["isError"] and not second.calls


@pytest.mark.slow
def test_an_episode_that_overlaps_a_turn_which_outlasted_the_wait_has_no_score(monkeypatch):
    monkeypatch.setattr(routing, "SHORTEST_WAIT_FOR_TURN", 0)
    next_began, over = threading.Event(), threading.Event()

    def turn(request):
        if request is not bot.requests[0]:
            next_began.set()
            over.wait(60)
        next_began.wait(60)
        return says("Done.")

    with service(turn) as bot:
        _, (_, second) = bot.run("--agent-timeout", 1, tasks=2)
        over.set()
    assert second.ending == "infrastructure_error" and "earlier episode" in second.problem
