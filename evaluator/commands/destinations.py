"""The files that a command is asked to write."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evaluator.episode_log import os_errors
from evaluator.folder import RUN_FILES, RunFolder
from servers.core.errors import InputError
from servers.core.files import write_atomically


def check_destination(path: Path, *inputs: Path) -> None:
    """For use before the work is done, which may take hours."""
    if path.is_dir():
        raise InputError(f"{path}: cannot be written: it is a folder")
    if file := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{path}: cannot be written: {file} is a file")
    if any(path.exists() and each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"that would overwrite {path}, which is what this command reads")
    if path.name in RUN_FILES and (RunFolder(path.parent).holds_run or path.parent in inputs):
        raise InputError(f"that would overwrite {path}, which is part of a run")


def write_output(path: Path, text: str | Iterable[str]) -> None:
    """Makes the folders on the way. A link, a pipe or a device such as `/dev/stdout` is written to, not replaced."""
    with suppress(OSError):  # the write then fails, and says why
        path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_symlink() or (path.exists() and not path.is_file()):
        with os_errors(path), path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)
    else:
        write_atomically(path, text)
