"""What a suite has when its tools run in another process, such as a team's own MCP server.

Its Worlds run no tool. They mirror the other process's state and log, so that grading needs nothing else.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from pydantic import BaseModel, Field

from servers.core.episode import Call, Episode
from servers.core.errors import InputError
from servers.core.message import Party
from servers.core.state.store import Snapshot
from servers.core.task import Task
from servers.core.tools import Kind, Tool, ToolText

if TYPE_CHECKING:
    from servers.core.serving.backend import Runner
    from servers.core.suite import Suite


class Solved(BaseModel):
    """What came of playing a task's reference actions on the server."""

    start: Snapshot = Field(default_factory=dict)
    """The records in which the task's starting state differs from the suite's database."""
    calls: list[Call] = Field(default_factory=list)
    """One for each action."""
    target: Snapshot = Field(default_factory=dict)
    """The records that the actions left different from the start."""


class Briefing(NamedTuple):
    """What the parties are told and shown on one task, where the server decides that."""

    policy: str
    agents_prompt: str
    """With `{policy}` in place of the policy."""
    users_prompt: str
    tools: Mapping[Party, Sequence[Tool]]


@dataclass(eq=False)
class ExternalServer:
    """Each kind of server is a subclass. This class itself is a server as a run folder remembers it."""

    solved: dict[str, Solved] = field(default_factory=dict)
    """By task id. A task can be played and graded once it is here."""
    most_at_once: int | None = None
    private_paths: Sequence[Path] = ()
    """The files and folders that hold answers or state, which an agent should not reach."""
    task_file: Path | None = None
    """Where its tasks were read from, if that was a file of the user's."""
    untouched: bool = False
    """Whether the suite lacks the server's tools and state, because learning them would have reset a shared store."""
    briefings: dict[str, Briefing] = field(default_factory=dict)
    """By task id. One that is here by the time that a runner has opened replaces the suite's wording and tools."""

    def in_use(self) -> AbstractContextManager[None]:
        """Held for as long as a run lasts. Whatever outlives an episode is stopped at the end."""
        return nullcontext()

    def runner(self) -> Runner:
        """What runs the calls of one episode. Nothing starts until it is opened."""
        raise InputError("the server was not saved with the run, so it cannot be started")

    def check_playable(self, task: Task) -> None:
        """Raise `InputError` if the task's actions may not be played outside an episode."""

    async def solve(self, suite: Suite, tasks: Sequence[Task]) -> None:
        """Add these tasks to `solved`."""
        raise InputError("the server was not saved with the run, so it cannot play a task's actions")


class TheirVerdict(NamedTuple):
    fields: dict[str, Any]
    """tau2-bench's `reward_info`, as it is."""
    requests: list[dict[str, Any]]
    """The token counts of each request to the judge."""


@dataclass(eq=False)
class GradingServer(ExternalServer, ABC):
    """One that gives verdicts of its own, so that grading needs the server itself. Its methods block.

    A target only explains a failure here, so tasks are not solved ahead of a run.
    """

    starts: dict[str, Snapshot] = field(default_factory=dict)
    """The starting state of each task that was opened."""
    location: Mapping[str, str | None] = field(default_factory=dict)
    """The fields of a `SuiteSpec` that find it again from any folder."""

    @abstractmethod
    def verdict(self, task: Task, episode: Episode, judge: Mapping[str, Any] | None) -> TheirVerdict:
        """Of a finished episode. `judge` has a `model` and its `model_args`; without one, no model is asked."""

    @abstractmethod
    def play(self, task: Task, calls: Sequence[Call]) -> Solved:
        """From the task's start. A call that cannot write is not run, and stays as it was given."""

    def solution(self, suite: Suite, task: Task) -> Solved:
        if task.id not in self.solved:
            calls = [
                Call(by=action.party, tool=action.name, args=action.arguments, output="") for action in task.actions
            ]
            tools = (suite.domain.tools(call.by).get(call.tool) for call in calls)
            is_idle = task.id in self.starts and all(tool and not tool.mutates for tool in tools)
            self.solved[task.id] = (
                Solved(start=self.starts[task.id], calls=calls) if is_idle else self.play(task, calls)
            )
        return self.solved[task.id]


@dataclass(frozen=True, eq=False)
class ExternalTool(Tool):
    """A tool that is known only by its entry in MCP's list of tools, which clients are shown unchanged."""

    listing: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, listing: Mapping[str, Any], kind: Kind | None = None, listed: bool = True) -> ExternalTool:
        """Without a `kind`, it is a write unless its annotations say that it only reads."""
        kind = kind or ("read" if (listing.get("annotations") or {}).get("readOnlyHint") else "write")
        text = ToolText(listing.get("description") or "")
        return cls(listing["name"], _elsewhere, kind, kind == "write", listed=listed, reworded=text, listing=listing)

    @cached_property
    def schema(self) -> dict[str, Any]:
        return dict(self.listing["inputSchema"])

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        required, properties = self.schema.get("required") or (), self.schema.get("properties") or {}

        def default(name: str) -> Any:
            given = properties[name].get("default") if isinstance(properties[name], dict) else None
            return Parameter.empty if name in required else given

        # Python would refuse some of the names that JSON allows, and only the keys are ever read.
        return {name: Parameter("argument", Parameter.KEYWORD_ONLY, default=default(name)) for name in properties}

    def convert(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return dict(arguments)


def refuse_external(suite: Suite, feature: str) -> None:
    if suite.external:
        raise InputError(f"{feature} needs a domain that runs inside tau-mcp, and {suite.domain.name} runs outside")


def refuse_untouched(suite: Suite, feature: str) -> None:
    if suite.external and suite.external.untouched:
        raise InputError(f"{feature} needs the starting state of {suite.domain.name}, and may not reset a shared store")


def _elsewhere(world: object, /, **arguments: Any) -> NoReturn:
    raise RuntimeError("this tool runs in another process, so only a Backend can call it")
