"""Partial credit: how much of what had to change, or did change, ended up right."""

from collections.abc import Iterable, Iterator
from typing import Any

from servers.core.diff import ABSENT, leaves, same


def partial_credit(records: Iterable[tuple[Any, Any, Any]]) -> float:
    """Among the leaves where the target or the final state differs from the start, the share on which the two agree.

    Each record is given as it starts, as the target has it, and as it ended.
    """
    agreements = [agreed for versions in records for agreed in _agreements(*versions)]
    return sum(agreements) / len(agreements) if agreements else 1.0


def _agreements(*values: Any) -> Iterator[bool]:
    """For each leaf that moved from the first value, whether the other two agree on it."""
    if same(values[0], values[1]) and same(values[0], values[2]):
        return
    if all(value and isinstance(value, dict) for value in values):
        for key in values[0] | values[1] | values[2]:
            yield from _agreements(*(value.get(key, ABSENT) for value in values))
        return
    was, wanted, found = (dict(leaves(value)) for value in values)
    for path in was | wanted | found:
        old, right, new = was.get(path, ABSENT), wanted.get(path, ABSENT), found.get(path, ABSENT)
        if not (same(old, right) and same(old, new)):
            yield same(right, new)
