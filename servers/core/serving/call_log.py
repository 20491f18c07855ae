"""The folder that a server on its own writes, for `evaluator grade` to read."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel

from servers.core.episode import Call
from servers.core.errors import InputError, os_errors, validating
from servers.core.external import refuse_external
from servers.core.io.files import parse_json, read_json, read_text, write_atomically
from servers.core.io.held_folder import check_in_place, locked
from servers.core.replay import replay_call
from servers.core.state.store import Snapshot
from servers.core.suites.saved import save_suite
from servers.core.suites.source import SuiteSpec, SuiteStamp
from servers.core.task import Task
from servers.core.world import World

STATE_FILE = "served.json"
CALLS_FILE = "calls.jsonl"
FORMAT = 1
_HANDOVER_SECONDS = 1
"""A client that restarts its server may start the new one just before the old one has gone."""


class Served(BaseModel):
    format: int = FORMAT
    source: SuiteSpec
    suite: SuiteStamp
    task: Task | None
    changes: Snapshot


class CallLog:
    """Up to date after every call, since clients often end a server by killing it."""

    def __init__(self, folder: Path, file: BinaryIO, source: SuiteSpec, world: World) -> None:
        """If the folder holds calls, the World is brought to where they left it."""
        self._folder, self._file, self._world = folder.absolute(), file, world
        self._served = Served(source=source, suite=SuiteStamp.of(world.suite), task=world.task, changes={})
        file.seek(0)
        self._size = file.read().rfind(b"\n") + 1  # what follows was cut off by a kill
        if self._size:
            refuse_external(world.suite, f"going on with the call log in {folder}")
            self._catch_up(*read_call_log(folder))
        file.truncate(self._size)
        save_suite(world.suite, self._folder)
        self.save_state()

    def add(self, call: Call) -> None:
        path, line = self._folder / CALLS_FILE, json.dumps(call.model_dump()).encode() + b"\n"
        with os_errors(path):
            check_in_place(self._file, path, self._size)
            self._size += len(line)
            while line:
                line = line[self._file.write(line) :]
        if call.changes:
            self.save_state()

    def _catch_up(self, was: Served, calls: list[Call]) -> None:
        """The calls are played again, since the saved records lack the tools' working memory, such as the next id."""
        now, world = self._served, self._world
        if (was.suite, was.task, was.source.solo) != (now.suite, now.task, now.source.solo):
            raise InputError(f"{self._folder} already holds a call log of another suite or task; name another folder")
        for number, call in enumerate(calls, 1):
            if replay_call(world, call, look_ups=True).changes != call.changes:
                raise InputError(
                    f"{self._folder}: call {number} ({call.tool}) now changes other things than its log says, "
                    "so the server cannot go on from there; name another folder"
                )

    def save_state(self) -> None:
        self._served.changes = self._world.changes()
        write_atomically(self._folder / STATE_FILE, json.dumps(self._served.model_dump(), indent=1))


@contextmanager
def open_call_log(folder: Path, source: SuiteSpec, world: World) -> Iterator[CallLog]:
    """Only one server at a time writes to a folder."""
    with ExitStack() as stack:
        with os_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(folder, _HANDOVER_SECONDS))
            log = CallLog(folder, stack.enter_context((folder / CALLS_FILE).open("a+b", buffering=0)), source, world)
        yield log


def read_call_log(folder: Path) -> tuple[Served, list[Call]]:
    path = folder / CALLS_FILE
    lines = read_text(path).split("\n")[:-1]  # what follows the last line break was cut off by a kill
    with validating(f"{folder}: not a call log: "):
        served = Served.model_validate(read_json(folder / STATE_FILE))
        calls = [Call.model_validate(parse_json(line, str(path))) for line in lines if line.strip()]
    if served.format > FORMAT:
        raise InputError(f"{folder} was written by a later release (format {served.format}); upgrade tau-mcp")
    return served, calls
