"""A run folder: `run.json` and `tasks.jsonl`, written once, and `episodes.jsonl`, which gains a line an episode.

Lines are only ever appended, so saving costs the same for every episode. A later line replaces an earlier one with the
same id, and a last line that was cut off is ignored.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError

from evaluator.grading import Verdict
from evaluator.saved import FORMAT, Header
from servers.core.episode import Episode
from servers.core.errors import InputError, explain
from servers.core.files import parse_json, read_json, read_text, write_atomically
from servers.core.task import Task

HEADER_FILE, TASKS_FILE, EPISODES_FILE, _LOCK_FILE = "run.json", "tasks.jsonl", "episodes.jsonl", ".lock"


class _Line(BaseModel):
    id: str
    """First on the line, so that it can be read without parsing the rest."""
    episode: Episode
    verdict: Verdict


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def holds_run(self) -> bool:
        return (self.path / HEADER_FILE).is_file()

    def header(self) -> Header:
        raw = read_json(self.path / HEADER_FILE)
        if isinstance(raw, dict) and isinstance(raw.get("format"), int) and raw["format"] > FORMAT:
            raise InputError(f"{self.path} was written by a later release (format {raw['format']}); upgrade tau-mcp")
        with _reading(self.path / HEADER_FILE):
            return Header.model_validate(raw)

    def tasks(self) -> dict[str, Task]:
        path = self.path / TASKS_FILE
        with _reading(path):
            tasks = [Task.model_validate(parse_json(line, str(path))) for line in read_text(path).split("\n") if line]
        return {task.id: task for task in tasks}

    def episodes(self) -> Iterator[tuple[Episode, Verdict]]:
        with _reading(self.path / EPISODES_FILE):
            for _, text in self.lines():
                line = _Line.model_validate(json.loads(text))
                yield line.episode, line.verdict

    def lines(self) -> Iterator[tuple[str, bytes]]:
        """Each episode's id and its latest line, unparsed."""
        path = self.path / EPISODES_FILE
        if not path.exists():
            return
        with _reading(path), path.open("rb") as file:
            for key, offset in _latest_offsets(file).items():
                file.seek(offset)
                yield key, file.readline()

    def create(self, header: Header, tasks: Iterable[Task]) -> None:
        """The header comes last: a folder without one holds nothing worth keeping."""
        write_atomically(self.path / TASKS_FILE, "".join(map(json_line, tasks)))
        write_atomically(self.path / HEADER_FILE, json.dumps(header.model_dump(), indent=2) + "\n")

    @contextmanager
    def writing(self) -> Iterator["EpisodeLog"]:
        """Take the folder's lock, which the system releases if this process dies."""
        lock = FileLock(self.path / _LOCK_FILE, timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
            file = (self.path / EPISODES_FILE).open("a+b", buffering=0)
        except Timeout:
            raise InputError(f"another process is writing to {self.path}") from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from None
        try:
            with file:
                yield EpisodeLog(file)
                os.fsync(file.fileno())
        finally:
            lock.release()


class EpisodeLog:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        file.truncate(_end_of_last_line(file))

    def add(self, episode: Episode, verdict: Verdict) -> None:
        data = episode_line(episode, verdict)
        end = self._file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            self._file.truncate(end)
            raise InputError(f"{self._file.name}: cannot be written: {error.strerror}") from None


def episode_line(episode: Episode, verdict: Verdict) -> bytes:
    return json_line(_Line(id=episode.id, episode=episode, verdict=verdict)).encode()


def json_line(record: BaseModel, fields: set[str] | None = None) -> str:
    try:
        return record.model_dump_json(include=fields, exclude_defaults=True) + "\n"
    except PydanticSerializationError:  # half of a surrogate pair, which only an escape can hold
        return json.dumps(record.model_dump(include=fields, exclude_defaults=True), separators=(",", ":")) + "\n"


def _latest_offsets(file: BinaryIO) -> dict[str, int]:
    latest: dict[str, int] = {}
    offset = 0
    for line in file:
        if line.endswith(b"\n") and line.strip():
            start, found, _ = line.partition(b',"episode":')
            latest[json.loads(start + b"}" if found else line)["id"]] = offset
        offset += len(line)
    return latest


def _end_of_last_line(file: BinaryIO) -> int:
    end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(end - 65536, 0))
        if (newline := file.read(end - start).rfind(b"\n")) >= 0:
            return start + newline + 1
        end = start
    return 0


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {explain(error)}") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
