import json
from dataclasses import replace

import pytest

from evaluator.catalog import OURS, find_domain
from evaluator.formats.task_export import plain_forms
from evaluator.grading import Outcome
from servers.core import SuiteOptions, load_suite
from servers.core.generation.scenarios import generate
from servers.core.suites.taskfile.documents import write_documents
from tests.support.cli import evaluator
from tests.support.copies import TAU3_DATA, write
from tests.support.data import builtin_suite, official_suite, shared
from tests.support.play import play

SCORES = {"reward", "strict", "partial_credit"}
SIX_FIELDS = ["task_id", "domain", "instruction", "initial_db_state", "target_db_state", "allowed_tools"]


def tasks(*arguments):
    return evaluator("tasks", *arguments, "--server", "mock")


def test_tasks_are_listed_one_a_line_or_as_json():
    assert [line.split()[0] for line in tasks().out.splitlines()[:5]] == ["0", "1", "2", "3", "4"]
    listed = tasks("--task-split-name", "train", "--json").json
    assert [task["id"] for task in listed["tasks"]] == builtin_suite("mock").splits["train"]


def test_a_single_id_is_shown_in_full():
    assert "name: create_task" in tasks("--task-ids", "0").out


def test_a_tasks_text_cannot_steer_the_terminal(tmp_path):
    write(tmp_path, {"t.json": json.dumps({"task_id": "\x1b[2J", "instruction": "\x1b[31m [b]x", "actions": []})})
    out = tasks("--suite", tmp_path / "t.json").out
    assert "\x1b" not in out and "[b]x" in out


@pytest.mark.parametrize(
    ("server", "suffix"), [*[(server, "jsonl") for server in OURS], ("retail", "yaml"), ("mock", "json")]
)
def test_generated_tasks_read_back_as_they_were_made(tmp_path, server, suffix):
    path, suite = tmp_path / f"t.{suffix}", builtin_suite(server)
    assert evaluator("tasks", "generate", "--server", server, "--count", 12, "--seed", 7, "--out", path).status == 0
    read = load_suite(find_domain(server), str(path))
    assert [task.hash for task in read.tasks] == [task.hash for task in generate(suite, suite.templates, 12, 7)]
    assert set(read.splits) == {"train", "test"} and not read.warnings


@pytest.mark.parametrize("action", ["generate", "export"])
def test_a_written_file_runs_as_a_suite(tmp_path, action):
    tasks(action, "--out", tmp_path / "t.yaml", *(["--count", 5] if action == "generate" else []))
    run = evaluator("run", "--server", "mock", "--suite", tmp_path / "t.yaml", "--out", tmp_path / "run", "--json")
    assert (run.json["graded"], run.json["pass_hat_k"]["1"]) == (5, 1)


def check_round_trip(suite, chosen, path, options):
    forms = list(plain_forms(suite, chosen))
    assert all(list(form)[:6] == SIX_FIELDS and isinstance(form["instruction"], str) for form in forms)
    write_documents(path, forms)
    read = load_suite(find_domain(suite.domain.name), str(path), options)
    graded_alike = replace(read, official=suite.official)
    for task in chosen:
        for actions in (task.actions, task.actions[:-1], []):
            (episode, before), after = play(suite, task, actions), play(graded_alike, read.task(task.id), actions)[1]
            # An erratum belongs to the official task, so the strict verdict of an exported copy goes without it.
            scores = set(SCORES) - {"strict"} if Outcome(suite, task, episode).erratum else SCORES
            assert before.error is None
            assert after.model_dump(include=scores) == before.model_dump(include=scores), task.id


@pytest.mark.parametrize("server", OURS)
@pytest.mark.slow
def test_exported_builtin_tasks_give_the_same_verdicts(tmp_path, server):
    suite = builtin_suite(server)
    check_round_trip(suite, suite.tasks[:15], tmp_path / "t.json", SuiteOptions())


@pytest.mark.parametrize(
    ("server", "name"), [*[(server, "tau3") for server in OURS], ("airline", "tau1"), ("retail", "tau1")]
)
def test_exported_official_tasks_give_the_same_verdicts(tmp_path, server, name):
    suite = official_suite(server, name, grading_only=True)
    check_round_trip(
        suite,
        suite.select()[:: 1 if server == "mock" else 5],
        tmp_path / "t.json",
        SuiteOptions(data=shared(name), grading_only=True),
    )


def test_the_six_fields_alone_carry_a_tasks_states(tmp_path):
    suite = builtin_suite("retail")
    write_documents(
        tmp_path / "t.json", [{name: form[name] for name in SIX_FIELDS} for form in plain_forms(suite, suite.tasks)]
    )
    for task, read in zip(suite.tasks, load_suite(suite.domain, str(tmp_path / "t.json")).tasks, strict=True):
        assert (read.start_state, read.target_state) == (task.start_state, play(suite, task)[0].changes())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate"], "--out FILE"),
        (["--out", "t.json"], "--out FILE"),
        (["generate", "--out", "t.csv"], ".jsonl"),
        (["generate", "--out", "/dev/null/t.json"], "cannot be written"),
        (["generate", "--out", "."], "it is a folder"),
        (["generate", "--out", "t.json", "--count", "0"], "from 1 up"),
        (["generate", "--out", "t.json", "--count", "1000001"], "at most 1,000,000"),
        (["generate", "--out", "t.json", "--num-tasks", "3"], "takes no --num-tasks"),
        (["generate", "--out", "t.json", "--data", "."], "no templates"),
        (["export", "--out", "t.json", "--seed", "3"], "takes no --seed"),
        (["--task-ids", "9"], "unknown task '9'"),
        (["--task-split-name", "tset"], "test"),
    ],
)
def test_bad_usage_gets_one_line_and_writes_nothing(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(write(tmp_path, TAU3_DATA))
    assert evaluator("tasks", "--server", "mock", *arguments).refused(cause)
    assert not list(tmp_path.glob("*t.*"))
