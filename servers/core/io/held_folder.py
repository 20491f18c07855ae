"""Being the only writer of a folder of results, and noticing when it is taken away."""

import os
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from servers.core.errors import InputError

LOCK_FILE = ".lock"


class FolderLost(InputError):
    """What was written is no longer where the user will look for it."""


def locked(folder: Path, wait: float = 0) -> AbstractContextManager[object]:
    """Take the folder's lock, which the system releases if this process dies."""
    try:
        return FileLock(folder / LOCK_FILE).acquire(timeout=wait)
    except Timeout:
        raise InputError(f"another process is writing to {folder}") from None


def check_in_place(file: BinaryIO, path: Path, size: int) -> None:
    """Writing to an open file goes on working after it has been deleted, so ask what stands at its path now."""
    with suppress(FileNotFoundError, NotADirectoryError):
        there = path.stat()
        if os.path.samestat(there, os.fstat(file.fileno())) and there.st_size == size:
            return
    raise FolderLost(f"{path} was deleted, moved or replaced while in use, so the results are not saved there")
