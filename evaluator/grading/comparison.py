"""Compares the final state with the target, overlooking what the domain declares to be another way of writing it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from evaluator.grading.credit import partial_credit
from servers.core.conventions import Conventions
from servers.core.diff import ABSENT, Change, diff, pointer, same
from servers.core.store import Store

Pattern = tuple[str, ...]
_NUMERAL = re.compile(r"-?\$?-?\d{1,18}(\.\d+)?")


class Versions(NamedTuple):
    start: Any
    target: Any
    final: Any


Records = dict[tuple[str, str], Versions]


@dataclass
class Comparison:
    """Exact, unless there are conventions."""

    start: Store
    target: Store
    final: Store
    conventions: Conventions | None = None
    _moved: dict[str, str] = field(default_factory=dict, init=False)

    @cached_property
    def differences(self) -> list[Change]:
        """`before` was expected and `after` was found."""
        return [change for path, r in self._records.items() for change in diff(r.target, r.final, path)]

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
        renamed = (old + path[len(new) :] for path in paths for old, new in self._moved.items() if overlap(path, new))
        return [*paths, *renamed]

    @cached_property
    def _records(self) -> dict[str, Versions]:
        """Each record that was touched. The final one is spelled like the target wherever they mean the same."""
        records = {
            place: Versions(*(store.record(*place) for store in (self.start, self.target, self.final)))
            for place in self.target.touched(self.start) + self.final.touched(self.start)
        }
        if self.conventions and any(not same(r.target, r.final) for r in records.values()):
            records = self._aligned(records, self.conventions)
        return {pointer(*place): versions for place, versions in records.items()}

    def _aligned(self, records: Records, conventions: Conventions) -> Records:
        ignored = _patterns(*conventions.free_text, *conventions.bookkeeping)
        unordered = _patterns(*conventions.unordered)
        records = {
            place: Versions(*(_without(value, _below(ignored, *place)) for value in versions))
            for place, versions in records.items()
        }
        for table in conventions.new_ids:
            if names := _new_names(records, table, unordered):
                records = _renamed(records, table, names)
                self._moved |= {pointer(table, old): pointer(table, new) for old, new in names.items()}
        return {
            place: r._replace(final=_respelled(r.final, r.target, _below(unordered, *place)))
            for place, r in records.items()
        }


def overlap(a: str, b: str) -> bool:
    """Whether one pointer leads into the other."""
    return f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/")


def lies_in(path: str, patterns: Sequence[str]) -> bool:
    return () in _below(_patterns(*patterns), *path.split("/")[1:])


def field_of(path: str) -> str:
    """A pointer cut down to its table, record and field."""
    return "/".join(path.split("/")[:4])


def equivalent(found: Any, wanted: Any, *, any_order: bool = False) -> bool:
    """Equal, with numbers taken by value."""
    return same(_respelled(found, wanted, [()] if any_order else []), wanted)


def _patterns(*pointers: str) -> list[Pattern]:
    return [tuple(text.split("/")[1:]) for text in pointers]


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


def _new_names(records: Records, table: str, unordered: Sequence[Pattern]) -> dict[str, str]:
    """For each record that the episode added to a table, the key of the target's new record that it is most like."""
    new = {key: r for (name, key), r in records.items() if name == table and r.start is ABSENT}
    made = [key for key, r in new.items() if r.final is not ABSENT]
    due = [key for key, r in new.items() if r.target is not ABSENT]

    def distance(pair: tuple[str, str]) -> tuple[int, bool]:
        old, key = pair
        found = _respelled(_replaced(new[old].final, {old: key}), new[key].target, _below(unordered, table, key))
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


def _renamed(records: Records, table: str, names: Mapping[str, str]) -> Records:
    """The names only change places among the table's new keys, so every key keeps a record."""
    finals = {(t, names.get(key, key) if t == table else key): r.final for (t, key), r in records.items()}
    return {place: r._replace(final=_replaced(finals[place], names)) for place, r in records.items()}


def _replaced(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): _replaced(child, names) for key, child in value.items()}
    if isinstance(value, list):
        return [_replaced(child, names) for child in value]
    return names.get(value, value) if isinstance(value, str) else value
