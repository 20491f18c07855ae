"""Arguments that go into a pickle without their keys, and get them back where the pickle is loaded."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

from client.keys import HIDDEN, without_keys
from client.models.arguments import ADDRESSES
from servers.core.errors import InputError

_PLACEHOLDERS = ("", "empty", "dummy", "none")
"""What people give as the key of a server that checks none."""
_held: dict[str, Any] = {}
_log = logging.getLogger("evaluator")


@dataclass(frozen=True)
class _Held:
    token: str
    """Finds the value in this process, and in those that are forked from it."""
    variable: str | None
    """The environment variable that had the value, if any did."""


def withheld(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _hold(value) if _has_key(name, value) else value for name, value in arguments.items()}


def restored(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A key that is not to be found here is left out, so that the provider's own variable is read."""
    found = {}
    for name, value in arguments.items():
        if not isinstance(value, _Held):
            found[name] = value
        elif key := _held.get(value.token) or os.environ.get(value.variable or ""):
            found[name] = key
        elif name in ADDRESSES:
            raise InputError(f"{name} holds a key, so it was not pickled; put it in a variable that both processes set")
        else:
            _log.warning("%s was not pickled, since it is secret; the provider's variable must hold the key", name)
    return found


def _has_key(name: str, value: Any) -> bool:
    return HIDDEN in str(without_keys({name: value})) and str(value).lower() not in _PLACEHOLDERS


def _hold(value: Any) -> _Held:
    token = next((token for token, held in _held.items() if held == value), token_hex(16))
    _held[token] = value
    return _Held(token, next((name for name, text in os.environ.items() if text == value), None))
