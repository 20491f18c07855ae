"""The argument parser of every command and standalone server."""

from argparse import Action, ArgumentParser, Namespace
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
