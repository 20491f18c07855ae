"""An episode's URL, or the fixed one, as a stdio MCP server, for agents that speak nothing else."""

import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio
import httpx2
import mcp
import mcp_types as types
from anyio.abc import TaskStatus
from mcp.client.streamable_http import streamable_http_client
from mcp.server import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from servers.core.errors import InputError, first_cause
from servers.core.serving.fixed_url import PATH
from servers.core.serving.routing import SESSION_HEADER, session_in

_SECONDS_BETWEEN_TRIES = 0.5


async def bridge(url: str, token: str | None = None) -> None:
    """Serve until standard input is closed. At a fixed URL it waits for a run, and goes on to serve the next."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        async with (
            httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(30, read=None)) as http,
            anyio.create_task_group() as tasks,
        ):
            link = _Link(url, http)
            await tasks.start(link.hold)
            await _serve(link)
            tasks.cancel_scope.cancel()
    except Exception as error:
        raise InputError(f"no episode answers at {url}: {first_cause(error)}") from None


class _Link:
    """The connection to the URL. It has no client until a run has answered."""

    def __init__(self, url: str, http: httpx2.AsyncClient) -> None:
        self._url, self._http = url, http
        self.client: mcp.Client | None = None
        self._problem = "start a run with --mcp-at"

    @property
    def episode(self) -> mcp.Client:
        if self.client is None:
            raise mcp.MCPError(types.INTERNAL_ERROR, f"no run answers at {self._url} yet: {self._problem}")
        return self.client

    async def hold(self, task_status: TaskStatus[None]) -> None:
        """It has started once it is connected, or once it has found that the fixed URL's run is not up yet."""
        if httpx2.URL(self._url).path.rstrip("/") != PATH or await self._is_up():
            await self._connect(task_status.started)
        task_status.started()
        while True:
            await anyio.sleep(_SECONDS_BETWEEN_TRIES)
            try:
                if await self._is_up():
                    await self._connect(lambda: None)
            except Exception as error:
                self._problem = str(first_cause(error))

    async def _is_up(self) -> bool:
        with suppress(httpx2.NetworkError):
            await self._http.head(httpx2.URL(self._url).copy_with(path="/"))
            return True
        return False

    async def _connect(self, then: Callable[[], None]) -> None:
        transport = streamable_http_client(self._url, http_client=self._http, keep_open_on_network_error=True)
        async with mcp.Client(transport, validate_tool_results=False) as self.client:
            then()
            await anyio.sleep_forever()


async def _serve(link: _Link) -> None:
    server, bus = _forwarding_to(link), InMemorySubscriptionBus()
    initialized: list[Any] = []  # the session of a client that speaks a revision before 2026

    async def note_session(ctx: Any, call_next: Any) -> Any:
        if ctx.method == "notifications/initialized":
            initialized[:] = [ctx.session]
        return await call_next(ctx)

    async def announce() -> None:
        await bus.publish(ToolsListChanged())
        for session in initialized:
            await session.send_tool_list_changed()

    tools = link.client and link.client.server_capabilities.tools
    changing = link.client is None or bool(tools and tools.list_changed)
    async with stdio_server() as (reader, writer), anyio.create_task_group() as tasks:
        if changing:
            server.middleware.append(note_session)
            server.add_request_handler(
                "subscriptions/listen", types.SubscriptionsListenRequestParams, ListenHandler(bus)
            )
            tasks.start_soon(_follow_tools, link, announce)
        await server.run(
            reader, writer, server.create_initialization_options(NotificationOptions(tools_changed=changing))
        )
        tasks.cancel_scope.cancel()


async def _follow_tools(link: _Link, announce: Callable[[], Awaitable[None]]) -> None:
    """The tools may also have changed while we were not listening."""
    while True:
        with suppress(Exception):  # the run has ended, and the next may not have begun
            async with link.episode.listen(tools_list_changed=True) as changes:
                await announce()
                async for _ in changes:
                    await announce()
        await anyio.sleep(_SECONDS_BETWEEN_TRIES)


def _forwarding_to(link: _Link) -> Server[Any]:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return await link.client.list_tools() if link.client else types.ListToolsResult(tools=[])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        meta: Any = {SESSION_HEADER: session} if (session := session_in(params.meta or {})) else None
        return await link.episode.call_tool(params.name, params.arguments, meta=meta)

    return Server(
        "tau",
        instructions=link.client.instructions if link.client else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=lambda context, params: link.episode.list_resources(),
        on_list_resource_templates=lambda context, params: link.episode.list_resource_templates(),
        on_read_resource=lambda context, params: link.episode.read_resource(str(params.uri)),
        on_list_prompts=lambda context, params: link.episode.list_prompts(),
        on_get_prompt=lambda context, params: link.episode.get_prompt(params.name),
        get_tool_input_schema=lambda tool: None,
    )


if __name__ == "__main__":
    anyio.run(bridge, sys.argv[1])
