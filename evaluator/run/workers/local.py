"""Doing many things at once in this process."""

import sys
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TypeVar

import anyio
import anyio.lowlevel

from servers.core.errors import ungrouped

T = TypeVar("T")


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """Items are taken only as workers come free. The first exception cancels the rest, and is raised by itself."""
    remaining = iter(items)

    async def worker() -> None:
        for item in remaining:
            await work(item)
            await anyio.lowlevel.checkpoint()

    with ungrouped():
        async with anyio.create_task_group() as workers:
            for _ in range(at_once):
                workers.start_soon(worker)


def allow_open_files(count: int) -> None:
    """Each request in flight holds a socket, and the usual limit is 1,024, or 256 on macOS."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
