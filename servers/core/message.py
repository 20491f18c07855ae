"""The messages of a conversation, in the form that task files and results files use."""

from typing import Any, Literal

from pydantic import BaseModel

Party = Literal["agent", "user"]
Role = Literal["assistant", "user"]
"""How files name the two parties."""

PARTY: dict[str, Party] = {"assistant": "agent", "user": "user"}
ROLE: dict[Party, Role] = {"agent": "assistant", "user": "user"}


class ToolCall(BaseModel):
    id: str = ""
    name: str
    arguments: dict[str, Any]
    requestor: Role = "assistant"
    malformed: str | None = None
    """What a model sent as arguments, if that was not a JSON object. Such a call fails without reaching the server."""


class Message(BaseModel):
    role: Literal["assistant", "user", "tool"]
    content: str | None = None
    tool_calls: list[ToolCall] | None = None
    thinking: dict[str, Any] | None = None
    """A model's reasoning, in its provider's form. It goes back to that model and to nobody else."""

    id: str | None = None
    """On a tool result: the id of the call it answers."""
    requestor: Role = "assistant"
    error: bool = False
    call: int | None = None
    """On a tool result: the call's position in the server's log."""

    @property
    def party(self) -> Party:
        """Who sent it or, for a tool result, who gets it."""
        return PARTY[self.requestor if self.role == "tool" else self.role]

    @property
    def is_speech(self) -> bool:
        """Whether it goes to the other party."""
        return self.role != "tool" and not self.tool_calls


def encodable(text: str) -> str:
    """With `?` for half of a surrogate pair, which a model can write as an escape but which UTF-8 cannot carry."""
    return text if text.isascii() else text.encode(errors="replace").decode()
