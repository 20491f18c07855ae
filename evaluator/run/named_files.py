"""Digests of the files that the agent's and the user's SPECs name, by which a resume notices an edit."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from client.agents.preset import Preset
from evaluator.options import RunOptions
from evaluator.storage.folder import EPISODES_FILE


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
        yield from map(_without_flag, shlex.split(rest))
    elif kind == "preset":
        yield rest
        preset, here = Preset.read(Path(rest)), str(Path(rest).absolute().parent)
        for word in map(_without_flag, (*preset.command, *preset.resume)):
            yield str(Path(rest).parent / os.path.relpath(word, here)) if word.startswith(here) else word


def _without_flag(word: str) -> str:
    return re.sub(r"^-[\w-]+=", "", word)
