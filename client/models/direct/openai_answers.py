"""The reply in an answer of OpenAI's Chat Completions or Responses API, whole or streamed, as plain JSON."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from client.keys import hide_remembered_in, redact
from client.models.direct.plain_http import Answer, HttpFailed
from client.models.failures import BROKEN_OFF, ModelFailure
from client.models.prices import Prices
from client.models.proxy.reading import Reading
from servers.core.episode import Usage
from servers.core.message import ENDED_EARLY

_TEXTS = ("content", "refusal", "reasoning_content")
_SYNONYMS = {
    **dict.fromkeys(("max_tokens", "model_length", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filtered", "sensitive", "safety", "guardrail_intervened"), "content_filter"),
}
"""Finish reasons that gateways pass on from other providers."""
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def chat_reply(answer: Answer) -> dict[str, Any]:
    """Raises `HttpFailed` unless the answer holds a whole reply."""
    return _reply(answer, _streamed_chat if answer.streamed else _whole_chat, "Chat Completions")


def responses_reply(answer: Answer) -> dict[str, Any]:
    """The same for the Responses API. The message is in the chat format."""
    return _reply(answer, _response, "Responses")


def usage_in(answer: Answer, prices: Prices, model: str | None = None) -> Usage:
    """The last counts that an answer gives. They are priced as the model that it names, or else as `model`."""
    reading = counts_in(answer)
    tokens, cost = reading.tokens, reading.stated_cost
    if not tokens:
        return Usage(requests=1, cost=cost)
    cost = prices.cost(tokens, filter(None, [reading.model, model])) if cost is None else cost
    return Usage(requests=1, input_tokens=tokens.input, output_tokens=tokens.output, cost=cost)


def counts_in(answer: Answer) -> Reading:
    reading = Reading(200, {})
    for event in answer.events:
        holder = event if _field(event, "usage") else _field(event, "response")
        if counts := _field(holder, "usage"):
            reading.read_event({"usage": counts, "model": _field(holder, "model")})
    return reading


def raise_if_error(answer: Answer) -> None:
    """A stream has sent its status before it fails, and some gateways give 200 to any answer."""
    for event in answer.events:
        error = _field(event, "error") or _field(_field(event, "response"), "error")
        if error := error or (_field(event, "type") == "error" and event):
            code = _field(error, "code")
            status = code if isinstance(code, int) and 400 <= code < 600 else 500
            said = json.dumps(error)
            raise HttpFailed(ModelFailure.of_answer(status, {}, said), status, said=said)


def _reply(answer: Answer, read: Callable[[Answer], tuple[dict[str, Any], Any]], api: str) -> dict[str, Any]:
    raise_if_error(answer)
    try:
        message, reason = read(answer)
        message = {**message, "role": "assistant", **_texts(message)}
        if not all(isinstance(call["function"].get("name"), str | None) for call in message.get("tool_calls") or ()):
            raise TypeError
        reason = "refusal" if message.get("refusal") else _SYNONYMS.get(str(reason).lower(), str(reason).lower())
        message["finish_reason"] = reason if reason in ENDED_EARLY else None
    except (LookupError, TypeError, AttributeError):
        start = redact(json.dumps(answer.events[:1]))[1:-1][:200]
        raise HttpFailed(ModelFailure("rejected", f"the answer is not in the {api} format: {start}"), 200) from None
    if reason in BROKEN_OFF:
        raise HttpFailed(ModelFailure("passing", f"the reply was broken off (finish_reason: {reason})"), 500)
    return {name: hide_remembered_in(value) for name, value in message.items() if value is not None}


def _whole_chat(answer: Answer) -> tuple[dict[str, Any], Any]:
    choice = answer.events[0]["choices"][0]
    return choice["message"], choice.get("finish_reason")


def _streamed_chat(answer: Answer) -> tuple[dict[str, Any], Any]:
    choices = [choice for event in answer.events for choice in event.get("choices") or [] if not choice.get("index")]
    reason = next((choice["finish_reason"] for choice in reversed(choices) if choice.get("finish_reason")), None)
    if not (reason or answer.done):
        raise _cut_short()
    if not choices:
        raise LookupError
    deltas = [choice.get("delta") or {} for choice in choices]
    texts = [_texts(delta) for delta in deltas]
    given = {name: [text for each in texts if (text := each[name]) is not None] for name in _TEXTS}
    message: dict[str, Any] = {name: "".join(pieces) for name, pieces in given.items() if pieces}
    message["reasoning_details"] = [part for delta in deltas for part in delta.get("reasoning_details") or []] or None
    calls: dict[object, dict[str, Any]] = {}
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls") or []):
        empty = {"id": piece.get("id"), "type": "function", "function": {"name": "", "arguments": ""}}
        call = calls.setdefault(piece.get("index", piece.get("id")), empty)
        if piece.get("extra_content"):  # Gemini's signature
            call["extra_content"] = piece["extra_content"]
        function, part = call["function"], piece.get("function") or {}
        function["name"] = function["name"] or part.get("name") or ""
        function["arguments"] += part.get("arguments") or ""
    return message | {"tool_calls": list(calls.values()) or None}, reason


def _response(answer: Answer) -> tuple[dict[str, Any], Any]:
    """The reply is what was said after the last tool call, apart from commentary."""
    ends = [event["response"] for event in answer.events if event.get("type") in _LAST_EVENTS]
    if answer.streamed and not ends:
        raise _cut_short()
    response = ends[-1] if answer.streamed else answer.events[0]
    items = (response.get("output") or _streamed_items(answer)) if answer.streamed else response["output"]
    said: list[list[Any]] = []
    calls = []
    for item in items:
        kind = item.get("type", "message")
        if kind == "message" and item.get("phase") != "commentary":
            said.append(item["content"])
        elif kind.endswith("_call"):
            said.clear()
        if kind == "function_call":
            function = {"name": item["name"], "arguments": item.get("arguments")}
            calls.append({"id": item.get("call_id"), "type": "function", "function": function})
    refusal = "".join(_field(part, "refusal") or "" for parts in said for part in parts)
    message = {"content": "\n\n".join(map(_text, said)) or None, "refusal": refusal, "tool_calls": calls or None}
    if response.get("status") in ("failed", "cancelled", "queued", "in_progress"):
        return message, "error"
    reason = _field(response.get("incomplete_details"), "reason")
    return message, "length" if reason == "max_output_tokens" else reason


def _streamed_items(answer: Answer) -> list[Any]:
    """For a server whose last event does not repeat the output."""
    items = [event["item"] for event in answer.events if event.get("type") == "response.output_item.done"]
    pieces = [event["delta"] for event in answer.events if event.get("type") == "response.output_text.delta"]
    return items or [{"content": "".join(pieces)}]


def _texts(message: Mapping[str, Any]) -> dict[str, str | None]:
    """Empty content is kept, to go back to the model as it came. vLLM says `reasoning` for `reasoning_content`."""
    content, reasoning = message.get("content"), message.get("reasoning_content") or message.get("reasoning")
    return {
        "content": None if content is None else _text(content),
        "refusal": _text(message.get("refusal")) or None,
        "reasoning_content": reasoning if reasoning and isinstance(reasoning, str) else None,
    }


def _text(content: Any) -> str:
    """Content is a text, or a list of parts."""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content or [])


def _cut_short() -> HttpFailed:
    return HttpFailed(ModelFailure("passing", "the stream ended before the reply did"))


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else None
