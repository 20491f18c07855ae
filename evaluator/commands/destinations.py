"""The files that a command is asked to write."""

from pathlib import Path

from evaluator.folder import RUN_FILES, RunFolder
from servers.core.errors import InputError


def check_destination(path: Path, *inputs: Path | None) -> None:
    """For use before the work is done, which may take hours."""
    if path.is_dir():
        raise InputError(f"{path}: cannot be written: it is a folder")
    if file := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{path}: cannot be written: {file} is a file")
    if any(path.exists() and each.exists() and path.samefile(each) for each in inputs if each):
        raise InputError(f"that would overwrite {path}, which is what this command reads")
    if path.name in RUN_FILES and (RunFolder(path.parent).holds_run or path.parent in inputs):
        raise InputError(f"that would overwrite {path}, which is part of a run")
