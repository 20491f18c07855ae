"""One request to a server that the user named, with the body that litellm would send, and without litellm."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from client.models.cache import Reply
from client.models.direct.named_server import NOT_IN_THE_BODY, NamedServer
from client.models.direct.openai_answers import chat_reply, counts_in
from client.models.direct.plain_http import Answer, HttpFailed, post
from client.models.direct.session import shared_session
from client.models.failures import ModelFailure, RequestFailed
from client.models.prices import Prices
from client.models.replies import Chat, estimated_usage, unreadable_call_in
from client.models.tokens import with_tokens
from servers.core.episode import Usage

_LEADING_REASONING = re.compile(r"<(think|thinking)>(?P<reasoning>.*?)</\1>(?P<content>.*)", re.DOTALL)


async def send(server: NamedServer, chat: Chat, arguments: Mapping[str, Any]) -> Reply:
    """Make one HTTP request. Raises `RequestFailed` unless a whole reply comes back."""
    try:
        answer = await post(
            await shared_session(), server.url, _encoded(_body(server, chat, arguments)), server.headers
        )
        message = chat_reply(answer)
    except HttpFailed as failed:
        if arguments.get("tools") and (unreadable := unreadable_call_in(failed.said)):
            return Reply(message=unreadable, usage=estimated_usage(chat, arguments["tools"]))
        if failed.status == 200:  # a page of HTML, say, from a gateway whose model is starting
            raise RequestFailed(ModelFailure("passing", failed.failure.message)) from None
        raise
    message = with_tokens(_tidied(message, answer.streamed), answer.events)
    return Reply(message=message, usage=_usage(server, answer, arguments))


def _body(server: NamedServer, chat: Chat, arguments: Mapping[str, Any]) -> dict[str, Any]:
    body = {name: value for name, value in arguments.items() if value is not None and name not in NOT_IN_THE_BODY}
    if body.get("stream"):
        body.setdefault("stream_options", {"include_usage": True})
    else:
        body.pop("stream", None)
        body.pop("stream_options", None)
    if not body.get("tools"):  # the user and the judge may have been given the agent's arguments
        body.pop("tool_choice", None)
    elif server.provider == "hosted_vllm" and b'"additionalProperties":false' in _encoded(body["tools"]):
        body["tools"] = _open_schemas(body["tools"])
    messages = [{name: value for name, value in message.items() if value is not None} for message in chat]
    return {**body, **(arguments.get("extra_body") or {}), "model": server.model, "messages": messages}


def _encoded(value: Any) -> bytes:
    """pydantic's encoder is several times as fast as `json.dumps`."""
    try:
        return to_json(value)
    except PydanticSerializationError:  # half of a surrogate pair, which only an escape can hold
        return json.dumps(value).encode()


def _open_schemas(value: Any) -> Any:
    """Without `"additionalProperties": false`, which some versions of vLLM refuse."""
    if isinstance(value, dict):
        kept = (item for item in value.items() if not (item[0] == "additionalProperties" and item[1] is False))
        return {name: _open_schemas(item) for name, item in kept}
    return [_open_schemas(item) for item in value] if isinstance(value, list) else value


def _tidied(message: dict[str, Any], streamed: bool) -> dict[str, Any]:
    """As litellm gives it, with the reasoning apart and the arguments of each call as text."""
    found = _LEADING_REASONING.match(message.get("content", ""))
    if found and not streamed and "reasoning_content" not in message:
        message |= {"content": found["content"], "reasoning_content": found["reasoning"]}
    for function in (call["function"] for call in message.get("tool_calls", ())):
        if not isinstance(function.get("arguments"), str | None):
            function["arguments"] = json.dumps(function["arguments"])
    return message


def _usage(server: NamedServer, answer: Answer, arguments: Mapping[str, Any]) -> Usage:
    """A server that counts no tokens has not said that the request was free."""
    counts = counts_in(answer)
    if not ((tokens := counts.tokens) and tokens.input):
        return Usage(requests=1, cost=None)
    cost = Prices(arguments, server.provider).cost(tokens, [server.model, counts.model])
    return Usage(requests=1, input_tokens=tokens.input, output_tokens=tokens.output, cost=cost)
