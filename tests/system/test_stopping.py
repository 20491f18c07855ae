"""Runs in a process of their own, which is signalled, killed or runs out of disk."""

import fcntl
import json
import multiprocessing
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from benchmarks.kills import kill_runs
from tests.support.cli import evaluator
from tests.support.model_server import MODEL, model_server, small_talk
from tests.support.runs import run, saved_lines

RUN = [sys.executable, "-m", "evaluator", "run", "--server", "mock", "--out", "run"]
AGENT = """
import fcntl, pathlib, sys, time
here = pathlib.Path(sys.argv[1])
if (ran := len(list(here.glob("*.ran")))) >= 2:
    fcntl.flock(held := (here / "hanging").open("w"), fcntl.LOCK_EX)
    print("locked", file=held, flush=True)
    time.sleep(60)
(here / f"{ran}.ran").touch()
"""
TWO_RUNS = """
import json, sys
from evaluator import Harness, TauBench
for _ in range(2):
    harness = Harness("llm:" + sys.argv[1], TauBench("mock"), agent_llm_args=json.loads(sys.argv[2]), num_tasks=2)
    assert harness.run().graded == 2
"""


def test_kills_at_random_moments_lose_nothing_and_double_nothing():
    multiprocessing.set_forkserver_preload(["evaluator.cli.commands.run"])
    assert kill_runs(6, seed=0, model=False).total() == 6


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_agents_keeps_what_finished_and_says_how_to_resume(number, tmp_path):
    Path("agent.py").write_text(AGENT)
    agent = f"cmd:{sys.executable} {tmp_path / 'agent.py'} {tmp_path}"
    with subprocess.Popen(
        [*RUN, "--agent", agent, "--max-concurrency", "1"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while process.poll() is None and not (Path("hanging").exists() and Path("hanging").read_text()):
            time.sleep(0.02)
        process.send_signal(number)
        said = process.communicate(timeout=30)[1]
    assert process.returncode == 128 + number, said
    assert "--resume --out run" in said and "Traceback" not in said
    assert len(saved_lines()) == 2
    with Path("hanging").open() as lock:  # which the agent holds for as long as it lives
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_full_disk_is_one_line_and_loses_nothing_that_was_saved():
    """A limit on the size of files makes writes fail part-way, as a full disk does."""
    finished = subprocess.run(
        [*RUN, "--num-trials", "8"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert (finished.returncode, len(finished.stderr.splitlines())) == (2, 1), finished.stderr
    assert "cannot be written" in finished.stderr and "--resume" in finished.stderr
    kept = saved_lines()
    assert 0 < len(kept) == evaluator("grade", "run", "--json").json["graded"] < 40
    assert run("--num-trials", 8, "--resume").json["graded"] == 40
    assert saved_lines()[: len(kept)] == kept


def test_several_runs_in_one_process_print_nothing_and_leave_nothing_open():
    with model_server(small_talk) as server:
        command = [sys.executable, "-W", "always", "-c", TWO_RUNS, MODEL, json.dumps(server.arguments)]
        finished = subprocess.run(command, capture_output=True, text=True)
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "", "")
