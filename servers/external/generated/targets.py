"""A target from two plays of a task's actions. What differs between them was made up by the server."""

from itertools import count
from typing import Any

from servers.core.episode import Call
from servers.core.errors import InputError
from servers.core.external import Solved
from servers.core.state.diff import ABSENT, Change, diff, pointer, same
from servers.core.state.store import Snapshot
from servers.core.world import World
from servers.external.generated.pairing import counter, new_records, paired, same_series
from servers.external.generated.placeholders import ANY, NEW, WORD, Calls
from servers.external.state.tables import is_label

_LONGEST_STEP = 1000
Names = dict[str, dict[str, str]]
"""By table, the name that each key is to have."""


def solved_by(first: World, second: World) -> Solved:
    plays = _Plays(first, second)
    return Solved(calls=[renamed(call, plays.names) for call in first.calls], target=plays.target())


def renamed(call: Call, names: Names) -> Call:
    """The call, with its changes under the records' other names."""
    moved = {pointer(table, old): pointer(table, new) for table, keys in names.items() for old, new in keys.items()}

    def move(change: Change) -> Change:
        record = "/".join(change.path.split("/")[:3])
        return change.model_copy(update={"path": moved.get(record, record) + change.path[len(record) :]})

    return call.model_copy(update={"changes": [move(change) for change in call.changes]})


class _Plays:
    def __init__(self, first: World, second: World) -> None:
        self._first, self._second = first, second
        self._calls = Calls(first.calls), Calls(second.calls)
        self._ignored = first.suite.domain.conventions.bookkeeping
        self._twins: Names = {}
        """By table, the second play's key for each of the first's new records."""
        self._ids: dict[tuple[str, str], str] = {}
        """What the target writes for an id, given the two forms that it took."""
        self._numbers = count(1)
        self.names: Names = {}
        theirs = new_records(second.start, second.changes())
        for table, records in new_records(first.start, first.changes()).items():
            self._pair(table, records, theirs.get(table, {}))

    def target(self) -> Snapshot:
        target: Snapshot = {}
        for table, records in self._first.changes().items():
            for key, record in records.items():
                was = self._first.start.record(table, key)
                twin = self._second.store.record(table, self._twins[table].get(key, key))
                if pointer(table) in self._ignored:
                    continue
                if (record is None) != (twin is ABSENT) or same(twin, was):
                    raise InputError(f"its actions changed {pointer(table, key)} only once in two plays")
                name = self.names[table].get(key, key)
                target.setdefault(table, {})[name] = record and self._merged(record, twin, was)
        return target

    def _pair(self, table: str, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
        def distance(key: str, other: str) -> int | None:
            """A key that both plays made is no generated one, unless it only counts the records."""
            if key != other and (key in theirs or other in ours) and not same_series(key, other):
                return None
            return sum((str(c.before), str(c.after)) != (key, other) for c in diff(ours[key], theirs[other]))

        self._twins[table] = twins = paired(ours, theirs, distance)
        self.names[table] = {}
        for key, other in twins.items():
            if _counts_on(key, other):
                self._ids.setdefault((key, other), key)
            elif not is_label(key):
                self.names[table][key] = self._text(key, other, ABSENT, of_key=True)
        for key, name in list(self.names[table].items()):
            if list(self.names[table].values()).count(name) > 1:  # they differ only in their times
                self.names[table][key] = self._ids[key, twins[key]] = f"{NEW}{next(self._numbers)}"

    def _merged(self, a: Any, b: Any, was: Any) -> Any:
        if same(a, was) and same(b, was):
            return a
        if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
            old = was if isinstance(was, dict) else {}
            return {key: self._merged(a[key], b[key], old.get(key, ABSENT)) for key in a}
        if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            before = dict(enumerate(was)) if isinstance(was, list) else {}
            return [self._merged(*pair, before.get(n, ABSENT)) for n, pair in enumerate(zip(a, b, strict=True))]
        if name := self._ids.get((str(a), str(b))):
            return a if name == str(a) else name
        if isinstance(a, str) and isinstance(b, str):
            return self._text(a, b, was)
        a, b = (calls.without_stamps(value, was) for calls, value in zip(self._calls, (a, b), strict=True))
        return a if same(a, b) else ANY

    def _text(self, a: str, b: str, was: Any, of_key: bool = False) -> str:
        """The words that differ become placeholders, each of which is a new id if the text is a key."""
        ours, theirs = (WORD.split(c.without_stamps(text, was)) for c, text in zip(self._calls, (a, b), strict=True))
        if len(ours) != len(theirs) or ours[::2] != theirs[::2]:
            ours, theirs = _around_the_difference(ours, theirs)
        for pair in zip(ours, theirs, strict=True):
            if of_key and pair[0] != pair[1] and pair not in self._ids:
                self._ids[pair] = f"{NEW}{next(self._numbers)}"
        return "".join(x if x == y else self._ids.get((x, y), ANY) for x, y in zip(ours, theirs, strict=True))


def _counts_on(key: str, other: str) -> bool:
    """Whether both may come from a counter. One that a reset does not put back has moved on a little."""
    first, second = counter(key), counter(other)
    return bool(first and second and first[0] == second[0] and 0 <= second[1] - first[1] < _LONGEST_STEP)


def _around_the_difference(a: list[str], b: list[str]) -> tuple[list[str], list[str]]:
    """Each text in three parts: the words that both begin with, the middle, and those that both end with."""
    most = min(len(a), len(b)) - 2
    head = next((n for n in range(most) if a[n] != b[n]), max(most, 0))
    tail = next((n for n in range(most - head) if a[-1 - n] != b[-1 - n]), max(most - head, 0))
    first, second = (
        ["".join(part) for part in (t[:head], t[head : len(t) - tail], t[len(t) - tail :])] for t in (a, b)
    )
    return first, second
