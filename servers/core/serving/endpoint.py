"""What one party can reach of a World. Set-up, snapshots, the log and the expected answers are not part of it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from servers.core.message import Party
from servers.core.serving.backend import Backend, Result
from servers.core.tools import Tool

HARNESS_ARGUMENTS = frozenset({"wait_for_previous"})
"""Arguments that agent harnesses add to every tool and then forward (this one is Gemini CLI's)."""


@dataclass(frozen=True)
class ExtraTool:
    """A tool that is not the domain's, such as one that carries the conversation. It is not logged."""

    tool: Tool
    """Gives the name, description and schema."""
    run: Callable[[dict[str, Any]], Awaitable[Result]]


@dataclass(frozen=True, eq=False)
class Endpoint:
    backend: Backend
    party: Party
    instructions: str | None = None
    extras: Mapping[str, ExtraTool] = field(default_factory=dict)

    def tools(self) -> list[Tool]:
        return [*self.backend.tools(self.party), *(extra.tool for extra in self.extras.values())]

    async def call(self, name: str, args: Mapping[str, Any]) -> Result:
        extra = self.extras.get(name)
        tool = extra.tool if extra else self.backend.world.tool(self.party, name)
        added = HARNESS_ARGUMENTS.difference(tool.parameters if tool else ())
        args = {key: value for key, value in args.items() if key not in added}
        return await (extra.run(args) if extra else self.backend.call(self.party, name, args))
