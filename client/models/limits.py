"""What all the model requests of a run, or of a batch, share: a rate limit, a budget and a cache."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from client.models.pacing import RateLimit
from servers.core.episode import Episode
from servers.core.errors import InputError


class LimitReached(InputError):
    """Unwinds an episode, which is then missing from the run and is neither a failure nor an error."""


def cost_of(episode: Episode) -> float:
    usages = episode.agent_usage, episode.user_usage, episode.judge_usage, episode.tool_usage
    return sum(usage.cost or 0 for usage in usages)


@dataclass
class _Pool:
    """The budgets that count against one limit, and the episodes that wait for room in it."""

    budgets: list["Budget"]
    queue: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))
    one_left: anyio.Event = field(default_factory=anyio.Event)


class Budget:
    """Requests made in this process are charged one by one. Those made elsewhere count through `catch_up`."""

    def __init__(self, limit: float | None = None, record: Callable[[float], None] = lambda spent: None) -> None:
        """`limit` is in US dollars. `record` hears each new total."""
        self.limit, self._record = math.inf if limit is None else limit, record
        self._earlier = self._charged = self._settled = 0.0
        self._finished = self._playing = 0
        self._guess = 0.0
        self._pool = _Pool([self])

    def share(self, record: Callable[[float], None]) -> "Budget":
        """A budget for one run. It counts what that run spends, and the limit holds for all the runs together."""
        other = Budget(self.limit, record)
        other._pool = self._pool
        self._pool.budgets.append(other)
        return other

    @property
    def spent(self) -> float:
        return self._earlier + max(self._charged, self._settled)

    @property
    def spent_by_all(self) -> float:
        return sum(budget.spent for budget in self._pool.budgets)

    @property
    def exhausted(self) -> bool:
        return self.spent_by_all >= self.limit

    def carry_over(self, dollars: float) -> None:
        """Count what earlier attempts at a run have spent."""
        self._earlier += dollars

    def permit(self) -> None:
        """Raise if a conversation may make no more requests. The judge of one that has finished does not ask."""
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
    async def room(self, guess: float) -> AsyncIterator[None]:
        """Hold an episode back while those under way are likely to use up the rest, so that few are cut off.

        `guess` stands for the cost of an episode until one has finished.
        """
        pool, self._guess = self._pool, guess
        async with pool.queue:
            while any(each._playing for each in pool.budgets) and self._likely_total() > self.limit:
                await pool.one_left.wait()
        self.permit()
        self._playing += 1
        try:
            yield
        finally:
            self._playing -= 1
            pool.one_left.set()
            pool.one_left = anyio.Event()

    def _likely_total(self) -> float:
        """Once the episodes under way have finished, and one more of this run."""
        budgets = self._pool.budgets
        return self._typical + sum(each._earlier + each._settled + each._playing * each._typical for each in budgets)

    @property
    def _typical(self) -> float:
        return self._settled / self._finished if self._finished else self._guess


@dataclass(frozen=True)
class Limits:
    """A run makes one, and gives it to each of its models."""

    pace: RateLimit = field(default_factory=RateLimit)
    budget: Budget = field(default_factory=Budget)
    cache: Path | None = None

    def share(self, record: Callable[[float], None]) -> "Limits":
        """The same limits for one of several runs. `record` hears each new total of that run alone."""
        return replace(self, budget=self.budget.share(record))
