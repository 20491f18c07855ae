"""Flags that several commands share, and the flags that follow from the fields of `RunOptions`."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from evaluator.options import RunOptions
from servers.core.io.command_line import json_object

_SEVERAL = {"agent", "agent_llm"}
"""Options whose flags take several values, each of which makes a run of a batch."""


def add_options(parser: ArgumentParser, names: Collection[str]) -> None:
    """A flag that is not given stays None, so that a fork can tell it from one that is given its default."""
    by_type: dict[Any, dict[str, Any]] = {
        str | None: {},
        bool | None: {"action": "store_true"},
        int | None: {"type": int},
        PositiveInt | None: {"type": positive},
        NonNegativeFloat | None: {},
        PositiveFloat | None: {"type": float},
        list[str] | None: {"action": "extend", "nargs": "+"},
        dict[str, Any] | None: {"type": json_object},
    }
    group = cache(parser.add_argument_group)
    for name, option in RunOptions.declared().items():
        if name in names and option.flags:
            how = by_type[list[str] | None if name in _SEVERAL else RunOptions.__annotations__[name] | None]
            value: dict[str, Any] = {"metavar": option.metavar} if option.metavar else {}
            field = RunOptions.model_fields[name]
            sentence = str(field.description).removesuffix(".").replace("%", "%%")
            text = sentence[0].lower() + sentence[1:] + (f" (default: {field.default})" if field.default else "")
            group(option.group).add_argument(*option.flags, dest=name, help=text, **how | value)


def add_server(parser: ArgumentParser, several: bool = False, required: bool = True) -> None:
    domains = "the domain: airline, retail, telecom, banking, mock, or your own as FILE.toml or MODULE:NAME"
    how: dict[str, Any] = {"action": "extend", "nargs": "+"} if several else {"required": required}
    batch = "; several names, or all, make a batch" if several else ""
    parser.add_argument("--server", "--domain", metavar="NAME", help=domains + batch, **how)
    add_server_python(parser)


def add_server_python(parser: ArgumentParser) -> None:
    parser.add_argument("--server-python", metavar="PATH", help="for --server tau2:DOMAIN, the installation's Python")


def add_saved_input(parser: ArgumentParser) -> None:
    """For commands that read a run folder or a results file."""
    add = parser.add_argument
    add("--data", metavar="DIR", help="where the official data is, if it has moved since the run")
    add("--server", "--domain", metavar="NAME", help="the domain, for a results file that does not name it")
    add("--suite", metavar="NAME|FILE", help="the tasks, for a results file that does not hold them (default: tau3)")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print only one JSON object on standard output")


def add_outputs(parser: ArgumentParser) -> None:
    add_json(parser)
    add = parser.add_argument_group("continuous integration").add_argument
    gate = "exit with status 1 if the pass rate (pass^1) is below this, written as 0.8 or 80%%"
    add("--fail-under", type=_share, metavar="SCORE", help=gate)
    add("--score", choices=["reward", "strict"], default="reward", help="the verdict for the gates (default: reward)")
    for name, kind in {"junit": "JUnit XML", "markdown": "Markdown", "csv": "CSV"}.items():
        add(f"--{name}", type=Path, metavar="FILE", help=f"also write the results to this file as {kind}")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _share(text: str) -> float:
    with suppress(ValueError):
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    raise ArgumentTypeError(f"expected a score from 0 to 1, or a percentage such as 80%, not {text!r}")
