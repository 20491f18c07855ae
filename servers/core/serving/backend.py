"""What answers the tool calls of one episode, one at a time, and logs them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio
import anyio.to_thread

from servers.core.episode import Call, Usage
from servers.core.message import Party
from servers.core.metering import metered
from servers.core.state.diff import deeper_than
from servers.core.world import MAX_ARGUMENT_DEPTH, World

ENDED = "This episode has ended, so no more calls are accepted."


class Result(NamedTuple):
    text: str
    error: bool = False


@dataclass(eq=False)
class Backend:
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
