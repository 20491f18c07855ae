"""`episodes.jsonl`, which gains a line an episode.

While episodes run, lines are only appended, so saving costs the same for each. A later line replaces an earlier one
with the same id. A last line that was cut off is ignored, and a damaged one costs only its own episode.
"""

import json
import os
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError

from evaluator.grading import Verdict
from evaluator.storage.sealing import seal, unseal
from servers.core.episode import Episode
from servers.core.errors import os_errors
from servers.core.io.files import write_atomically
from servers.core.io.held_folder import check_in_place
from servers.core.task import Task

T = TypeVar("T")
_SYNC_SECONDS = 5


class _Line(BaseModel):
    id: str
    """First on the line, so that it can be read without parsing the rest."""
    episode: Episode
    verdict: Verdict
    sealed: str | None = None
    """What is kept from an agent that has no sandbox. The verdict then holds little more than its scores."""

    def opened(self, tasks: Mapping[str, Task]) -> "_Line | None":
        """None if the seal is damaged. Without its task, the line stays as it is."""
        if not self.sealed or self.episode.task_id not in tasks:
            return self
        with suppress(ValueError):
            episode, verdict = unseal(tasks[self.episode.task_id], self.episode, self.sealed)
            return _Line(id=self.id, episode=episode, verdict=verdict)
        return None


class EpisodeLog:
    """Appends to a file that was opened without a buffer, so a line outlives this process as soon as it is added."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._path = file, Path(file.name).absolute()
        self._synced = time.monotonic()
        self._sealed_tasks: Mapping[str, Task] = {}
        end = file.seek(_end_of_last_line(file))
        with os_errors(file.name):
            if _parse(file.read(), {}):  # whole, but saved by an editor without its line break
                file.write(b"\n")
            else:
                file.truncate(end)
        self._size = file.seek(0, os.SEEK_END)

    def add(self, episode: Episode, verdict: Verdict) -> None:
        data = self._line(episode, verdict).encode()
        end, length = self._file.seek(0, os.SEEK_END), len(data)
        with os_errors(self._file.name):
            try:
                while data:
                    data = data[self._file.write(data) :]
            except OSError:
                self._file.truncate(end)
                raise
        self._size += length
        self.check()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            self.sync()

    def rewrite(self, tasks: Mapping[str, Task], sealed: bool) -> None:
        """Seal or open every line of these tasks, and treat the lines that are added later in the same way."""

        def lines() -> Iterator[str]:
            with self._path.open("rb") as file:
                for text in file:
                    line = _parse(text, tasks)
                    yield self._line(line.episode, line.verdict) if line else text.decode(errors="replace")
            self._file.close()  # Windows does not replace a file that is open

        self._sealed_tasks = tasks if sealed else {}
        try:
            write_atomically(self._path, lines())
        finally:
            with os_errors(self._path):
                self._file.close()
                self._file = self._path.open("a+b", buffering=0)
                self._size = self._file.seek(0, os.SEEK_END)

    def close(self) -> None:
        with self._file:
            self.sync()

    def check(self) -> None:
        """Raise `FolderLost` unless this file, with all that was added to it, is still where it was opened."""
        with os_errors(self._path):
            check_in_place(self._file, self._path, self._size)

    def sync(self) -> None:
        """Against a power cut."""
        with os_errors(self._file.name):
            os.fsync(self._file.fileno())
        self._synced = time.monotonic()

    def _line(self, episode: Episode, verdict: Verdict) -> str:
        sealed = None
        if task := self._sealed_tasks.get(episode.task_id):
            episode, verdict, sealed = seal(task, episode, verdict)
        return json_line(_Line(id=episode.id, episode=episode, verdict=verdict, sealed=sealed))


def read_episodes(path: Path, damaged: list[int], tasks: Mapping[str, Task]) -> Iterator[tuple[Episode, Verdict]]:
    """One at a time. The numbers of the lines that had to be left out are added to `damaged`. `tasks` open seals."""
    return ((line.episode, line.verdict) for _, line in _latest(path, partial(_parse, tasks=tasks), damaged))


def read_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each episode's id and line, checked only for being JSON."""
    return _latest(path, _if_json, [])


def episode_line(episode: Episode, verdict: Verdict) -> bytes:
    return json_line(_Line(id=episode.id, episode=episode, verdict=verdict)).encode()


def json_line(record: BaseModel, fields: set[str] | None = None) -> str:
    try:
        return record.model_dump_json(include=fields, exclude_defaults=True) + "\n"
    except PydanticSerializationError:  # half of a surrogate pair, which only an escape can hold
        return json.dumps(record.model_dump(include=fields, exclude_defaults=True), separators=(",", ":")) + "\n"


def _latest(path: Path, read: Callable[[bytes], T | None], damaged: list[int]) -> Iterator[tuple[str, T]]:
    """For each id, what `read` makes of the last line that it can read."""
    places: dict[str, list[tuple[int, int]]] = {}
    with os_errors(path, "read"), path.open("rb") as file:
        offset = 0
        for number, text in enumerate(file, 1):
            if text.strip() and (text.endswith(b"\n") or read(text)):
                places.setdefault(id_on(text), []).append((number, offset))
            offset += len(text)
        damaged += (number for number, _ in places.pop("", []))
        for key, lines in places.items():
            for number, offset in reversed(lines):
                file.seek(offset)
                if found := read(file.readline()):
                    yield key, found
                    break
                damaged.append(number)


def _if_json(text: bytes) -> bytes | None:
    with suppress(ValueError, RecursionError):
        json.loads(text)
        return text.removeprefix(BOM_UTF8).rstrip() + b"\n"
    return None


def _parse(text: bytes, tasks: Mapping[str, Task]) -> _Line | None:
    with suppress(ValueError, RecursionError):
        line = _Line.model_validate(json.loads(text))
        return line.opened(tasks) if line.id == line.episode.id else None
    return None


def id_on(text: bytes) -> str:
    """The id of the episode on a line, or nothing if the line is damaged."""
    start, found, _ = text.partition(b',"episode":')
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(start + b"}" if found else text)["id"])
    return ""


def _end_of_last_line(file: BinaryIO) -> int:
    end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(end - 65536, 0))
        if (newline := file.read(end - start).rfind(b"\n")) >= 0:
            return start + newline + 1
        end = start
    return 0
