"""A copy-on-write overlay on a database that is loaded once and never changed.

A record is in one of three layers: the shared base, what this store has committed, or a draft. Tools get drafts, which
they edit in place; a commit keeps those that changed. Committed records are never edited again, so forking, diffing and
rolling back cost what was touched, not the size of the database.
"""

import json
import marshal
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any

from tinydb.table import Document

from servers.core.state.diff import ABSENT, Change, diff, pointer, same

Record = dict[str, Any]
Database = Mapping[str, Mapping[str, Record]]
"""Table name, then key, to record."""
Snapshot = dict[str, dict[str, Record | None]]
"""The records that differ from some earlier state. None marks one that was removed."""
Committed = Mapping[str, Record | None]
"""What a store has written to one table. It is replaced and never edited, so that forks can share it."""

_NOTHING: Committed = {}
_LARGE_RECORD_BYTES = 2_000


def is_scratch(table: str) -> bool:
    """Tables named `_like_this` hold an episode's working memory. They fork with it, but are never diffed or graded."""
    return table.startswith("_")


def copied(record: Mapping[str, Any]) -> Record:
    """A deep copy, about ten times faster than `copy.deepcopy`."""
    copy: Record = marshal.loads(_frozen(record))
    return copy


def _frozen(record: Mapping[str, Any]) -> bytes:
    try:
        return marshal.dumps(dict(record), 2)  # version 2 shares no references, so equal records give equal bytes
    except ValueError:  # a subclass of dict or str somewhere inside
        return marshal.dumps(json.loads(json.dumps(record)), 2)


def _share_unchanged(old: Record, new: Record) -> None:
    """Put the old record's own objects where the new one has equal copies, so that a small edit holds little memory."""
    for key, part in new.items():
        if isinstance(part, dict) and isinstance(was := old.get(key), dict):
            if part == was and _frozen(part) == _frozen(was):
                new[key] = was
            else:
                _share_unchanged(was, part)


class Overlay(MutableMapping[str, Document]):
    """One table. Indexing gives a draft; `scan` reads without copying."""

    def __init__(self, base: Mapping[str, Record], committed: Committed) -> None:
        self.base = base
        self.committed = committed
        self.drafts: dict[str, Document | None] = {}
        self._as_drafted: dict[str, bytes] = {}

    def peek(self, key: str) -> Record | None:
        """The record as it stands, possibly shared with other episodes."""
        if key in self.drafts:
            return self.drafts[key]
        return self._settled(key)

    def scan(self) -> Iterator[tuple[str, Record]]:
        """Every key and record, possibly shared: those of the base in its order, then new ones as they were added."""
        newer: dict[str, Any] = {**self.committed, **self.drafts}
        records = {**self.base, **newer} if newer else self.base
        if None in newer.values():
            return ((key, record) for key, record in records.items() if record is not None)
        return iter(records.items())

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.peek(key) is not None

    def __getitem__(self, key: str) -> Document:
        if key not in self.drafts and (record := self._settled(key)) is not None:
            self._as_drafted[key] = frozen = _frozen(record)
            self.drafts[key] = _document(marshal.loads(frozen), key)
        if (draft := self.drafts.get(key)) is None:
            raise KeyError(key)
        return draft

    def __setitem__(self, key: str, record: Mapping[str, Any]) -> None:
        self.drafts[key] = _document(copied(record), key)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self.drafts[key] = None

    def __iter__(self) -> Iterator[str]:
        return (key for key, _ in self.scan())

    def __len__(self) -> int:
        return sum(1 for _ in self.scan())

    def commit(self) -> list[tuple[str, Record | None, Record | None]]:
        """Keep the drafts that changed, and give the key, old record and new record of each."""
        changed = []
        for key, draft in self.drafts.items():
            frozen = None if draft is None else _frozen(draft)
            if frozen is None or frozen != self._as_drafted.get(key):
                before, after = self._settled(key), None if frozen is None else marshal.loads(frozen)
                if before and after and len(frozen or b"") > _LARGE_RECORD_BYTES:
                    _share_unchanged(before, after)
                changed.append((key, before, after))
        if changed:
            self.settle({key: after for key, _, after in changed})
        self.rollback()
        return changed

    def settle(self, records: Committed) -> None:
        self.committed = committed = {**self.committed, **records}
        for key, record in records.items():
            if record is None and key not in self.base:
                del committed[key]

    def rollback(self) -> None:
        self.drafts.clear()
        self._as_drafted.clear()

    def _settled(self, key: str) -> Record | None:
        return self.committed[key] if key in self.committed else self.base.get(key)


class Store:
    """All tables of one episode. A table that the base lacks starts empty."""

    def __init__(self, base: Database) -> None:
        self.base = base
        self._inherited: dict[str, Committed] = {}
        self._overlays: dict[str, Overlay] = {}

    def overlay(self, table: str) -> Overlay:
        if table not in self._overlays:
            self._overlays[table] = Overlay(self.base.get(table, {}), self._inherited.get(table, _NOTHING))
        return self._overlays[table]

    @property
    def opened(self) -> set[str]:
        """The tables that were read or written since this store was made or forked."""
        return set(self._overlays)

    def record(self, table: str, key: str) -> Any:
        """The record, not to be edited, or `ABSENT`."""
        return _or_absent(self.overlay(table).peek(key))

    def commit(self) -> list[Change]:
        changes: list[Change] = []
        for table in self._drafted():
            for key, before, after in self._overlays[table].commit():
                if not is_scratch(table):
                    changes += diff(_or_absent(before), _or_absent(after), pointer(table, key))
        return changes

    def keep(self) -> None:
        """Commit without working out what changed, which is most of the cost."""
        for table in self._drafted():
            self._overlays[table].commit()

    def rollback(self) -> None:
        for overlay in self._overlays.values():
            overlay.rollback()

    def fork(self) -> "Store":
        fork = Store(self.base)
        fork._inherited = self._committed()
        return fork

    def restore(self, snapshot: Snapshot) -> None:
        """Lay a snapshot over this store. Its records are shared from then on, and must not be edited."""
        for table, records in snapshot.items():
            self.overlay(table).settle(records)

    def touched(self, since: "Store", *, scratch: bool = False) -> list[tuple[str, str]]:
        """The table and key of each record that either store has written since the two were one."""
        places = []
        here, there = self._committed(), since._committed()
        for table in sorted(here | there):
            ours, theirs = here.get(table, _NOTHING), there.get(table, _NOTHING)
            if ours is not theirs and (scratch or not is_scratch(table)):
                keys = {**ours, **theirs}
                places += [(table, key) for key in keys if ours.get(key, ABSENT) is not theirs.get(key, ABSENT)]
        return places

    def snapshot(self, since: "Store", *, scratch: bool = False) -> Snapshot:
        """What `since.restore` needs to become equal to this store."""
        snapshot: Snapshot = {}
        for table, key in self.touched(since, scratch=scratch):
            if not same(self.record(table, key), since.record(table, key)):
                snapshot.setdefault(table, {})[key] = self.overlay(table).peek(key)
        return snapshot

    def diff(self, other: "Store") -> list[Change]:
        """Each field that differs, with this store's value as `before` and the other's as `after`."""
        return [
            change
            for table, key in self.touched(other)
            for change in diff(self.record(table, key), other.record(table, key), pointer(table, key))
        ]

    def _committed(self) -> dict[str, Committed]:
        return self._inherited | {table: overlay.committed for table, overlay in self._overlays.items()}

    def _drafted(self) -> list[str]:
        """The tables that have drafts, by name and not in the order that tools happened to open them."""
        return sorted([table for table, overlay in self._overlays.items() if overlay.drafts])


def _or_absent(record: Record | None) -> Any:
    return ABSENT if record is None else record


_document: Callable[[Record, Any], Document] = Document  # TinyDB types its ids as int; ours are strings
