"""A model as agent or as user. It is an ordinary MCP client of its party's endpoint."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from client.chat import from_chat, function_tool, to_chat
from client.endings import Outage
from client.models import Chat, ContextOverflow, Model
from client.participant import Participant, Seat, Speaker
from servers.core.message import ROLE, Message


class LLM(Participant):
    model: Model

    def __init__(self, model: Model) -> None:
        self.model = model

    @asynccontextmanager
    async def open(self, seat: Seat) -> AsyncIterator[Speaker]:
        prompt = seat.prompt
        request: dict[str, Any] = {"seed": seat.seed}
        if tools := await seat.tools():
            request["tools"] = [function_tool(tool.name, tool.description, tool.input_schema) for tool in tools]
            request["tool_choice"] = "required" if seat.suite.rules.solo else "auto"
        unanswered: list[Chat] = []

        async def speak(seen: Sequence[Message]) -> Message:
            self.model.traffic.permit()
            chat = to_chat(prompt, seen, seat.party)
            try:
                reply = await self.model.complete(chat, seat.usage, len(unanswered), **request)
            except ContextOverflow as overflow:
                if seat.party == "user":
                    raise Outage(f"the user simulator's {overflow}") from None
                raise
            message = from_chat(reply, ROLE[seat.party])
            unanswered[:] = [] if message.tool_calls or (message.content or "").strip() else [*unanswered, chat]
            return message

        yield speak
        if seat.party == "user" and len(unanswered) > 1:  # its silence was an outage, so a resume must ask it afresh
            for take, chat in enumerate(unanswered):
                self.model.forget(chat, take, **request)
