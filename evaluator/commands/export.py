"""`evaluator export`: a run in a format that other tools read."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from evaluator.cli import DONE
from evaluator.commands.flags import add_saved_input
from evaluator.formats import open_saved
from evaluator.formats.tau2_export import results_file
from evaluator.reports.junit import junit
from evaluator.reports.markdown import markdown
from evaluator.reports.spreadsheet import spreadsheet
from evaluator.saved import SavedRun
from evaluator.scoreboard import results_of
from servers.core.files import write_atomically

FORMATS: dict[str, Callable[[SavedRun], str]] = {
    "tau2": lambda run: json.dumps(results_file(run), indent=1) + "\n",
    "junit": lambda run: junit(results_of(run)),
    "markdown": lambda run: markdown(results_of(run)),
    "csv": lambda run: spreadsheet(results_of(run)),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="RUN_OR_FILE")
    parser.add_argument("--format", choices=FORMATS, default="tau2", help="default: tau2, a tau2-bench results file")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    add_saved_input(parser)


def run(args: Namespace) -> int:
    text = FORMATS[args.format](open_saved(args.path, args.data))
    if args.out:
        write_atomically(args.out, text)
    else:
        sys.stdout.write(text)
    return DONE
