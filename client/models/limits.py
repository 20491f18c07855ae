"""What a run has spent on models, over all of its attempts, and the limit on that."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio

from servers.core.episode import Episode
from servers.core.errors import InputError


class LimitReached(InputError):
    """Unwinds an episode, which is then missing from the run and is neither a failure nor an error."""


def cost_of(episode: Episode) -> float:
    usages = episode.agent_usage, episode.user_usage, episode.judge_usage, episode.tool_usage
    return sum(usage.cost or 0 for usage in usages)


class Budget:
    """Requests made in this process are charged one by one. Those made elsewhere count through `catch_up`."""

    def __init__(self, limit: float | None, earlier: float, guess: float, record: Callable[[float], None]) -> None:
        """`guess` is the cost of an episode, until one has finished. `record` hears each new total."""
        self.limit = math.inf if limit is None else limit
        self._earlier, self._guess, self._record = earlier, guess, record
        self._charged = self._settled = 0.0
        self._finished = self._playing = 0
        self._queue, self._one_left = anyio.Lock(fast_acquire=True), anyio.Event()

    @property
    def spent(self) -> float:
        return self._earlier + max(self._charged, self._settled)

    @property
    def exhausted(self) -> bool:
        return self.spent >= self.limit

    def permit(self) -> None:
        if self.exhausted:
            raise LimitReached

    def charge(self, cost: float | None) -> None:
        if cost is None and self.limit < math.inf:
            raise InputError("--max-cost cannot be kept to: a model's answer came without token counts or a price")
        if cost:
            self._charged += cost
            self._record(self.spent)

    def catch_up(self, total: float) -> None:
        """Hear what the whole run has spent, from where that is counted."""
        if total - self._earlier > self._charged:
            self._charged = total - self._earlier
            self._record(self.spent)

    def settle(self, episode: Episode) -> None:
        self._finished += 1
        self._settled += cost_of(episode)
        if self._settled > self._charged:
            self._record(self.spent)

    @asynccontextmanager
    async def room(self) -> AsyncIterator[None]:
        """Hold an episode back while those under way are likely to use up the rest, so that few are cut off."""
        async with self._queue:
            while self._playing and self._earlier + self._settled + (self._playing + 1) * self._typical > self.limit:
                await self._one_left.wait()
        self.permit()
        self._playing += 1
        try:
            yield
        finally:
            self._playing -= 1
            self._one_left.set()
            self._one_left = anyio.Event()

    @property
    def _typical(self) -> float:
        return self._settled / self._finished if self._finished else self._guess
