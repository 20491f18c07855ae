"""`evaluator export`: a run in a format that other tools read."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from evaluator.cli import DONE
from evaluator.commands.flags import add_saved_input
from evaluator.formats import open_saved
from evaluator.formats.chat_export import chat_lines
from evaluator.formats.tau2_export import results_file
from evaluator.reports.junit import junit
from evaluator.reports.markdown import markdown
from evaluator.reports.spreadsheet import spreadsheet
from evaluator.saved import SavedRun
from evaluator.scoreboard import results_of
from evaluator.selection import TRAIN_IN_BASE
from evaluator.terminal import notice
from servers.core.errors import InputError
from servers.core.files import write_atomically

FORMATS: dict[str, Callable[[SavedRun], str | Iterable[str]]] = {
    "tau2": lambda run: json.dumps(results_file(run), indent=1) + "\n",
    "chat": chat_lines,
    "junit": lambda run: junit(results_of(run)),
    "markdown": lambda run: markdown(results_of(run)),
    "csv": lambda run: spreadsheet(results_of(run)),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="RUN_OR_FILE")
    parser.add_argument("--format", choices=FORMATS, default="tau2", help="default: tau2, a tau2-bench results file")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument("--only-passes", action="store_true", help="for chat: keep those that pass reward and strict")
    add_saved_input(parser)


def run(args: Namespace) -> int:
    if args.only_passes and args.format != "chat":
        raise InputError("--only-passes needs --format chat: in any other it would misstate the score")
    saved = open_saved(args.path, args.data)
    if TRAIN_IN_BASE in saved.header.warnings:
        notice("warning", TRAIN_IN_BASE)
    text = chat_lines(saved, only_passes=True) if args.only_passes else FORMATS[args.format](saved)
    if args.out:
        write_atomically(args.out, text)
    else:
        sys.stdout.writelines([text] if isinstance(text, str) else text)
    return DONE
