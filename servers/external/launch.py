"""Starting a team's own server and its commands, and connecting to it as an MCP client."""

import os
import shlex
import socket
import subprocess
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
import anyio.abc
import httpx2
import mcp
import mcp_types
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from mcp.shared.message import SessionMessage

from servers.core.errors import InputError, first_cause
from servers.core.io.processes import start_kept
from servers.core.io.scratch import Scratch
from servers.core.prompts import fill
from servers.external.config import ServerFile
from servers.external.state.tables import MAX_STATE_BYTES, check_size

_KEPT_BYTES, _KEPT_LINES = 2000, 12
_SECONDS_TO_EXIT = 1
"""Between the end of a server's input and SIGTERM."""


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@dataclass
class Launch:
    """One start of the server, with its own folder and port."""

    file: ServerFile
    scratch: Scratch
    state: Path
    _port: int = field(default_factory=_free_port)
    _output: bytes = b""
    _server: anyio.abc.Process | None = None

    async def run(self, key: str, command: str) -> str:
        """Run the `reset` or `snapshot` command, and give what it printed."""
        printed, self._output = bytearray(), b""
        with anyio.move_on_after(self.file.timeout):
            async with self._process(command, subprocess.DEVNULL) as process:
                assert process.stdout
                async for chunk in process.stdout:
                    printed += chunk
                    check_size(len(printed), f"the output of `{key}`")
                status = await process.wait()
            if not status:
                return printed.decode(errors="replace")
            self._output = bytes(printed + self._output)[-_KEPT_BYTES:]
            raise InputError(self._with_output(f"`{key}` exited with status {status}"))
        raise InputError(self._with_output(f"`{key}` took more than {self.file.timeout:g} seconds"))

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[mcp.Client]:
        """Start the server, if the file has a command for that. It is gone when the context is left."""
        async with AsyncExitStack() as stack:
            if self.file.command:
                self._server = await stack.enter_async_context(self._process(self.file.command, subprocess.PIPE))
            transport = self._over_http(self.file.url) if self.file.url else self._over_stdio()
            # Every server knows the `initialize` handshake, and some older ones crash on being asked for more.
            client = mcp.Client(
                transport, mode="legacy", read_timeout_seconds=self.file.timeout, validate_tool_results=False
            )
            yield await stack.enter_async_context(client)

    async def failure(self, error: BaseException) -> str:
        """Why a request got no answer."""
        if isinstance(error, RequestTimeoutError | TimeoutError):
            return self._with_output(f"it gave no answer in {self.file.timeout:g} seconds")
        if self._server and isinstance(error, ConnectionClosedError | ConnectionError):
            with anyio.move_on_after(_SECONDS_TO_EXIT):
                status = await self._server.wait()
                await anyio.sleep(0.05)  # for the last of its output
                return self._with_output(f"it exited with status {status}")
        return self._with_output(str(error) or type(error).__name__)

    def _with_output(self, problem: str) -> str:
        lines = self._output.decode(errors="replace").strip().splitlines()[-_KEPT_LINES:]
        return "\n".join([f"{problem}; its output ends with:", *lines]) if lines else problem

    def _filled(self, text: str, quote: Callable[[str], str] = str) -> str:
        return fill(text, state=quote(str(self.state)), port=str(self._port))

    @asynccontextmanager
    async def _process(self, command: str, stdin: int) -> AsyncIterator[anyio.abc.Process]:
        env = os.environ | {name: self._filled(os.path.expandvars(value)) for name, value in self.file.env.items()}
        words = ["/bin/sh", "-c", self._filled(command, shlex.quote)]
        process, lifeline = await start_kept(
            words, holds=self.scratch.holds, cwd=self.file.path.parent, env=env, stdin=stdin
        )
        draining = anyio.CancelScope(shield=True)  # so even a run that is cancelled waits until the process is gone

        async def drain() -> None:
            with draining:
                await self._keep(process.stderr)
                await process.wait()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(drain)
                try:
                    yield process
                finally:
                    lifeline.close()
                    draining.deadline = anyio.current_time() + 10
        except ExceptionGroup as group:
            raise first_cause(group) from None
        finally:
            with anyio.CancelScope(shield=True):
                await process.aclose()

    async def _keep(self, stream: anyio.abc.ByteReceiveStream | None) -> None:
        assert stream
        async for chunk in stream:
            self._output = (self._output + chunk)[-_KEPT_BYTES:]

    @asynccontextmanager
    async def _over_stdio(self) -> AsyncIterator[Any]:
        """The SDK's own transport starts the process itself, where no keeper would watch over it."""
        server = self._server
        assert server and server.stdin and server.stdout
        stdin, lines = server.stdin, BufferedByteReceiveStream(server.stdout)
        from_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, to_server = anyio.create_memory_object_stream[SessionMessage]()

        async def read() -> None:
            with from_server, suppress(anyio.IncompleteRead, anyio.DelimiterNotFound, anyio.BrokenResourceError):
                while True:
                    line = await lines.receive_until(b"\n", MAX_STATE_BYTES)
                    try:
                        message = mcp_types.jsonrpc_message_adapter.validate_json(line, by_name=False)
                    except ValueError:  # something that the server printed
                        self._output = (self._output + line + b"\n")[-_KEPT_BYTES:]
                    else:
                        await from_server.send(SessionMessage(message))

        async def write() -> None:
            async for sent in to_server:
                with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, ConnectionError):
                    await stdin.send(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

        with incoming, outgoing, to_server:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(read)
                tasks.start_soon(write)
                yield incoming, outgoing
                with anyio.move_on_after(_SECONDS_TO_EXIT), suppress(ConnectionError):
                    await stdin.aclose()
                    await server.wait()
                tasks.cancel_scope.cancel()

    @asynccontextmanager
    async def _over_http(self, url: str) -> AsyncIterator[Any]:
        headers = {name: os.path.expandvars(value) for name, value in self.file.headers.items()}
        async with anyio.create_task_group() as tasks:
            if self._server:
                tasks.start_soon(self._keep, self._server.stdout)
                await self._wait_for_port(self._server, httpx2.URL(self._filled(url)).host)
            async with (
                httpx2.AsyncClient(headers=headers, timeout=self.file.timeout + 1, trust_env=not self._server) as http,
                streamable_http_client(self._filled(url), http_client=http, keep_open_on_network_error=True) as streams,
            ):
                yield streams
            tasks.cancel_scope.cancel()

    async def _wait_for_port(self, server: anyio.abc.Process, host: str) -> None:
        with anyio.fail_after(self.file.timeout):
            while server.returncode is None:
                with suppress(OSError):
                    return await (await anyio.connect_tcp(host, self._port)).aclose()
                await anyio.sleep(0.05)
        raise ConnectionError("it never listened on its port")
