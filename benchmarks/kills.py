"""Kills runs at random moments, and checks that nothing was lost or doubled.

    python -m benchmarks.kills [--kills 50] [--seed 0]

Agent and user are a scripted model on loopback, reached through litellm. Each run is forked from a process that has
imported everything, so that the kills fall on the run's work and not on imports.
"""

import argparse
import io
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

from evaluator.cli import main
from evaluator.formats import open_saved
from tests.support.model_server import MODEL, model_server, opens_episode, small_talk

AT_ONCE, TRIALS, PLANNED = 4, 8, 40


def kill_runs(kills, seed, model=True):
    """Gives how many kills left which state. Without `model`, the reference agent plays, and starts at once."""
    moments, states = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as scratch, model_server(small_talk) as server:
        flags = ["--agent-llm", MODEL, "--agent-llm-args", json.dumps(server.arguments)] if model else []
        whole = Path(scratch, "whole")
        attempt(Path(scratch, "warm-up"), flags)
        _, seconds = attempt(whole, flags)
        while states.total() < kills:
            folder, before, status = Path(tempfile.mkdtemp(dir=scratch), "run"), [], None
            while status != 0:
                server.requests.clear()
                status, _ = attempt(folder, flags, moments.uniform(0, seconds) if states.total() < kills else None)
                assert status in (0, -signal.SIGKILL), f"exit status {status}"
                after = whole_lines(folder)
                assert after[: len(before)] == before, "a saved episode changed"
                assert len(outcomes(folder)) == len(after), "an episode is doubled or cannot be read"
                unsaved = sum(map(opens_episode, server.requests)) - (len(after) - len(before))
                assert unsaved <= AT_ONCE, "more episodes are missing than were under way"
                states.update([state_of(folder, after)] if status else [])
                before = after
            assert outcomes(folder) == outcomes(whole), "the results differ from those of an unbroken run"
    return states


def attempt(folder, flags, kill_after=None):
    process = multiprocessing.get_context("forkserver").Process(target=run, args=(folder, flags))
    process.start()
    started = time.monotonic()
    process.join(kill_after)
    process.kill()
    process.join()
    return process.exitcode, time.monotonic() - started


def run(folder, flags):
    plan = ["--server", "mock", "--num-trials", str(TRIALS), "--max-concurrency", str(AT_ONCE)]
    with redirect_stdout(io.StringIO()):
        sys.exit(main(["run", *plan, *flags, "--out", str(folder), "--resume"]))


def whole_lines(folder):
    return (folder / "episodes.jsonl").read_bytes().split(b"\n")[:-1] if folder.exists() else []


def outcomes(folder):
    episodes = open_saved(folder).episodes() if folder.exists() else []
    return {episode.id: (episode.seed, episode.messages, verdict.reward) for episode, verdict in episodes}


def state_of(folder, lines):
    if not folder.exists():
        return "no folder yet"
    return {0: "no episode saved", PLANNED: "all saved"}.get(len(lines), "some saved")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    os.environ |= {"LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION"}
    multiprocessing.set_forkserver_preload(["evaluator.cli.commands.run", "litellm"])
    print(f"{args.kills} kills lost nothing and doubled nothing: {dict(kill_runs(args.kills, args.seed))}")
