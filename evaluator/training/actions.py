"""What a policy under training may answer with, read as a message of the agent's."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

from client.chat_format import TOKENS, from_chat
from client.models.tokens import tokens_in
from servers.core.errors import InputError, validating
from servers.core.message import Message

Action = str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | BaseModel
"""Text for the user, a tool call, a list of calls, or a chat-format message, choice or completion (a dict or an SDK's
object)."""


class _Function(BaseModel):
    name: str
    arguments: str = "{}"

    @field_validator("arguments", mode="before")
    @classmethod
    def _as_text(cls, arguments: Any) -> str:
        try:
            return arguments if isinstance(arguments, str) else json.dumps(arguments)
        except (TypeError, RecursionError) as error:
            raise ValueError(error) from None


class _Call(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str | None = None
    function: _Function

    @model_validator(mode="before")
    @classmethod
    def _may_be_flat(cls, call: Any) -> Any:
        return {"id": call.get("id"), "function": call} if isinstance(call, Mapping) and "name" in call else call


class _WithTokens(BaseModel):
    model_config = ConfigDict(extra="allow")

    logprobs: dict[str, JsonValue] | None = None
    prompt_token_ids: list[int] | None = None
    token_ids: list[int] | None = None

    @field_validator("logprobs", mode="before")
    @classmethod
    def _may_be_a_list(cls, logprobs: Any) -> Any:
        return {"content": logprobs} if isinstance(logprobs, list) else logprobs


class _Reply(_WithTokens):
    role: Literal["assistant"] = "assistant"
    content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(_WithTokens):
    message: _Reply
    finish_reason: str | None = None
    provider_specific_fields: _WithTokens | None = None


class _Completion(_WithTokens):
    choices: list[_Choice] = Field(min_length=1, max_length=1)


def read_action(action: Action) -> Message:
    """Arguments that are not JSON are the policy's mistake, and fail as a call. A wrong shape is the caller's."""
    fields: Any = action.model_dump(exclude_none=True) if isinstance(action, BaseModel) else action
    if isinstance(fields, str):
        fields = {"content": fields}
    elif isinstance(fields, list | tuple):
        fields = {"tool_calls": [call.model_dump() if isinstance(call, BaseModel) else call for call in fields]}
    elif not isinstance(fields, Mapping):
        raise InputError(f"a step takes text, a chat message or tool calls, not {type(action).__name__}")
    elif not fields.keys() & {"role", "content", "tool_calls", "message", "choices"}:
        fields = {"tool_calls": [fields]} | {name: fields[name] for name in fields.keys() & _WithTokens.model_fields}
    with validating("not a chat message or a tool call: "):
        return from_chat(_reply_in(fields), "assistant")


def _reply_in(fields: Mapping[str, Any]) -> dict[str, Any]:
    if "choices" not in fields and "message" not in fields:
        reply = _Reply.model_validate(fields).model_dump()
        return reply | {TOKENS: tokens_in([reply]) or None}
    completion = _Completion.model_validate(fields if "choices" in fields else {"choices": [fields]}).model_dump()
    [choice] = completion["choices"]
    choice["index"] = 0  # it may have been picked from several
    reply = {**choice["message"], "finish_reason": choice["finish_reason"]}
    return reply | {TOKENS: tokens_in([completion]) or None}
