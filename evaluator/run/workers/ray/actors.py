"""What runs in the cluster: workers that play episodes, and one meter that all their model requests pass."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any

from client.models.connections import connections
from client.models.limits import Budget, Limits
from client.models.pacing import RateLimit, held_back
from client.models.through_litellm.setup import load_litellm
from evaluator.grading import Verdict
from evaluator.run.player import EpisodePlayer
from evaluator.run.selection import Job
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
    """Keeps the pace and counts what each run spends, on workers that have died too. Runs go by their numbers."""

    def __init__(self, per_minute: float | None, spent: list[float]) -> None:
        self._pace, self._spent = RateLimit(per_minute), spent

    async def turn(self, model: object) -> float:
        await self._pace.turn(model)
        return sum(self._spent)

    async def hold(self, model: object, seconds: float) -> None:
        self._pace.hold(model, seconds)

    async def charge(self, run: int, cost: float) -> None:
        self._spent[run] += cost

    async def spent(self) -> list[float]:
        return self._spent


class Worker:
    """Ray restarts one that dies and sends its episodes again, so each episode brings all that it takes to set up."""

    def __init__(self) -> None:
        self._players: dict[Handle, tuple[EpisodePlayer, Handle]] = {}
        """By a run's stored setup: its player, and the meter."""
        self._setting_up, self._kept_open = asyncio.Lock(), AsyncExitStack()

    async def ready(self) -> None:
        """Answers once it has started."""

    async def play(self, setup: list[Handle], job: Job) -> Answer:
        return await self._answer(setup, lambda player: player.play(*job))

    async def grade(self, setup: list[Handle], task: Task, episode: Episode) -> Answer:
        return await self._answer(setup, lambda player: player.grade(task, episode))

    async def _answer(self, setup: list[Handle], work: Callable[[EpisodePlayer], Awaitable[Graded]]) -> Answer:
        """Ray would fetch `setup` for every episode, were it not in a list."""
        try:
            async with self._setting_up:
                if setup[0] not in self._players:
                    packed, meter = await setup[0]
                    self._players[setup[0]] = await self._set_up(packed), meter
            ready, meter = self._players[setup[0]]
            ready.limits.budget.catch_up(sum(await meter.spent.remote()))
            async with ready.open() as player:
                graded = await work(player)
        except Exception as error:
            if isinstance(cause := first_cause(error), InputError):
                return cause
            raise
        return graded.episode, graded.verdict

    async def _set_up(self, setup: WorkerSetup) -> EpisodePlayer:
        player = setup.unpack()
        models = [player.judge, *(participant.model for participant in player.participants)]
        if any(model and not model.direct for model in models):
            load_litellm()  # now, while no episode's clock is running
        allow_open_files(_OPEN_FILES)
        await self._kept_open.enter_async_context(connections())
        return player


def limits_through(meter: Handle, run: int, max_cost: float) -> Limits:
    """A worker's `Limits`. They report each request to the meter, and hear from it what all the runs have spent."""
    budget = _MeteredBudget(meter, run, max_cost)
    return Limits(_MeteredPace(meter, budget), budget)


class _MeteredBudget(Budget):
    def __init__(self, meter: Handle, run: int, max_cost: float) -> None:
        super().__init__(max_cost)
        self._meter, self._run = meter, run

    def charge(self, cost: float | None) -> None:
        super().charge(cost)
        if cost:
            self._meter.charge.remote(self._run, cost)


class _MeteredPace(RateLimit):
    def __init__(self, meter: Handle, budget: Budget) -> None:
        self._meter, self._budget = meter, budget

    async def turn(self, model: object) -> None:
        with held_back():
            self._budget.catch_up(await self._meter.turn.remote(model))

    def hold(self, model: object, seconds: float) -> None:
        self._meter.hold.remote(model, seconds)
