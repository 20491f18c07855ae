"""Whether a fixed set of tasks got worse by more than the luck of their trials explains.

This is a permutation test within each task. If the agent did not change, every way to deal a task's passes out to the
two runs is equally likely. A task that always passes or always fails can be dealt in one way only, so it adds no noise.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from math import exp, fsum, lgamma

from evaluator.results.metrics import Tally

Trials = tuple[Tally, Tally]
"""One task's, in the earlier run and in the later one."""

LEVEL = 0.035
"""The largest p-value that is a regression. A mid-p test can overshoot its level, so this leaves room up to 5%."""
_NEGLIGIBLE = 1e-15


def p_value(tasks: Iterable[Trials]) -> float:
    """The chance that luck leaves the later run with fewer passes than it has, plus half that of exactly as many.

    Counting a tie as half (the mid-p value) lets the test see a loss in the few tasks of a small suite.
    """
    chances, passes = {0: 1.0}, 0
    for before, after in tasks:
        if before.trials and after.trials and 0 < before.passes + after.passes < before.trials + after.trials:
            passes += after.passes
            chances = _sum_of(chances, _deals(before.passes + after.passes, before.trials, after.trials))
    return fsum(chance for count, chance in chances.items() if count < passes) + chances.get(passes, 0) / 2


def p_label(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


@lru_cache(maxsize=1024)
def _deals(passes: int, before: int, after: int) -> dict[int, float]:
    """The chance of each number of the passes falling in the `after` trials: the hypergeometric distribution."""
    chances = {
        count: exp(_log_ways(after, count) + _log_ways(before, passes - count) - _log_ways(before + after, passes))
        for count in range(max(0, passes - before), min(passes, after) + 1)
    }
    return {count: chance for count, chance in chances.items() if chance > _NEGLIGIBLE}


def _log_ways(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _sum_of(first: dict[int, float], second: dict[int, float]) -> dict[int, float]:
    """The distribution of the sum of two independent counts. Leaving out its far tails keeps a large run quick."""
    chances = defaultdict[int, float](float)
    for one, chance in first.items():
        for other, other_chance in second.items():
            chances[one + other] += chance * other_chance
    return {count: chance for count, chance in chances.items() if chance > _NEGLIGIBLE}
