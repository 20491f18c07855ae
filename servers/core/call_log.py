"""The folder that a server on its own writes, for `evaluator grade` to read."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from servers.core.episode import Call
from servers.core.errors import InputError, explain
from servers.core.files import parse_json, read_json, read_text, write_atomically
from servers.core.source import Source, SuiteStamp
from servers.core.store import Snapshot
from servers.core.task import Task
from servers.core.world import World

STATE_FILE = "served.json"
CALLS_FILE = "calls.jsonl"
FORMAT = 1


class Served(BaseModel):
    format: int = FORMAT
    source: Source
    suite: SuiteStamp
    task: Task | None
    changes: Snapshot


class CallLog:
    """Up to date after every call, since clients often end a server by killing it."""

    def __init__(self, folder: Path, source: Source, world: World) -> None:
        self._folder, self._world = folder, world
        self._served = Served(source=source, suite=SuiteStamp.of(world.suite), task=world.task, changes={})
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / CALLS_FILE).open("a") as calls:
                if calls.tell():
                    raise InputError(f"{folder} already holds a call log; name another folder")
        except OSError as error:
            raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
        self._save_state()

    def add(self, call: Call) -> None:
        with (self._folder / CALLS_FILE).open("a", encoding="utf-8") as calls:
            calls.write(json.dumps(call.model_dump()) + "\n")
        if call.changes:
            self._save_state()

    def _save_state(self) -> None:
        self._served.changes = self._world.changes()
        write_atomically(self._folder / STATE_FILE, json.dumps(self._served.model_dump(), indent=1))


def read_call_log(folder: Path) -> tuple[Served, list[Call]]:
    path = folder / CALLS_FILE
    lines = read_text(path).split("\n")[:-1]  # what follows the last line break was cut off by a kill
    try:
        served = Served.model_validate(read_json(folder / STATE_FILE))
        calls = [Call.model_validate(parse_json(line, str(path))) for line in lines if line.strip()]
    except ValidationError as error:
        raise InputError(f"{folder}: not a call log: {explain(error)}") from None
    if served.format > FORMAT:
        raise InputError(f"{folder} was written by a later release (format {served.format}); upgrade tau-mcp")
    return served, calls
