"""Resuming a run: what may change, and what is played again."""

from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.model_server import model_server, small_talk
from tests.support.runs import played_by, run, saved_episodes, saved_lines

LOG = Path("run/episodes.jsonl")


def test_a_run_cut_off_in_its_fourth_line_resumes_to_exactly_ten_with_the_first_three_untouched():
    run("--num-trials", 2)
    lines = saved_lines()
    LOG.write_bytes(b"".join(lines[:3]) + lines[3][:99])
    partial = evaluator("grade", "run", "--json")
    assert (partial.status, partial.json["graded"]) == (3, 3)
    assert "damaged" not in partial.err
    assert run("--num-trials", 2, "--resume").json["graded"] == 10
    assert saved_lines()[:3] == lines[:3]
    assert len({episode["id"] for episode in saved_episodes()}) == len(saved_lines()) == 10


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--seed", 1], ["seed was 300, now 1"]),
        (["--agent", "noop", "--max-steps", 5], ["'reference', now 'noop'", "max_steps"]),
        (["--server", "retail"], ["'mock', now 'retail'"]),
        (["--num-tasks", 2], ["num_tasks"]),
        (["--num-trials", 1], ["num_trials was 2, now 1"]),
    ],
)
def test_a_resume_with_other_settings_is_refused_naming_them_and_changes_nothing(flags, words):
    run("--num-trials", 2)
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    trials = [] if "--num-trials" in flags else ["--num-trials", 2]
    assert run(*trials, "--resume", *flags).refused(*words)
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before


def test_a_resume_needs_the_same_model_and_sampling_but_not_the_same_key_limits_or_address():
    with model_server(small_talk) as server, model_server(small_talk) as moved:
        run(*played_by(server), "--num-tasks", 1)
        flags = "--num-tasks", 1, "--resume", "--num-trials", 2
        assert run(*played_by(server, "openai/gpt-4o"), *flags).refused("gpt-4.1", "gpt-4o")
        assert run(*played_by(server, temperature=0.7), *flags).refused("temperature was 0.0, now 0.7")
        limits = "--max-concurrency", 2, "--max-cost", 9, "--max-rpm", 1e6, "--cache", "cache"
        resumed = run(*played_by(moved, api_key="sk-another-0123456789", timeout=50), *flags, *limits)
    assert (resumed.status, len(moved.requests)) == (0, 4)
    assert f"now {moved.url!r}" in resumed.err
    assert run(*played_by(moved), *flags).status == 0, "a finished run needs no server"


def test_a_task_file_may_move_but_not_change(judged):
    run(*judged)
    Path("elsewhere").mkdir()
    moved = Path("judged.json").rename("elsewhere/judged.json")
    assert run("--suite", moved, "--resume").status == 0
    assert evaluator("grade", "run").status == 0
    moved.write_text(moved.read_text().replace("polite", "brief"))
    assert run("--suite", moved, "--resume").refused("suite hash")


def test_more_trials_on_a_resume_give_the_episodes_of_a_run_that_had_them_from_the_start():
    run()
    run("--num-trials", 3, "--resume")
    run("--num-trials", 3, "--out", "whole")
    assert sorted((e["id"], e["seed"]) for e in saved_episodes()) == sorted(
        (e["id"], e["seed"]) for e in saved_episodes("whole")
    )
    assert evaluator("grade", "run", "--json").json["planned"] == 15


def test_running_or_exporting_the_train_split_warns_that_base_holds_it():
    assert "`base`" in run("--server", "retail", "--split", "train", "--num-tasks", 1).err
    assert "`base`" in evaluator("export", "run").err
    assert not run("--server", "retail", "--num-tasks", 1, "--out", "default").err
