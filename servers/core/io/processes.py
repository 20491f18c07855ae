"""Starting a program under `keeper.py`, so that nothing which it starts outlives this process."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import anyio
import anyio.abc

_KEEPER = str(Path(__file__).with_name("keeper.py"))


def kept_command(command: Sequence[str], lifeline: int, sandbox: Sequence[str] = ()) -> list[bytes]:
    """`lifeline` is the reading end of a pipe, which the process must be passed."""
    words = [*sandbox, sys.executable, "-I", "-S", _KEEPER, str(lifeline), *command]
    return [word.encode(errors="surrogateescape") for word in words]  # as UTF-8, whatever the locale


async def start_kept(
    command: Sequence[str], sandbox: Sequence[str] = (), holds: Sequence[int] = (), **options: Any
) -> tuple[anyio.abc.Process, BinaryIO]:
    """Gives the process and its lifeline. Writing to the lifeline or closing it stops the program.

    `sandbox` is the start of a command line. The file descriptors in `holds` stay open until all has ended.
    The `options` are those of `anyio.open_process`.
    """
    theirs, ours = os.pipe()
    try:
        kept = kept_command(command, theirs, sandbox)
        with anyio.CancelScope(shield=True):
            child = await anyio.open_process(kept, start_new_session=True, pass_fds=[theirs, *holds], **options)
    except BaseException:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    return child, os.fdopen(ours, "wb", buffering=0)
