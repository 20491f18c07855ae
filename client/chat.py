"""Our messages to and from OpenAI's chat format."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from servers.core.diff import deeper_than
from servers.core.message import Message, Party, Role, ToolCall
from servers.core.world import MAX_ARGUMENT_DEPTH

_THINKING_FIELDS = ("reasoning_content", "thinking_blocks", "reasoning_items")


def to_chat(prompt: str, seen: Sequence[Message], party: Party) -> list[dict[str, Any]]:
    """The conversation as one party's model sees it: its own messages are the assistant's."""
    return [{"role": "system", "content": prompt}, *(_chat_message(message, party) for message in seen)]


def from_chat(reply: Mapping[str, Any], role: Role) -> Message:
    calls = [_tool_call(call, role) for call in reply.get("tool_calls") or []]
    thinking = {name: reply[name] for name in _THINKING_FIELDS if reply.get(name)}
    return Message(role=role, content=reply.get("content"), tool_calls=calls or None, thinking=thinking or None)


def function_tool(name: str, description: str | None, schema: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def _chat_message(message: Message, party: Party) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.id, "content": message.content}
    if message.party != party:
        return {"role": "user", "content": message.content}
    own: dict[str, Any] = {"role": "assistant", "content": message.content, **(message.thinking or {})}
    if message.tool_calls:
        own["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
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
