"""What a policy under training may answer with, read as a message of the agent's."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from client.chat_format import from_chat
from servers.core.errors import InputError, validating
from servers.core.message import Message

Action = str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | BaseModel
"""Text for the user, a chat-format message (a dict or an SDK's object), a tool call, or a list of calls."""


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


class _Reply(BaseModel):
    model_config = ConfigDict(extra="allow")

    role: Literal["assistant"] = "assistant"
    content: str | None = None
    tool_calls: list[_Call] | None = None


def read_action(action: Action) -> Message:
    """Arguments that are not JSON are the policy's mistake, and fail as a call. A wrong shape is the caller's."""
    fields: Any = action.model_dump(exclude_none=True) if isinstance(action, BaseModel) else action
    if isinstance(fields, str):
        fields = {"content": fields}
    elif isinstance(fields, list | tuple):
        fields = {"tool_calls": [call.model_dump() if isinstance(call, BaseModel) else call for call in fields]}
    elif not isinstance(fields, Mapping):
        raise InputError(f"a step takes text, a chat message or tool calls, not {type(action).__name__}")
    elif not fields.keys() & _Reply.model_fields.keys():
        fields = {"tool_calls": [fields]}
    with validating("not a chat message or a tool call: "):
        return from_chat(_Reply.model_validate(fields).model_dump(), "assistant")
