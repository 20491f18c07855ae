"""A team's own MCP server behind an episode's Backend: calls pass through, and the World mirrors its state."""

import json
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any

import anyio
import mcp
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError

from servers.core.episode import Call
from servers.core.errors import InputError, located, ungrouped
from servers.core.external import ExternalServer, Solved
from servers.core.message import Party
from servers.core.serving.backend import Result, Runner, played
from servers.core.serving.protocol import text_of
from servers.core.state.diff import ABSENT, Change, deeper_than, same
from servers.core.state.store import Record, Store
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import MAX_ARGUMENT_DEPTH, World
from servers.external.config import STATE
from servers.external.generated.targets import solved_by
from servers.external.session import Seed, Session, started

CLOCK_TICK = 1.0
"""Seconds between two plays of the same actions, so that their timestamps differ."""
_SOLVED_AT_ONCE = 4


class ServerFailure(Exception):
    """The server died or hung during a call."""


@dataclass(eq=False, kw_only=True)
class OwnServer(ExternalServer):
    seed: Seed
    without_keys: Callable[[Any], Any]
    """Hides the keys in a tool's answer, which is saved with the run."""
    _shared_state: anyio.Lock = field(default_factory=anyio.Lock)
    """Held by the one episode that may use it, even among the runs of a batch."""

    def runner(self) -> Runner:
        return _OwnRunner(
            self.seed, self._shared_state if self.seed.file.is_shared else nullcontext(), self.without_keys
        )

    def check_playable(self, task: Task) -> None:
        if self.seed.file.is_shared and not self.seed.file.play_actions:
            raise InputError(
                "the server's state is shared, so there is no copy to play the actions on; give the task a "
                f"target_db_state, or add play_actions = true to {self.seed.file.path}"
            )

    async def solve(self, suite: Suite, tasks: Sequence[Task]) -> None:
        """A task that gives its target needs no playing. Any other is played twice."""
        self.solved |= {task.id: Solved() for task in tasks if task.target_state is not None or not task.actions}
        to_play = [task for task in tasks if task.id not in self.solved]
        turn = anyio.Semaphore(self.most_at_once or _SOLVED_AT_ONCE)

        async def solve_one(task: Task) -> None:
            with located(f"task {task.id!r}"):
                async with turn:
                    first = await played(suite, task, task.actions)
                await anyio.sleep(CLOCK_TICK)
                async with turn:
                    self.solved[task.id] = solved_by(first, await played(suite, task, task.actions))

        with ungrouped():
            async with anyio.create_task_group() as group:
                for task in to_play:
                    group.start_soon(solve_one, task)


class _OwnRunner(Runner):
    def __init__(self, seed: Seed, turn: AbstractAsyncContextManager[object], hide: Callable[[Any], Any]) -> None:
        self._seed, self._turn, self._hide = seed, turn, hide
        self._session: Session
        self._start: Store

    @asynccontextmanager
    async def open(self, world: World) -> AsyncIterator[None]:
        async with self._turn, started(self._seed) as self._session:
            self._start = self._session.state.fork()
            yield
            ran = [call for call in world.calls if call.ran]
            if self._seed.reader and ran:  # some servers save only after a delay, or as they exit
                await self._session.running.aclose()
                last = next((call for call in reversed(ran) if call.changes), ran[-1])
                last.changes += await self._mirror(world)

    async def run(self, world: World, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        """In the log and in a task's actions, `{state}` stands for the path of the episode's copy."""
        path, changes = str(self._session.launch.state), []
        if deeper_than(args, MAX_ARGUMENT_DEPTH):
            args, result = {}, Result(f"Error: Arguments may be nested {MAX_ARGUMENT_DEPTH} deep at most", error=True)
        elif not world.tool(by, name):
            result = Result(f"Error: Tool '{name}' not found.", error=True)
        else:
            with anyio.CancelScope(shield=True):  # the server goes on with the call, so it must reach the log
                result = await self._ask(name, _replaced(args, STATE, path) if self._seed.file.state else args)
                changes = await self._mirror(world)
        logged, now = _replaced(args, path, STATE), datetime.now().astimezone().isoformat()
        world.calls.append(
            Call(by=by, tool=name, args=logged, output=result.text, error=result.error, changes=changes, at=now)
        )
        return result

    async def _ask(self, name: str, args: Mapping[str, Any]) -> Result:
        try:
            result = await self._session.client.call_tool(name, dict(args))
        except (ConnectionClosedError, RequestTimeoutError, SessionNotFoundError) as error:
            raise ServerFailure(await self._session.launch.failure(error)) from None
        except mcp.MCPError as error:
            return Result(
                self._hide(f"Error: {error.message}"), True, {"error": self._hide(error.error.model_dump(mode="json"))}
            )
        answer = result.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return Result(self._hide(text_of(result)), result.is_error, {"result": self._hide(answer)})

    async def _mirror(self, world: World) -> list[Change]:
        for table, records in (await self._session.read_changes()).items():
            for key, record in records.items():
                if record is not None:
                    world[table][key] = _rebased(record, self._start.record(table, key), world.start.record(table, key))
                elif key in world[table]:
                    del world[table][key]
        patterns = [f"{pattern}/*" for pattern in self._seed.file.ignore]
        changes = world.store.commit()
        return [change for change in changes if not any(fnmatchcase(f"{change.path}/", each) for each in patterns)]


def _rebased(record: Record, at_start: Any, in_suite: Any) -> Record:
    """Some fields differ at each start, such as the time of a reset. Untouched, they keep the suite's value."""
    if at_start is ABSENT or in_suite is ABSENT:
        return record
    kept = {name: in_suite[name] for name in in_suite if name in record and same(record[name], at_start.get(name))}
    return record | kept


def _replaced(args: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
    return dict(json.loads(json.dumps(args).replace(json.dumps(old)[1:-1], json.dumps(new)[1:-1])))
