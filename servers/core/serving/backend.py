"""What answers the tool calls of one episode, one at a time, and logs them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio
import anyio.to_thread

from servers.core.episode import Call, Usage
from servers.core.message import Party
from servers.core.metering import metered
from servers.core.state.diff import deeper_than
from servers.core.state.store import Snapshot
from servers.core.world import MAX_ARGUMENT_DEPTH, World

ENDED = "This episode has ended, so no more calls are accepted."


class Result(NamedTuple):
    text: str
    error: bool = False


class Listener:
    """Hears what happens in a Backend. This one does nothing about it."""

    def on_call(self, call: Call) -> None:
        """A call has been run and logged."""

    def on_crash(self, problem: str) -> None:
        """A tool raised something other than a refusal, which is a bug and not the caller's fault."""

    def on_usage(self, usage: Usage) -> None:
        """A tool made a request to a model. The tool may have failed afterwards."""


@dataclass(eq=False)
class Backend:
    """A World in service. Calls from both parties run one at a time, until it is closed."""

    world: World
    admit: Callable[[Any], Any] = lambda args: args
    """Takes out of a call's arguments whatever must not be saved."""
    listener: Listener = field(default_factory=Listener)
    closed: bool = False
    _turn: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))

    @property
    def calls(self) -> list[Call]:
        """The log, which grows as calls are made."""
        return self.world.calls

    def changes(self) -> Snapshot:
        return self.world.changes()

    def fork(self) -> "Backend":
        """An independent copy, to which nobody listens yet."""
        return Backend(self.world.fork(), self.admit)

    async def call(self, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        async with self._turn:
            if self.closed:
                return Result(f"Error: {ENDED}", error=True)
            tool = self.world.tool(by, name)
            args = args if deeper_than(args, MAX_ARGUMENT_DEPTH) else self.admit(args)
            started = time.monotonic()
            try:
                with metered() as requests:
                    if tool and tool.slow:  # with its own limiter, or 40 slow calls would hold up all other Worlds
                        call = await anyio.to_thread.run_sync(
                            self.world.call, by, name, args, limiter=anyio.CapacityLimiter(1)
                        )
                    else:
                        call = self.world.call(by, name, args)
            except Exception as error:
                self.listener.on_crash(f"the tool {name} failed: {type(error).__name__}: {error}")
                return Result(f"Error: {name} failed inside the server.", error=True)
            finally:
                for _, usage in requests:
                    self.listener.on_usage(usage)
            call.seconds = round(time.monotonic() - started, 6)
            self.listener.on_call(call)
            return Result(call.output, call.error)
