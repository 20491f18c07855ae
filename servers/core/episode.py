"""The saved record of one conversation: enough to grade it again without the agent."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from servers.core.message import Message, Party, StressKind
from servers.core.state.diff import Change
from servers.core.state.store import Snapshot

Ending = Literal[
    "user_stop",
    "agent_stop",
    "transfer",
    "max_steps",
    "too_many_errors",
    "timeout",
    "context_window_exceeded",
    "agent_error",
    "user_error",
    "unexpected_error",
    "infrastructure_error",
]
FINISHED: frozenset[Ending] = frozenset({"user_stop", "agent_stop", "transfer"})
"""The endings after which the outcome is checked. `infrastructure_error` has no reward, and the rest score 0."""
NO_CALLS = "no tool call of the agent's reached the server"
"""The note on an episode in which the agent may never have seen its tools."""
LATE_CALLS = "a tool call came too late for its own episode, and was refused"
UNPLACED_CALLS = "a tool call named no episode while several could be under way, and was refused"
"""The notes on the episodes that were under way when the fixed URL refused a call."""
NO_SANDBOX = "the agent had no sandbox"
"""The start of the note on an episode that was played where the run's sandbox could not be had."""


def episode_id(task_id: str, trial: int) -> str:
    return f"{task_id}.{trial}"


class Call(BaseModel):
    """An entry of the server's log."""

    by: Party
    tool: str
    args: dict[str, Any]
    output: str
    error: bool = False
    refused: bool = False
    """Declined without the error flag; see `SoftRefusal`."""
    changes: list[Change] = Field(default_factory=list)
    seconds: float | None = None
    """How long the tool took. None where the call was not timed, as in a replay."""
    at: str | None = None
    """When a call to your own server ended, by which grading knows that server's timestamps."""
    stress: StressKind | None = None
    """The kind of `--stress` that hit it. The fields above still tell what the server did."""
    shown: str | None = None
    """What the agent was given in place of `output`, if that was lost or had text planted in it."""
    about: str | None = None
    """The tool that the planted text asks for, or that a distractor imitates."""

    @property
    def ran(self) -> bool:
        """Whether it reached the server's own tools."""
        return self.stress not in ("unavailable", "distractors")

    @property
    def ok(self) -> bool:
        return self.ran and not (self.error or self.refused)

    @property
    def output_shown(self) -> str:
        return self.output if self.shown is None else self.shown

    @property
    def error_shown(self) -> bool:
        return self.error or self.stress == "lost_reply"

    def marked_like(self, other: "Call") -> "Call":
        """Give this call, which is `other` played again, the marks of the stress that hit it the first time."""
        self.stress, self.shown, self.about = other.stress, other.shown, other.about
        return self

    def __eq__(self, other: object) -> bool:
        """A call that is played again is the same call, however long it takes."""
        return isinstance(other, Call) and vars(self) | {"seconds": None} == vars(other) | {"seconds": None}


class Usage(BaseModel):
    """What one party's model used."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars. None when any request had no known price."""

    def add(self, other: "Usage") -> None:
        self.requests += other.requests
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        self.cost = None if self.cost is None or other.cost is None else self.cost + other.cost


class ModelRequest(BaseModel):
    """A request that an attached agent sent to its model through our proxy. Nothing of its content is kept."""

    status: int | None = None
    """None if no answer came."""
    seconds: float
    failure: str | None = None
    """The kind of failure, if it failed."""
    usage: Usage = Field(default_factory=Usage)


class TurnTime(BaseModel):
    """How long one party took to answer the other, with all the tool calls that it made on the way."""

    by: Party
    seconds: float
    last_message: int | None = None
    """The position of its last message in the turn, if it sent any."""


class Judgement(BaseModel):
    """A judge's answer on one natural-language assertion."""

    assertion: str
    met: bool
    reason: str = ""


class Origin(BaseModel):
    """Where an episode was forked from."""

    run: str
    episode: str
    turn: int
    """The first that was played anew."""


class Episode(BaseModel):
    id: str
    task_id: str
    trial: int = 0
    seed: int | None = None
    forked_from: Origin | None = None
    ending: Ending
    problem: str | None = None
    """What went wrong, for an ending that is somebody's fault."""
    messages: list[Message] = Field(default_factory=list)
    unheard: bool = False
    """True for a World that was served alone, which logs the calls and hears nothing that is said."""
    calls: list[Call] = Field(default_factory=list)
    changes: Snapshot = Field(default_factory=dict)
    """The records that differ from the task's starting state."""
    judgements: list[Judgement] | None = None
    agent_usage: Usage = Field(default_factory=Usage)
    attached: bool = False
    """The agent had its own loop and MCP client, so any model requests in `agent_usage` were its own."""
    model_requests: list[ModelRequest] = Field(default_factory=list)
    user_usage: Usage = Field(default_factory=Usage)
    judge_usage: Usage = Field(default_factory=Usage)
    tool_usage: Usage = Field(default_factory=Usage)
    """Of the models that tools call, such as for embeddings."""
    notes: list[str] = Field(default_factory=list)
    """What happened beside the conversation, such as a nudge after an empty reply."""
    agent_output: str | None = None
    """The end of what the agent's process printed."""
    started: str | None = None
    seconds: float = 0.0
    turn_times: list[TurnTime] = Field(default_factory=list)
