"""A run folder: its settings, its tasks, its episodes and what it has cost. Only one process at a time writes to it."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pydantic import TypeAdapter

from evaluator.grading import Verdict
from evaluator.storage.episode_log import EpisodeLog, json_line, read_episodes, read_lines
from evaluator.storage.saved import FORMAT, Header
from servers.core.episode import Episode
from servers.core.errors import InputError, os_errors, validating
from servers.core.io.files import parse_json, read_json, read_text, write_atomically
from servers.core.io.held_folder import LOCK_FILE, FolderLost, locked
from servers.core.io.scratch import swept
from servers.core.suites.saved import SUITE_FILE
from servers.core.task import Task

HEADER_FILE, TASKS_FILE, EPISODES_FILE = "run.json", "tasks.jsonl", "episodes.jsonl"
_SPENT_FILE, WITHHELD_FILE, REPORT_FILE = "spent.txt", "withheld.json", "report.html"
RUN_FILES = (HEADER_FILE, TASKS_FILE, SUITE_FILE, _SPENT_FILE, WITHHELD_FILE, EPISODES_FILE, LOCK_FILE)
RUNS_FOLDER = "runs"
"""Where a run goes that is given no `--out`."""
_log = logging.getLogger("evaluator")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.known_tasks: Mapping[str, Task] = {}
        """They open the sealed parts of their episodes."""
        self._warned = False
        self._open_log: EpisodeLog | None = None

    @property
    def holds_run(self) -> bool:
        return (self.path / HEADER_FILE).is_file()

    @property
    def holds_episodes(self) -> bool:
        path = self.path / EPISODES_FILE
        return path.is_file() and path.stat().st_size > 0

    def header(self) -> Header:
        raw = read_json(self.path / HEADER_FILE)
        if isinstance(raw, dict) and isinstance(raw.get("format"), int) and raw["format"] > FORMAT:
            raise InputError(f"{self.path} was written by a later release (format {raw['format']}); upgrade tau-mcp")
        with validating(f"{self.path / HEADER_FILE} is damaged: "):
            return Header.model_validate(raw)

    def tasks(self) -> dict[str, Task]:
        path = self.path / TASKS_FILE
        with validating(f"{path} is damaged: "):
            tasks = [Task.model_validate(parse_json(line, str(path))) for line in read_text(path).split("\n") if line]
        return {task.id: task for task in tasks}

    def withheld(self) -> dict[str, str] | None:
        """Each task's fingerprint by its id, while the tasks themselves are kept out of the folder."""
        path = self.path / WITHHELD_FILE
        if (self.path / TASKS_FILE).exists() or not path.exists():
            return None
        with validating(f"{path} is damaged: "):
            return TypeAdapter(dict[str, str]).validate_python(read_json(path))

    def episodes(self) -> Iterator[tuple[Episode, Verdict]]:
        path, damaged = self.path / EPISODES_FILE, list[int]()
        if self.holds_episodes:
            yield from read_episodes(path, damaged, self.known_tasks)
        if damaged and not self._warned:
            self._warned = True
            more = f" (and {len(damaged) - 1} more)" if len(damaged) > 1 else ""
            _log.warning("%s: line %d%s is damaged, and was left out", path, min(damaged), more)

    def lines(self) -> Iterator[tuple[str, bytes]]:
        """Each episode's id and its latest line, as it was saved."""
        return read_lines(self.path / EPISODES_FILE) if self.holds_episodes else iter(())

    def spent(self) -> float:
        """On every attempt, including episodes that were cut off or have been replaced."""
        try:
            return float((self.path / _SPENT_FILE).read_bytes())
        except (OSError, ValueError):
            return 0.0

    def record_spent(self, dollars: float) -> None:
        """One short write in place, which a kill cannot tear and which needs no more disk."""
        if self._open_log:
            self._open_log.check()
        path = self.path / _SPENT_FILE
        with os_errors(path), path.open("r+b" if path.exists() else "wb", buffering=0) as file:
            file.write(f"{dollars:<20.9f}\n".encode())

    def check_vacant(self) -> None:
        """Refuse to start on top of results or of somebody's own files. A run without episodes may be replaced."""
        if self.path.is_file():
            raise InputError(f"{self.path}: cannot be written: it is a file, and a run is saved as a folder")
        if self.holds_run and self.holds_episodes:
            raise InputError(f"{self.path} already holds a run; add --resume to continue it, or name another --out")
        if self.holds_episodes:
            raise InputError(f"{self.path} holds episodes, but its {HEADER_FILE} is gone; name another --out")
        if not (self.path / EPISODES_FILE).exists():
            for name in (HEADER_FILE, TASKS_FILE, SUITE_FILE, _SPENT_FILE, WITHHELD_FILE):
                if (self.path / name).exists():
                    raise InputError(f"{self.path} has a {name} that a run would overwrite; name another --out")

    @contextmanager
    def starting(self, header: Header, tasks: Iterable[Task]) -> Iterator[EpisodeLog]:
        """`writing`, for a new run. If that is refused before it has saved an episode, it leaves nothing behind."""
        new_folders = [path for path in (self.path, *self.path.parents) if not path.exists()]
        in_place = not (new_folders and self._appear(header, tasks))
        with self.writing() as log:
            self.check_vacant()
            try:
                if in_place:
                    self._create(header, tasks)
                yield log
            except InputError as error:
                if not (self.holds_episodes or isinstance(error, FolderLost)):
                    self._remove(new_folders)
                raise

    @contextmanager
    def writing(self) -> Iterator[EpisodeLog]:
        """Take the folder's lock, and check at the end that the run is still there."""
        with ExitStack() as stack:
            with os_errors(self.path):
                stack.enter_context(locked(self.path))
                log = EpisodeLog(stack.enter_context((self.path / EPISODES_FILE).open("a+b", buffering=0)))
            stack.callback(log.close)
            self._open_log = log
            try:
                yield log
            finally:
                self._open_log = None
            log.check()
            for name in (HEADER_FILE, TASKS_FILE):
                if not (self.path / name).is_file():
                    raise FolderLost(f"{self.path / name} was deleted while in use, so the run cannot be opened")

    def write_header(self, header: Header) -> None:
        write_atomically(self.path / HEADER_FILE, json.dumps(header.model_dump(), indent=2) + "\n")

    def write_tasks(self, tasks: Iterable[Task]) -> None:
        write_atomically(self.path / TASKS_FILE, map(json_line, tasks))

    def _create(self, header: Header, tasks: Iterable[Task]) -> None:
        with os_errors(self.path):
            (self.path / _SPENT_FILE).unlink(missing_ok=True)
            (self.path / SUITE_FILE).unlink(missing_ok=True)
            (self.path / EPISODES_FILE).touch()
        self.write_tasks(tasks)
        self.write_header(header)

    def _appear(self, header: Header, tasks: Iterable[Task]) -> bool:
        """Build the folder under another name, so that it appears whole. False if another process came first."""
        draft = RunFolder(self.path.parent / f".{self.path.name}.{os.getpid()}.partial")
        with swept(draft.path):
            with os_errors(self.path):
                draft.path.mkdir(parents=True, exist_ok=True)
            draft._create(header, tasks)
            with suppress(OSError):
                draft.path.rename(self.path)
            return not draft.path.exists()

    def _remove(self, folders: Iterable[Path]) -> None:
        with suppress(OSError):
            for name in RUN_FILES:
                (self.path / name).unlink(missing_ok=True)
            for folder in folders:
                folder.rmdir()
