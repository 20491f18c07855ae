"""Agents behind ACP and A2A, each on its protocol's own SDK."""

import runpy
import socket
import sys
import threading
from contextlib import contextmanager

import pytest
import uvicorn

from tests.support.agents import PROGRAMS, one_episode, run_agent, solution, speech, start_run, user_saying
from tests.support.data import ROOT, builtin_suite
from tests.support.model_apis import scripted_model
from tests.system.agents.test_outages import outcome


def acp_agent(mode):
    pytest.importorskip("acp", reason="needs the `acp` extra")
    return f"acp:{sys.executable} {PROGRAMS}/acp_agent.py {mode}"


def test_an_acp_agent_is_told_the_policy_once_and_may_use_only_our_tools():
    with user_saying("Hello.", "Yes.") as user:
        episode, _ = one_episode(acp_agent("http"), *user)
    first, second = speech(episode, "assistant")
    assert builtin_suite("mock").policy in first and first.endswith("Hello.")
    assert second == "reject_once allow_once allow_once Yes."
    assert (episode.ending, [call.tool for call in episode.calls]) == ("user_stop", ["get_users"] * 2)
    assert "refused permission" in episode.notes[0]


def test_an_acp_agent_without_http_gets_the_bridge():
    episode, _ = one_episode(acp_agent("stdio"), "--user", "reference")
    assert (episode.problem, [call.tool for call in episode.calls]) == (None, ["get_users"])


def test_an_acp_update_of_an_unknown_kind_prints_nothing():
    run = start_run("--server", "mock", "--num-tasks", 1, "--agent", acp_agent("http newer"), "--user", "reference")
    assert (run.communicate(timeout=120)[1], run.returncode) == ("", 0)


def test_an_acp_agent_is_authenticated_or_stops_the_run():
    assert run_agent(acp_agent("locked"), "--num-tasks", 1).refused("Authentication required", "--agent-env")
    episode, _ = one_episode(acp_agent("http locked"), "--user", "reference", "--agent-env", "KEY=a-dummy-key")
    assert (episode.problem, len(episode.calls)) == (None, 1)


def test_an_unknown_version_of_acp_stops_the_run():
    assert run_agent(acp_agent("future"), "--num-tasks", 1).refused("version 99")


@pytest.mark.parametrize(
    ("reason", "ending"),
    [
        ("max_tokens", "user_stop"),
        ("max_turn_requests", "user_stop"),
        ("refusal", "agent_error"),
        ("cancelled", "agent_error"),
    ],
)
def test_an_acp_stop_reason_is_named(reason, ending):
    episode, _ = outcome(acp_agent("http"), "--user", "reference", "--agent-env", f"STOP={reason}")
    assert episode.ending == ending and "ACP stop reason" in (episode.problem or episode.notes[-1])


def test_an_acp_error_that_quotes_a_provider_is_an_outage():
    assert outcome(acp_agent("http overloaded"), "--user", "reference")[0].ending == "infrastructure_error"


def test_an_acp_agent_reports_an_outage_by_its_exit_status():
    assert outcome(acp_agent("http down"))[0].ending == "infrastructure_error"


@pytest.fixture(scope="module")
def example():
    pytest.importorskip("pydantic_ai", reason="needs the `examples` extra")
    return runpy.run_path(str(ROOT / "examples/a2a_agent.py"))


@contextmanager
def deployed(example, executor, wrap=lambda app: app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(wrap(example["app"](url, executor)), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"a2a:{url}"
        finally:
            server.should_exit = True
            thread.join()


def test_the_a2a_example_finds_its_tools_and_remembers_the_conversation(example, monkeypatch):
    with scripted_model(["Shall I?", *solution(), "Done."]) as model, user_saying("Hello.", "Yes.") as user:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        with deployed(example, example["Support"]()) as agent:
            episode, verdict = one_episode(agent, *user)
    assert (speech(episode, "assistant"), verdict.reward) == (["Shall I?", "Done."], 1)


def test_an_a2a_task_is_continued_while_it_asks_for_input(example):
    from a2a.helpers import new_task_from_user_message, new_text_message, new_text_part
    from a2a.server.tasks import TaskUpdater

    seen = []

    class Tasks(example["Support"]):
        async def execute(self, context, event_queue):
            seen.append((context.context_id, context.task_id, context.call_context.state["headers"]["authorization"]))
            if not context.current_task:
                await event_queue.enqueue_event(new_task_from_user_message(context.message))
            task = TaskUpdater(event_queue, context.task_id, context.context_id)
            await task.add_artifact([new_text_part(f"Part {len(seen)}.")])
            step = [task.requires_input, task.complete, task.failed][len(seen) - 1]
            await step(new_text_message(f"Status {len(seen)}."))

    with deployed(example, Tasks()) as agent, user_saying("A", "B", "C") as user:
        episode, _ = one_episode(agent, *user, "--agent-env", "A2A_TOKEN=t0")
    assert speech(episode, "assistant") == ["Part 1.\n\nStatus 1.", "Part 2.\n\nStatus 2."]
    assert (episode.ending, episode.problem) == (
        "agent_error",
        "the agent's A2A task stopped in TASK_STATE_FAILED. Status 3.",
    )
    contexts, tasks, tokens = zip(*seen, strict=True)
    assert (len(set(contexts)), set(tokens)) == (1, {"Bearer t0"})
    assert tasks[0] == tasks[1] != tasks[2]


def echo(example, issues_contexts=False):
    from a2a.helpers import new_text_message
    from a2a.utils.errors import InvalidParamsError

    class Echo(example["Support"]):
        async def execute(self, context, event_queue):
            if issues_contexts and context.context_id not in issued:
                raise InvalidParamsError("No such conversation")
            await event_queue.enqueue_event(new_text_message(context.context_id, context_id=context.context_id))

    issued = ["issued"]
    return Echo()


def turning_away(*statuses):
    """A gateway in front of the agent, which answers the first messages with these statuses."""
    from starlette.responses import Response

    left = list(statuses)

    def wrap(app):
        async def http_server(scope, receive, send):
            refuses = scope.get("method") == "POST" and left
            await (Response("No.", left.pop(0), {"Retry-After": "0"}) if refuses else app)(scope, receive, send)

        return http_server

    return wrap


@pytest.mark.parametrize(
    ("statuses", "ending"),
    [
        ([429, 503], "user_stop"),
        ([503] * 9, "infrastructure_error"),
        ([502], "infrastructure_error"),
        ([504], "infrastructure_error"),
        ([500], "agent_error"),
    ],
)
def test_a_busy_a2a_server_is_asked_again_and_then_is_an_error(example, statuses, ending):
    with deployed(example, echo(example), turning_away(*statuses)) as agent:
        assert outcome(agent, "--user", "reference")[0].ending == ending


@pytest.mark.parametrize("status", [401, 403])
def test_an_a2a_server_that_refuses_the_token_stops_the_run(example, status):
    with deployed(example, echo(example), turning_away(status)) as agent:
        assert run_agent(agent, "--num-tasks", 1).refused(str(status), "A2A_TOKEN")


def failing(example, how, text):
    """An agent that raises the text, or gives it as the status of a task that is `failed` or `requires_auth`."""
    from a2a.helpers import new_task_from_user_message, new_text_message
    from a2a.server.tasks import TaskUpdater

    class Failing(example["Support"]):
        async def execute(self, context, event_queue):
            if how == "raise":
                raise RuntimeError(text)
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
            await getattr(TaskUpdater(event_queue, context.task_id, context.context_id), how)(new_text_message(text))

    return Failing()


@pytest.mark.parametrize(
    ("how", "text", "ending"),
    [
        ("raise", "Error code: 429 - {'error': {'message': 'Slow down.'}}", "infrastructure_error"),
        ("raise", "status_code: 500, model_name: m, body: None", "infrastructure_error"),
        ("failed", "503 UNAVAILABLE. The model is overloaded.", "infrastructure_error"),
        ("raise", "Error code: 400 - the history is malformed", "agent_error"),
        ("failed", "insufficient balance: 500 is due", "agent_error"),
    ],
)
def test_an_a2a_error_that_quotes_a_provider_is_an_outage(example, how, text, ending):
    with deployed(example, failing(example, how, text)) as agent:
        assert outcome(agent, "--user", "reference")[0].ending == ending


@pytest.mark.parametrize(("how", "text"), [("raise", "Incorrect API key provided"), ("requires_auth", "Log in")])
def test_an_a2a_agent_without_a_key_or_a_login_stops_the_run(example, how, text):
    with deployed(example, failing(example, how, text)) as agent:
        assert run_agent(agent, "--num-tasks", 1).refused(text)


def test_an_a2a_server_may_issue_its_own_context(example, monkeypatch):
    monkeypatch.setattr("a2a.server.id_generator.UUIDGenerator.generate", lambda self, context: next(ids))
    ids = iter(["task-0", "task-1", "issued", "task-2"])
    with deployed(example, echo(example, issues_contexts=True)) as agent, user_saying("A", "B") as user:
        episode, _ = one_episode(agent, *user)
    assert speech(episode, "assistant") == ["issued", "issued"]


def test_an_a2a_agent_that_is_not_there_is_refused(example):
    with deployed(example, None) as agent:
        assert run_agent(f"{agent}/elsewhere").refused("no A2A agent answers", "404")
    assert run_agent("a2a:localhost").refused("a2a:URL")
