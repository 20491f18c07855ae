"""Temporary folders that are removed even if this process is killed outright."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir

_SWEEP = 'read -r line; rm -rf -- "$1" || { chmod -R u+rwx "$1"; rm -rf -- "$1"; }'
"""It waits for a line, or for the end of its input, which comes when the last process that holds the pipe is gone."""


@dataclass(frozen=True)
class Scratch:
    path: Path
    holds: tuple[int, ...] = ()
    """File descriptors. After a kill, the folder stays for as long as a process that was given them lives."""


@contextmanager
def scratch_folder(prefix: str) -> Iterator[Scratch]:
    """A new folder in the system's temporary folder."""
    with swept(Path(gettempdir(), prefix + token_hex(6)).resolve()) as scratch:
        scratch.path.mkdir(mode=0o700)
        yield scratch


@contextmanager
def swept(path: Path) -> Iterator[Scratch]:
    """Remove the folder at `path` at the end. Except on Windows a small process does that, so a kill is no obstacle."""
    if os.name != "posix":
        try:
            yield Scratch(path)
        finally:
            shutil.rmtree(path, ignore_errors=True)
        return
    sweeper = subprocess.Popen(
        ["/bin/sh", "-c", _SWEEP, "sweep", path.absolute()],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
        start_new_session=True,
    )
    assert sweeper.stdin
    try:
        yield Scratch(path, (sweeper.stdin.fileno(),))
    finally:
        sweeper.communicate(b"\n")
