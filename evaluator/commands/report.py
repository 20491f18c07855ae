"""`evaluator report`: one HTML file on one run, or on several side by side."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from evaluator.cli import DONE
from evaluator.commands.flags import add_json, add_saved_input
from evaluator.formats import open_saved
from evaluator.reports.html import REPORT_FILE, write_report
from evaluator.terminal import plain, print_json
from servers.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="RUN_OR_FILE", help="each is compared with the first")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=f"default: {REPORT_FILE}, in the run's folder if there is just one"
    )
    add_saved_input(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    first, *others = args.paths
    out = args.out or (first if first.is_dir() and not others else Path())
    out = out / REPORT_FILE if out.is_dir() else out
    if out.resolve() in [path.resolve() for path in args.paths]:
        raise InputError(f"--out would overwrite {out}, which the report is made from")
    write_report(out, [open_saved(path, args.data) for path in args.paths])
    if args.json:
        print_json({"report": str(out)})
    else:
        print(plain(str(out)))
    return DONE
