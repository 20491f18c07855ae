"""When a model request may be sent, and how long to wait before sending a failed one again."""

import math
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import anyio

from client.endings import Outage
from client.models.failures import ModelFailure

RETRIES = {"passing": 4, "rate_limit": 8}
FIRST_WAIT, LONGEST_BACKOFF, LONGEST_WAIT = 1.0, 30.0, 300.0
SHORTEST_TURN_LIMIT = OVERTIME = 30.0

_timer: ContextVar["Timer | None"] = ContextVar("timer", default=None)
_stopwatch: ContextVar["Stopwatch | None"] = ContextVar("stopwatch", default=None)


class Stopwatch:
    """Times a party's turn. The time for which we hold its model requests back is not its own, and is left out."""

    def __init__(self) -> None:
        self._pauses = 0
        self.restart()

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

    @property
    def seconds(self) -> float:
        return self._counted + (0 if self._pauses else time.monotonic() - self._since)

    def restart(self) -> None:
        self._counted, self._since = 0.0, time.monotonic()

    @contextmanager
    def paused_by_waits(self) -> Iterator[None]:
        """It is paused during each `wait` inside the block."""
        token = _stopwatch.set(self)
        try:
            yield
        finally:
            _stopwatch.reset(token)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._counted = self.seconds
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            self._since = time.monotonic()


@dataclass
class Timer:
    """An agent's requests may be held back several at once, so the clock runs again only when the last is let go."""

    scope: anyio.CancelScope
    stops: int = 0
    left: float = math.inf

    @property
    def has_limit(self) -> bool:
        return bool(self.stops) or self.scope.deadline < math.inf


class RateLimit:
    """Spaces the requests of a run evenly, and holds back all those to a model that has answered 429."""

    def __init__(self, per_minute: float | None = None) -> None:
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next_slot = 0.0
        self._held_until: dict[object, float] = {}

    async def turn(self, model: object) -> None:
        while True:
            now = time.monotonic()
            slot = max(now, self._next_slot)
            self._next_slot = slot + self._gap
            await wait(slot - now)
            held = self._held_until.get(model, 0) - time.monotonic()
            if held <= 0:
                return
            await wait(held * random.uniform(1, 1.25))  # so that they do not all come back in the same instant

    def hold(self, model: object, seconds: float) -> None:
        self._held_until[model] = max(self._held_until.get(model, 0), time.monotonic() + seconds)


def backoff(failure: ModelFailure, retried: int, most: int | None = None) -> float | None:
    """The seconds until the next try, or None if there is to be none. `most` takes the place of `RETRIES`."""
    if failure.kind not in RETRIES or retried >= (RETRIES[failure.kind] if most is None else most):
        return None
    if failure.retry_after is not None:
        return failure.retry_after if failure.retry_after <= LONGEST_WAIT else None
    return min(FIRST_WAIT * 2.0 ** min(retried, 16), LONGEST_BACKOFF) * random.uniform(0.5, 1)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[Timer]:
    """Like `anyio.move_on_after`, but the clock stops during a `wait`: a rate limit is not the agent's fault."""
    with anyio.move_on_after(seconds) as scope:
        token = _timer.set(timer := Timer(scope))
        try:
            yield timer
        finally:
            _timer.reset(token)


@contextmanager
def clock_stopped(timer: Timer | None = None) -> Iterator[None]:
    """Code that runs outside the `time_limit`, such as the answer to an HTTP request, names its timer."""
    timer = timer or _timer.get()
    if not (timer and timer.has_limit):
        yield
        return
    if not timer.stops:
        timer.left, timer.scope.deadline = timer.scope.deadline - anyio.current_time(), math.inf
    timer.stops += 1
    try:
        yield
    finally:
        timer.stops -= 1
        if not timer.stops:
            timer.scope.deadline = anyio.current_time() + timer.left


@contextmanager
def held_back() -> Iterator[None]:
    """Wraps a wait of our own making, which counts neither against the `time_limit` nor as latency."""
    with clock_stopped(), (_stopwatch.get() or Stopwatch()).paused():
        yield


@contextmanager
def counted_if_answered(model: str) -> Iterator[None]:
    """A request counts against the `time_limit` only once it is answered, since one that fails is not the agent's.

    So it may outlast the limit for a while. If it has no answer even then, the provider is taken to be down.
    """
    if not ((timer := _timer.get()) and timer.has_limit):
        yield
        return
    scope, started = timer.scope, anyio.current_time()
    seconds = max(scope.deadline - started, 0) + OVERTIME
    with clock_stopped(), anyio.move_on_after(seconds) as request:
        yield
    if request.cancelled_caught:
        raise Outage(f"model {model}: no whole reply came in {seconds:.0f} seconds, which is well past --timeout")
    scope.deadline -= anyio.current_time() - started


@contextmanager
def simulators_turn(limit: float | None) -> Iterator[None]:
    """The episode's clock stops while the user is thinking. Under a `limit`, the turn has a clock of its own."""
    seconds = limit and max(limit, SHORTEST_TURN_LIMIT)
    with clock_stopped(), time_limit(seconds):
        yield
        return
    raise Outage(f"the user simulator did not answer in {seconds:g} seconds")


async def wait(seconds: float) -> None:
    if seconds > 0:
        with held_back():
            await anyio.sleep(seconds)
