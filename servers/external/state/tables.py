"""Any JSON value as tables of records, and what has changed between two readings of them."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from servers.core.errors import InputError
from servers.core.state.diff import deeper_than, same
from servers.core.state.store import Record, Snapshot, Store, is_scratch

Tables = dict[str, dict[str, Record]]
MAX_STATE_BYTES = 256 << 20
MAX_DEPTH = 64
RECORDS, VALUES = "records", "values"
"""The table that a bare list becomes, and the one for the entries of an object that are not tables themselves."""


def label(*parts: object) -> str:
    """A key of our own making, for a record that has no single id. It says nothing that the record does not."""
    return f"({', '.join(map(str, parts))})"


def is_label(key: str) -> bool:
    return key.startswith("(") and key.endswith(")")


def table_name(name: str) -> str:
    """A name with a leading underscore would stand for working memory, which is never graded."""
    return f"table:{name}" if is_scratch(name) else name


def check_size(size: int, what: object) -> None:
    if size > MAX_STATE_BYTES:
        raise InputError(f"{what} is larger than the limit of {MAX_STATE_BYTES >> 20} MiB for a server's state")


def as_tables(value: Any, source: str) -> Tables:
    """A list of objects is a table, and so is an object of objects."""
    if deeper_than(value, MAX_DEPTH):
        raise InputError(f"{source} is nested more than {MAX_DEPTH} deep")
    tables: Tables = {}
    for name, part in (value if isinstance(value, dict) else {RECORDS: value}).items():
        if isinstance(part, list) and all(isinstance(entry, dict) for entry in part):
            tables.setdefault(table_name(name), {}).update(_keyed(name, part))
        elif isinstance(part, dict) and all(isinstance(entry, dict) for entry in part.values()):
            tables.setdefault(table_name(name), {}).update(part)
        elif part is not None:  # SQL gives null for a table without rows
            tables.setdefault(VALUES, {})[name] = part if isinstance(part, dict) else {"value": part}
        else:
            tables.setdefault(table_name(name), {})
    return tables


def changes_to(known: Store, tables: Tables, names: Iterable[str] | None = None) -> Snapshot:
    """What makes `known` equal to these tables: in all of its tables, or in those named."""
    snapshot: Snapshot = {}
    for name in sorted({*known.base, *known.opened, *tables}) if names is None else names:
        old, new = dict(known.overlay(name).scan()), tables.get(name, {})
        gone: dict[str, Record | None] = {key: None for key in old if key not in new}
        snapshot[name] = gone | {key: record for key, record in new.items() if not same(record, old.get(key))}
    return snapshot


def _keyed(table: str, records: list[Record]) -> dict[str, Record]:
    keyed: dict[str, Record] = {}
    copies: dict[str, int] = {}
    for record in records:
        key = _id_of(table, record)
        if key is None or key in keyed:
            digest = sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()[:10]
            copies[digest] = count = copies.get(digest, 0) + 1
            key = label(digest) if count == 1 else label(digest, count)
        keyed[key] = record
    return keyed


def _id_of(table: str, record: Mapping[str, Any]) -> str | None:
    singular = table.removesuffix("s")
    first = [name for name in list(record)[:1] if table == RECORDS and name.endswith(("_id", "Id"))]
    for name in ("id", "_id", "uuid", f"{singular}_id", f"{singular}Id", *first, "key", "name"):
        if isinstance(value := record.get(name), str | int):
            return str(value)
    return None
