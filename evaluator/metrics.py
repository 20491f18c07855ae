"""Scores over many episodes."""

from collections.abc import Collection
from math import comb
from statistics import fmean
from typing import NamedTuple


class Tally(NamedTuple):
    """Of one task."""

    passes: int
    trials: int


def pass_hat_k(tallies: Collection[Tally], k: int) -> float:
    """The chance that k trials of a task all pass, averaged over tasks."""
    return fmean(comb(passes, k) / comb(trials, k) for passes, trials in tallies)
