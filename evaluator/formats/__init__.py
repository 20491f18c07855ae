"""Every kind of results that we read: run folders, served Worlds' logs, and the files of tau2-bench and tau-bench."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evaluator.catalog import find_domain, is_server_file
from evaluator.formats import bare, ours, tau1, tau2
from evaluator.storage.folder import EPISODES_FILE, HEADER_FILE, RUN_FILES, RunFolder
from evaluator.storage.saved import SavedRun
from servers.core.episode import Episode
from servers.core.errors import InputError
from servers.core.io.files import read_json
from servers.core.serving.call_log import STATE_FILE
from servers.core.suites.source import is_installed


def open_saved(
    path: Path,
    data: str | None = None,
    server: str | None = None,
    suite: str | None = None,
    to_fork: bool = False,
    python: str | None = None,
) -> SavedRun:
    """`data` names the official data. `server` and `suite` are for conversations that were saved without them.

    Only a fork may name another suite than the saved one, since it goes on in that suite. `python` is that of an
    installed tau2-bench.
    """
    run = _open(path, data, server, suite, python)
    if python and not is_installed(run.header.source.server):
        raise InputError("--server-python is for a run on tau2:DOMAIN, or for a results file with --server tau2:DOMAIN")
    if server and (named := _domain_named(server)) != run.header.suite.domain:
        raise InputError(f"{path} holds conversations of {run.header.suite.domain}, but --server names {named}")
    if suite and not to_fork and run.header.suite.name not in (suite, Path(suite).name):
        raise InputError(f"{path} holds its own tasks, of the suite {run.header.suite.name}; leave out --suite")
    return run


def _domain_named(server: str) -> str:
    if is_installed(server):
        return server.partition(":")[2]
    return Path(server).stem if is_server_file(server) else find_domain(server).name


def _open(path: Path, data: str | None, server: str | None, suite: str | None, python: str | None) -> SavedRun:
    if (folder := _run_folder(path)).holds_run:
        return ours.open_run(folder, data, python)
    if (path / STATE_FILE).is_file():
        return ours.open_call_log(path, data, python)
    raw = _foreign(path, any_version=is_installed(server))
    if _is_tau1(raw):
        return tau1.open_file(path, raw, data, server)
    if _is_tau2(raw):
        return tau2.open_file(path, raw, data, server, python)
    return bare.open_file(path, bare.simulations_in(raw), data, server, suite)


def read_episodes(path: Path) -> Iterator[Episode]:
    """The conversations alone, which needs no suite. Those of a foreign file have no call log."""
    if (folder := _run_folder(path)).holds_run:
        return (episode for episode, _ in folder.episodes())
    raw = _foreign(path)
    if _is_tau1(raw):
        return tau1.conversations(raw)
    return tau2.conversations(tau2.simulations_in(path, raw) if _is_tau2(raw) else bare.simulations_in(raw))


def _run_folder(path: Path) -> RunFolder:
    """A run's own files stand for the run."""
    is_part = path.name in RUN_FILES and (path.parent / EPISODES_FILE).is_file()
    return RunFolder(path.parent if is_part else path)


def _foreign(path: Path, any_version: bool = False) -> Any:
    if path.is_dir() and not (path / tau2.RESULTS_FILE).is_file():
        if inside := max(path.glob(f"*/{HEADER_FILE}"), default=None):
            raise InputError(f"{path} is a folder of runs; name one of them, such as {inside.parent}")
        raise InputError(f"{path} holds no run: it has no {HEADER_FILE}, {STATE_FILE} or {tau2.RESULTS_FILE}")
    raw = read_json(path / tau2.RESULTS_FILE if path.is_dir() else path)
    if _is_of_tau2_version_2(raw) and not any_version:
        raise InputError(
            f"{path} was written by tau2-bench 2.0 (it names a language), whose tasks, look-ups and grading differ. "
            "We grade by the rules of 1.0.1, which would give it wrong verdicts; grade it with tau2-bench 2.0"
        )
    if not (_is_tau1(raw) or _is_tau2(raw) or bare.simulations_in(raw)):
        raise InputError(f"{path} is not a results file of tau2-bench or tau-bench")
    return raw


def _is_tau1(raw: Any) -> bool:
    return isinstance(raw, list) and any(isinstance(entry, dict) and "traj" in entry for entry in raw)


def _is_tau2(raw: Any) -> bool:
    return isinstance(raw, dict) and isinstance(raw.get("info"), dict) and "tasks" in raw


def _is_of_tau2_version_2(raw: Any) -> bool:
    info = raw.get("info") if isinstance(raw, dict) and "messages" not in raw else None
    if isinstance(info, dict) and info.get("language") is not None:
        return True
    return any(isinstance(entry, dict) and entry.get("language_context") for entry in bare.simulations_in(raw))
