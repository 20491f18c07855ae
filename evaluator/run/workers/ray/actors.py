"""What runs in the cluster: workers that play episodes, and one meter that all their model requests pass."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any

from client.models.limits import Budget
from client.models.litellm_setup import connections, load_litellm
from client.models.pacing import RateLimit, clock_stopped
from evaluator.grading import Verdict
from evaluator.run.plan import Job
from evaluator.run.player import Arena
from evaluator.run.workers.local import allow_open_files
from evaluator.run.workers.ray.setup import WorkerSetup
from evaluator.storage.saved import Graded
from servers.core.episode import Episode
from servers.core.errors import InputError, first_cause
from servers.core.task import Task

Handle = Any
"""Of an actor, or of an object in Ray's store."""
Answer = tuple[Episode, Verdict] | InputError
"""An error is returned, not raised, to keep it plain."""
_OPEN_FILES = 1 << 16


class Meter:
    """Keeps the pace and counts the spending of the whole run, that of workers that have died included."""

    def __init__(self, per_minute: float | None, spent: float) -> None:
        self._pace, self._spent = RateLimit(per_minute), spent

    async def turn(self, model: object) -> float:
        await self._pace.turn(model)
        return self._spent

    async def hold(self, model: object, seconds: float) -> None:
        self._pace.hold(model, seconds)

    async def charge(self, cost: float) -> None:
        self._spent += cost

    async def spent(self) -> float:
        return self._spent


class Worker:
    """Ray restarts one that dies and sends its episodes again, so each episode brings all that it takes to set up."""

    _meter: "_RemoteMeter"

    def __init__(self) -> None:
        self._arena: Arena | None = None
        self._setting_up, self._kept_open = asyncio.Lock(), AsyncExitStack()

    async def ready(self) -> None:
        """Answers once it has started."""

    async def play(self, setup: list[Handle], job: Job) -> Answer:
        return await self._answer(setup, lambda arena: arena.play(*job))

    async def grade(self, setup: list[Handle], task: Task, episode: Episode) -> Answer:
        return await self._answer(setup, lambda arena: arena.grade(task, episode))

    async def _answer(self, setup: list[Handle], work: Callable[[Arena], Awaitable[Graded]]) -> Answer:
        """Ray would fetch `setup` for every episode, were it not in a list."""
        try:
            async with self._setting_up:
                self._arena = self._arena or await self._set_up(*await setup[0])
            await self._meter.catch_up()
            async with self._arena.open() as arena:
                graded = await work(arena)
        except Exception as error:
            if isinstance(cause := first_cause(error), InputError):
                return cause
            raise
        return graded.episode, graded.verdict

    async def _set_up(self, setup: WorkerSetup, meter: Handle, max_cost: float | None) -> Arena:
        arena, self._meter = setup.unpack(), _RemoteMeter(meter, max_cost)
        traffic = arena.traffic
        traffic.pace, traffic.permit, traffic.charge = self._meter, self._meter.budget.permit, self._meter.charge
        if arena.judge or any(participant.model for participant in arena.participants):
            load_litellm()  # now, while no episode's clock is running
        allow_open_files(_OPEN_FILES)
        await self._kept_open.enter_async_context(connections())
        return arena


class _RemoteMeter(RateLimit):
    def __init__(self, meter: Handle, max_cost: float | None) -> None:
        self._meter = meter
        self.budget = Budget(max_cost, 0, 0, lambda spent: None)

    async def turn(self, model: object) -> None:
        with clock_stopped():
            self.budget.catch_up(await self._meter.turn.remote(model))

    def hold(self, model: object, seconds: float) -> None:
        self._meter.hold.remote(model, seconds)

    def charge(self, cost: float | None) -> None:
        self.budget.charge(cost)
        if cost:
            self._meter.charge.remote(cost)

    async def catch_up(self) -> None:
        self.budget.catch_up(await self._meter.spent.remote())
