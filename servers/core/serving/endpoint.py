"""What one party can reach of a World. Set-up, snapshots, the log and the expected answers are not part of it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio
import anyio.to_thread

from servers.core.episode import Call, Usage
from servers.core.message import Party
from servers.core.metering import metered
from servers.core.state.diff import deeper_than
from servers.core.tool import Tool
from servers.core.world import MAX_ARGUMENT_DEPTH, World

ENDED = "This episode has ended, so no more calls are accepted."
HARNESS_ARGUMENTS = frozenset({"wait_for_previous"})
"""Arguments that agent harnesses add to every tool and then forward (this one is Gemini CLI's)."""


class Result(NamedTuple):
    text: str
    error: bool = False


@dataclass(eq=False)
class Host:
    """A World in service. Calls from both parties run one at a time, until it is closed."""

    world: World
    on_call: Callable[[Call], None] = lambda call: None
    on_crash: Callable[[str], None] = lambda problem: None
    """Told when a tool raises something other than a refusal, which is a bug and not the caller's fault."""
    admit: Callable[[Any], Any] = lambda args: args
    """Takes out of a call's arguments whatever must not be saved."""
    on_usage: Callable[[Usage], None] = lambda usage: None
    """Told of each request that a tool made to a model, even if the tool then failed."""
    closed: bool = False
    _turn: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))

    async def call(self, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        async with self._turn:
            if self.closed:
                return Result(f"Error: {ENDED}", error=True)
            tool = self.world.tool(by, name)
            args = args if deeper_than(args, MAX_ARGUMENT_DEPTH) else self.admit(args)
            try:
                with metered() as requests:
                    if tool and tool.slow:  # with its own limiter, or 40 slow calls would hold up all other Worlds
                        call = await anyio.to_thread.run_sync(
                            self.world.call, by, name, args, limiter=anyio.CapacityLimiter(1)
                        )
                    else:
                        call = self.world.call(by, name, args)
            except Exception as error:
                self.on_crash(f"the tool {name} failed: {type(error).__name__}: {error}")
                return Result(f"Error: {name} failed inside the server.", error=True)
            finally:
                for _, usage in requests:
                    self.on_usage(usage)
            self.on_call(call)
            return Result(call.output, call.error)


@dataclass(frozen=True)
class ExtraTool:
    """A tool that is not the domain's, such as one that carries the conversation. It is not logged."""

    tool: Tool
    """Gives the name, description and schema."""
    run: Callable[[dict[str, Any]], Awaitable[Result]]


@dataclass(frozen=True, eq=False)
class Endpoint:
    host: Host
    party: Party
    instructions: str | None = None
    extras: Mapping[str, ExtraTool] = field(default_factory=dict)

    def tools(self) -> list[Tool]:
        return [*self.host.world.tools(self.party), *(extra.tool for extra in self.extras.values())]

    async def call(self, name: str, args: Mapping[str, Any]) -> Result:
        extra = self.extras.get(name)
        tool = extra.tool if extra else self.host.world.tool(self.party, name)
        added = HARNESS_ARGUMENTS.difference(tool.parameters if tool else ())
        args = {key: value for key, value in args.items() if key not in added}
        return await (extra.run(args) if extra else self.host.call(self.party, name, args))
