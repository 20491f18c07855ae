"""Choosing which run to compare with which, when there are more than two."""

from collections.abc import Sequence
from typing import NamedTuple

from evaluator.results.grouping import agent_label, group
from evaluator.storage.saved import SavedRun


class Pairing(NamedTuple):
    pairs: list[tuple[SavedRun, SavedRun]]
    """Each has the earlier run first."""
    unpaired: list[SavedRun]


def across(before: Sequence[SavedRun], after: Sequence[SavedRun]) -> Pairing:
    """Each later run with the earlier one on its suite. Where there are several, it is the one of the same agent."""
    if len(before) == len(after) == 1:
        return Pairing([(before[0], after[0])], [])  # if they are not alike, comparing them says why
    pairs = []
    for later in after:
        alike = [earlier for earlier in before if len(_by_suite([earlier, later])) == 1]
        if len(alike) > 1:
            alike = [run for run in alike if agent_label(run.header.options) == agent_label(later.header.options)]
        if len(alike) == 1:
            pairs.append((alike[0], later))
    return _with_the_rest(pairs, [*before, *after])


def among(runs: Sequence[SavedRun]) -> Pairing:
    """The first run on each suite, with each of the others on that suite."""
    return _with_the_rest([(first, other) for first, *others in _by_suite(runs) for other in others], runs)


def _by_suite(runs: Sequence[SavedRun]) -> list[list[SavedRun]]:
    named = {str(n): run for n, run in enumerate(runs)}
    return [[named[name] for name in names] for names in group(named).suites.values()]


def _with_the_rest(pairs: list[tuple[SavedRun, SavedRun]], runs: Sequence[SavedRun]) -> Pairing:
    paired = {id(run) for pair in pairs for run in pair}
    return Pairing(pairs, [run for run in runs if id(run) not in paired])
