"""A model as agent or as user. It is an ordinary MCP client of its party's endpoint."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from client.chat_format import from_chat, function_tool, to_chat
from client.endings import Outage
from client.models.model import ContextOverflow, Model
from client.models.replies import Chat
from client.models.through_litellm.setup import load_litellm
from client.participant import Participant, PartyContext, Speaker
from servers.core.message import ROLE, Message, early_end

OPENING = {"role": "user", "content": "(The conversation begins.)"}
"""Stands before the greeting, or alone in solo mode, for a provider that wants the user to speak first."""
_USER_FIRST = ("anthropic", "bedrock", "gemini", "vertex_ai")


class LLM(Participant):
    model: Model

    def __init__(self, model: Model) -> None:
        self.model = model

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        prompt = context.prompt
        request: dict[str, Any] = {"seed": context.seed}
        if tools := await context.tools():
            request["tools"] = [function_tool(tool.name, tool.description, tool.input_schema) for tool in tools]
            request["tool_choice"] = "required" if context.suite.rules.solo and self._can_be_made_to_call() else "auto"
            if self._uses_responses_api(request["tools"]):  # where a tool is strict unless it says otherwise
                for tool in request["tools"]:
                    tool["function"]["strict"] = False
        unanswered: list[Chat] = []

        async def speak(seen: Sequence[Message]) -> Message:
            self.model.limits.budget.permit()
            chat = to_chat(prompt, seen, context.party)
            if "calls_named_twice" in context.suite.quirks:  # tau2-bench also puts the name beside the id
                for call in (call for message in chat for call in message.get("tool_calls") or ()):
                    call["name"] = call["function"]["name"]
            if self._needs_user_first() and (len(chat) == 1 or chat[1]["role"] != "user"):
                chat.insert(1, dict(OPENING))
            try:
                reply = await self.model.complete(chat, context.usage, **request)
            except ContextOverflow as overflow:
                if context.party == "user":
                    raise Outage(f"the user simulator's {overflow}") from None
                raise
            message = from_chat(reply, ROLE[context.party])
            if context.party == "user" and message.finish_reason:
                self.model.forget(chat, **request)
                context.notes.append(problem := early_end("user", message.finish_reason))
                raise Outage(problem)
            unanswered[:] = [] if message.tool_calls or message.spoken.strip() else [*unanswered, chat]
            return message

        yield speak
        if context.party == "user" and len(unanswered) > 1:  # its silence was an outage, so a resume must ask it afresh
            for chat in unanswered:
                self.model.forget(chat, **request)

    def _needs_user_first(self) -> bool:
        return self.model.route[1].startswith(_USER_FIRST) or "claude" in self.model.name

    def _can_be_made_to_call(self) -> bool:
        """Claude refuses `tool_choice: required` while it thinks."""
        arguments = self.model.arguments
        return not ("claude" in self.model.name and (arguments.get("thinking") or arguments.get("reasoning_effort")))

    def _uses_responses_api(self, tools: list[dict[str, Any]]) -> bool:
        """litellm takes that route for some models, and for others only when they both reason and have tools."""
        if self.model.direct:
            return False
        deciding = ("reasoning_effort", "reasoning_summary", "api_base", "base_model")
        arguments = {name: self.model.arguments.get(name) for name in deciding}
        about, _ = load_litellm().main.responses_api_bridge_check(*self.model.route, tools=tools, **arguments)
        return bool(about.get("mode") == "responses")
