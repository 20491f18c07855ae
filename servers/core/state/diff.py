"""Exact, field-by-field comparison of JSON values: `2` is not `2.0`, and null is not absent."""

import marshal
from collections.abc import Iterator
from typing import Any, Final, Literal

from pydantic import BaseModel

ABSENT: Final = object()
"""Stands for a field, list entry or record that does not exist."""


class Change(BaseModel):
    """One difference, at a JSON Pointer such as `/orders/#W1/status`."""

    path: str
    op: Literal["add", "remove", "replace"]
    before: Any = None
    after: Any = None


def pointer(*parts: object) -> str:
    return "".join([f"/{str(part).replace('~', '~0').replace('/', '~1')}" for part in parts])


def same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, float):
        return repr(a) == repr(b)
    if a != b:
        return False
    if not isinstance(a, dict | list) or _same_bytes(a, b):
        return True
    return all(same(child, b[key]) for key, child in _children(a).items())


def diff(before: Any, after: Any, path: str = "") -> Iterator[Change]:
    """The smallest parts that differ. Lists are compared position by position."""
    if before is after:
        return
    if before is ABSENT:
        yield Change(path=path, op="add", after=after)
    elif after is ABSENT:
        yield Change(path=path, op="remove", before=before)
    elif type(before) is type(after) and isinstance(before, dict | list):
        old, new = _children(before), _children(after)
        for key in old | new:
            was, now = old.get(key, ABSENT), new.get(key, ABSENT)
            if was is not now and not same(was, now):
                yield from diff(was, now, path + pointer(key))
    elif not same(before, after):
        yield Change(path=path, op="replace", before=before, after=after)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar and empty container inside a value, with its pointer."""
    if value and isinstance(value, dict | list):
        for key, child in _children(value).items():
            yield from leaves(child, path + pointer(key))
    elif value is not ABSENT:
        yield path, value


def deeper_than(value: Any, limit: int) -> bool:
    """Whether containers nest more than `limit` deep. It does not recurse, so any value is safe to pass."""
    level = [value]
    for _ in range(limit + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    return True


def _same_bytes(a: Any, b: Any) -> bool:
    """A shortcut for the common case, in which keys are in the same order too."""
    try:
        return marshal.dumps(a, 2) == marshal.dumps(b, 2)
    except ValueError:
        return False


def _children(container: dict[str, Any] | list[Any]) -> dict[Any, Any]:
    return container if isinstance(container, dict) else dict(enumerate(container))
