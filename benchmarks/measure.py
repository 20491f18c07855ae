"""CPU time and memory, of a function or of a command."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

EVALUATOR = [sys.executable, "-m", "evaluator"]


def cpu_seconds(work, repeats=1):
    """The least of several tries, which is the one that other programs disturbed least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
        del result
    return min(times)


def cpu_seconds_in_turn(*works, repeats=15):
    """For a ratio. A shared machine's speed drifts, so each is tried beside the others."""
    return map(min, zip(*([cpu_seconds(work) for work in works] for _ in range(repeats)), strict=True))


@dataclass
class Cost:
    cpu: float
    wall: float
    peak_mib: float
    out: str


def command_cost(*command, env=None, cwd=None, until=None):
    """Of a command that must succeed. It runs in an empty folder, with a dummy key and nothing of our environment.

    With `until`, it is killed as soon as that function gives true.
    """
    with TemporaryDirectory() as home, TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        environment = {
            "HOME": home,
            "PATH": os.defpath,
            "PYTHONPATH": str(Path(__file__).parents[1]) if command[0] == sys.executable else "",
            "OPENAI_API_KEY": "sk-benchmark-dummy",
            "LITELLM_OFFLINE_MODE": "true",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        start = time.monotonic()
        process = subprocess.Popen(
            list(map(str, command)),
            env=environment | (env or {}),
            cwd=cwd or home,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
        )
        if until:
            while not (until() or os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
                time.sleep(0.1)
            os.kill(process.pid, signal.SIGKILL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        for file in (out, err):
            file.seek(0)
        if process.returncode != (-signal.SIGKILL if until else 0):
            raise SystemExit(f"{command[:5]} exited with status {process.returncode}:\n{err.read()[-3000:]}")
        return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss / 1024, out.read())
