"""An agent's process: what it prints is bounded and kept, and it is gone when its context is left."""

import json
import math
import re
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import anyio
import anyio.abc
from anyio.streams.buffered import BufferedByteReceiveStream

from client.endings import AgentFault, Outage
from servers.core.io.processes import start_kept

OUTAGE_STATUS = 75
"""`EX_TEMPFAIL`, with which an agent says that something it depends on is down."""
MAX_OUTPUT_BYTES = 32 << 20
KEPT_BYTES = 32 << 10
"""Of each stream."""
MAX_STRAY_LINES = 1000
"""In a row, where JSON is expected."""
_SECONDS_TO_GO = 10
_COLOURS = re.compile(rb"\x1b\[[0-9;]*m")


class Output:
    """The end of what an episode's processes printed."""

    def __init__(self) -> None:
        self._tails = {"stdout": b"", "stderr": b""}

    def leave_out(self, stream: str) -> None:
        del self._tails[stream]

    def add(self, stream: str, data: bytes) -> None:
        if stream not in self._tails:
            return
        tail = self._tails[stream] + data
        if len(tail) > KEPT_BYTES:  # the word that is cut goes too, since half a key could not be hidden
            tail = b"... " + b"".join(tail[-KEPT_BYTES:].split(maxsplit=1)[1:])
        self._tails[stream] = tail

    def __str__(self) -> str:
        texts = {name: _COLOURS.sub(b"", tail).decode(errors="replace").strip() for name, tail in self._tails.items()}
        return "\n\n".join(f"[{stream}]\n{text}" for stream, text in texts.items() if text)


class Process:
    def __init__(self, child: anyio.abc.Process, lifeline: BinaryIO, output: Output) -> None:
        self._child, self._lifeline, self._output = child, lifeline, output
        self._printed = 0
        self._drained = anyio.Event()
        self._unread, self._chunks = anyio.create_memory_object_stream[bytes](math.inf)
        self._stdout = BufferedByteReceiveStream(self._chunks)

    @asynccontextmanager
    async def watched(self) -> AsyncIterator["Process"]:
        draining = anyio.CancelScope(shield=True)  # so even a run that is cancelled waits until the process is gone
        with self._chunks:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._drain, draining)
                try:
                    yield self
                finally:
                    self._stop()
                    draining.deadline = anyio.current_time() + _SECONDS_TO_GO

    async def write(self, text: str) -> None:
        """A process that no longer listens is no error here: its exit status tells why."""
        assert self._child.stdin
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, ConnectionError):
            await self._child.stdin.send(text.encode(errors="replace"))

    async def send(self, message: Mapping[str, Any]) -> None:
        await self.write(json.dumps(message) + "\n")

    async def receive(self) -> dict[str, Any] | None:
        """The next line of standard output that is a JSON object, or None when there will be no more."""
        for _ in range(MAX_STRAY_LINES):
            try:
                line = await self._stdout.receive_until(b"\n", 2 * MAX_OUTPUT_BYTES)
            except anyio.IncompleteRead:
                return None
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line), dict):
                    return message
        raise AgentFault(f"the agent flooded its output: {MAX_STRAY_LINES} lines in a row were not JSON")

    async def finish(self) -> str:
        """Close its input, wait for a clean exit, and give the rest of its standard output."""
        assert self._child.stdin
        with suppress(ConnectionError):
            await self._child.stdin.aclose()
        await self._drained.wait()
        status = await self._child.wait()
        if self._printed > MAX_OUTPUT_BYTES:
            raise AgentFault(f"the agent flooded its output: it printed more than {MAX_OUTPUT_BYTES >> 20} MiB")
        if status == OUTAGE_STATUS:
            last_line = str(self._output).rpartition("\n")[2][-400:]
            raise Outage(f"the agent reported an outage: it exited with status {status}. {last_line}".strip())
        if status:
            raise AgentFault(f"the agent exited with status {status}{_signal_name(status)}")
        return b"".join([chunk async for chunk in self._stdout]).decode(errors="replace")

    def _stop(self) -> None:
        if not self._lifeline.closed:
            with self._lifeline, suppress(BrokenPipeError):
                self._lifeline.write(b"\n")  # closing is not enough, since a fork of this process may hold it too

    async def _drain(self, scope: anyio.CancelScope) -> None:
        with scope, self._unread:
            async with self._child, anyio.create_task_group() as readers:
                readers.start_soon(self._read, "stdout", self._child.stdout)
                readers.start_soon(self._read, "stderr", self._child.stderr)
        self._drained.set()

    async def _read(self, name: str, stream: Any) -> None:
        async for chunk in stream:
            self._output.add(name, chunk)
            self._printed += len(chunk)
            if self._printed > MAX_OUTPUT_BYTES:
                self._stop()
            elif name == "stdout":
                self._unread.send_nowait(chunk)


@asynccontextmanager
async def running(
    command: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    output: Output,
    sandbox: Sequence[str],
    holds: Sequence[int],
) -> AsyncIterator[Process]:
    """`sandbox` is the start of a command line. The file descriptors in `holds` stay open until all has ended."""
    try:
        child, lifeline = await start_kept(command, sandbox, holds, cwd=folder, env=env)
    except OSError as error:
        raise AgentFault(f"the agent could not be started: {error.strerror}") from None
    with lifeline:
        async with Process(child, lifeline, output).watched() as process:
            yield process


def _signal_name(status: int) -> str:
    with suppress(ValueError):
        return f" ({signal.Signals(status - 128).name})"
    return ""
