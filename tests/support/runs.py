"""Runs of the mock domain into the folder `run`, and what they saved."""

import json
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.model_server import MODEL, says

REQUEST_COST = 100 * 2e-6 + 10 * 8e-6
EPISODE_COST = 4 * REQUEST_COST
"""With `small_talk`."""
APPROVAL = says(json.dumps({"results": [{"metExpectation": True}]}))


def run(*flags):
    defaults = [f"{flag}={value}" for flag, value in {"--server": "mock", "--out": "run"}.items() if flag not in flags]
    return evaluator("run", *defaults, "--json", *flags)


def played_by(server, model=MODEL, **arguments):
    """The flags that make a model both agent and user."""
    return "--agent-llm", model, "--agent-llm-args", server.arguments | arguments


def judged_by(server, **arguments):
    return "--judge", MODEL, "--judge-llm-args", server.arguments | arguments


@pytest.fixture
def judged():
    """The flags for a suite of three tasks that each need a judge."""
    tasks = [task.model_dump(exclude_none=True) for task in builtin_suite("mock").tasks[:3]]
    for task in tasks:
        task["evaluation_criteria"] |= {"nl_assertions": ["It was polite."], "reward_basis": ["NL_ASSERTION"]}
    Path("judged.json").write_text(json.dumps(tasks))
    return "--suite", "judged.json"


def saved_lines(folder="run"):
    return Path(folder, "episodes.jsonl").read_bytes().splitlines(keepends=True)


def saved_episodes(folder="run"):
    return [json.loads(line)["episode"] for line in saved_lines(folder)]


def then(first, rest):
    """A script that gives some replies first, whatever is asked, and then follows another script."""
    first = list(first)
    return lambda request: first.pop(0) if first else rest(request)
