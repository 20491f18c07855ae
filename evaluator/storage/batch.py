"""A batch: a folder of ordinary run folders, saved as AGENT/DOMAIN. Any other folder of runs is read like one."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from evaluator.storage.folder import HEADER_FILE, REPORT_FILE, RunFolder
from servers.core.errors import InputError, os_errors, validating
from servers.core.io.files import read_json, write_atomically

BATCH_FILE = "batch.json"


class _Contents(BaseModel):
    runs: list[str]
    """The folders of the runs, in the order in which their agents and domains were named."""


def runs_in(folder: Path) -> list[Path]:
    """The runs that are one or two levels down. A run's own folder holds none."""
    if (folder / HEADER_FILE).is_file():
        return []
    headers = [*folder.glob(f"[!.]*/{HEADER_FILE}"), *folder.glob(f"[!.]*/[!.]*/{HEADER_FILE}")]
    found = {header.parent.relative_to(folder).as_posix(): header.parent for header in sorted(headers)}
    listed = _listed(folder)
    if lost := [name for name in listed if name not in found]:
        raise InputError(f"{folder} lacks its run {lost[0]}; finish the batch with --resume, or name the runs to read")
    return [found[name] for name in dict.fromkeys([*listed, *found])]


@contextmanager
def listing(folder: Path, runs: Sequence[RunFolder]) -> Iterator[None]:
    """Add the runs to the batch's list. A batch that is refused before it has saved an episode leaves no list."""
    before = _listed(folder)
    names = list(dict.fromkeys([*before, *(run.path.relative_to(folder).as_posix() for run in runs)]))
    _write(folder, names)
    with os_errors(folder):
        (folder / REPORT_FILE).unlink(missing_ok=True)  # it is out of date, and it holds the answers
    try:
        yield
    except InputError:
        if not any(run.holds_episodes for run in runs):
            _write(folder, before)
        raise


def _write(folder: Path, names: list[str]) -> None:
    if names:
        write_atomically(folder / BATCH_FILE, json.dumps(_Contents(runs=names).model_dump(), indent=2) + "\n")
    else:
        (folder / BATCH_FILE).unlink(missing_ok=True)


def _listed(folder: Path) -> list[str]:
    if not (path := folder / BATCH_FILE).is_file():
        return []
    with validating(f"{path} is damaged: "):
        return _Contents.model_validate(read_json(path)).runs
