"""One request to a model through litellm, and what litellm knows of a model's prices."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from client.keys import hide_remembered_in
from client.models.cache import Reply
from client.models.failures import BROKEN_OFF, ModelFailure, RequestFailed
from client.models.replies import Chat, estimated_usage, message_behind, message_of
from client.models.through_litellm.setup import cost_of, load_litellm, unlogged
from client.models.tokens import with_tokens
from servers.core.episode import Usage

_Answer = tuple[Any, object, list[dict[str, Any]]]
"""litellm's response, the provider's own answer, which only litellm's record of the call holds, and the answer or its
chunks in the chat format."""

_DEFAULTS = {"drop_params": True, "enable_prompt_caching": True, "num_retries": 0}
"""With `num_retries` at 0, neither litellm nor OpenAI's client tries again."""


async def send(name: str, chat: Chat, arguments: Mapping[str, Any]) -> Reply:
    """Make one HTTP request. Raises `RequestFailed` unless a whole reply comes back."""
    try:
        with unlogged():
            response, body, pieces = await (_streamed if arguments.get("stream") else _whole)(name, chat, arguments)
    except Exception as error:
        if message := message_behind(error, bool(arguments.get("tools"))):
            return Reply(message=message, usage=estimated_usage(chat, arguments.get("tools")))
        raise RequestFailed(ModelFailure.of(error)) from None
    if not (response and response.choices):
        raise RequestFailed(ModelFailure("passing", "the answer holds no complete message"))
    choice = response.choices[0]
    extras = getattr(choice, "provider_specific_fields", None) or {}
    if (reason := str(extras.get("native_finish_reason")).lower()) in BROKEN_OFF:  # litellm says `stop`
        said = f"the provider broke off its reply (finish_reason: {reason}) {extras.get('error') or ''}"
        raise RequestFailed(ModelFailure.of_answer(502, {}, said))
    message = message_of(choice, body)
    return Reply(message=with_tokens(hide_remembered_in(message), pieces), usage=_usage(response))


def listed_prices(model: str, provider: str) -> Mapping[str, Any]:
    """The model's entry in litellm's table. For a new model of a known family, litellm makes up prices of 0."""
    litellm = load_litellm()
    try:
        entry: Mapping[str, Any] = litellm.model_cost[litellm.get_model_info(model, provider)["key"]]
    except Exception:
        return {}
    return {**(entry.get("tiered_pricing") or [{}])[0], **entry}


async def _whole(name: str, chat: Chat, arguments: Mapping[str, Any]) -> _Answer:
    litellm = load_litellm()
    given = {**_DEFAULTS, "litellm_call_id": str(uuid4()), **arguments, "model": name, "messages": chat}
    record, given = litellm.utils.function_setup("acompletion", litellm.utils.Rules(), datetime.now(), **given)
    response = await litellm.acompletion(**given, litellm_logging_obj=record)
    pieces = [response.model_dump(include={"choices", "prompt_token_ids"}, warnings=False)] if response else []
    return response, record.model_call_details.get("original_response"), pieces


async def _streamed(name: str, chat: Chat, arguments: Mapping[str, Any]) -> _Answer:
    """Like `_whole`, with the pieces of the reply joined. The response is None if the stream ended before the reply."""
    litellm = load_litellm()
    stream = await litellm.acompletion(
        name, chat, **{**_DEFAULTS, "stream_options": {"include_usage": True}, **arguments}
    )
    events = _overheard(stream.completion_stream)
    chunks = [chunk async for chunk in stream]
    if not (stream.received_finish_reason or stream.intermittent_finish_reason):
        return None, None, []
    response = litellm.stream_chunk_builder(chunks, messages=chat, logging_obj=stream.logging_obj)
    if not any(getattr(chunk, "usage", None) for chunk in stream.chunks):
        response.usage = None  # which litellm has only guessed
    reasons = [choice.get("finish_reason") for event in events for choice in event.get("choices") or []]
    reason = next(filter(None, reasons), stream.received_finish_reason)
    response.choices[0].provider_specific_fields = {"native_finish_reason": reason}
    pieces = [event for event in events if "choices" in event] or [chunk.model_dump(warnings=False) for chunk in chunks]
    return response, events[-1].get("response") if events else None, pieces


def _overheard(pieces: Any) -> list[dict[str, Any]]:
    """A list that fills with the provider's own events as litellm parses them, and so loses their finish reasons."""
    events: list[dict[str, Any]] = []
    if parse := getattr(pieces, "chunk_parser", None):

        def keep_and_parse(chunk: Any) -> Any:
            events.append(chunk.model_dump() if isinstance(chunk, BaseModel) else chunk)
            return parse(chunk)

        pieces.chunk_parser = keep_and_parse
    return events


def _usage(response: Any) -> Usage:
    """A server that counts no tokens has not said that the request was free."""
    tokens = getattr(response, "usage", None)
    if not (tokens and tokens.prompt_tokens):
        return Usage(requests=1, cost=None)
    cost = cost_of(response)
    return Usage(requests=1, input_tokens=tokens.prompt_tokens, output_tokens=tokens.completion_tokens or 0, cost=cost)
