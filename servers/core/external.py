"""What a suite has when its tools run in another process, such as a team's own MCP server.

Its Worlds run no tool. They mirror the other process's state and log, so that grading needs nothing else.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from pydantic import BaseModel, Field

from servers.core.episode import Call
from servers.core.errors import InputError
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


@dataclass(eq=False)
class ExternalServer:
    """Each kind of server is a subclass. This class itself is a server as a run folder remembers it."""

    solved: dict[str, Solved] = field(default_factory=dict)
    """By task id. A task can be played and graded once it is here."""
    most_at_once: int | None = None
    private_paths: Sequence[Path] = ()
    """The files and folders that hold answers or state, which an agent should not reach."""

    def runner(self) -> Runner:
        """What runs the calls of one episode. Nothing starts until it is opened."""
        raise InputError("the server was not saved with the run, so it cannot be started")

    def check_playable(self, task: Task) -> None:
        """Raise `InputError` if the task's actions may not be played outside an episode."""

    async def solve(self, suite: Suite, tasks: Sequence[Task]) -> None:
        """Add these tasks to `solved`."""
        raise InputError("the server was not saved with the run, so it cannot play a task's actions")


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


def _elsewhere(world: object, /, **arguments: Any) -> NoReturn:
    raise RuntimeError("this tool runs in another process, so only a Backend can call it")
