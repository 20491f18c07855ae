"""One HTTP server for any number of endpoints, each at an unguessable URL of its own."""

import hmac
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from typing import Any
from urllib.parse import urlsplit

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from servers.core.errors import InputError
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.protocol import mcp_server

LOOPBACK = "127.0.0.1"
_LOOPBACK_NAMES = (LOOPBACK, "localhost", "[::1]")


class HttpServer:
    """An ASGI app. It keeps no MCP sessions: the path alone decides whose request it is."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._endpoints: dict[str, Endpoint] = {}
        self._key = secrets.token_bytes(32)
        server = mcp_server("tau", lambda context: self._endpoints.get(context.request.scope["path"].rstrip("/")))
        self.sessions = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, security_settings=loopback_only(origin)
        )

    @contextmanager
    def publish(self, endpoint: Endpoint, path: str | None = None) -> Iterator[str]:
        """Serve an endpoint, and give its URL. Afterwards, calls to that URL get a tool error."""
        path = path or self._signed_path(secrets.token_hex(16))
        self._endpoints[path] = endpoint
        try:
            yield self._origin + path
        finally:
            del self._endpoints[path]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].rstrip("/")
        if path in self._endpoints or self._was_ours(path):
            await self.sessions.handle_request(scope, receive, send)
        else:
            await PlainTextResponse("No episode is served at this address.", 404)(scope, receive, send)

    def _signed_path(self, token: str) -> str:
        """Paths are signed so that an ended episode can be told from a wrong address without remembering it."""
        return f"/episodes/{token}{hmac.new(self._key, token.encode(), 'sha256').hexdigest()[:16]}/mcp"

    def _was_ours(self, path: str) -> bool:
        return path.isascii() and hmac.compare_digest(path, self._signed_path(path.removeprefix("/episodes/")[:32]))


class _EmbeddedServer(uvicorn.Server):
    def capture_signals(self) -> Any:
        return nullcontext()  # Ctrl-C belongs to the program that runs this server


def loopback_only(url: str) -> TransportSecuritySettings:
    """Refuses any name in Host or Origin but this URL's and this machine's, so that no web page can call the tools."""
    parts = urlsplit(url)
    hosts = [parts.netloc, *(pattern for name in _LOOPBACK_NAMES for pattern in (name, f"{name}:*"))]
    origins = [f"{parts.scheme}://{parts.netloc}", *(f"http://{host}" for host in hosts)]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}:{port}: {getattr(error, 'strerror', None) or error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for a delayed ACK
    return listener


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=1
    )
    server = _EmbeddedServer(config)

    async def serve() -> None:
        with anyio.CancelScope(shield=True):  # it is stopped by `should_exit`, which lets it close its connections
            await server.serve([listener])

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(serve)
        try:
            yield
        finally:
            server.should_exit = True


@asynccontextmanager
async def serve_http(host: str = LOOPBACK, port: int = 0, origin: str | None = None) -> AsyncIterator[HttpServer]:
    """Listen on `host`. `origin` is how clients reach it, if not by that name; other names in Host are refused."""
    with listen(host, port) as listener:
        http_server = HttpServer(origin or f"http://{host}:{listener.getsockname()[1]}")
        async with http_server.sessions.run(), serving(http_server, listener):
            yield http_server
