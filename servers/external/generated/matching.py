"""An episode's changes in the terms of its target, so that the ordinary comparison sees only real differences.

New records are paired by their content and take the target's keys, and so do the references to them. A value that fits
a placeholder becomes that placeholder.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from itertools import combinations
from typing import Any, NamedTuple

from servers.core.episode import Episode
from servers.core.state.diff import ABSENT, diff, same
from servers.core.state.store import Snapshot
from servers.core.world import World
from servers.external.generated.pairing import counter, new_records, paired, same_series
from servers.external.generated.placeholders import NEW, WORD, Calls, has_placeholder
from servers.external.generated.targets import renamed
from servers.external.state.tables import is_label

_MOST_SWAPPED = 20
"""New records in one table, beyond which those that look alike are not tried in each other's places."""
_LAST_USED = re.compile("(?i)updated|modified|changed|edited|accessed|seen|touched|mtime")
_ID_FIELD = re.compile(r"(?:^|_)(?i:ids?)$|(?<=[a-z])I[dD]s?$")


def in_terms_of(target: World, episode: Episode, *, listed_fields_only: bool) -> Episode:
    """With `listed_fields_only`, a new record may have fields that the target's does not mention."""
    matcher = _Matcher(target, episode, listed_fields_only)
    calls = [renamed(call, matcher.names()) for call in episode.calls]
    return episode.model_copy(update={"changes": matcher.changes(), "calls": calls})


class _Place(NamedTuple):
    table: str
    key: str
    """The target's."""
    made_as: str
    """The episode's."""
    field: str = ""


class _Matcher:
    def __init__(self, target: World, episode: Episode, listed_fields_only: bool) -> None:
        self._target, self._start, self._changes = target, target.start, episode.changes
        self._listed_only = listed_fields_only
        self._references = target.suite.domain.conventions.references
        self._reference, self._agent = Calls(target.calls), Calls(episode.calls)
        self._due = new_records(target.start, target.changes())
        self._made = new_records(target.start, episode.changes)
        self._pairs: dict[str, dict[str, str]] = {}
        """By table, the episode's key for each of the target's new keys."""
        self._ids: dict[str, str] = {}
        """What each `$new` placeholder stands for."""
        self._settled = False
        tables = [table for table in self._due if self._made.get(table)]
        for table in tables * 2:  # the second round knows the ids that references point to
            self._set(table, paired(self._due[table], self._made[table], partial(self._distance, table)))
        self._settled = True
        self._try_swaps(tables)

    def names(self) -> dict[str, dict[str, str]]:
        """By table, the name of each new record of the episode."""
        names = {table: {made: due for due, made in pairs.items()} for table, pairs in self._pairs.items()}
        for table, pairs in self._pairs.items():
            names[table] |= {k: f"{k} (extra)" for k in self._made[table] if k in pairs and k not in names[table]}
        return names

    def changes(self) -> Snapshot:
        names = self.names()
        changes: Snapshot = {}
        for table, records in self._changes.items():
            for made_as, record in records.items():
                place = _Place(table, names.get(table, {}).get(made_as, made_as), made_as)
                changes.setdefault(table, {})[place.key] = record and self._record(place)
        return changes

    def _set(self, table: str, pairs: dict[str, str]) -> None:
        self._pairs[table] = pairs
        for due, made in pairs.items():
            self._ids |= self._ids_in(due, made)

    def _ids_in(self, due: str, made: str) -> dict[str, str]:
        """What the `$new` placeholders in the target's key stand for, if it is paired with the episode's."""
        filling = self._agent.filling(due, made, {}) if has_placeholder(due) else None
        return {name: text for name, text in (filling or {}).items() if name.startswith(NEW)}

    def _try_swaps(self, tables: list[str]) -> None:
        """Records that look alike are told apart only by what refers to them."""
        least = self._differences()
        for table in (table for table in tables if len(self._pairs[table]) <= _MOST_SWAPPED):
            for a, b in combinations(self._pairs[table], 2):
                before = self._pairs[table]
                if least and self._may_pair(table, a, before[b]) and self._may_pair(table, b, before[a]):
                    self._set(table, before | {a: before[b], b: before[a]})
                    if (count := self._differences()) < least:
                        least = count
                    else:
                        self._set(table, before)

    def _differences(self) -> int:
        records = ((table, key, r) for table, changed in self.changes().items() for key, r in changed.items() if r)
        return sum(1 for table, key, record in records for _ in diff(self._target.store.record(table, key), record))

    def _distance(self, table: str, due: str, made: str) -> int | None:
        if not self._may_pair(table, due, made):
            return None
        return sum(1 for _ in diff(self._due[table][due], self._record(_Place(table, due, made))))

    def _may_pair(self, table: str, due: str, made: str) -> bool:
        """Keys may differ if the server chose them, and must not if they are part of what was asked for."""
        if due == made or (is_label(due) and is_label(made)):
            return True
        if has_placeholder(due):
            return self._agent.filling(due, made, {}) is not None
        if not same_series(due, made):
            return False
        if not (self._listed_only or self._reference.gave(due)):
            return True
        counted = not self._agent.gave(made) or self._is_next(table, made, self._made)
        return counted and (self._listed_only or self._is_next(table, due, self._due))

    def _is_next(self, table: str, key: str, new: Mapping[str, Mapping[str, Any]]) -> bool:
        """Whether counting on from the table's highest id gives this key. It is in an argument by chance, then."""
        prefix, number = counter(key) or ("", 0)
        return 0 < number - self._highest[table].get(prefix, 0) <= len(new[table])

    @cached_property
    def _highest(self) -> dict[str, dict[str, int]]:
        return {table: dict(sorted(filter(None, map(counter, self._start.overlay(table))))) for table in self._due}

    def _record(self, place: _Place) -> Any:
        found = self._changes[place.table][place.made_as]
        wanted, was = (store.record(place.table, place.key) for store in (self._target.store, self._start))
        if self._listed_only and was is ABSENT and wanted is not ABSENT and found:
            found = {name: value for name, value in found.items() if name in wanted}
        return self._value(found, wanted, was, place)

    def _value(self, found: Any, wanted: Any, was: Any, place: _Place) -> Any:
        if same(found, was):
            return found
        if isinstance(found, dict) and isinstance(wanted, dict):
            old = was if isinstance(was, dict) else {}
            values = {
                name: self._value(value, wanted.get(name, ABSENT), old.get(name, ABSENT), place._replace(field=name))
                for name, value in found.items()
            }
            return {name: value for name, value in values.items() if value is not ABSENT}
        if isinstance(found, list) and isinstance(wanted, list):
            before = dict(enumerate(was)) if isinstance(was, list) else {}
            pairs = enumerate(zip(found, wanted, strict=False))
            return [*(self._value(*pair, before.get(n, ABSENT), place) for n, pair in pairs), *found[len(wanted) :]]
        if same(wanted, was):
            return wanted if self._is_idle_stamp(found, place) else found
        if has_placeholder(wanted):
            ids = self._ids | self._ids_in(place.key, place.made_as)
            return wanted if found is not None and self._agent.filling(wanted, found, ids) is not None else found
        return self._counted_id(found, wanted, place) if isinstance(wanted, str | int) else found

    def _is_idle_stamp(self, found: Any, place: _Place) -> bool:
        """A time that the target leaves alone, and that only says when the record was last used."""
        asked_for = not same(*(store.record(place.table, place.key) for store in (self._target.store, self._start)))
        return self._agent.is_stamp(found) and (
            bool(_LAST_USED.search(place.field)) or (self._listed_only and asked_for)
        )

    def _counted_id(self, found: Any, wanted: str | int, place: _Place) -> Any:
        """An id that comes from a counter, in a record's own id field, in a reference or inside a text."""
        due, made = str(wanted), str(found)
        if (due, made) == (place.key, place.made_as) and self._is_own_id(place):
            return wanted
        if tables := [table for table in self._tables_meant(place, due) if due in self._due.get(table, {})]:
            meant = [self._pairs.get(table, {}).get(due, due) for table in tables]
            if made in meant or (not self._settled and any(made in self._made.get(table, {}) for table in tables)):
                return wanted
            return f"{found} (another record)" if made == due else found
        if isinstance(found, str) and found != wanted and len(words := WORD.split(due)) > 3:
            renumbered = {pair for pairs in self._pairs.values() for pair in pairs.items()}
            theirs = WORD.split(found)
            if len(theirs) == len(words) and all(
                a == b or (a, b) in renumbered for a, b in zip(words, theirs, strict=True)
            ):
                return wanted
        return found

    def _is_own_id(self, place: _Place) -> bool:
        record = self._due.get(place.table, {}).get(place.key, {})
        return place.field == next(iter(record), None) or place.field.lower().strip("_") == "id"

    def _tables_meant(self, place: _Place, key: str) -> Iterator[str]:
        """The tables that a field may point into: by a foreign key, by the field's name, or by the id's prefix."""
        if declared := self._references.get(f"{place.table}.{place.field}"):
            yield declared
        elif (series := counter(key)) and series[0]:
            yield from self._due
        elif series and _ID_FIELD.search(place.field):
            stem = _plain(_ID_FIELD.sub("", place.field))
            named = [table for table in self._start.base if stem.endswith(_plain(table))]
            yield from [max(named, key=len)] if named else [place.table] if stem == "parent" else []


def _plain(name: str) -> str:
    """A name without its case, underscores or ending, so that `line_item` is like `LineItems`."""
    return re.sub("(ies|ses|se|es|e|s|y)$", "", name.lower().replace("_", ""))
