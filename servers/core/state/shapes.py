"""Checking plain JSON against the `TypedDict`s that describe records and arguments."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from servers.core.errors import InputError, Refusal, explain, validating
from servers.core.state.store import Database

T = TypeVar("T")


@cache
def adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def conform(shape: type[T], value: object) -> T:
    """The value converted to the shape, with defaults filled in and unknown keys dropped. A misfit refuses the call."""
    try:
        converted: T = adapter(shape).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        raise Refusal(f"Invalid value: {explain(error)}") from None
    return converted


def conform_tables(shapes: Mapping[str, Any], tables: Any, source: str) -> Database:
    """A database read from `source`, with each record converted to its table's shape."""
    if not isinstance(tables, dict):
        raise InputError(f"{source}: expected an object with the tables {', '.join(shapes)}")
    database = {}
    for name, shape in shapes.items():
        with validating(f"{source}: table {name!r}: "):
            database[name] = adapter(dict[str, shape]).validate_python(tables.get(name, {}))  # type: ignore[valid-type]
    return database
