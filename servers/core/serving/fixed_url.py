"""One MCP URL that serves episode after episode, for clients whose configuration cannot change."""

import hmac
import json
import os
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import TaskGroup
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from servers.core.serving.endpoint import Endpoint
from servers.core.serving.http import listen, loopback_only, serving
from servers.core.serving.protocol import mcp_server
from servers.core.serving.routing import OPENING_TOOL, Router, Unplaced, session_in

PATH = "/mcp"
_SECONDS_TO_LIST = 2
_SECONDS_FOR_NEXT_EPISODE = 30
_KEEP_ALIVE_SECONDS = 15
_TURNED_AWAY = {
    401: "the agent's MCP client was turned away; have it send TAU_MCP_TOKEN as a bearer token",
    421: "the agent's MCP client reached the tools by a name that is not loopback's, which needs TAU_MCP_TOKEN",
}
_CHANGED = f"data: {json.dumps({'jsonrpc': '2.0', 'method': 'notifications/tools/list_changed'})}\n\n"


def bearer_token() -> str | None:
    return os.environ.get("TAU_MCP_TOKEN", "").strip() or None


class FixedUrl:
    """An ASGI app. Between episodes it lists the latest episode's tools, and before the first those of `preview`."""

    def __init__(self, url: str, preview: Endpoint, token: str | None, side_by_side: bool, tasks: TaskGroup) -> None:
        self.url, self._token, self._tasks = url, token, tasks
        self.router = Router(tasks, side_by_side, self.show)
        self._shown = preview
        self._last_listed: set[str] | None = None
        self._listed: anyio.Event | None = None
        self._opened, self._changed = anyio.Event(), anyio.Event()
        self._listeners, self._closed = 0, False
        self._bus = InMemorySubscriptionBus()
        self._subscriptions = ListenHandler(self._bus)
        server = mcp_server("tau", lambda context: context.request.scope.get("tau.endpoint"))
        server.add_request_handler("subscriptions/listen", types.SubscriptionsListenRequestParams, self._subscribe)
        server.middleware.insert(0, self._route)
        # A web page cannot know the token, so with one the URL may be reached by any name.
        security = TransportSecuritySettings(enable_dns_rebinding_protection=False) if token else loopback_only(url)
        self._security = TransportSecurityMiddleware(security)
        self.sessions = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, security_settings=security
        )

    def show(self, endpoint: Endpoint) -> None:
        """List this endpoint's tools from now on, and tell the clients that listen if they differ."""
        was, self._shown = self._shown, endpoint
        self._opened.set()
        self._opened = anyio.Event()
        if _described(was) != _described(endpoint):
            self._listed = anyio.Event() if self._listeners else None
            self._changed.set()
            self._changed = anyio.Event()
            self._tasks.start_soon(self._bus.publish, ToolsListChanged())

    async def relisted(self) -> None:
        """Give a client that was told of new tools a moment to fetch them."""
        if self._listed:
            with anyio.move_on_after(_SECONDS_TO_LIST):
                await self._listed.wait()
            self._listed = None

    def close(self) -> None:
        """End the streams of notifications, which would hold up the server's shutdown."""
        self._closed = True
        self._subscriptions.close()
        self._changed.set()
        self._opened.set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)

        async def answer(message: Message) -> None:
            if message.get("status") in _TURNED_AWAY:
                self.router.turned_away = _TURNED_AWAY[message["status"]]
            if "status" in message and scope.get("tau.initialize"):
                # Some clients of the 2025 revisions listen for notifications only if given an id. Any id is accepted.
                MutableHeaders(scope=message)["Mcp-Session-Id"] = secrets.token_hex(16)
            await send(message)

        response = await self._own_response(request)
        await (response or self.sessions.handle_request)(scope, receive, answer)

    async def _own_response(self, request: Request) -> Response | None:
        if request.scope["path"].rstrip("/") != PATH:
            return PlainTextResponse(f"The tools are served at {PATH}.", 404)
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), self._token.encode())
        ):
            return PlainTextResponse("Send TAU_MCP_TOKEN as a bearer token.", 401, {"WWW-Authenticate": "Bearer"})
        if request.method == "GET" and "text/event-stream" in request.headers.get("accept", ""):
            refusal = await self._security.validate_request(request)
            return refusal or StreamingResponse(self._notifications(), media_type="text/event-stream")
        return None

    async def _route(self, ctx: Any, call_next: Callable[[Any], Any]) -> Any:
        """`_meta` goes before the headers, which a connection may have kept from the request that opened it."""
        self.router.reached = True
        params, scope = ctx.params or {}, ctx.request.scope
        meta = params.get("_meta")
        session = session_in(meta if isinstance(meta, dict) else {}, ctx.request.headers)
        if ctx.method == "tools/call":
            try:
                scope["tau.endpoint"] = await self._place(session, str(params.get("name")))
            except Unplaced as why:
                text = types.TextContent(type="text", text=f"Error: {why}")
                return types.CallToolResult(content=[text], is_error=True)
            return await call_next(ctx)
        route = self.router.routes.get(session or "")
        endpoint = scope["tau.endpoint"] = route.endpoint if route else self._shown
        result = await call_next(ctx)
        if ctx.method == "initialize":
            scope["tau.initialize"] = result["capabilities"]["tools"]["listChanged"] = True
        elif ctx.method == "tools/list":
            self._last_listed = {tool.name for tool in endpoint.tools()}
            if self._listed:
                self._listed.set()
        return result

    async def _place(self, session: str | None, tool: str) -> Endpoint:
        if not session and tool == OPENING_TOOL and self._shown.backend.closed:
            with anyio.move_on_after(_SECONDS_FOR_NEXT_EPISODE):
                await self._opened.wait()
        endpoint = self.router.place(session, tool).endpoint
        known = any(each.name == tool for each in endpoint.tools())
        # A client that has listed nothing has its list from an earlier run.
        outdated = self._last_listed is None or (tool in self._last_listed and not self.router.side_by_side)
        if outdated and not known:
            endpoint.backend.listener.on_crash(
                f"the agent called {tool[:100]!r}, probably from the list of tools of an earlier episode; "
                "have it list the tools for each conversation, or follow notifications/tools/list_changed"
            )
        return endpoint

    async def _subscribe(self, context: Any, params: types.SubscriptionsListenRequestParams) -> Any:
        """How clients of the 2026 revision hear of new tools."""
        self._listeners += 1
        try:
            return await self._subscriptions(context, params)
        finally:
            self._listeners -= 1

    async def _notifications(self) -> AsyncIterator[str]:
        """How clients of earlier revisions hear of them."""
        self._listeners += 1
        try:
            changed = self._changed
            while not self._closed:
                heard = changed.is_set()
                changed = self._changed if heard else changed
                yield _CHANGED if heard else ": waiting\n\n"
                with anyio.move_on_after(_KEEP_ALIVE_SECONDS):
                    await changed.wait()
        finally:
            self._listeners -= 1


@asynccontextmanager
async def serve_fixed_url(
    host: str, port: int, preview: Endpoint, token: str | None = None, side_by_side: bool = False
) -> AsyncIterator[FixedUrl]:
    with listen(host, port) as listener:
        async with anyio.create_task_group() as tasks:
            fixed = FixedUrl(f"http://{host}:{listener.getsockname()[1]}{PATH}", preview, token, side_by_side, tasks)
            async with fixed.sessions.run(), serving(fixed, listener):
                try:
                    yield fixed
                finally:
                    fixed.close()
            tasks.cancel_scope.cancel()


def _described(endpoint: Endpoint) -> dict[str, object]:
    return {tool.name: (tool.text.description, tool.schema) for tool in endpoint.tools()}
