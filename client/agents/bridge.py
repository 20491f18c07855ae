"""An episode's URL as a stdio MCP server, for agents that speak nothing else."""

import sys
from typing import Any

import anyio
import mcp
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from servers.core.errors import InputError, first_cause


async def bridge(url: str) -> None:
    """Serve until standard input is closed."""
    try:
        async with mcp.Client(url, validate_tool_results=False) as episode, stdio_server() as (reader, writer):
            server = _forwarding_to(episode)
            await server.run(reader, writer, server.create_initialization_options())
    except Exception as error:
        raise InputError(f"no episode answers at {url}: {first_cause(error)}") from None


def _forwarding_to(episode: mcp.Client) -> Server[Any]:
    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await episode.call_tool(params.name, params.arguments)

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
