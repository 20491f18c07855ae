"""A person at the terminal, as agent or as user."""

import json
import os
import select
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

import anyio

from client.endings import HangUp
from client.participant import Participant, PartyContext, Speaker
from client.transcript import STOP
from servers.core.errors import InputError, unknown
from servers.core.io.files import parse_json
from servers.core.message import PARTY, Message, ToolCall
from servers.core.prompts import scenario_text

_HELP = 'Type a message, /tools to list your tools, /TOOL {"argument": "value"} to call one, or /quit to hang up.'


class Human(Participant):
    interactive = True
    most_at_once = 1

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        self._show(f"You are the {context.party}.\n\n{_briefing(context)}\n\n{_HELP}\n")
        shown = 0

        async def speak(seen: Sequence[Message]) -> Message:
            nonlocal shown
            for message in seen[shown:]:
                if message.content:
                    self._show(f"{PARTY.get(message.role, 'result')}: {message.content}")
            shown = len(seen) + 1  # they know what they are about to type
            return await self._ask(context)

        yield speak
        self._show("The conversation is over.\n")

    async def _ask(self, context: PartyContext) -> Message:
        while (line := await _read_line()) not in (None, "/quit"):
            if line == "/tools":
                self._show(_tool_list(context))
            elif line and not line.startswith("/"):
                return context.message(line)
            elif line:
                try:
                    return context.message(None, [_tool_call(context, line)])
                except InputError as error:
                    self._show(str(error))
        if context.party == "agent":
            raise HangUp
        return context.message(STOP)


def _briefing(context: PartyContext) -> str:
    if context.party == "user":
        return scenario_text(context.task.user_scenario)
    return f"{context.policy}\n\nTicket: {context.task.ticket}" if context.suite.rules.solo else context.policy


def _tool_list(context: PartyContext) -> str:
    tools = context.endpoint.tools()
    lines = [
        f"/{tool.name} {json.dumps(dict.fromkeys(tool.parameters, '...'))}\n  {tool.text.description}" for tool in tools
    ]
    return "\n".join(lines) or "You have no tools."


def _tool_call(context: PartyContext, line: str) -> ToolCall:
    name, _, rest = line[1:].partition(" ")
    if name not in (names := [tool.name for tool in context.endpoint.tools()]):
        raise unknown("tool", name, names)
    if not isinstance(arguments := parse_json(rest or "{}", "the arguments"), dict):
        raise InputError("the arguments must be a JSON object")
    return ToolCall(name=name, arguments=arguments)


async def _read_line() -> str | None:
    """None at the end of input. No thread waits for it, since one left waiting would take the next episode's line."""
    line = b""
    while not line.endswith(b"\n"):
        while not select.select([0], [], [], 0)[0]:
            await anyio.sleep(0.05)
        if not (byte := os.read(0, 1)):
            break
        line += byte
    return line.decode(errors="replace").strip() if line else None
