"""An episode's URL, or the fixed one, as a stdio MCP server, for agents that speak nothing else."""

import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio
import httpx2
import mcp
import mcp_types as types
from mcp.client.streamable_http import streamable_http_client
from mcp.server import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from servers.core.errors import InputError, first_cause
from servers.core.serving.routing import SESSION_HEADER, session_in

_SECONDS_BETWEEN_TRIES = 0.5


async def bridge(url: str, token: str | None = None) -> None:
    """Serve until standard input is closed. It outlives a run, and serves the next one at the same URL."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        async with httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(30, read=None)) as http:
            transport = streamable_http_client(url, http_client=http, keep_open_on_network_error=True)
            async with mcp.Client(transport, validate_tool_results=False) as episode:
                await _serve(episode)
    except Exception as error:
        raise InputError(f"no episode answers at {url}: {first_cause(error)}") from None


async def _serve(episode: mcp.Client) -> None:
    server, bus = _forwarding_to(episode), InMemorySubscriptionBus()
    initialized: list[Any] = []  # the session of a client that speaks a revision before 2026

    async def note_session(ctx: Any, call_next: Any) -> Any:
        if ctx.method == "notifications/initialized":
            initialized[:] = [ctx.session]
        return await call_next(ctx)

    async def announce() -> None:
        await bus.publish(ToolsListChanged())
        for session in initialized:
            await session.send_tool_list_changed()

    changing = bool(episode.server_capabilities.tools and episode.server_capabilities.tools.list_changed)
    async with stdio_server() as (reader, writer), anyio.create_task_group() as tasks:
        if changing:
            server.middleware.append(note_session)
            server.add_request_handler(
                "subscriptions/listen", types.SubscriptionsListenRequestParams, ListenHandler(bus)
            )
            tasks.start_soon(_follow_tools, episode, announce)
        await server.run(
            reader, writer, server.create_initialization_options(NotificationOptions(tools_changed=changing))
        )
        tasks.cancel_scope.cancel()


async def _follow_tools(episode: mcp.Client, announce: Callable[[], Awaitable[None]]) -> None:
    """The tools may also have changed while we were not listening."""
    while True:
        with suppress(Exception):  # the run has ended, and the next may not have begun
            async with episode.listen(tools_list_changed=True) as changes:
                await announce()
                async for _ in changes:
                    await announce()
        await anyio.sleep(_SECONDS_BETWEEN_TRIES)


def _forwarding_to(episode: mcp.Client) -> Server[Any]:
    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        meta: Any = {SESSION_HEADER: session} if (session := session_in(params.meta or {})) else None
        return await episode.call_tool(params.name, params.arguments, meta=meta)

    return Server(
        "tau",
        instructions=episode.instructions,
        on_list_tools=lambda context, params: episode.list_tools(),
        on_call_tool=call_tool,
        on_list_resources=lambda context, params: episode.list_resources(),
        on_list_resource_templates=lambda context, params: episode.list_resource_templates(),
        on_read_resource=lambda context, params: episode.read_resource(str(params.uri)),
        on_list_prompts=lambda context, params: episode.list_prompts(),
        on_get_prompt=lambda context, params: episode.get_prompt(params.name),
        get_tool_input_schema=lambda tool: None,
    )


if __name__ == "__main__":
    anyio.run(bridge, sys.argv[1])
