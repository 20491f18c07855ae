"""Printing. Text from models, tasks and files goes through `plain`, so that it cannot steer the terminal."""

import json
import re
import sys
from typing import Any

from rich.console import Console
from rich.text import Text

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Control characters, other than tabs and line breaks, written out as escapes."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def console(stderr: bool = False) -> Console:
    """Strings are never read as markup. To style one, pass a `Text`."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def notice(label: str, text: str) -> None:
    """One line on standard error, such as a warning."""
    style = "bold red" if label == "error" else "yellow"
    console(stderr=True).print(Text.assemble((f"{label}: ", style), plain(" ".join(text.splitlines()))))


def print_json(value: Any) -> None:
    json.dump(value, sys.stdout, indent=2)
    print()
