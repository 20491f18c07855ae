"""A batch: a folder of ordinary run folders, saved as AGENT/DOMAIN. Any other folder of runs is read like one."""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from evaluator.storage.folder import HEADER_FILE
from servers.core.errors import InputError, validating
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


def list_runs(folder: Path, runs: Iterable[Path]) -> None:
    """Note in the batch's folder that these runs belong to it, after those that it had."""
    names = dict.fromkeys([*_listed(folder), *(run.relative_to(folder).as_posix() for run in runs)])
    write_atomically(folder / BATCH_FILE, json.dumps(_Contents(runs=list(names)).model_dump(), indent=2) + "\n")


def _listed(folder: Path) -> list[str]:
    if not (path := folder / BATCH_FILE).is_file():
        return []
    with validating(f"{path} is damaged: "):
        return _Contents.model_validate(read_json(path)).runs
