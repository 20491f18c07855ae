"""Run folders: resuming them, damage to them, and the format that is promised."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.storage.folder import RunFolder
from tests.support.cli import evaluator
from tests.support.model_server import model_server, small_talk
from tests.support.runs import played_by, run, saved_episodes, saved_lines

FORMAT_1 = Path(__file__).parent / "format-1"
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


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: b"\0\xff" * 50 + b"\n",
        lambda line: line[:200] + b"\n",
        lambda line: line.replace(b'"ending":"', b'"ending":"x'),
        lambda line: b"[]\n",
        lambda line: b"[" * 100_000 + b"\n",
    ],
)
def test_a_damaged_line_is_named_and_costs_only_its_own_episode(damage):
    run()
    lines = saved_lines()
    LOG.write_bytes(b"".join([lines[0], damage(lines[1]), *lines[2:]]))
    graded = evaluator("grade", "run", "--json")
    assert (graded.status, graded.json["graded"], graded.err.count("warning: run/episodes.jsonl: line 2")) == (3, 4, 1)
    resumed = run("--resume")
    assert (resumed.status, len(saved_lines()), resumed.json["report"]) == (0, 6, "run/report.html")


@given(st.data())
def test_whatever_happens_to_one_line_the_others_are_read(data):
    lines = saved_lines(FORMAT_1)
    n = data.draw(st.integers(0, len(lines) - 1))
    start, end = sorted(data.draw(st.integers(0, len(lines[n]) - 1)) for _ in range(2))
    others = {json.loads(line)["id"] for line in lines[:n] + lines[n + 1 :]}
    lines[n] = lines[n][:start] + data.draw(st.binary(max_size=9)) + lines[n][end:]
    with TemporaryDirectory() as folder:
        Path(folder, LOG.name).write_bytes(b"".join(lines))
        assert {episode.id for episode, _ in RunFolder(Path(folder)).episodes()} >= others


def test_a_log_that_an_editor_saved_loses_nothing():
    run()
    LOG.write_bytes(b"\xef\xbb\xbf" + LOG.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert evaluator("grade", "run").status == 0
    assert run("--resume", "--num-trials", 2).json["graded"] == len(saved_lines()) == 10


def test_two_processes_cannot_write_one_run():
    run()
    with RunFolder(Path("run")).writing():
        assert run("--resume", "--num-trials", 2).refused("another process")
    assert len(saved_lines()) == 5


def test_a_new_run_overwrites_neither_results_nor_a_users_files():
    run()
    assert run().refused("--resume")
    Path("run/run.json").unlink()
    assert run("--resume").refused("run.json is gone")
    assert len(saved_lines()) == 5
    Path("tasks.jsonl").write_text("mine")
    assert run("--out", ".").refused("tasks.jsonl")
    assert run("--out", "tasks.jsonl").refused("tasks.jsonl", "cannot be written")
    assert run("--out", "tasks.jsonl/run").refused("tasks.jsonl", "cannot be written")
    assert Path("tasks.jsonl").read_text() == "mine"


def test_running_or_exporting_the_train_split_warns_that_base_holds_it():
    assert "`base`" in run("--server", "retail", "--split", "train", "--num-tasks", 1).err
    assert "`base`" in evaluator("export", "run").err
    assert not run("--server", "retail", "--num-tasks", 1, "--out", "default").err


def test_a_folder_of_format_1_opens():
    """The folder stands for those that users keep: it is never written anew."""
    shutil.copytree(FORMAT_1, "run")
    shown = evaluator("show", "run", "--json").json
    assert [episode["reward"] for episode in shown["episodes"]] == [1, 0, None]
    assert shown["usage"]["agent"]["input_tokens"] == 400
    assert evaluator("report", "run").status == evaluator("export", "run").status == 0
    assert [episode["reward"] for episode in evaluator("grade", "run", "--json").json["episodes"]] == [1, 0, None]


def test_a_folder_of_a_later_format_is_refused():
    Path("run").mkdir()
    Path("run/run.json").write_text('{"format": 2}')
    assert evaluator("grade", "run").refused("format 2", "upgrade")
