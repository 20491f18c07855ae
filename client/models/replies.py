"""What a provider's answer says of its model's reply: why it ended early, or that it held a call nobody could read."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from servers.core.episode import Usage
from servers.core.message import ENDED_EARLY

Chat = Sequence[Mapping[str, Any]]
"""Messages in OpenAI's chat format."""

UNREADABLE_CALL = "unreadable_call"
"""The name given to a tool call that the provider, or Python, could not parse."""

_UNREADABLE = re.compile(
    r"MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS"  # Gemini
    r"|tool_use_failed"  # Groq
    r"|malformed_tool_use|invalid sequence as part of ToolUse"  # Bedrock
    r"|error parsing tool call"  # Ollama
    r"|Exceeds the limit \(\d+ digits\)|maximum recursion depth exceeded while decoding a JSON"  # Python
)
_EMPTY = re.compile(r"Unknown items in responses API response: \[(\]|ResponseReasoningItem)")
"""How litellm refuses a reply of the Responses API that holds nothing, or only reasoning."""


def message_of(choice: Any, body: object) -> dict[str, Any]:
    """The message of one of litellm's choices, with a `finish_reason` if it ended early.

    `body` is the provider's own answer. litellm leaves out Bedrock's stop reason and the Responses API's refusals.
    """
    message: dict[str, Any] = choice.message.model_dump(exclude_none=True)
    fields = (getattr(choice, "provider_specific_fields", None) or {}) | message.get("provider_specific_fields", {})
    reason = fields.get("native_finish_reason") or fields.get("stop_reason")
    if not message.get("tool_calls"):
        answer = _parsed(body)
        if found := _UNREADABLE.search(str(reason or answer.get("stopReason"))):
            return message | _with_unreadable_call(found[0])
        if refusal := "".join(_refusals(answer)):
            message["refusal"] = refusal
    if message.get("refusal") or reason == "refusal":
        message["finish_reason"] = "refusal"
    elif choice.finish_reason in ENDED_EARLY:
        message["finish_reason"] = choice.finish_reason
    return message


def message_behind(error: BaseException | None, has_tools: bool) -> dict[str, Any] | None:
    """The model's message, if this failure of a request only says that it was empty or held a badly written call."""
    if error is None:
        return None
    said = f"{str(error).partition('Traceback')[0]} {getattr(error, 'code', '')} {getattr(error, 'body', '')}"
    if has_tools and (message := unreadable_call_in(said)):
        return message
    return {"role": "assistant"} if _EMPTY.search(said) else message_behind(error.__context__, has_tools)


def unreadable_call_in(error: str) -> dict[str, Any] | None:
    """The model's message, if the text of an error says that it held a badly written call."""
    found = _UNREADABLE.search(error)
    return _with_unreadable_call(found[0]) if found else None


def estimated_usage(chat: Chat, tools: object) -> Usage:
    """For a reply that came as an error, without its counts. Only the prompt is known, at four characters a token."""
    tokens = len(json.dumps([chat, tools])) // 4
    return Usage(requests=1, input_tokens=tokens)


def _with_unreadable_call(cause: str) -> dict[str, Any]:
    return {"role": "assistant", "tool_calls": [{"function": {"name": UNREADABLE_CALL, "arguments": cause}}]}


def _parsed(body: object) -> dict[str, Any]:
    try:
        answer = json.loads(body) if isinstance(body, str) else body
    except (ValueError, RecursionError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _refusals(answer: dict[str, Any]) -> Iterator[str]:
    if answer.get("object") == "response":
        for item in answer.get("output") or []:
            yield from (part["refusal"] for part in item.get("content") or [] if part.get("type") == "refusal")
