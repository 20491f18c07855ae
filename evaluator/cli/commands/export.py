"""`evaluator export`: runs in a format that other tools read."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from evaluator.cli import DONE
from evaluator.cli.leaderboard import export_leaderboard
from evaluator.cli.outputs import CI_FORMATS, check_destination
from evaluator.formats.datasets.chat import chat_lines
from evaluator.formats.datasets.examples import Examples
from evaluator.formats.datasets.preference import preference_lines
from evaluator.formats.several import is_several, open_all
from evaluator.formats.tau2_export import results_text
from evaluator.reports.phrases import counted
from evaluator.reports.table import table_latex
from evaluator.reports.terminal import notice
from evaluator.results.recorded import disagreements
from evaluator.results.scoreboard import results_of
from evaluator.results.table import BatchResults, by_run
from evaluator.storage.saved import SavedRun
from servers.core.errors import InputError
from servers.core.io.files import write_output
from servers.core.io.printing import plain, plain_json
from servers.core.suite import TRAIN_IN_BASE

_FOR_TRAINING = ("chat", "preference")


def run(args: Namespace) -> int:
    if args.only_passes and args.format != "chat":
        raise InputError("--only-passes needs --format chat: in any other it would misstate the score")
    if args.split and args.format not in _FOR_TRAINING:
        raise InputError("--split needs --format chat or preference: in any other it would misstate the score")
    if args.format == "leaderboard":
        return export_leaderboard(args.paths, args)
    if args.submission is not None:
        raise InputError("--submission needs --format leaderboard")
    several, to_file = is_several(args.paths), args.out not in (None, Path("-"))
    to_folder = several and args.format == "tau2"
    if to_folder and not to_file:
        raise InputError("a tau2-bench file holds one run; name a folder for them with --out, or choose a --format")
    if to_file and not to_folder:
        check_destination(args.out, *args.paths)
    runs = open_all(args.paths, args.data, args.server, args.suite)
    for warning in by_run({name: _warnings(saved) for name, saved in runs.items()}):
        notice("warning", warning)
    if to_folder:
        return _write_each(runs, args.out)
    if args.format in _FOR_TRAINING:
        pieces: Iterable[str] = _training_data(Examples(runs.values(), args.split), args.format, args.only_passes)
    else:
        pieces = _exported(runs, several, args.format)
    if to_file:
        write_output(args.out, pieces)
    else:
        if hasattr(sys.stdout, "reconfigure"):  # the same bytes as in a file, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        sys.stdout.writelines(pieces)
    return DONE


def _warnings(run: SavedRun) -> list[str]:
    leak = [TRAIN_IN_BASE] if TRAIN_IN_BASE in run.header.warnings else []
    return leak + ([] if run.is_ours else disagreements(run, run.graded()))


def _write_each(runs: Mapping[str, SavedRun], folder: Path) -> int:
    paths = [folder / f"{name.lstrip('/')}.json" for name in runs]
    for path in paths:
        check_destination(path, *(saved.path for saved in runs.values()))
    for path, saved in zip(paths, runs.values(), strict=True):
        write_output(path, results_text(saved))
        print(plain(str(path)))
    return DONE


def _training_data(examples: Examples, form: str, only_passes: bool) -> Iterator[str]:
    """The lines, after which it says what was left out."""
    written = 0
    for line in chat_lines(examples, only_passes) if form == "chat" else preference_lines(examples):
        written += 1
        yield plain_json(line)
    for reason, count in examples.left_out.items():
        notice("note", f"left out {counted(count, 'episode')} {reason}")
    if count := examples.held_out_included:
        included = f"--split let in {counted(count, 'episode')} of tasks that are or may be test tasks"
        notice("warning", f"{included}, so do not score a model that learns from this export on them")
    if not written:
        notice("warning", "the export is empty")


def _exported(runs: Mapping[str, SavedRun], several: bool, form: str) -> Iterable[str]:
    if form == "tau2":
        return results_text(next(iter(runs.values())))
    results = BatchResults.of(runs, {name: results_of(saved) for name, saved in runs.items()})
    if not several and form != "latex":
        return [CI_FORMATS[form](results.runs[0])]
    for warning in results.warnings:
        notice("warning", warning)
    return [table_latex(results.table) if form == "latex" else CI_FORMATS[form](results)]
