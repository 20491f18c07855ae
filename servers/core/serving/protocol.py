"""An Endpoint as an MCP server, on the SDK's low-level `Server`, which leaves schemas and error text as they are."""

import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any
from weakref import WeakKeyDictionary

import mcp_types as types
from mcp import MCPError
from mcp.server import Server

from servers.core.common_tools import calculate
from servers.core.external import ExternalTool
from servers.core.message import encodable
from servers.core.serving.backend import ENDED, Result
from servers.core.serving.endpoint import Endpoint
from servers.core.tools import Tool

POLICY_URI = "tau://policy"
_POLICY_SUMMARY = "The rules that the agent must follow"
_VERSION = version("tau-mcp")
_listings: WeakKeyDictionary[Tool, types.Tool] = WeakKeyDictionary()


def endpoint_server(endpoint: Endpoint) -> Server[Any]:
    """A server for one endpoint, to use in-process or over stdio."""
    return mcp_server(f"tau-{endpoint.backend.world.suite.domain.name}", lambda context: endpoint)


def mcp_server(name: str, find: Callable[[Any], Endpoint | None]) -> Server[Any]:
    """A server that looks the endpoint up on every request. `find` gives None for an episode that has ended."""

    def policy(context: Any) -> str | None:
        endpoint = find(context)
        return endpoint.instructions if endpoint else None

    def required_policy(context: Any, asked: str, known: str) -> str:
        if asked != known or (text := policy(context)) is None:
            raise MCPError(types.INVALID_PARAMS, f"{asked} does not exist")
        return text

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        endpoint = find(context)
        return types.ListToolsResult(tools=[_listing(tool) for tool in endpoint.tools()] if endpoint else [])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        endpoint = find(context)
        arguments = _plain_json(params.arguments or {})
        result = await endpoint.call(params.name, arguments) if endpoint else Result(f"Error: {ENDED}", True)
        if result.answer and "error" in result.answer:
            raise MCPError(**result.answer["error"])
        if result.answer:
            return types.CallToolResult.model_validate(result.answer["result"])
        content = types.TextContent(type="text", text=encodable(result.text))
        return types.CallToolResult(content=[content], is_error=result.error)

    async def list_resources(context: Any, params: Any) -> types.ListResourcesResult:
        resource = types.Resource(uri=POLICY_URI, name="policy", description=_POLICY_SUMMARY, mime_type="text/markdown")
        return types.ListResourcesResult(resources=[resource] if policy(context) else [])

    async def list_templates(context: Any, params: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(context: Any, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        text = required_policy(context, str(params.uri), POLICY_URI)
        contents = types.TextResourceContents(uri=POLICY_URI, text=text, mime_type="text/markdown")
        return types.ReadResourceResult(contents=[contents])

    async def list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
        prompt = types.Prompt(name="policy", description=_POLICY_SUMMARY)
        return types.ListPromptsResult(prompts=[prompt] if policy(context) else [])

    async def get_prompt(context: Any, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        content = types.TextContent(type="text", text=required_policy(context, params.name, "policy"))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    async def add_instructions(ctx: Any, call_next: Any) -> Any:
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and (text := policy(ctx)):
            result["instructions"] = text
        return result

    server: Server[Any] = Server(
        name,
        version=_VERSION,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
        get_tool_input_schema=lambda tool: None,  # or every call would also list the tools
    )
    server.middleware[:] = [add_instructions]  # in place of the default, which opens a tracing span for each request
    return server


def text_of(result: types.CallToolResult) -> str:
    """A result as the log and our own participants read it. Content that is not text is only named."""
    parts = []
    for part in result.content:
        inner = part.resource if isinstance(part, types.EmbeddedResource) else part
        name = getattr(inner, "uri", None) or getattr(inner, "mime_type", "")
        parts.append(getattr(inner, "text", f"[{part.type}: {name}]"))
    if not parts and result.structured_content is not None:
        return json.dumps(result.structured_content)
    return "\n".join(parts)


def _plain_json(arguments: dict[str, Any]) -> Any:
    """NaN and infinity become null, as the SDK's own client sends them. No saved episode could hold them."""
    return json.loads(json.dumps(arguments), parse_constant=lambda name: None)


def _only_reads(tool: Tool) -> bool:
    """Clients run such tools unasked, in parallel or twice. A hand-over or a message changes no record, yet it acts."""
    return not (tool.mutates or tool.writes_files) and (tool.kind != "generic" or tool.name == calculate.name)


def _listing(tool: Tool) -> types.Tool:
    if tool not in _listings and isinstance(tool, ExternalTool):
        _listings[tool] = types.Tool.model_validate(tool.listing)
    elif tool not in _listings:
        _listings[tool] = types.Tool(
            name=tool.name,
            description=tool.text.description,
            input_schema=tool.schema,
            annotations=types.ToolAnnotations(read_only_hint=_only_reads(tool), open_world_hint=False),
        )
    return _listings[tool]
