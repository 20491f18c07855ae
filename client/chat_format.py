"""Our messages to and from OpenAI's chat format."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NoReturn, get_args

from servers.core.message import FinishReason, Message, Party, Role, ToolCall, encodable
from servers.core.state.diff import deeper_than
from servers.core.world import MAX_ARGUMENT_DEPTH

TOKENS = "sampled_tokens"
"""The field of a reply under which we keep what its server said of its tokens."""
_THINKING_FIELDS = ("reasoning_content", "thinking_blocks", "reasoning_items", "reasoning_details", "extra_content")
_SIGNED_FIELDS = ("provider_specific_fields", "extra_content")
"""Where Gemini signs a tool call: through litellm's own provider, and through its OpenAI-compatible address."""
_REPLAY = "openai_responses_replay"
"""litellm's record of a reply's items on the Responses API. It is used only if the text and the calls are unchanged."""
_WANTED_BACK = ("thought_signatures", "phase", "tool_search_items", _REPLAY)
"""A provider that sets one of these takes `provider_specific_fields` back. Others may refuse the field."""
_NOT_IN_A_NAME = re.compile(r"[^\w-]", re.ASCII)
_LONGEST_NAME = 64


def to_chat(prompt: str, seen: Sequence[Message], party: Party) -> list[dict[str, Any]]:
    """The conversation as one party's model sees it: its own messages are the assistant's."""
    return [{"role": "system", "content": prompt}, *(_chat_message(message, party) for message in seen)]


def from_chat(reply: Mapping[str, Any], role: Role) -> Message:
    calls = [_tool_call(call, role) for call in reply.get("tool_calls") or []]
    text, thinking = reply.get("refusal") or reply.get("content"), _thinking(reply, calls)
    if (answer := _final_answer(reply)) and answer != text:
        text, thinking["content"] = answer, text
    reason = reply.get("finish_reason") if reply.get("finish_reason") in get_args(FinishReason) else None
    tokens = reply.get(TOKENS) if role == "assistant" else None  # a user's model may have the agent's arguments
    return Message(
        role=role,
        content=text,
        tool_calls=calls or None,
        thinking=thinking or None,
        finish_reason=reason,
        tokens=tokens,
    )


def function_tool(name: str, description: str | None, schema: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def _final_answer(reply: Mapping[str, Any]) -> str:
    """On the Responses API a reply can be several messages, which litellm joins. Some are only commentary."""
    replay = (reply.get("provider_specific_fields") or {}).get(_REPLAY) or {}
    text, answers = reply.get("content") or "", []
    for item in replay.get("items", []):
        length = sum(item.get("parts", []))
        if length and item.get("phase") != "commentary":
            answers.append(text[:length])
        text = text[length:]
    return "\n\n".join(answers)


def _thinking(reply: Mapping[str, Any], calls: Sequence[ToolCall]) -> dict[str, Any]:
    """All that a provider wants back with its model's message. litellm nests the fields that it does not know."""
    nested, written = reply.get("provider_specific_fields") or {}, reply.get("tool_calls") or []
    thinking = _pick({**nested, **reply}, _THINKING_FIELDS)
    if _pick(nested, _WANTED_BACK):
        thinking["provider_specific_fields"] = nested
    exact = _REPLAY in nested and all(call.malformed is None for call in calls)
    if any(signed := [_pick(call, (*_SIGNED_FIELDS, "function") if exact else _SIGNED_FIELDS) for call in written]):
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
    own["content"] = own["content"] and encodable(own["content"])
    signed: Iterator[Mapping[str, Any]] = chain(own.pop("tool_calls", ()), repeat({}))
    if message.tool_calls:
        own["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": _valid_name(call.name), "arguments": json.dumps(call.arguments)},
                **next(signed),
            }
            for call in message.tool_calls
        ]
    return own


def _valid_name(name: str) -> str:
    """Providers refuse a history with a name that no tool could have, even if their own model made it up."""
    return _NOT_IN_A_NAME.sub("_", name[:_LONGEST_NAME]) or "_"


def _tool_call(call: Mapping[str, Any], role: Role) -> ToolCall:
    text = call["function"].get("arguments") or ""
    try:
        arguments = json.loads(text.strip() or "{}", parse_constant=_refuse)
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
