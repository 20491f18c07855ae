"""Reads a SQLite file. After the first reading it fetches only the rows on pages that have changed.

The layout of pages is that of https://sqlite.org/fileformat.html.
"""

import math
import sqlite3
import struct
from collections import ChainMap
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from servers.core.errors import InputError
from servers.core.state.store import Record, Snapshot, Store
from servers.external.state.tables import Tables, changes_to, check_size, label, table_name

SCHEMA = "sqlite_schema"
"""The table in which each table's columns are listed, so that creating or dropping an empty one counts as well."""
SIDE_FILES = ("-wal", "-shm", "-journal")
_MAGIC = b"SQLite format 3\0"
_CHUNK = 1 << 16
"""The largest size of a page, and a multiple of every other."""
_SCHEMA_VERSION = slice(40, 44)
_ROWS, _OTHER_TREE_PAGES = 13, (2, 5, 10)
_MOST_ROWS_FETCHED = 20_000
_LONGEST_BLOB = 64


class _Table(NamedTuple):
    name: str
    columns: list[str]
    primary_key: list[str]
    has_rowid: bool


def is_sqlite(path: Path) -> bool:
    """An empty file is a database to SQLite too, so it goes by its name."""
    with path.open("rb") as file:
        start = file.read(len(_MAGIC))
    return start == _MAGIC or (not start and path.suffix in (".db", ".sqlite", ".sqlite3"))


@dataclass
class SqliteReader:
    references: dict[str, str] = field(default_factory=dict)
    """For each `table.column` that is a foreign key, the table that it points into."""
    _chunks: list[bytes] = field(default_factory=list)
    _tables: list[_Table] = field(default_factory=list)
    _keys: dict[str, ChainMap[int, str | None]] = field(default_factory=dict)
    """By table and rowid, the key that the row had when it was last read."""

    def fork(self) -> "SqliteReader":
        return replace(self, _keys={name: keys.new_child() for name, keys in self._keys.items()})

    def changes(self, path: Path, known: Store) -> Snapshot:
        with _opened(path) as database:
            _, logged, moved = database.execute("PRAGMA wal_checkpoint").fetchone()
        before, rowids = self._chunks, self._rowids_on_changed_pages(path)
        if logged != moved:  # a reader holds some changes back in the log, so the file does not show them
            self._chunks, rowids = [], None
        if rowids is None or len(rowids) > _MOST_ROWS_FETCHED:
            return changes_to(known, self.tables(path))
        if before == self._chunks:
            return {}
        with _opened(path) as database:
            whole = {table_name(t.name): self._all_rows(database, t) for t in self._tables if not t.has_rowid}
            some = {table_name(t.name): self._some_rows(database, t, rowids) for t in self._tables if t.has_rowid}
        return some | changes_to(known, whole, whole)

    def tables(self, path: Path) -> Tables:
        with _opened(path) as database:
            self._tables, self._keys = list(_tables_in(database)), {}
            self.references = {
                f"{table_name(table.name)}.{column}": table_name(parent)
                for table in self._tables
                for column, parent in database.execute(
                    'SELECT "from", "table" FROM pragma_foreign_key_list(?)', [table.name]
                )
            }
            rows = {table_name(table.name): self._all_rows(database, table) for table in self._tables}
        return rows | {SCHEMA: {table.name: {"columns": table.columns} for table in self._tables}}

    def _all_rows(self, database: sqlite3.Connection, table: _Table) -> dict[str, Record]:
        rows = list(_rows(database, table))
        self._keys[table.name] = ChainMap({rowid: key for rowid, key, _ in rows})
        return {key: record for _, key, record in rows}

    def _some_rows(self, database: sqlite3.Connection, table: _Table, rowids: set[int]) -> dict[str, Record | None]:
        keys = self._keys[table.name]
        records: dict[str, Record | None] = {key: None for rowid in rowids if (key := keys.get(rowid)) is not None}
        keys.update(dict.fromkeys(rowids))
        for rowid, key, record in _rows(database, table, f"WHERE _rowid_ IN ({','.join(map(str, rowids))})"):
            keys[rowid], records[key] = key, record
        return records

    def _rowids_on_changed_pages(self, path: Path) -> set[int] | None:
        """None if that is not enough to go by: the schema changed, a page was freed, or a long value was rewritten."""
        check_size(path.stat().st_size, path.name)
        before, self._chunks = self._chunks, []
        changed = []
        with path.open("rb", buffering=0) as file:
            for old, new in zip_longest(before, iter(lambda: file.read(_CHUNK), b""), fillvalue=b""):
                if old != new:
                    changed.append((old, new))
                self._chunks.append(old if old == new else new)
        if not (before and self._chunks) or before[0][_SCHEMA_VERSION] != self._chunks[0][_SCHEMA_VERSION]:
            return None
        size = int.from_bytes(before[0][16:18]) if before[0][16:18] != b"\0\1" else _CHUNK
        rowids: set[int] = set()
        for old, new in changed:
            first = size if old is before[0] else 0  # the file's first page holds only its header and schema
            for start in range(first, max(len(old), len(new)), size):
                was, now = old[start : start + size], new[start : start + size]
                if was == now:
                    continue
                if was and not all(page and page[0] in (_ROWS, *_OTHER_TREE_PAGES) for page in (was, now)):
                    return None
                rowids.update(*(_rowids(page) for page in (was, now) if page and page[0] == _ROWS))
        return rowids


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="backslashreplace")
            yield database
    except sqlite3.Error as error:
        raise InputError(f"{path.name} cannot be read as a SQLite database: {error}") from None


def _tables_in(database: sqlite3.Connection) -> Iterator[_Table]:
    """Of a virtual table, such as one for full-text search, only the content is read, and not the index."""
    for _, name, kind, _, without_rowid, _ in sorted(database.execute("PRAGMA main.table_list")):
        if (kind == "table" and not name.startswith("sqlite_")) or (kind == "shadow" and name.endswith("_content")):
            columns = database.execute("SELECT name, pk FROM pragma_table_info(?)", [name]).fetchall()
            key = [column for column, place in sorted(columns, key=lambda pair: pair[1]) if place]
            yield _Table(name, [column for column, _ in columns], key, not without_rowid)


def _rows(database: sqlite3.Connection, table: _Table, where: str = "") -> Iterator[tuple[int, str, Record]]:
    """Each row's rowid, key and record."""
    columns = ", ".join(["_rowid_" if table.has_rowid else "0", *map(_quoted, table.columns)])
    for rowid, *values in database.execute(f"SELECT {columns} FROM {_quoted(table.name)} {where}"):
        record = dict(zip(table.columns, map(_as_json, values), strict=True))
        key = [record[column] for column in table.primary_key]
        if not key or None in key:
            yield rowid, label(rowid), record
        else:
            yield rowid, str(key[0]) if len(key) == 1 else label(*key), record


def _as_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex() if len(value) <= _LONGEST_BLOB else f"sha256:{sha256(value).hexdigest()}"
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _rowids(page: bytes) -> Iterator[int]:
    """Each cell of a page of rows begins with two numbers: the row's length, and its rowid."""
    for start in struct.unpack_from(f">{int.from_bytes(page[3:5])}H", page, 8):
        rowid, _ = _number_at(page, _number_at(page, start)[1])
        yield rowid - (1 << 64) if rowid >> 63 else rowid


def _number_at(page: bytes, start: int) -> tuple[int, int]:
    """A number of one to nine bytes, and where it ends."""
    number = 0
    for place in range(start, start + 8):
        number = number << 7 | page[place] & 0x7F
        if page[place] < 0x80:
            return number, place + 1
    return number << 8 | page[start + 8], start + 9
