"""Paths and flags as people really type them."""

import os
from pathlib import Path

import pytest

from evaluator import Harness, InputError, TauBench
from tests.support.cli import evaluator
from tests.support.data import shared
from tests.support.model_server import MODEL


@pytest.fixture
def saved():
    evaluator("run", "--server", "mock", "--agent", "noop", "--out", "runs/one")
    evaluator("export", "runs/one", "--out", "file.json")


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run --server mock --junit .", "it is a folder"),
        ("run --server mock --csv file.json/x", "file.json is a file"),
        ("run --server mock --out new --csv new/episodes.jsonl", "part of a run"),
        ("run --server mock --out file.json", "saved as a folder"),
        (f"run --server mock --user scripted --user-llm {MODEL}", "has no model"),
        ("run --server mock --log-level DEBUG", "--log-level (see `evaluator run --help`)"),
        ("grade file.json --csv file.json", "what this command reads"),
        ('grade runs/one --judge-llm-args {"a":1}', "needs --judge"),
        pytest.param(f"grade {'x' * 300}", "too long", id="long name"),
        ("export runs/one --out runs/one/episodes.jsonl", "part of a run"),
        ("export file.json --format csv --out runs/../file.json", "what this command reads"),
        ("export runs/one --out .", "it is a folder"),
        ("report file.json --out file.json", "what this command reads"),
        ("compare runs/one file.json --json --markdown runs", "it is a folder"),
    ],
)
def test_a_slip_is_refused_before_anything_is_run_or_overwritten(arguments, words):
    before = contents()
    assert evaluator(*arguments.split()).refused(words)
    assert contents() == before


@pytest.mark.usefixtures("saved")
def test_missing_folders_are_made_and_a_dash_is_standard_output():
    evaluator("export", "runs/one", "--out", "a/b/file.json")
    evaluator("report", "runs/one", "--out", "c/")
    assert Path("a/b/file.json").read_text() == evaluator("export", "runs/one", "--out", "-").out
    assert Path("c/report.html").is_file()


@pytest.mark.usefixtures("saved")
def test_a_link_or_a_pipe_is_written_to_and_not_replaced():
    export = ("export", "runs/one", "--format", "markdown")
    Path("link").symlink_to("file.json")
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        evaluator(*export, "--out", "link")
        evaluator(*export, "--out", "pipe")
        assert pipe.read() == Path("file.json").read_text() == evaluator(*export).out


@pytest.mark.usefixtures("saved")
def test_a_runs_log_stands_for_the_run_and_an_episodes_id_for_its_trial():
    shown = evaluator("show", "runs/one/episodes.jsonl", "1.0")
    assert (shown.status, shown.out) == (0, evaluator("show", "runs/one", "1", "--trial", 0).out)


def test_task_ids_may_be_given_more_than_once():
    assert evaluator("run", "--server", "mock", "--task-ids", 1, "--task-ids", 2, "--json").json["planned"] == 2


def test_in_python_none_is_the_default_and_an_empty_choice_of_tasks_is_not_all_of_them():
    bench = TauBench("mock")
    assert Harness("noop", bench, num_trials=None, agent_llm_args=None).estimate().planned == 5
    with pytest.raises(InputError, match="task_ids"):
        Harness("noop", bench, task_ids=[])
    with pytest.raises(InputError, match="TauBench"):
        Harness("noop", "mock")


def test_own_wording_gets_a_warning_only_where_a_model_is_prompted():
    source = ("--server", "airline", "--data", shared("tau3"), "--num-tasks", 1)
    assert evaluator("tasks", *source).err == evaluator("run", *source).err == ""
    assert "own wording" in evaluator("run", *source, "--agent-llm", MODEL, "--dry-run").err


def test_a_missing_judge_is_warned_of_once():
    finished = evaluator("run", "--server", "retail", "--data", shared("tau3"), "--num-tasks", 5, "--out", "run")
    assert finished.err.count("natural-language") == 1
    assert evaluator("compare", "run", "run").err.count("natural-language") == 1
