"""Values, calls and differences as short text for the reasons of checks."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from servers.core.io.printing import shorten
from servers.core.state.diff import Change

_LONGEST_VALUE = 160
_MOST_DIFFERENCES = 3


def brief(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)


def call_text(name: str, arguments: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={brief(value)}' for key, value in arguments.items())})"


def difference_text(change: Change) -> str:
    expected = "nothing" if change.op == "add" else brief(change.before)
    found = "nothing" if change.op == "remove" else brief(change.after)
    return f"{change.path}: expected {expected}, found {found}"


def differences_text(changes: Sequence[Change]) -> str:
    more = len(changes) - _MOST_DIFFERENCES
    return "\n".join([*map(difference_text, changes[:_MOST_DIFFERENCES]), *([f"and {more} more"] if more > 0 else [])])
