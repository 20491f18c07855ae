"""Printing. Text from models, tasks and files goes through `plain`, so that it cannot steer a terminal or CI."""

import json
from typing import Any

from rich.console import Console
from rich.text import Text

from servers.core.io.printing import plain, plain_json


def console(stderr: bool = False) -> Console:
    """Strings are never read as markup. To style one, pass a `Text`."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def notice(label: str, text: str) -> None:
    """One line on standard error, such as a warning."""
    style = "bold red" if label == "error" else "yellow"
    console(stderr=True).print(Text.assemble((f"{label}: ", style), plain(" ".join(text.splitlines()))))


def print_json(value: Any) -> None:
    print(plain_json(json.dumps(value, indent=2)))
