"""`acp:COMMAND`: an agent that speaks the Agent Client Protocol, in one process an episode."""

import logging
import re
import sys
from contextlib import suppress
from typing import Any, cast

import acp
import anyio
from acp import schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from client.agents.outages import raise_if_providers_words, raise_unless_agents_fault
from client.agents.processes.process import Process
from client.agents.processes.program import ProgramAgent, Workspace, as_text
from client.agents.relay import Relay
from client.endings import AgentFault
from client.keys import redact
from client.participant import PartyContext
from servers.core.errors import InputError, explain

_OUR_TITLE = re.compile(r"(mcp[_.]+)?tau(: |[_./]+)\w+|\w+ \(tau\b[\w ]*\)(: .*)?", re.DOTALL)
"""Such as `tau: get_users`, `mcp__tau__get_users` and `get_users (tau MCP Server): {}`."""
_AUTH_REQUIRED = acp.RequestError.auth_required().code
_NEEDS_A_PERSON = re.compile(r"oauth|browser|(log|sign).?in|chatgpt", re.IGNORECASE)
_NAMES_A_KEY = re.compile(r"key|token", re.IGNORECASE)
_SECONDS_TO_AUTHENTICATE = 20
_CUT_SHORT = ("max_tokens", "max_turn_requests")

logging.getLogger("acp").addHandler(logging.NullHandler())  # or an update of a newer kind prints a traceback


class AcpAgent(ProgramAgent):
    async def run(self, context: PartyContext, relay: Relay) -> None:
        async with self.workspace(context) as place, place.start(self.program.command) as process:
            client, lines = _Client(context), _Lines(process)
            try:
                async with acp.connect_to_agent(cast(acp.Client, client), lines) as agent:
                    await self._converse(agent, client, place, context, relay)
            except acp.RequestError as error:
                said = redact(f"{error} {error.data or ''}".strip())
                if error.code == _AUTH_REQUIRED:
                    raise InputError(f"the ACP agent is not logged in: {said}; pass its key with --agent-env") from None
                if 400 <= error.code < 600:  # some agents pass on their provider's HTTP status as the code
                    raise_unless_agents_fault([{"status": error.code, "headers": {}, "text": said, "to_model": True}])
                raise_if_providers_words(said)
                raise AgentFault(f"the agent answered with an ACP error: {said}") from None
            except ValidationError as error:
                raise AgentFault(f"the agent's answer is not valid ACP: {explain(error)}") from None
            except ConnectionError:
                if lines.fault:
                    raise lines.fault from None
                await process.finish()
                if not relay.connected:
                    raise AgentFault("the agent never connected: it exited without opening an ACP session") from None

    async def _converse(
        self, agent: ClientSideConnection, client: "_Client", place: Workspace, context: PartyContext, relay: Relay
    ) -> None:
        hello = await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            raise InputError(
                f"the agent speaks version {hello.protocol_version} of ACP, and tau-mcp version {acp.PROTOCOL_VERSION}"
            )
        can = hello.agent_capabilities
        server = _server(place.values["mcp_url"], http=bool(can and can.mcp_capabilities and can.mcp_capabilities.http))
        methods = _unattended_methods(hello)
        while True:
            try:
                session = await agent.new_session(cwd=str(place.folder), mcp_servers=[server])
                break
            except acp.RequestError as error:
                if error.code != _AUTH_REQUIRED or not methods:
                    raise
            with relay.excused(), suppress(acp.RequestError), anyio.move_on_after(_SECONDS_TO_AUTHENTICATE):
                await agent.authenticate(methods.pop(0))
        first = True
        while (message := await relay.hear()) is not None:
            text = self.introduced(context, message) if first else message
            client.said, first = "", False
            turn = await agent.prompt(session.session_id, [schema.TextContentBlock(type="text", text=as_text(text))])
            if turn.stop_reason != "end_turn":
                why = f"the agent's turn ended with the ACP stop reason {turn.stop_reason}"
                if not (turn.stop_reason in _CUT_SHORT and client.said.strip()):
                    raise AgentFault(f"{why}. {client.said.strip()[:400]}".strip())
                context.notes.append(why)
            relay.say(client.said.strip())


def _unattended_methods(hello: schema.InitializeResponse) -> list[str]:
    """The ways to authenticate that need neither a terminal nor, to go by their names, a person at a browser."""
    # The SDK reads a method of no stated type as a terminal one, though the protocol makes it the agent's own.
    offered = [method for method in hello.auth_methods or [] if "type" not in method.model_fields_set]
    return [m.id for m in offered if _NAMES_A_KEY.search(m.id) or not _NEEDS_A_PERSON.search(f"{m.id} {m.name}")]


def _server(url: str, http: bool) -> schema.HttpMcpServer | schema.McpServerStdio:
    if http:
        return schema.HttpMcpServer(type="http", name="tau", url=url, headers=[])
    return schema.McpServerStdio(name="tau", command=sys.executable, args=["-Im", "client.agents.bridge", url], env=[])


class _Client:
    """Our side of the protocol. It offers no files and no terminal."""

    def __init__(self, context: PartyContext) -> None:
        self._context = context
        self._titles: dict[str, str] = {}
        self.said = ""

    async def session_update(self, session_id: str, update: Any, **meta: Any) -> None:
        if isinstance(update, schema.AgentMessageChunk) and isinstance(update.content, schema.TextContentBlock):
            self.said += update.content.text
        elif isinstance(update, schema.ToolCallStart):
            self._titles[update.tool_call_id] = update.title
            self.said = self.said.rstrip() + "\n\n"

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **meta: Any
    ) -> schema.RequestPermissionResponse:
        """Not every agent names the tool, so one that is not said to be a shell, file or web tool is taken for ours."""
        titles = tool_call.title or "", self._titles.get(tool_call.tool_call_id, "")
        ours = tool_call.kind in (None, "other") or any(map(_OUR_TITLE.fullmatch, titles))
        if not ours:
            self._context.notes.append(f"the agent was refused permission for a tool of its own ({tool_call.kind})")
        wanted = ("allow_once", "allow_always") if ours else ("reject_once", "reject_always")
        chosen = next((option for kind in wanted for option in options if option.kind == kind), None)
        if chosen is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(
            outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
        )


class _Lines:
    """A process as the SDK's transport, so that it runs under the same limits as any other agent's."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self.send = process.send
        self.fault: AgentFault | None = None

    async def receive(self) -> dict[str, Any] | None:
        try:
            return await self._process.receive()
        except AgentFault as fault:
            self.fault = fault
            return None

    async def close(self) -> None:
        """The process is stopped by whoever started it."""
