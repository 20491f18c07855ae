"""Runs a program, and sees to it that nothing the program started outlives it, or outlives the evaluator.

A script for the standard library alone: `python keeper.py LIFELINE PROGRAM [ARGUMENT ...]`. LIFELINE is the file
descriptor of a pipe from the evaluator. The program is stopped when the evaluator writes to that, or is killed
outright. In a sandbox, this is process 1.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

SECONDS_TO_OBEY = 2
"""Between SIGTERM and SIGKILL."""
_PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: int, command: list[str]) -> int:
    signals: list[int] = []  # not an Event, whose lock a second signal would wait on for ever
    signal.signal(signal.SIGTERM, lambda number, frame: signals.append(number))
    if sys.platform == "linux":  # orphans become our children, even those that left the process group
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if os.getpid() == 1:
        os.environ.pop("PWD", None)  # bubblewrap adds it
    try:
        program = subprocess.Popen(command, process_group=0)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        return 126
    evaluator = select.poll()
    evaluator.register(lifeline, select.POLLIN)
    while program.poll() is None and not signals and not evaluator.poll(20):
        pass
    _signal_group(program.pid, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        program.wait(SECONDS_TO_OBEY)
    _signal_group(program.pid, signal.SIGKILL)
    status = program.wait()
    _kill_orphans()
    return status if status >= 0 else 128 - status


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _kill_orphans() -> None:
    with suppress(ChildProcessError):  # raised once there is no child left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                _kill_children()


def _kill_children() -> None:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                os.kill(int(stat.parent.name), signal.SIGKILL)
    time.sleep(0.01)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
