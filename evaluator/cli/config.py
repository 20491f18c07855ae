"""`--config FILE`: a command's flags, kept in a TOML file. Each value is checked as it would be after its flag."""

import json
import shlex
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from client.agents.processes.program import anchored
from evaluator.catalog import is_server_file
from servers.core.errors import InputError, located, unknown
from servers.core.io.files import read_toml


def apply_config(path: Path, parser: ArgumentParser, args: Namespace) -> None:
    """Give `args` the file's values, except for the flags that were typed."""
    actions = {
        flag.removeprefix("--").replace("-", "_"): action
        for action in parser._actions
        for flag in action.option_strings
        if action.dest not in ("help", "config")
    }
    typed = {*getattr(args, "_given", ()), *(a.dest for a in actions.values() if getattr(args, a.dest) != a.default)}
    if not (options := read_toml(path)):
        raise InputError(f"{path}: the file holds no options")
    keys: dict[str, str] = {}
    for key, value in options.items():
        with located(str(path)):
            if (action := actions.get(key.replace("-", "_"))) is None:
                raise unknown("key", key, actions)
            if keys.setdefault(action.dest, key) != key:
                raise InputError(f"{keys[action.dest]} and {key} are the same option; keep one of them")
            with located(key):
                value = _parsed(action, value, path.parent)
        if action.dest not in typed:
            setattr(args, action.dest, value)


def _parsed(action: Action, value: Any, folder: Path) -> Any:
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise InputError("expected true or false, without quotes")
        return value
    if action.nargs != "+":
        return _one(action, value, folder)
    if isinstance(value, dict):
        value = [f"{name}={_text(each)}" for name, each in value.items()]
    if value == []:
        raise InputError("the list is empty")
    return [_one(action, each, folder) for each in (value if isinstance(value, list) else [value])]


def _one(action: Action, value: Any, folder: Path) -> Any:
    """Values are not echoed, since one may be a key."""
    if not (type(value) in (str, int, float) or (isinstance(value, dict) and "JSON" in str(action.metavar))):
        raise InputError(f"expected one value, as in {action.option_strings[0]} {action.metavar or 'VALUE'}")
    text = _text(value) if folder.samefile(".") else _anchored(action, _text(value), folder)
    try:
        parsed = action.type(text) if callable(action.type) else text
    except ArgumentTypeError as error:
        raise InputError(str(error)) from None
    except ValueError:
        raise InputError("expected a whole number" if action.type is int else "expected a number") from None
    if action.choices and parsed not in action.choices:
        raise unknown("value", parsed, action.choices)
    return parsed


def _anchored(action: Action, text: str, folder: Path) -> str:
    """The value with its relative paths starting from the file's folder. A flag's metavar says what it holds."""
    kind, _, rest = text.partition(":")
    match action.metavar:
        case "FILE" | "DIR" | "RUN" | "RUN:EPISODE":
            return _inside(folder, text)
        case "FILE|none" if text != "none":
            return _inside(folder, text)
        case "NAME|FILE" if Path(text).suffix or "/" in text:
            return _inside(folder, text)
        case "PATH" if "/" in text:  # a bare name is looked for on the PATH
            return _inside(folder, text)
        case "NAME" if action.dest == "server" and is_server_file(text):
            return _inside(folder, text)
        case "SPEC" if kind in ("python", "replay", "preset"):
            return f"{kind}:{_inside(folder, rest)}"
        case "SPEC" if kind in ("cmd", "chat", "acp"):
            return f"{kind}:{_anchored_command(rest, folder)}"
        case "COMMAND":
            return _anchored_command(text, folder)
    return text


def _anchored_command(line: str, folder: Path) -> str:
    """A command that cannot be read is left for the run to refuse."""
    with suppress(ValueError):
        program, *arguments = shlex.split(line)
        program = _inside(folder.absolute(), program) if "/" in program else program
        return shlex.join([program, *(anchored(word, folder) for word in arguments)])
    return line


def _inside(folder: Path, path: str) -> str:
    return path if not path or path.startswith("~") else str(folder / path)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
