"""An agent on the ACP SDK. It asks leave for three tools, calls one of ours, and repeats what it was told."""

import asyncio
import json
import os
import sys

import acp
import mcp
from acp import schema

OPTIONS = [schema.PermissionOption(option_id=kind, name=kind, kind=kind) for kind in ("reject_once", "allow_once")]
WIRE = os.dup(1)


class Agent:
    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **rest):
        can = schema.AgentCapabilities(mcp_capabilities=schema.McpCapabilities(http="http" in sys.argv))
        methods = [schema.AuthMethodAgent(id=name, name=name) for name in ("oauth", "other-key", "api-key")]
        version = 99 if "future" in sys.argv else protocol_version
        return schema.InitializeResponse(protocol_version=version, agent_capabilities=can, auth_methods=methods)

    async def authenticate(self, method_id, **rest):
        if method_id == "oauth":
            os._exit(1)
        if method_id != "api-key" or "KEY" not in os.environ:
            raise acp.RequestError.auth_required()
        sys.argv.remove("locked")
        return schema.AuthenticateResponse()

    async def new_session(self, cwd, mcp_servers, **rest):
        if "locked" in sys.argv:
            raise acp.RequestError.auth_required()
        (server,) = mcp_servers
        self.server = getattr(server, "url", None) or mcp.StdioServerParameters(
            command=server.command, args=server.args
        )
        return schema.NewSessionResponse(session_id="only")

    async def prompt(self, session_id, prompt, **rest):
        if "down" in sys.argv:
            os._exit(75)
        if "overloaded" in sys.argv:
            raise RuntimeError('API Error: 529 {"type":"overloaded_error"}')
        for kind, title in [
            ("execute", "grep get_users tau"),
            ("read", "get_users (tau MCP Server): {}"),
            ("other", "{}"),
        ]:
            call = schema.ToolCallUpdate(tool_call_id=title, kind=kind, title=title)
            answer = await self.client.request_permission(session_id=session_id, tool_call=call, options=OPTIONS)
            await self.say(f"{answer.outcome.option_id} ")
        async with mcp.Client(self.server, mode="legacy") as tools:
            assert (await tools.list_tools()).tools
            await tools.call_tool("get_users")
        await self.say(prompt[0].text)
        if "newer" in sys.argv:
            params = {"sessionId": "only", "update": {"sessionUpdate": "of_a_later_version"}}
            os.write(
                WIRE, json.dumps({"jsonrpc": "2.0", "method": "session/update", "params": params}).encode() + b"\n"
            )
        return schema.PromptResponse(stop_reason=os.environ.get("STOP", "end_turn"))

    async def say(self, text):
        content = schema.TextContentBlock(type="text", text=text)
        update = schema.AgentMessageChunk(session_update="agent_message_chunk", content=content)
        await self.client.session_update(session_id="only", update=update)


print("a banner, which is not JSON", flush=True)
asyncio.run(acp.run_agent(Agent()))
