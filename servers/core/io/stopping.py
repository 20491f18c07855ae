"""Ctrl-C, SIGTERM and a closed terminal all cancel a run, so that every participant is unwound before it exits."""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

T = TypeVar("T")
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run_until_stopped(work: Callable[[], Awaitable[T]]) -> T:
    """Like `anyio.run`. After a signal it raises `KeyboardInterrupt`, or `SystemExit` with the usual status.

    A second signal is not caught, for when unwinding hangs. Nor is one that was being ignored, as under `nohup`.
    """
    if threading.current_thread() is not threading.main_thread():
        return anyio.run(work)
    handlers = {number: old for number in _SIGNALS if (old := signal.getsignal(number)) not in (None, signal.SIG_IGN)}
    received: list[int] = []

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    async def guarded() -> list[T]:
        loop, scope = asyncio.get_running_loop(), anyio.CancelScope()

        def stop(number: int, frame: object) -> None:
            received.append(number)
            restore()
            loop.call_soon_threadsafe(scope.cancel)

        try:
            for number in handlers:
                signal.signal(number, stop)
            with scope:
                return [await work()]
            return []
        finally:
            restore()

    if outcome := anyio.run(guarded):
        return outcome[0]
    raise KeyboardInterrupt if received[0] == signal.SIGINT else SystemExit(128 + received[0])
