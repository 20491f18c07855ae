"""The model requests that an agent makes by itself in one episode: what they cost, and whether its model is down."""

import math
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from client.models.failures import ModelFailure
from client.models.limits import LimitReached, Limits
from client.models.pacing import Stopwatch
from client.models.prices import Prices, Tokens
from client.models.proxy.reading import Reading
from servers.core.episode import ModelRequest, Usage
from servers.core.errors import InputError

_SHORTEST_WAIT = 0.5
"""An agent that drops a request sooner than this has changed its mind, and has not given up on its model."""
_MOST_REFUSALS = 3
"""A key that is turned down this often in a row stops the run, since some agents go on trying for minutes."""


@dataclass(frozen=True)
class Accounting:
    """What a run's attached agent is charged, and to what."""

    limits: Limits = field(default_factory=Limits)
    prices: Prices = field(default_factory=lambda: Prices({}))
    model: str | None = None
    """For usage that the agent reports without naming a model."""
    proxied: bool = False
    """Whether a program's requests are led through the proxy."""


@dataclass(eq=False)
class Exchange:
    """One request that is under way."""

    asked_for: Callable[[], Iterable[str]]
    """Gives the name of the model in the request."""
    answer: Reading | None = None
    lost: ModelFailure | None = None
    """Why the answer did not come, or not all of it."""
    sent: float = field(default_factory=time.monotonic)
    heard: float = field(default_factory=time.monotonic)
    """When it was sent, or when the latest piece of its answer came."""
    judged: bool = False

    @property
    def failure(self) -> ModelFailure | None:
        if self.answer and (self.answer.failure or self.answer.whole):
            return self.answer.failure
        return self.lost

    @property
    def answered(self) -> bool:
        return bool(self.answer and self.answer.whole and self.answer.status < 300 and not self.failure)

    def models(self) -> Iterator[str]:
        """The answer's name comes first. It usually has a price, and the request then need not be parsed."""
        if self.answer and self.answer.model:
            yield self.answer.model
        yield from self.asked_for()


class ModelTraffic:
    def __init__(self, accounting: Accounting, usage: Usage, stopwatch: Stopwatch, patience: float) -> None:
        """`usage` is added to. Its cost is unknown until a request is seen or reported."""
        self._accounting, self._usage, self._stopwatch, self._patience = accounting, usage, stopwatch, patience
        self.requests: list[ModelRequest] = []
        self.on_stop: Callable[[], None] = lambda: None
        """Called when there is no use in waiting for the agent to end its turn."""
        self._stop: InputError | None = None
        self._down: ModelFailure | None = None
        self._under_way: set[Exchange] = set()
        self._last_answer = -math.inf
        self._refusals = 0
        self._counting = False

    def stop(self, error: InputError) -> None:
        self._stop = self._stop or error
        self.on_stop()

    def begin_turn(self) -> None:
        if self._counting:
            self._accounting.limits.budget.permit()

    def end_turn(self, timeout: float | None) -> str | None:
        """Gives the outage in which the agent's turn has ended, if any. Raises `InputError` if the run must stop.

        A failed request is forgiven once a later one has been answered, by any model.
        """
        if self._stop:
            raise self._stop
        for exchange in self._under_way:  # the agent may be done with an answer before its connection is
            self._judge(exchange)
        too_long = min(self._patience, timeout or math.inf) / 2
        waiting = () if self._stopwatch.is_paused else self._under_way
        stalled = (self._silence(exchange, too_long) for exchange in waiting)
        failure = self._down or next(filter(None, stalled), None)
        if failure and failure.stops_run:
            raise InputError(_problem(failure))
        return _problem(failure) if failure else None

    @asynccontextmanager
    async def exchange(self, server: str, asked_for: Callable[[], Iterable[str]]) -> AsyncIterator[Exchange]:
        """Wraps one request. It waits for the rate limit first, and raises `InputError` if none may be sent."""
        exchange, limits = Exchange(asked_for), self._accounting.limits
        try:
            self._permit()
            with self._stopwatch.paused_by_waits():
                await limits.pace.turn(server)
            self._permit()
            exchange.sent = exchange.heard = time.monotonic()
            self._under_way.add(exchange)
            yield exchange
        finally:
            if exchange in self._under_way or not self._stop:
                self._under_way.discard(exchange)
                self._settle(exchange)

    def report(self, usage: Mapping[str, Any]) -> None:
        """Count what was given to `conversation.say`, unless the proxy is counting the same requests."""
        if self.requests or self._under_way:
            return
        tokens = Tokens(usage["input_tokens"], usage["output_tokens"], usage["cache_read"], usage["cache_written"])
        models = [name for name in (usage["model"], self._accounting.model) if name]
        self._charge(self._priced(tokens, usage["cost"], models, usage["requests"]), models)

    def note_failure(self, failure: ModelFailure) -> None:
        """The model is down unless the request itself was at fault, as one with too long a chat is."""
        self._down = failure if failure.stops_run or failure.kind in ("rate_limit", "passing") else None
        self._refusals = self._refusals + 1 if failure.kind in ("key", "credit") else 0
        if self._refusals >= _MOST_REFUSALS:
            self.stop(InputError(_problem(failure)))

    def _permit(self) -> None:
        if self._accounting.limits.budget.exhausted:
            self.stop(LimitReached("the run has spent its --max-cost"))
        if self._stop:
            raise self._stop

    def _judge(self, exchange: Exchange) -> None:
        if exchange.judged:
            return
        if failure := exchange.failure:
            self.note_failure(failure)
        elif exchange.answered:
            self._down, self._refusals, self._last_answer = None, 0, time.monotonic()
        exchange.judged = bool(failure or exchange.answered)

    def _settle(self, exchange: Exchange) -> None:
        exchange.lost = exchange.lost or self._silence(exchange, _SHORTEST_WAIT)
        self._judge(exchange)
        answer, failure, usage = exchange.answer, exchange.failure, Usage()
        if answer and (exchange.answered or answer.tokens):
            usage = self._priced(answer.tokens, answer.stated_cost, exchange.models())
        self._charge(usage, exchange.asked_for())
        status, seconds = answer.status if answer else None, round(time.monotonic() - exchange.sent, 6)
        kind = failure.kind if failure else None
        self.requests.append(ModelRequest(status=status, seconds=seconds, failure=kind, usage=usage))

    def _silence(self, exchange: Exchange, too_long: float) -> ModelFailure | None:
        seconds = time.monotonic() - exchange.heard
        if seconds < too_long or self._last_answer > exchange.heard:
            return None
        return ModelFailure("passing", f"the agent waited {seconds:.1f} seconds for an answer, and none came")

    def _priced(self, tokens: Tokens | None, cost: float | None, models: Iterable[str], requests: int = 1) -> Usage:
        if cost is None and tokens:
            cost = self._accounting.prices.cost(tokens, models)
        tokens = tokens or Tokens()
        return Usage(requests=requests, input_tokens=tokens.input, output_tokens=tokens.output, cost=cost)

    def _charge(self, usage: Usage, models: Iterable[str]) -> None:
        if not self._counting:
            self._counting, self._usage.cost = True, 0.0
        self._usage.add(usage)
        try:
            self._accounting.limits.budget.charge(usage.cost)
        except InputError:
            self.stop(_unpriced(usage, next(iter(models), "the agent's model")))


def _problem(failure: ModelFailure) -> str:
    return f"the agent's provider: {failure}"


def _unpriced(usage: Usage, model: str) -> InputError:
    if not usage.input_tokens:
        return InputError(
            "--max-cost cannot be kept to, because the agent's model gave no token counts: have the agent ask for "
            "them (stream_options.include_usage), or leave out the limit"
        )
    return InputError(
        f"--max-cost needs a price for {model[:100]}: add input_cost_per_token and output_cost_per_token, in dollars, "
        "to --agent-llm-args"
    )
