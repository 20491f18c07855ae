"""Telling which new record of one state is which new record of another."""

import re
from collections.abc import Callable, Mapping

from servers.core.state.diff import ABSENT
from servers.core.state.store import Record, Snapshot, Store

Records = Mapping[str, Record]
_COUNTER = re.compile(r"(\D*)(\d{1,18})")


def new_records(start: Store, changes: Snapshot) -> dict[str, dict[str, Record]]:
    return {
        table: {key: r for key, r in records.items() if r is not None and start.record(table, key) is ABSENT}
        for table, records in changes.items()
    }


def paired(left: Records, right: Records, distance: Callable[[str, str], int | None]) -> dict[str, str]:
    """For each key on the left, that of the record on the right which is most like it. None forbids a pair."""
    pairs = {key: key for key in left if key in right and distance(key, key) == 0}
    free = {key: None for key in right if key not in pairs}
    unlike: list[tuple[int, bool, str, str]] = []
    for key in (key for key in left if key not in pairs):
        for other in free:
            if (far := distance(key, other)) == 0:
                pairs[key] = other
                del free[other]
                break
            if far is not None:
                unlike.append((far, key != other, key, other))
    for _, _, key, other in sorted(unlike, key=lambda pair: pair[:2]):
        if key not in pairs and other in free:
            pairs[key] = other
            del free[other]
    return pairs


def counter(key: str) -> tuple[str, int] | None:
    """The prefix and number of a key such as `7` or `B-007`."""
    found = _COUNTER.fullmatch(key)
    return (found[1], int(found[2])) if found else None


def same_series(a: str, b: str) -> bool:
    first, second = counter(a), counter(b)
    return first is not None and second is not None and first[0] == second[0]
