"""The values inside a call's arguments, and the near misses that changing one of them makes."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple


class Alteration(NamedTuple):
    place: str
    """Such as `flights.0.date`."""
    value: Any
    """As the reference action has it."""
    altered: Any
    """All of the arguments, with that value changed."""


def alterations(value: Any, place: str = "") -> Iterator[Alteration]:
    """One for each string, number and boolean, inside arguments that are JSON text too."""
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            for inner in alterations(child, f"{place}.{key}" if place else str(key)):
                copy: Any = value.copy()
                copy[key] = inner.altered
                yield inner._replace(altered=copy)
    elif (embedded := _embedded_object(value)) is not None:
        yield from (inner._replace(altered=json.dumps(inner.altered)) for inner in alterations(embedded, place))
    elif value is not None:
        yield Alteration(place, value, _near_miss(value))


def _embedded_object(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else None
    except ValueError:
        return None


def _near_miss(value: str | float | bool) -> Any:
    if isinstance(value, bool):
        return not value
    if not isinstance(value, str):
        return value + 1
    return value[:-1] + str((int(value[-1]) + 1) % 10) if value[-1:].isdecimal() else value + "x"
