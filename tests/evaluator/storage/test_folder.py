"""A run folder survives damage, and is never overwritten."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.storage.folder import RunFolder
from tests.support.cli import evaluator
from tests.support.runs import run, saved_lines

FORMAT_1 = Path(__file__).parent / "released/outage"


LOG = Path("run/episodes.jsonl")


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
