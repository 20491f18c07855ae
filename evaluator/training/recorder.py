"""Saving rollouts as a run, each as it ends. Several processes may add to one run, and nothing has to be closed."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from evaluator.grading import Verdict
from evaluator.run.batch import BatchPlan
from evaluator.storage.batch import listing
from evaluator.storage.episode_log import EpisodeLog, id_on, json_line
from evaluator.storage.folder import EPISODES_FILE, TASKS_FILE, RunFolder
from evaluator.storage.saved import Header
from servers.core.episode import Episode, episode_id
from servers.core.errors import InputError, os_errors
from servers.core.io.held_folder import FolderLost, locked
from servers.core.task import Task

_LOCK_SECONDS = 60


def start_runs(batch: BatchPlan) -> list["Recorder"]:
    """Make the folder of each run of the plan, with no task and no episode in it yet."""
    plans = list(batch.plans.values())
    for plan in plans:
        if plan.folder.holds_episodes:
            raise InputError(f"{plan.folder.path} already holds a run; name another `out`")
        plan.folder.check_vacant()
    now = datetime.now().astimezone().isoformat()
    headers = [plan.header.model_copy(update={"open_ended": True, "planned": 1, "created": now}) for plan in plans]
    for plan, header in zip(plans, headers, strict=True):
        with plan.folder.starting(header, []):
            pass
    with listing(batch.folder, [plan.folder for plan in plans]) if batch.folder else nullcontext():
        return [Recorder(plan.folder.path.absolute(), _settings(plan.folder.header())) for plan in plans]


class Recorder:
    """Holds the folder's lock only while it adds a rollout, and first reads what others have added."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self._folder, self._settings = RunFolder(path), settings
        self._saved = _Contents(None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recorder, (self._folder.path, self._settings)

    def add(self, task: Task, episode: Episode, verdict: Verdict) -> Episode:
        """Gives the episode as it was saved, as the next trial of its task."""
        path = self._folder.path
        with os_errors(path), locked(path, _LOCK_SECONDS):
            if not self._folder.holds_run or _settings(header := self._folder.header()) != self._settings:
                raise FolderLost(f"{path} was deleted or given to another run, so this rollout is not saved")
            if header.created != self._saved.created:
                self._saved = _Contents(header.created)
            with (path / EPISODES_FILE).open("a+b", buffering=0) as file:
                log = EpisodeLog(file)
                self._saved.catch_up(path)
                task_id = self._keep(task)
                trial = self._saved.trials[task_id]
                place = {"id": episode_id(task_id, trial), "task_id": task_id, "trial": trial}
                log.add(episode := episode.model_copy(update=place), verdict)
        return episode

    def _keep(self, task: Task) -> str:
        """Gives the id under which it is saved. A second task with the same id gets a suffix."""
        digest = _digest(line := json_line(task).encode())
        if self._saved.digests.get(task.id, digest) != digest:
            return self._keep(task.model_copy(update={"id": f"{task.id}-{digest[:6]}"}))
        if task.id not in self._saved.digests:
            with (self._folder.path / TASKS_FILE).open("ab", buffering=0) as file:
                end = file.tell()
                if file.write(line) != len(line):
                    file.truncate(end)
                    raise InputError(f"{file.name}: cannot be written: the disk is full")
        return task.id


@dataclass
class _Contents:
    """What a recorder has read of the run that began at `created`."""

    created: str | None
    digests: dict[str, str] = field(default_factory=dict)
    """Of each task, by its id."""
    trials: Counter[str] = field(default_factory=Counter)
    offsets: Counter[str] = field(default_factory=Counter)

    def catch_up(self, folder: Path) -> None:
        for line in self._new_lines(folder / TASKS_FILE):
            self.digests[json.loads(line)["id"]] = _digest(line)
        for line in self._new_lines(folder / EPISODES_FILE):
            task_id, _, trial = id_on(line).rpartition(".")
            if trial.isdecimal():
                self.trials[task_id] = max(self.trials[task_id], int(trial) + 1)

    def _new_lines(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            file.seek(self.offsets[path.name])
            yield from file
            self.offsets[path.name] = file.tell()


def _settings(header: Header) -> dict[str, Any]:
    return header.model_dump(include={"source", "suite", "options"})


def _digest(line: bytes) -> str:
    return sha256(line).hexdigest()[:16]
