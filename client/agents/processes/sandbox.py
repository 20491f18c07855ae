"""Bubblewrap around an agent's processes. It hides some files and all other processes, and leaves the rest as it is."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_ROOT_KEEPS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETUID")
"""Enough to go on using other users' files and to start a sandbox of its own, but not to take a mount away."""
_SECONDS_TO_START = 30
_MOST_READ_ONLY = 32
"""Making a cover read-only takes time for every mount so far. What is written to further covers is dropped."""


@dataclass(frozen=True)
class Hidden:
    """A file or a folder that an agent must not read."""

    path: Path
    parts: Sequence["str | Hidden"] = ("*",)
    """What is hidden instead, if the agent needs something in the folder. A text is a pattern of names in it."""


@dataclass(frozen=True)
class Sandbox:
    hidden: Callable[[], Iterable[Hidden]]
    """Asked as each process starts, on the machine where it starts, since run folders come and go."""

    def command(self, needed: Iterable[Path]) -> list[str]:
        """The words to put before a command, which becomes process 1. Raises `OSError` if there is no sandbox here."""
        words = list(_bubblewrap(shutil.which("bwrap")))
        in_use = {folder for path in needed for folder in (path, *path.parents)}
        paths = dict.fromkeys(_covered(self.hidden(), in_use))
        for n, path in enumerate(path for path in paths if paths.keys().isdisjoint(path.parents)):
            words += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
            words += ["--remount-ro", str(path)] if n < _MOST_READ_ONLY else []
        return [*words, "--"]

    def obstacle(self, needed: Iterable[Path]) -> str | None:
        """Why it cannot be had on this machine, if it cannot."""
        try:
            _try(self.command(needed))
        except OSError as error:
            return str(error)
        return None


def _covered(hidden: Iterable[Hidden], in_use: set[Path]) -> Iterator[Path]:
    for each in hidden:
        path = Path(os.path.realpath(each.path))
        if path in in_use and path.is_dir():
            for part in each.parts:
                inside = [part] if isinstance(part, Hidden) else map(Hidden, path.glob(part))
                yield from _covered(inside, in_use)
        elif os.path.isfile(path) or os.path.isdir(path):  # noqa: PTH112, PTH113 (Path's raise where access is denied)
            yield path


@cache
def _bubblewrap(program: str | None) -> Sequence[str]:
    if sys.platform != "linux":
        raise OSError("it needs Linux")
    if program is None:
        raise OSError("bubblewrap is not installed")
    words = [str(Path(program).absolute()), "--dev-bind", "/", "/", "--unshare-pid", "--as-pid-1", "--proc", "/proc"]
    if os.geteuid() == 0:
        words += ["--cap-drop", "ALL", *(word for name in _ROOT_KEEPS for word in ("--cap-add", f"CAP_{name}"))]
    try:
        _try(words)
    except OSError:  # root in a container may mount only in a user namespace, which other users get without asking
        words.append("--unshare-user")
        _try(words)
    return words


def _try(words: Sequence[str]) -> None:
    try:
        tried = subprocess.run(
            [*words, "/bin/sh", "-c", ":"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd="/",
            timeout=_SECONDS_TO_START,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"bubblewrap did not start in {_SECONDS_TO_START} seconds") from None
    if tried.returncode:
        raise OSError(tried.stderr.decode(errors="replace").strip().partition("\n")[0] or "bubblewrap failed to start")
