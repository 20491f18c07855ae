"""Our messages to and from OpenAI's chat format."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NoReturn

from servers.core.diff import deeper_than
from servers.core.message import Message, Party, Role, ToolCall, encodable
from servers.core.world import MAX_ARGUMENT_DEPTH

_THINKING_FIELDS = ("reasoning_content", "thinking_blocks", "reasoning_items", "reasoning_details", "extra_content")
_SIGNED_FIELDS = ("provider_specific_fields", "extra_content")
"""Where Gemini signs a tool call: through litellm's own provider, and through its OpenAI-compatible address."""


def to_chat(prompt: str, seen: Sequence[Message], party: Party) -> list[dict[str, Any]]:
    """The conversation as one party's model sees it: its own messages are the assistant's."""
    return [{"role": "system", "content": prompt}, *(_chat_message(message, party) for message in seen)]


def from_chat(reply: Mapping[str, Any], role: Role) -> Message:
    calls = [_tool_call(call, role) for call in reply.get("tool_calls") or []]
    text = reply.get("refusal") or reply.get("content")
    return Message(role=role, content=text, tool_calls=calls or None, thinking=_thinking(reply) or None)


def function_tool(name: str, description: str | None, schema: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def _thinking(reply: Mapping[str, Any]) -> dict[str, Any]:
    """All that a provider wants back with its model's message. litellm nests the fields that it does not know."""
    fields = {**(reply.get("provider_specific_fields") or {}), **reply}
    thinking = _pick(fields, _THINKING_FIELDS)
    if signatures := _pick(fields, ["thought_signatures"]):
        thinking["provider_specific_fields"] = signatures
    if any(signed := [_pick(call, _SIGNED_FIELDS) for call in reply.get("tool_calls") or []]):
        thinking["tool_calls"] = signed
    return thinking


def _pick(fields: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: fields[name] for name in names if fields.get(name)}


def _chat_message(message: Message, party: Party) -> dict[str, Any]:
    text = message.content and encodable(message.content)
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.id, "content": text}
    if message.party != party:
        return {"role": "user", "content": text}
    own: dict[str, Any] = {"role": "assistant", "content": text, **(message.thinking or {})}
    signed: Iterator[Mapping[str, Any]] = chain(own.pop("tool_calls", ()), repeat({}))
    if message.tool_calls:
        own["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
                **next(signed),
            }
            for call in message.tool_calls
        ]
    return own


def _tool_call(call: Mapping[str, Any], role: Role) -> ToolCall:
    text = call["function"].get("arguments") or ""
    try:
        arguments = json.loads(text, parse_constant=_refuse)
    except (ValueError, RecursionError):
        arguments = None
    fits = isinstance(arguments, dict) and not deeper_than(arguments, MAX_ARGUMENT_DEPTH)
    return ToolCall(
        id=call.get("id") or "",
        name=call["function"].get("name") or "",
        arguments=arguments if fits else {},
        requestor=role,
        malformed=None if fits else text,
    )


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")
