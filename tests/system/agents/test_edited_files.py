"""A run does not go on with an agent or a user whose file was edited."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.cli import evaluator

AGENT = "def agent(conversation):\n    pass\n\nprint('Hello.')\n"


def run(*flags):
    return evaluator("run", "--server", "mock", "--num-tasks", 1, "--max-steps", 4, "--out", "run", "--resume", *flags)


def edit(name):
    Path(name).write_text(Path(name).read_text() + "\n")


@pytest.mark.parametrize(
    ("flag", "spec", "name"),
    [
        ("--agent", "python:mine.py:agent", "mine.py"),
        ("--agent", f"chat:{sys.executable} -S mine.py", "mine.py"),
        ("--agent", "preset:mine.toml", "mine.toml"),
        ("--agent", "preset:mine.toml", "mine.py"),
        ("--agent", "replay:earlier", "earlier/episodes.jsonl"),
        ("--user", "replay:earlier", "earlier/episodes.jsonl"),
    ],
)
def test_an_edited_file_is_named(flag, spec, name):
    Path("mine.py").write_text(AGENT)
    Path("mine.toml").write_text(f"command = {json.dumps([sys.executable, '-S', '{here}/mine.py'])}")
    evaluator("run", "--server", "mock", "--num-tasks", 1, "--out", "earlier")
    assert [run(flag, spec).status for _ in range(2)] == [0, 0]
    edit(name)
    assert run(flag, spec, "--num-trials", 2).refused("cannot resume", f"{name} has changed")


def test_a_log_that_the_agent_starts_is_not_compared():
    agent = """chat:sh -c 'echo Hello. | tee -a "$0"' ./log"""
    assert [run("--agent", agent, "--num-trials", trials).status for trials in (1, 2, 3)] == [0, 0, 0]
    assert Path("log").exists()


@pytest.mark.parametrize("words", ["mine.log", "--log-file notes.txt", "--trace=notes.txt"])
def test_a_log_that_was_there_before_the_run_is_not_compared(words):
    agent = f"chat:sh -c 'echo Hello. | tee -a mine.log notes.txt' {words}"
    Path("mine.log").touch()
    Path("notes.txt").touch()
    assert [run("--agent", agent, "--num-trials", trials).status for trials in (1, 2)] == [0, 0]


def test_a_folder_without_digests_resumes():
    Path("mine.py").write_text(AGENT)
    run("--agent", "python:mine.py:agent")
    header = json.loads(Path("run/run.json").read_text())
    del header["files"]
    Path("run/run.json").write_text(json.dumps(header))
    assert run("--agent", "python:mine.py:agent", "--num-trials", 2).status == 0
