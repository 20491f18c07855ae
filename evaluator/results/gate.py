"""The gate on a change: whether the same tasks got worse, dearer or slower than they were in a baseline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evaluator.options import RunOptions
from evaluator.results.compare import compare, shared_tasks
from evaluator.results.metrics import Tally
from evaluator.results.records import Comparison, GateResult, Results, Score, Side
from evaluator.results.trial_noise import LEVEL, Trials, p_label, p_value
from servers.core.errors import InputError

_ROUNDING = 1e-9


class Pair(NamedTuple):
    """Each run's `out` is where it was read from."""

    before: Results
    after: Results


@dataclass(frozen=True)
class Gate:
    options: RunOptions
    """Only the limits and `common_tasks` are read."""
    score: Score = "reward"
    on_regression: bool = True

    @property
    def is_set(self) -> bool:
        return self.on_regression or any(getattr(self.options, name) is not None for name in RunOptions.marked("limit"))

    def check_baseline(self, baseline: Results) -> None:
        """Refuse a run that would let anything through, or that lacks a figure which a limit needs."""
        crashes = baseline.causes.get("crash", 0)
        refusals = [
            (baseline.self_check, "it is a self-check, which played the tasks' own answers; run your agent instead"),
            (baseline.crash, f"every episode crashed: {baseline.crash}"),
            (crashes * 2 > baseline.graded, f"{crashes:,} of its {baseline.graded:,} graded episodes crashed"),
            (
                self.options.max_cost_increase is not None and baseline.graded and baseline.cost_per_task is None,
                "its agent's cost is unknown, and --max-cost-increase needs it",
            ),
            (
                self.options.max_latency_increase is not None and baseline.graded and baseline.latency is None,
                "its turns were not timed, and --max-latency-increase needs that",
            ),
        ]
        if reason := next((reason for applies, reason in refusals if applies), None):
            raise InputError(f"{baseline.out} is no baseline: {reason}")

    def compare(self, pairs: Sequence[Pair]) -> list[Comparison]:
        level = self._level(pairs)
        return [compare(*pair, self.score, self.options.common_tasks, level=level) for pair in pairs]

    def warnings(self, pairs: Sequence[Pair]) -> Iterator[str]:
        """Where the trials are too few for the test. This can be said before the later runs are played."""
        for pair in pairs if self.on_regression else ():
            tasks = shared_tasks(*pair, self.options.common_tasks)
            if p_value((old.tally(self.score), Tally(0, new.planned)) for old, new in tasks) > self._level(pairs):
                yield (
                    f"{pair.before.out} has so few passes that even losing them all could be trial noise; "
                    "add trials or tasks, or set --max-drop"
                )

    def judge(self, pairs: Sequence[Pair]) -> GateResult:
        comparisons, missed = self.compare(pairs), []
        for pair, comparison in zip(pairs, comparisons, strict=True):
            missed += [f"{pair.after.out}: {reason}" for reason in self._misses(comparison)]
        for pool in _pools(pairs) if self.on_regression and not missed else ():
            if (p := p_value(task for pair in pool for task in self._trials(pair))) <= self._level(pairs):
                missed.append(f"the {len(pool)} runs of {pool[0].after.agent} are worse together ({p_label(p)})")
        complete = not any(comparison.ungraded for comparison in comparisons)
        return GateResult(passed=complete and not missed, missed=missed, comparisons=comparisons)

    def _level(self, pairs: Sequence[Pair]) -> float:
        """The tests share one level, so that luck trips a whole batch no more often than it trips one run."""
        return LEVEL / (len(pairs) + len(_pools(pairs)))

    def _trials(self, pair: Pair) -> list[Trials]:
        tasks = shared_tasks(*pair, self.options.common_tasks)
        return [(old.tally(self.score), new.tally(self.score)) for old, new in tasks]

    def _misses(self, comparison: Comparison) -> Iterator[str]:
        if comparison.difference is None:
            return  # nothing was graded, which leaves the gate undecided
        limits, drop, a, b = self.options, -100 * comparison.difference, comparison.a, comparison.b
        if self.on_regression and comparison.regressed:
            yield f"these tasks got worse beyond trial noise ({-drop:+.1f} points, {p_label(comparison.p_value)})"
        if limits.max_drop is not None and drop > limits.max_drop + _ROUNDING:
            yield f"pass^1 fell by {drop:.1f} points, and --max-drop is {limits.max_drop:g}"
        yield from _rise("cost", "${:.4g} a task", a.cost_per_task, b.cost_per_task, limits.max_cost_increase)
        yield from _rise("latency", "{:.3g} s a turn", _median(a), _median(b), limits.max_latency_increase)


def _pools(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """An agent's runs on several suites are also tested together, which shows a loss that is spread thin.

    A baseline counts once in a pool, since the test needs its tasks to be independent.
    """
    pools = defaultdict[str | None, dict[str | None, Pair]](dict)
    for pair in pairs:
        pools[pair.after.agent].setdefault(pair.before.out, pair)
    return [list(pool.values()) for pool in pools.values() if len(pool) > 1]


def _median(side: Side) -> float | None:
    return side.latency.median if side.latency else None


def _rise(name: str, unit: str, before: float | None, after: float | None, percent: float | None) -> Iterator[str]:
    if percent is None:
        return
    if before is None or after is None:
        yield f"the {name} is unknown, so it cannot be held to --max-{name}-increase"
    elif after > before * (1 + percent / 100 + _ROUNDING):
        change = f"from {unit.format(before)} to {unit.format(after)}"
        yield f"the {name} rose {change}, and --max-{name}-increase is {percent:g}%"
