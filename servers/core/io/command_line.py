"""The argument parser of every command, and the flags that the commands share with a standalone server."""

import json
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, NoReturn

from servers.core.io.printing import plain


class Parser(ArgumentParser):
    """Refuses a second, different value for a flag, where argparse would drop the first. Errors take one line."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        self.exit(2, plain(f"error: {message} (see `{self.prog} --help`)\n"))


class _StoreOnce(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        given = vars(namespace).setdefault("_given", {})
        if self.dest in given and given[self.dest] != values:  # they are not echoed, since one may be a key
            parser.error(f"{' or '.join(self.option_strings)} was given more than once, and it takes one value")
        given[self.dest] = values
        setattr(namespace, self.dest, values)


def add_suite_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("suite (a domain's data, policy and tasks)").add_argument
    add(
        "--suite",
        metavar="NAME|FILE",
        help="use builtin (the default), hard, the official tau3 or tau1, or a file",
    )
    add("--data", metavar="DIR", help="read the official data from this checkout, or from one domain's folder in it")
    add("--variant", "--retrieval-config", metavar="NAME", help="choose telecom's policy, or banking's search tools")
    names = "--variant-args", "--retrieval-config-kwargs"
    add(*names, dest="settings", type=json_object, default={}, metavar="JSON", help="settings for that variant")
    add("--solo", action="store_true", help="have no user: the agent works from a ticket, with both parties' tools")


def add_serving_arguments(parser: ArgumentParser) -> None:
    add_suite_arguments(parser)
    add = parser.add_argument
    add("--task", metavar="ID", help="start from this task's state, with the tools that it allows")
    add("--http", type=int, metavar="PORT", help="serve HTTP on 127.0.0.1 in place of stdio; port 0 picks a free one")
    whose = "whose tools to serve (default: agent); `both` needs --http and gives each party a URL"
    add("--side", choices=("agent", "user", "both"), default="agent", help=whose)
    add("--out", type=Path, metavar="DIR", help="save the calls and changes here, for `evaluator grade` to read")


def json_object(text: str) -> dict[str, Any]:
    """An argument type. The text is never echoed, since it may hold a key."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ArgumentTypeError(f"not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise ArgumentTypeError("expected a JSON object")
    return value
