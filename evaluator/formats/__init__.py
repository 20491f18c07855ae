"""Every kind of results that we read: run folders, served Worlds' logs, and the files of tau2-bench and tau-bench."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evaluator.folder import EPISODES_FILE, HEADER_FILE, RUN_FILES, RunFolder
from evaluator.formats import ours, tau1, tau2
from evaluator.saved import SavedRun
from servers.core.call_log import STATE_FILE
from servers.core.episode import Episode
from servers.core.errors import InputError
from servers.core.files import read_json


def open_saved(path: Path, data: str | None = None) -> SavedRun:
    """`data` names the official data, for a foreign file or a run that has moved."""
    if (folder := _run_folder(path)).holds_run:
        return ours.open_run(folder, data)
    if (path / STATE_FILE).is_file():
        return ours.open_call_log(path, data)
    raw = _foreign(path)
    return tau1.open_file(path, raw, data) if isinstance(raw, list) else tau2.open_file(path, raw, data)


def read_episodes(path: Path) -> Iterator[Episode]:
    """The conversations alone, which needs no suite. Those of a foreign file have no call log."""
    if (folder := _run_folder(path)).holds_run:
        return (episode for episode, _ in folder.episodes())
    raw = _foreign(path)
    return tau1.conversations(raw) if isinstance(raw, list) else tau2.conversations(path, raw)


def _run_folder(path: Path) -> RunFolder:
    """A run's own files stand for the run."""
    is_part = path.name in RUN_FILES and (path.parent / EPISODES_FILE).is_file()
    return RunFolder(path.parent if is_part else path)


def _foreign(path: Path) -> Any:
    if path.is_dir() and not (path / tau2.RESULTS_FILE).is_file():
        if inside := max(path.glob(f"*/{HEADER_FILE}"), default=None):
            raise InputError(f"{path} is a folder of runs; name one of them, such as {inside.parent}")
        raise InputError(f"{path} holds no run: it has no {HEADER_FILE}, {STATE_FILE} or {tau2.RESULTS_FILE}")
    raw = read_json(path / tau2.RESULTS_FILE if path.is_dir() else path)
    is_tau1 = isinstance(raw, list) and any(isinstance(entry, dict) and "traj" in entry for entry in raw)
    if not (is_tau1 or (isinstance(raw, dict) and isinstance(raw.get("info"), dict) and "tasks" in raw)):
        raise InputError(f"{path} is not a results file of tau2-bench or tau-bench")
    return raw
