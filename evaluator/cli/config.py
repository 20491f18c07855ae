"""`--config FILE`: a command's flags, kept in a TOML file. Each value is checked as it would be after its flag."""

import json
import tomllib
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from servers.core.errors import InputError, located, unknown
from servers.core.io.files import read_text

_LARGEST_FILE = 1 << 20


def apply_config(path: Path, parser: ArgumentParser, args: Namespace) -> None:
    """Give `args` the file's values, except for the flags that were typed."""
    actions = {
        flag.removeprefix("--").replace("-", "_"): action
        for action in parser._actions
        for flag in action.option_strings
        if action.dest not in ("help", "config")
    }
    typed = {*getattr(args, "_given", ()), *(a.dest for a in actions.values() if getattr(args, a.dest) != a.default)}
    if not (options := _read(path)):
        raise InputError(f"{path}: the file holds no options")
    keys: dict[str, str] = {}
    for key, value in options.items():
        with located(str(path)):
            if (action := actions.get(key.replace("-", "_"))) is None:
                raise unknown("key", key, actions)
            if keys.setdefault(action.dest, key) != key:
                raise InputError(f"{keys[action.dest]} and {key} are the same option; keep one of them")
            with located(key):
                value = _parsed(action, value)
        if action.dest not in typed:
            setattr(args, action.dest, value)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, _LARGEST_FILE))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def _parsed(action: Action, value: Any) -> Any:
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise InputError("expected true or false, without quotes")
        return value
    if action.nargs != "+":
        return _one(action, value)
    if isinstance(value, dict):
        value = [f"{name}={_text(each)}" for name, each in value.items()]
    if value == []:
        raise InputError("the list is empty")
    return [_one(action, each) for each in (value if isinstance(value, list) else [value])]


def _one(action: Action, value: Any) -> Any:
    """Values are not echoed, since one may be a key."""
    if not (type(value) in (str, int, float) or (isinstance(value, dict) and "JSON" in str(action.metavar))):
        raise InputError(f"expected one value, as in {action.option_strings[0]} {action.metavar or 'VALUE'}")
    try:
        parsed = action.type(_text(value)) if callable(action.type) else _text(value)
    except ArgumentTypeError as error:
        raise InputError(str(error)) from None
    except ValueError:
        raise InputError("expected a whole number" if action.type is int else "expected a number") from None
    if action.choices and parsed not in action.choices:
        raise unknown("value", parsed, action.choices)
    return parsed


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
