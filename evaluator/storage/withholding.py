"""Keeping the answers out of a run folder while an agent that has no sandbox is running.

`withheld.json` then stands in for the tasks, and the verdicts are sealed. The steps are in an order that lets a kill
come at any point.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from evaluator.storage.episode_log import EpisodeLog
from evaluator.storage.folder import REPORT_FILE, RUN_FILES, TASKS_FILE, WITHHELD_FILE, RunFolder
from evaluator.storage.sealing import fingerprint
from servers.core.errors import os_errors
from servers.core.io.files import write_atomically
from servers.core.io.held_folder import FolderLost
from servers.core.task import Task


@contextmanager
def withholding(folder: RunFolder, log: EpisodeLog, tasks: Mapping[str, Task], needed: bool) -> Iterator[None]:
    """The folder is whole again afterwards, even if it was an earlier attempt that withheld its answers."""
    folder.known_tasks = tasks
    if needed:
        _withhold(folder, log, tasks)
    try:
        yield
    except FolderLost:
        raise
    except BaseException:
        _restore(folder, log, tasks)
        raise
    _restore(folder, log, tasks)


def _withhold(folder: RunFolder, log: EpisodeLog, tasks: Mapping[str, Task]) -> None:
    write_atomically(folder.path / WITHHELD_FILE, json.dumps({name: fingerprint(tasks[name]) for name in tasks}))
    log.rewrite(tasks, sealed=True)
    with os_errors(folder.path):
        cut_off = [path for name in (*RUN_FILES, REPORT_FILE) for path in folder.path.glob(f".{name}.*.partial")]
        for path in (folder.path / TASKS_FILE, folder.path / REPORT_FILE, *cut_off):
            path.unlink(missing_ok=True)


def _restore(folder: RunFolder, log: EpisodeLog, tasks: Mapping[str, Task]) -> None:
    if (folder.path / WITHHELD_FILE).exists():
        log.check()
        folder.write_tasks(tasks.values())
        log.rewrite(tasks, sealed=False)
        with os_errors(folder.path):
            (folder.path / WITHHELD_FILE).unlink()
