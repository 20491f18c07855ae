"""Digests of the files that the agent's and the user's SPECs name, by which a resume notices an edit."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from client.agents.preset import Preset
from evaluator.options import RunOptions
from evaluator.storage.folder import EPISODES_FILE

_OUTPUT_FLAG = re.compile(r"-[\w-]*\b(log|trace|out|output)([-_]?(file|path|to))?=?")


def digests(options: RunOptions) -> dict[str, str]:
    """By each file's name as it was written, so that a project which has moved as a whole still resumes."""
    specs = options.agent, options.user, options.agent_continue and f"chat:{options.agent_continue}"
    found = {}
    for name in (name for spec in specs if spec for name in _names(spec)):
        with suppress(OSError, RuntimeError, ValueError):  # most words of a command are not files
            if (path := Path(name).expanduser()).is_file():
                with path.open("rb") as file:
                    found[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def _names(spec: str) -> Iterator[str]:
    kind, _, rest = spec.partition(":")
    if kind == "python":
        yield rest.rpartition(":")[0]
    elif kind == "replay":
        yield from (rest, str(Path(rest, EPISODES_FILE)))
    elif kind in ("cmd", "chat", "acp"):
        yield from _read_by(shlex.split(rest))
    elif kind == "preset":
        yield rest
        preset, here = Preset.read(Path(rest)), str(Path(rest).absolute().parent)
        for word in _read_by([*preset.command, *preset.resume]):
            yield str(Path(rest).parent / os.path.relpath(word, here)) if word.startswith(here) else word


def _read_by(command: list[str]) -> Iterator[str]:
    """A command's words without their flags, except for a log or other output, which the agent itself changes."""
    for before, word in pairwise(["", *command]):
        name = re.sub(r"^-[\w-]+=", "", word)
        if not (name.endswith(".log") or _OUTPUT_FLAG.fullmatch(word.removesuffix(name) or before)):
            yield name
