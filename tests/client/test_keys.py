"""A key stays out of everything, even when the server says it back."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client.keys import HIDDEN, without_keys
from evaluator.options import RunOptions
from evaluator.run.plan import RunPlan
from servers.core.suites.source import SuiteSpec
from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.model_server import Failure, is_agents, model_server, says, small_talk
from tests.support.runs import judged_by, played_by, run, saved_episodes, then

SECRET = "Zx81MarkerQ7f3k9Lm2Vb6Nc4Rt0"
WAYS = {
    "key": lambda url: {"api_key": SECRET},
    "header": lambda url: {"extra_headers": {"X-Gate": f"Bearer {SECRET}"}},
    "nested": lambda url: {"extra_body": {"auth": [{"access_token": SECRET}]}},
    "query": lambda url: {"api_base": f"{url}?sig={SECRET}"},
    "path": lambda url: {"api_base": f"{url}/{SECRET}"},
}


@pytest.mark.parametrize(
    "way",
    [pytest.param(way, id=name, marks=[pytest.mark.slow] if name == "query" else []) for name, way in WAYS.items()],
)
def test_a_key_is_in_nothing_that_is_saved_or_printed(way, judged, caplog):
    echoes = [says(f"I got {SECRET}."), Failure(400, f"Bad: {SECRET}"), Failure(401, f"{'.' * 380}{SECRET}")]
    agent = then(echoes, small_talk)
    with (
        model_server(lambda request: agent(request) if is_agents(request) else small_talk(request)) as server,
        model_server(lambda request: Failure(400, f"Judge: {SECRET}")) as judge,
    ):
        flags = *played_by(server, **way(server.url)), *judged_by(judge, **way(judge.url)), *judged
        flags += "--num-tasks", 1, "--num-trials", 3
        commands = [run(*flags, "--cache", "cache", "--max-concurrency", 1)]
        assert commands[0].refused("key"), commands
        assert saved_episodes()[0]["messages"][2]["content"] == f"I got {HIDDEN}."
        commands += [run(*flags, "--resume", "--seed", 1), run(*flags, "--resume")]
    commands += [evaluator("export", "run", "--format", name) for name in ("tau2", "csv", "junit", "markdown")]
    commands += [evaluator("show", "run")]
    assert [command.status for command in commands[1:-1]] == [2, 3, 0, 0, 0, 0]
    files = [path.read_text("utf-8") for path in Path().rglob("*") if path.is_file()]
    assert SECRET[:10] not in str([commands, files, caplog.text])


@pytest.mark.slow
def test_a_login_in_the_url_beside_a_key_is_refused_without_showing_it():
    with model_server(small_talk) as server:
        finished = run(*played_by(server, api_base=server.url.replace("://", f"://me:{SECRET}@")))
    assert finished.refused("URL") and SECRET not in finished.err


def test_a_key_among_a_variants_settings_is_not_saved():
    planned = RunPlan(SuiteSpec(server="mock", settings={"api_key": SECRET}), builtin_suite("mock"), RunOptions())
    assert planned.header.source.settings == {"api_key": HIDDEN}


def test_a_plain_word_given_as_a_key_is_not_struck_from_what_models_say():
    with model_server(then([says("Is there anything new?")], small_talk)) as server:
        run(*played_by(server, api_key="anything"), "--num-tasks", 1)
    assert saved_episodes()[0]["messages"][1]["content"] == "Is there anything new?"


def test_settings_that_are_no_keys_are_saved_as_they_are():
    settings = {"max_tokens": 9, "api_base": "https://example.test:8443/openai/v1?api-version=2024-10-21"}
    assert without_keys(settings) == settings


@given(st.text("ab1%:@-_", min_size=1), st.sampled_from(["http://u:{}@h/v1", "http://h/v1?a=1&code={}&b=2"]))
def test_whatever_a_secret_in_a_url_holds_none_of_it_is_left(secret, url):
    assert without_keys(url.format(secret)) == without_keys(url.format("x"))
