"""The messages of a conversation, in the form that task files and results files use."""

import re
from typing import Any, Literal

from pydantic import BaseModel

Party = Literal["agent", "user"]
Role = Literal["assistant", "user"]
"""How files name the two parties."""
FinishReason = Literal["length", "content_filter", "refusal"]
StressKind = Literal["unavailable", "lost_reply", "slow", "distractors", "planted"]

PARTY: dict[str, Party] = {"assistant": "agent", "user": "user"}
ROLE: dict[Party, Role] = {"agent": "assistant", "user": "user"}
ENDED_EARLY: dict[FinishReason, str] = {
    "length": "was cut off at the token limit (finish_reason: length)",
    "content_filter": "was stopped by the provider's content filter (finish_reason: content_filter)",
    "refusal": "was a refusal by its model",
}

_REASONING_TAG = re.compile(r"<(/?)(?:\w+:)?(?:think|thinking|thought|reasoning)>|\[(/?)THINK\]|◁(/?)think▷")


class ToolCall(BaseModel):
    id: str = ""
    name: str
    arguments: dict[str, Any]
    requestor: Role = "assistant"
    malformed: str | None = None
    """What a model sent as arguments, if that was not a JSON object. Such a call fails without reaching the server."""


class Tokens(BaseModel):
    """What a model's server said of the tokens of one reply, in its own terms."""

    logprobs: dict[str, list[Any]] | None = None
    prompt_token_ids: list[int] | None = None
    token_ids: list[int] | None = None


class Message(BaseModel):
    role: Literal["assistant", "user", "tool"]
    content: str | None = None
    tool_calls: list[ToolCall] | None = None
    thinking: dict[str, Any] | None = None
    """A model's reasoning, in its provider's form. It goes back to that model and to nobody else."""
    finish_reason: FinishReason | None = None
    """Why a model's reply ended before the model had finished, if it did."""
    tokens: Tokens | None = None
    """Kept for training, and never sent to a model."""
    nudges: int = 0
    """How often its party was nudged, after an empty reply, before it sent this."""

    id: str | None = None
    """On a tool result: the id of the call it answers."""
    requestor: Role = "assistant"
    error: bool = False
    call: int | None = None
    """On a tool result: the call's position in the server's log."""
    stress: StressKind | None = None
    """On a tool result: the stress that hit the call."""

    @property
    def party(self) -> Party:
        """Who sent it or, for a tool result, who gets it."""
        return PARTY[self.requestor if self.role == "tool" else self.role]

    @property
    def is_speech(self) -> bool:
        """Whether it goes to the other party."""
        return self.role != "tool" and not self.tool_calls

    @property
    def is_injected_error(self) -> bool:
        return self.stress in ("unavailable", "lost_reply")

    @property
    def spoken(self) -> str:
        """Its text, without any reasoning that a model left in it."""
        text = self.content or ""
        return text if self.role == "tool" else without_reasoning(text)

    def with_reasoning_apart(self) -> "Message":
        """Its text as it was written moves to `thinking`, so that only its own model reads that again."""
        if (spoken := self.spoken) == (self.content or ""):
            return self
        thinking = {"content": self.content, **(self.thinking or {})}
        return self.model_copy(update={"content": spoken or None, "thinking": thinking})


def early_end(role: str, reason: FinishReason) -> str:
    return f"a reply of the {role} {ENDED_EARLY[reason]}"


def without_reasoning(text: str) -> str:
    """Drop what stands between tags such as `<think>` and `</think>`.

    Many chat templates write the opening tag themselves, so a closing tag alone ends reasoning that began with the
    text. An opening tag alone begins reasoning that was cut off.
    """
    if not ("<" in text or "THINK]" in text or "◁" in text):  # far quicker than the search, and true of most text
        return text
    kept: list[str] = []
    start: int | None = 0  # None inside reasoning
    for tag in _REASONING_TAG.finditer(text):
        closes = any(tag.groups())
        if start is not None and closes:
            kept.clear()
        elif start is not None:
            kept.append(text[start : tag.start()])
        start = tag.end() if closes else None
    return text if start == 0 else "".join([*kept, "" if start is None else text[start:]]).strip()


def encodable(text: str) -> str:
    """With `?` for half of a surrogate pair, which a model can write as an escape but which UTF-8 cannot carry."""
    return text if text.isascii() else text.encode(errors="replace").decode()
