"""The two states of a plain task, each a whole database or changes to one, turned into the records that differ."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from servers.core.errors import InputError, unknown
from servers.core.state.diff import ABSENT, same
from servers.core.state.shapes import adapter
from servers.core.state.store import Record, Snapshot, Store, is_scratch
from servers.core.suite import Suite
from servers.core.suites.taskfile.documents import read_documents
from servers.core.suites.taskfile.schemas import deepest_problem

WHOLE = "$whole"
REMOVE = "$remove"


class States:
    """Reads states for one suite. A file that many tasks name is read once."""

    def __init__(self, suite: Suite, folder: Path) -> None:
        self._suite = suite
        self._folder = folder
        self.read_as_whole = False
        """Whether a starting state that does not say that it is whole has taken the place of most of a table."""
        self._files: dict[str, Any] = {}
        self._starts: dict[str, Snapshot] = {}
        self._filled = {table for table, records in suite.data.items() if records and not is_scratch(table)}
        self._shapes = {table: shape for table, shape in suite.domain.tables.items() if self._is_typed(table, shape)}

    def start(self, state: Any) -> Snapshot:
        """What differs from the suite's database."""
        if not isinstance(state, str):
            return self._start(state)
        if state not in self._starts:
            self._starts[state] = self._start(self._read(state))
        return self._starts[state]

    def target(self, state: Any, start: Store) -> Snapshot:
        """What differs from the task's start."""
        state = self._read(state) if isinstance(state, str) else state
        snapshot = self._differences(state, start)
        if table := self._emptied(state, snapshot, start):
            raise InputError(
                f'it reads as a whole database that lacks most of {table!r}; add "{WHOLE}": false if it lists '
                "changes, or true if those records must go"
            )
        return snapshot

    def check_records(self, snapshot: Snapshot) -> None:
        """For a state of tau2-bench's schema, whose records are taken as they stand."""
        for table in snapshot.keys() & self._shapes.keys():
            for key, record in snapshot[table].items():
                if record is not None:
                    self._validated(table, key, record, " (records here must be complete)")

    def is_whole(self, tables: Mapping[str, Any], store: Store) -> bool:
        """Whether every table that the suite fills is there, with records, and none of them lacks a field."""
        if self._suite.external:  # it may have one table only, and a single new record would then pass for the whole
            return False
        return all(tables.get(table) for table in self._filled) and all(
            _is_complete(record, store.overlay(table).peek(key))
            for table, records in tables.items()
            for key, record in records.items()
        )

    def _start(self, state: Any) -> Snapshot:
        store = Store(self._suite.data)
        snapshot = self._differences(state, store)
        self.read_as_whole |= bool(self._emptied(state, snapshot, store))
        return snapshot

    def _emptied(self, state: Any, snapshot: Snapshot, store: Store) -> str | None:
        """A table that loses most of its records only because the state was taken for a whole database."""
        for table, named in () if WHOLE in state else self._tables(state).items():
            left_out = len(snapshot.get(table, {}).keys() - named.keys())
            if left_out > 1 and left_out > len(store.overlay(table)) / 2:
                return table
        return None

    def _read(self, name: str) -> Any:
        if name not in self._files:
            path = self._folder / name.replace("\\", "/")
            if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
                raise InputError(f"there is no file {str(path)[:300]!r}")
            documents = read_documents(path)
            self._files[name] = documents[0] if len(documents) == 1 else documents
        return self._files[name]

    def _differences(self, state: Any, store: Store) -> Snapshot:
        tables = self._tables(state)
        whole = state[WHOLE] if WHOLE in state else self.is_whole(tables, store)
        snapshot: Snapshot = {}
        for table, records in tables.items():
            overlay = store.overlay(table)
            left_out = dict.fromkeys(key for key in overlay if key not in records) if whole else {}
            for key, fields in (records | left_out).items():
                old = overlay.peek(key)
                if fields in (None, REMOVE):
                    if old is None:
                        raise InputError(f"{table}.{key}: there is no such record to remove")
                    snapshot.setdefault(table, {})[key] = None
                elif fields != old:
                    new = self._conformed(table, key, fields if whole else _patched(old, fields), old)
                    if not same(new, old):
                        snapshot.setdefault(table, {})[key] = new
        return snapshot

    def _tables(self, state: Any) -> dict[str, dict[str, Any]]:
        if not isinstance(state, dict) or not isinstance(state.get(WHOLE, False), bool):
            raise InputError(f"expected an object of tables (and {WHOLE}: true or false), or the path of one")
        tables = {name: records for name, records in state.items() if name != WHOLE}
        with suppress(AttributeError, LookupError, TypeError):  # it need not be laid out as the official files are
            tables = self._suite.domain.as_tables(tables)
        for table, records in tables.items():
            if table not in self._suite.domain.tables and not is_scratch(table):
                raise unknown("table", table, self._suite.domain.tables)
            if not isinstance(records, dict):
                raise InputError(f"{table}: expected an object of records by id")
            for key, record in records.items():
                if not isinstance(record, dict) and record not in (None, REMOVE):
                    raise InputError(f"{table}.{key}: expected an object of fields, or null to remove the record")
        return tables

    def _conformed(self, table: str, key: str, record: Record, old: Record | None) -> Record:
        if table not in self._shapes:
            return record
        hint = "" if old else " (there is no such record yet, so it is read as a new one)"
        converted = self._validated(table, key, record, hint)
        for place, choices in _dropped(record, converted, f"{table}.{key}"):
            raise unknown("field", place, choices)
        return converted

    def _validated(self, table: str, key: str, record: Record, hint: str) -> Record:
        try:
            converted: Record = adapter(self._shapes[table]).validate_python(record)
        except ValidationError as error:
            raise InputError(deepest_problem(error, table, key) + hint) from None
        return converted

    def _is_typed(self, table: str, shape: Any) -> bool:
        """The original tau-bench takes its records as they stand, and they do not fit the domain's shapes."""
        sample = next(iter(self._suite.data.get(table, {}).values()), None)
        try:
            return sample is None or sample.keys() == adapter(shape).validate_python(sample).keys()
        except ValidationError:
            return False


def changes(old: Any, new: Any) -> Any:
    """The least that turns `old` into `new` when it is read as changes."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    removed = {key: REMOVE for key in old if key not in new}
    return {k: changes(old.get(k), value) for k, value in new.items() if not same(old.get(k, ABSENT), value)} | removed


def _patched(old: Any, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    old = old if isinstance(old, dict) else {}
    fields = old | {key: _patched(old.get(key), value) for key, value in new.items()}
    return {key: value for key, value in fields.items() if value != REMOVE}


def _is_complete(record: Any, old: Record | None) -> bool:
    """Fields that are null or empty may be left out, as the official files leave out their defaults."""
    return isinstance(record, dict) and all(key in record for key, value in (old or {}).items() if value)


def _dropped(given: Any, kept: Any, place: str) -> Iterator[tuple[str, list[str]]]:
    """Each field that validation left out, with the names of those beside it."""
    if isinstance(given, dict) and isinstance(kept, dict):
        for key, value in given.items():
            if key in kept:
                yield from _dropped(value, kept[key], f"{place}.{key}")
            else:
                yield f"{place}.{key}", list(kept)
    elif isinstance(given, list) and isinstance(kept, list):
        for position, pair in enumerate(zip(given, kept, strict=False)):
            yield from _dropped(*pair, f"{place}.{position}")
