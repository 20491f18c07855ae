"""What is refused before the first episode, and what stops a run."""

import socket
from pathlib import Path

import pytest

from client.models.through_litellm.setup import load_litellm
from tests.support.cli import evaluator
from tests.support.model_server import KEY, MODEL, Failure, ModelServer, model_server, says, small_talk
from tests.support.runs import APPROVAL, judged_by, played_by, run, saved_episodes, then

FATAL = [
    (Failure(401, "Incorrect API key provided"), "key"),
    (Failure(403), "key"),
    (Failure(404, "No such thing"), "unknown model"),
    (Failure(400, "gpt-4.1 is not a valid model ID"), "unknown model"),
    (Failure(429, code="insufficient_quota"), "out of credit"),
    (Failure(402), "out of credit"),
]


@pytest.fixture
def nobody():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield ModelServer(f"http://127.0.0.1:{held.getsockname()[1]}/v1", [])


@pytest.mark.parametrize(("failure", "cause"), FATAL)
def test_a_wrong_key_or_model_is_refused_in_one_line_and_leaves_no_folder(failure, cause):
    with model_server(lambda request: failure) as server:
        finished = run(*played_by(server), "--max-concurrency", 1)
    assert finished.refused(MODEL, cause), finished
    assert len(server.requests) == 1
    assert not Path("run").exists()


@pytest.mark.slow
@pytest.mark.parametrize("model", [MODEL, "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-pro"])
def test_a_missing_key_is_refused_with_the_variable_to_set(model):
    with model_server(small_talk) as server:
        finished = run("--agent-llm", model, "--agent-llm-args", {"api_base": server.url})
    assert finished.refused(f"{model.partition('/')[0].upper()}_API_KEY"), finished
    assert not server.requests and not Path("run").exists()


@pytest.mark.slow
def test_an_address_where_nothing_listens_is_refused(nobody, judged, monkeypatch):
    assert run(*played_by(nobody)).refused("cannot connect", nobody.url)
    assert run(*judged, *judged_by(nobody)).refused("cannot connect", nobody.url)
    assert run(*played_by(nobody, api_base=nobody.url.removeprefix("http://"))).refused("not a URL")
    monkeypatch.setenv("OPENAI_API_BASE", nobody.url)
    assert run("--agent-llm", MODEL).refused("cannot connect", nobody.url)
    assert not Path("run").exists()


def test_a_resume_that_is_refused_adds_no_trials(nobody):
    with model_server(small_talk) as server:
        run(*played_by(server), "--num-tasks", 1)
    assert run(*played_by(nobody), "--num-tasks", 1, "--resume", "--num-trials", 2).refused("cannot connect")
    assert evaluator("grade", "run").status == 0


def test_a_judge_that_no_task_needs_is_not_checked(nobody):
    assert run(*judged_by(nobody)).status == 0


@pytest.mark.parametrize("listing", [None, Failure(401), Failure(404), b"<html>", b"[]", b'{"data": 1}', ["other"]])
def test_a_scripted_server_gets_only_the_episodes_requests_whatever_it_says_of_its_models(listing):
    with model_server(small_talk, listing) as server:
        assert run(*played_by(server), "--num-tasks", 1).status == 0
    assert len(server.requests) == 4


@pytest.mark.parametrize(("listing", "failure"), [(Failure(401), Failure(401)), (["other"], Failure(404))])
def test_a_doubt_about_the_judge_is_settled_before_any_episode(listing, failure, judged):
    with model_server(small_talk) as server, model_server(lambda request: failure, listing) as judge:
        assert run(*judged, *played_by(server), *judged_by(judge)).refused(MODEL)
    assert not server.requests
    with model_server(lambda request: APPROVAL, listing) as judge:
        assert run(*judged, *judged_by(judge)).status == 0


@pytest.mark.slow
def test_a_provider_at_its_usual_address_is_asked_for_a_few_tokens_first(monkeypatch):
    with model_server(then([Failure(401), Failure(400), says("OK")], small_talk)) as server:
        monkeypatch.setattr(load_litellm(), "api_base", server.url)  # stands in for the provider's own
        flags = "--agent-llm", MODEL, "--agent-llm-args", {"api_key": KEY}, "--num-tasks", 1
        assert run(*flags).refused("key")
        assert run(*flags).status == 0
    assert [request.get("max_tokens") for request in server.requests] == [16, 16, 16, None, None, None, None]


def test_a_key_that_goes_bad_stops_the_run_at_once_and_a_new_one_resumes_it():
    def script(request):
        return Failure(401) if len(server.requests) == 10 else small_talk(request)

    with model_server(script) as server:
        assert run(*played_by(server), "--max-concurrency", 1).refused("key", "--resume --out run")
        assert (len(server.requests), len(saved_episodes())) == (10, 2)
        assert run(*played_by(server, api_key="sk-another-0123456789"), "--resume").status == 0
    assert len(saved_episodes()) == 5


def test_a_conversation_is_kept_when_its_judge_stops_the_run(judged):
    with model_server(small_talk) as server, model_server(then([Failure(401)], lambda request: APPROVAL)) as judge:
        flags = *judged, *played_by(server), *judged_by(judge), "--max-concurrency", 1
        assert run(*flags).refused("key")
        assert run(*flags, "--resume").json["graded"] == 3
    assert len(server.requests) == 3 * 4


@pytest.mark.parametrize(
    "arguments", [{"timeout": "soon"}, pytest.param({"model": "x"}, marks=pytest.mark.slow), {"num_retries": "many"}]
)
def test_arguments_that_cannot_work_are_refused_by_name(arguments, nobody):
    assert run(*played_by(nobody, **arguments)).refused(*arguments)
