"""`evaluator export`: a run in a format that other tools read."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from evaluator.cli import DONE
from evaluator.cli.leaderboard import export_leaderboard
from evaluator.cli.outputs import CI_FORMATS, check_destination
from evaluator.formats import open_saved
from evaluator.formats.chat_export import chat_lines
from evaluator.formats.tau2_export import results_text
from evaluator.reports.terminal import notice
from evaluator.results.recorded import disagreements
from evaluator.results.scoreboard import results_of
from evaluator.storage.saved import SavedRun
from servers.core.errors import InputError
from servers.core.io.files import write_output
from servers.core.io.printing import plain_json
from servers.core.suite import TRAIN_IN_BASE


def run(args: Namespace) -> int:
    if args.only_passes and args.format != "chat":
        raise InputError("--only-passes needs --format chat: in any other it would misstate the score")
    if args.format == "leaderboard":
        return export_leaderboard([args.path], args)
    if args.submission is not None:
        raise InputError("--submission needs --format leaderboard")
    if to_file := args.out not in (None, Path("-")):
        check_destination(args.out, args.path)
    saved = open_saved(args.path, args.data, args.server, args.suite)
    if TRAIN_IN_BASE in saved.header.warnings:
        notice("warning", TRAIN_IN_BASE)
    for warning in [] if saved.is_ours else disagreements(saved, saved.graded()):
        notice("warning", warning)
    pieces = _exported(saved, args.format, args.only_passes)
    if to_file:
        write_output(args.out, pieces)
    else:
        if hasattr(sys.stdout, "reconfigure"):  # the same bytes as in a file, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        sys.stdout.writelines(pieces)
    return DONE


def _exported(run: SavedRun, name: str, only_passes: bool) -> Iterable[str]:
    if name == "chat":
        return map(plain_json, chat_lines(run, only_passes))
    if name == "tau2":
        return results_text(run)
    return [CI_FORMATS[name](results_of(run))]
