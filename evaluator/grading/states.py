"""`StateDiff` compares an episode's final state with its target, and gives the differences and the partial credit.

With a domain's `Conventions`, it overlooks other ways of writing the same outcome, such as the order of a list.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

from servers.core.conventions import Conventions
from servers.core.state.diff import ABSENT, Change, diff, leaves, pointer, same
from servers.core.state.store import Store

Pattern = tuple[str, ...]
_NUMERAL = re.compile(r"-?\$?-?\d{1,18}(\.\d+)?")


class Versions(NamedTuple):
    start: Any
    target: Any
    final: Any


Place = tuple[str, str]
"""A table and a key."""
Names = dict[str, dict[str, str]]
"""By table, the target's key for each key that the episode gave a new record, where the two differ."""


@dataclass
class StateDiff:
    """The comparison is exact, unless it is given conventions."""

    start: Store
    target: Store
    final: Store
    conventions: Conventions | None = None

    @cached_property
    def differs(self) -> bool:
        """Whether there are `differences`, at the cost of finding the first."""
        records = (self._aligned(*place) for place in (self._touched if self._names else self._unequal))
        return any(not same(record.target, record.final) for record in records)

    @cached_property
    def differences(self) -> list[Change]:
        """`before` was expected and `after` was found."""
        records = self._records.items() if self._unequal else ()
        return [change for path, r in records for change in diff(r.target, r.final, path)]

    @cached_property
    def unrequested(self) -> list[Change]:
        """The differences in fields that the target leaves as they were."""
        if not self.differences:
            return []
        due = {field_of(c.path) for path, r in self._records.items() for c in diff(r.start, r.target, path)}
        return [change for change in self.differences if not any(overlap(change.path, path) for path in due)]

    @property
    def credit(self) -> float:
        return partial_credit(self._records.values()) if self.differences else 1.0

    def under_both_names(self, paths: Sequence[str]) -> list[str]:
        """The paths, and the same into new records under the keys that the episode gave them."""
        moved = [(pointer(t, old), pointer(t, new)) for t, names in self._names.items() for old, new in names.items()]
        return [*paths, *(old + path[len(new) :] for path in paths for old, new in moved if overlap(path, new))]

    @cached_property
    def _touched(self) -> list[Place]:
        return list(dict.fromkeys(self.target.touched(self.start) + self.final.touched(self.start)))

    @cached_property
    def _unequal(self) -> list[Place]:
        """The records that are not exactly the target's."""
        places = self.final.touched(self.target)
        return [place for place in places if not same(self.target.record(*place), self.final.record(*place))]

    @cached_property
    def _records(self) -> dict[str, Versions]:
        return {pointer(*place): self._aligned(*place) for place in self._touched}

    @cached_property
    def _names(self) -> Names:
        names: Names = {}
        if self.conventions:
            for table in self.conventions.new_ids:
                if any(name == table for name, _ in self._unequal):
                    keys = (key for name, key in self._touched if name == table)
                    new = {k: self._versions(table, k, names) for k in keys if self.start.record(table, k) is ABSENT}
                    if found := _new_names(new, _within(self.conventions.unordered, table)):
                        names[table] = found
        return names

    def _aligned(self, table: str, key: str) -> Versions:
        """The final record is spelled like the target wherever they mean the same."""
        if not (self.conventions and self._unequal):
            return Versions(*(store.record(table, key) for store in (self.start, self.target, self.final)))
        start, target, final = self._versions(table, key, self._names)
        return Versions(start, target, _respelled(final, target, _within(self.conventions.unordered, table, key)))

    def _versions(self, table: str, key: str, names: Names) -> Versions:
        """Without the fields that do not count, and with the target's names for new records.

        The names only change places among a table's new keys, so every key keeps a record.
        """
        made_as = next((old for old, new in names.get(table, {}).items() if new == key), key)
        final = self._counted(self.final, table, made_as)
        for of_table in names.values():
            final = _replaced(final, of_table)
        return Versions(self._counted(self.start, table, key), self._counted(self.target, table, key), final)

    def _counted(self, store: Store, table: str, key: str) -> Any:
        ignored = (*self.conventions.free_text, *self.conventions.bookkeeping) if self.conventions else ()
        return _without(store.record(table, key), _within(ignored, table, key))


def overlap(a: str, b: str) -> bool:
    """Whether one pointer leads into the other."""
    return f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/")


def lies_in(path: str, patterns: Sequence[str]) -> bool:
    return () in _within(patterns, *path.split("/")[1:])


def field_of(path: str) -> str:
    """A pointer cut down to its table, record and field."""
    return "/".join(path.split("/")[:4])


def equivalent(found: Any, wanted: Any, *, any_order: bool = False) -> bool:
    """Equal, with numbers taken by value."""
    return same(_respelled(found, wanted, [()] if any_order else []), wanted)


@lru_cache
def _patterns(*pointers: str) -> Sequence[Pattern]:
    return [tuple(text.split("/")[1:]) for text in pointers]


def _within(pointers: Sequence[str], *keys: str) -> list[Pattern]:
    return _below(_patterns(*pointers), *keys)


def _below(patterns: Sequence[Pattern], *keys: object) -> list[Pattern]:
    """What is left of each pattern that goes through these keys. An empty one has matched."""
    for key in keys:
        patterns = [pattern[1:] for pattern in patterns if not pattern or pattern[0] in ("*", key)]
    return list(patterns)


def _without(value: Any, patterns: Sequence[Pattern]) -> Any:
    if () in patterns:
        return ABSENT
    if patterns and isinstance(value, dict):
        kept = {key: _without(child, _below(patterns, key)) for key, child in value.items()}
        return {key: child for key, child in kept.items() if child is not ABSENT}
    if patterns and isinstance(value, list):
        return [_without(child, _below(patterns, "*")) for child in value]
    return value


def _respelled(found: Any, wanted: Any, unordered: Sequence[Pattern]) -> Any:
    if same(found, wanted):
        return wanted  # the very object, so that comparing the two again costs nothing
    inner = [pattern for pattern in unordered if pattern]
    if isinstance(found, dict) and isinstance(wanted, dict):
        return {key: _respelled(child, wanted.get(key, ABSENT), _below(inner, key)) for key, child in found.items()}
    if isinstance(found, list) and isinstance(wanted, list):
        inner = _below(inner, "*")
        found = _reordered(found, wanted, inner) if () in unordered else found
        return [*(_respelled(*pair, inner) for pair in zip(found, wanted, strict=False)), *found[len(wanted) :]]
    return wanted if _same_number(found, wanted) else found


def _reordered(found: list[Any], wanted: list[Any], unordered: Sequence[Pattern]) -> list[Any]:
    """Entries that have an equal in `wanted` move to its place. The others fill the gaps, in their own order."""
    rest, placed = list(found), {}
    for place, entry in enumerate(wanted):
        equals = (n for n, other in enumerate(rest) if same(_respelled(other, entry, unordered), entry))
        if (n := next(equals, None)) is not None:
            placed[place] = rest.pop(n)
    ordered = [placed[n] if n in placed else rest.pop(0) for n in range(len(wanted)) if n in placed or rest]
    return ordered + rest


def _same_number(a: Any, b: Any) -> bool:
    """2, 2.0 and "2" are one number, as are "$2.50" and "2.5". Two strings of digits alone are ids, not numbers."""
    if isinstance(a, str) and isinstance(b, str) and not {"$", "."} & {*a, *b}:
        return False
    x, y = _number(a), _number(b)
    return x is not None and y is not None and math.isclose(x, y, rel_tol=0, abs_tol=1e-6)


def _number(value: Any) -> float | None:
    if isinstance(value, str) and _NUMERAL.fullmatch(value) and value.count("-") < 2:
        return float(value.replace("$", ""))
    return value if type(value) in (int, float) and abs(value) < 2**53 else None


def _new_names(new: Mapping[str, Versions], unordered: Sequence[Pattern]) -> dict[str, str]:
    """For each record that the episode added to a table, the key of the target's new record that it is most like."""
    made = [key for key, r in new.items() if r.final is not ABSENT]
    due = [key for key, r in new.items() if r.target is not ABSENT]

    def distance(pair: tuple[str, str]) -> tuple[int, bool]:
        old, key = pair
        found = _respelled(_replaced(new[old].final, {old: key}), new[key].target, _below(unordered, key))
        return sum(1 for _ in diff(new[key].target, found)), old != key

    names: dict[str, str] = {}
    for old, key in [*(sorted(product(made, due), key=distance) if len(new) > 1 else []), *_any_pairs(list(new))]:
        if old not in names and key not in names.values():
            names[old] = key
    return {old: key for old, key in names.items() if old != key}


def _any_pairs(keys: list[str]) -> Iterator[tuple[str, str]]:
    """Those that leave a key as it is come first."""
    yield from zip(keys, keys, strict=True)
    yield from product(keys, keys)


def _replaced(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): _replaced(child, names) for key, child in value.items()}
    if isinstance(value, list):
        return [_replaced(child, names) for child in value]
    return names.get(value, value) if isinstance(value, str) else value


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
