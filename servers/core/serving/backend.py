"""What answers the tool calls of one episode, one at a time, and logs them."""

import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio
import anyio.to_thread

from servers.core.episode import Call, Usage
from servers.core.errors import InputError, ungrouped
from servers.core.message import Party
from servers.core.metering import metered
from servers.core.state.diff import deeper_than
from servers.core.state.store import Snapshot
from servers.core.suite import Suite
from servers.core.task import Action, Task
from servers.core.tools import Tool
from servers.core.world import MAX_ARGUMENT_DEPTH, World

ENDED = "This episode has ended, so no more calls are accepted."


class Result(NamedTuple):
    text: str
    error: bool = False
    answer: Mapping[str, Any] | None = None
    """Another MCP server's own answer, as `{"result": ...}` or `{"error": ...}`. Clients get it, not the text."""
    delay: float = 0
    """The seconds for which `--stress` holds it back."""


class Listener:
    """Hears what happens in a Backend. This one does nothing about it."""

    def on_call(self, call: Call) -> None:
        """A call has been run and logged."""

    def on_crash(self, problem: str) -> None:
        """A tool raised something other than a refusal, which is a bug and not the caller's fault."""

    def on_usage(self, usage: Usage) -> None:
        """A tool made a request to a model. The tool may have failed afterwards."""

    def holding_back(self) -> AbstractContextManager[object]:
        """Wraps the time for which `--stress` makes the agent wait for an answer."""
        return nullcontext()


class Runner:
    """Runs one episode's tools. This one runs them in the World; a subclass sends them to another process."""

    def open(self, world: World) -> AbstractAsyncContextManager[object]:
        """Hold whatever the calls need, such as a process, for as long as the episode lasts."""
        return nullcontext()

    async def run(self, world: World, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        """Add one entry to the World's log, and bring its state up to date. An exception is not the caller's fault."""
        tool = world.tool(by, name)
        if tool and tool.slow:  # with its own limiter, or 40 slow calls would hold up all other Worlds
            call = await anyio.to_thread.run_sync(world.call, by, name, args, limiter=anyio.CapacityLimiter(1))
        else:
            call = world.call(by, name, args)
        return Result(call.output, call.error)


@dataclass(eq=False)
class Backend:
    """A World in service. Calls from both parties go to its `runner` one at a time, until it is closed."""

    world: World
    admit: Callable[[Any], Any] = lambda args: args
    """Takes out of a call's arguments whatever must not be saved."""
    listener: Listener = field(default_factory=Listener)
    closed: bool = False
    _turn: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))

    def __post_init__(self) -> None:
        external = self.world.suite.external
        self.runner = external.runner() if external else Runner()

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Needed only where the tools run in another process. Leaving waits for a call that is under way."""
        async with self.runner.open(self.world):
            yield
            if self.world.suite.external:
                async with self._turn:
                    self.closed = True

    @property
    def calls(self) -> list[Call]:
        """The log, which grows as calls are made."""
        return self.world.calls

    def tools(self, party: Party) -> list[Tool]:
        return self.world.tools(party)

    def changes(self) -> Snapshot:
        return self.world.changes()

    def fork(self) -> "Backend":
        """An independent copy, to which nobody listens yet."""
        return Backend(self.world.fork(), self.admit)

    async def call(self, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        async with self._turn:
            if self.closed:
                return Result(f"Error: {ENDED}", error=True)
            args = args if deeper_than(args, MAX_ARGUMENT_DEPTH) else self.admit(args)
            started = time.monotonic()
            try:
                with metered() as requests:
                    result = await self.runner.run(self.world, by, name, args)
            except Exception as error:
                self.listener.on_crash(f"the tool {name} failed: {type(error).__name__}: {error}")
                return Result(f"Error: {name} failed inside the server.", error=True)
            finally:
                for _, usage in requests:
                    self.listener.on_usage(usage)
            call = self.calls[-1]
            call.seconds = round(time.monotonic() - started, 6)
            self.listener.on_call(call)
            return result


class _Impatient(Listener):
    def on_crash(self, problem: str) -> None:
        raise InputError(problem)


async def played(suite: Suite, task: Task, actions: Sequence[Action]) -> World:
    """The World after these actions, played outside any episode on a fresh start of the suite's server."""
    if suite.external:
        suite.external.check_playable(task)
    backend = Backend(World(suite, task), listener=_Impatient())
    with ungrouped():
        async with backend.open():
            for action in actions:
                await backend.call(action.party, action.name, action.arguments)
    return backend.world
