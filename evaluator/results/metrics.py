"""Scores over many episodes, with 95% intervals. The unit is the task, since trials of one task go together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, comb, fsum, sqrt
from statistics import NormalDist, fmean, median
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Tally(NamedTuple):
    """Of one task."""

    passes: int
    trials: int

    def all_pass(self, k: int = 1) -> float:
        """pass^k: the chance that k of the trials, drawn without replacement, all pass."""
        return comb(self.passes, k) / comb(self.trials, k)

    def any_passes(self, k: int) -> float:
        """pass@k: the chance that at least one of them does."""
        return 1 - comb(self.trials - self.passes, k) / comb(self.trials, k)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Latency:
    """How long the agent's turns took, in seconds."""

    median: float
    p95: float
    """The shortest time within which 95% of the turns had ended."""
    turns: int

    @classmethod
    def of(cls, seconds: Iterable[float]) -> "Latency | None":
        times = sorted(seconds)
        return cls(median(times), times[ceil(len(times) * 95 / 100) - 1], len(times)) if times else None


def mean_score(scores: Iterable[float]) -> Estimate:
    """Of one score from 0 to 1 for each task. With a single trial, this is the Agresti-Coull interval."""
    return mean_of_means([list(scores)])


def mean_of_means(domains: Sequence[Sequence[float]]) -> Estimate:
    """Of each domain's mean score. The domains are fixed, and their tasks are samples.

    The domains share out the made-up tasks, as in Price and Bonett's interval for a sum of proportions.
    """
    return _padded_mean(domains, lowest=0.0, padding=_Z**2 / 2 / len(domains))


def mean_difference(differences: Iterable[float]) -> Estimate:
    """Of one paired difference from -1 to 1 for each task. With a single trial, this is the Bonett-Price interval."""
    return _padded_mean([list(differences)], lowest=-1.0, padding=1)


def _padded_mean(groups: Sequence[Sequence[float]], lowest: float, padding: float) -> Estimate:
    """The normal interval of the mean over groups, after giving each `padding` made-up tasks at each end of the scale.

    Without them, tasks that all agree would give an interval of no width.
    """
    centres, variances = [], []
    for values in groups:
        count = len(values) + 2 * padding
        centres.append((fsum(values) + padding * (lowest + 1)) / count)
        mean_square = (fsum(value**2 for value in values) + padding * (lowest**2 + 1)) / count
        variances.append((mean_square - centres[-1] ** 2) / count)
    centre, margin = fmean(centres), _Z * sqrt(fsum(variances)) / len(groups)
    return Estimate(fmean(map(fmean, groups)), max(centre - margin, lowest), min(centre + margin, 1.0))
