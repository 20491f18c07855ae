"""Look-ups, and records as text for the model."""

import json
from collections.abc import Mapping

from servers.banking.checks import check
from servers.banking.records import where
from servers.core import World
from servers.core.state.store import Record

_UNREADABLE = "The look-up failed: it cannot take a quotation mark, a backslash or a line break"


def as_text(table: str, records: Mapping[str, Record]) -> str:
    if not records:
        return f"No records found in {table}."
    lines = [f"Records found in {table}: {len(records)}"]
    for key, record in records.items():
        lines += ["", f"Record {key}", *(f"  {field}: {value}" for field, value in record.items())]
    return "\n".join(lines)


def listing(world: World, table: str, field: str, value: object) -> str:
    """The records whose field is exactly this text."""
    term = search_term(world, value)
    return _UNREADABLE if term is None else as_text(table, where(world, table, field, term))


def look_up(world: World, table: str, field: str, value: object) -> str:
    """A listing that refuses a value it cannot search for."""
    check(search_term(world, value) is not None, _UNREADABLE)
    return listing(world, table, field, value)


def search_term(world: World, value: object) -> str | None:
    """tau2-bench pastes the value into JSON unescaped. None means that this breaks its search."""
    if not world.keeps("quote_in_lookup"):
        return str(value)
    try:
        return str(json.loads(f'"{value}"'))
    except ValueError:
        return None
