"""How `run` and `grade` hand over their results: on the screen, in files for CI, and as an exit status."""

import shlex
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from evaluator.cli import BAD_INPUT, DONE, GATE_MISSED, INCOMPLETE
from evaluator.reports.comparisons import print_comparisons, say_gate
from evaluator.reports.junit import junit
from evaluator.reports.markdown import comparisons_markdown, markdown
from evaluator.reports.spreadsheet import spreadsheet
from evaluator.reports.summary import MOST_FAILURES, print_summary
from evaluator.reports.table import print_batch, table_csv, table_markdown
from evaluator.reports.terminal import console, notice, print_json
from evaluator.results.records import EpisodeResult, Results, Score
from evaluator.results.table import BatchResults
from evaluator.storage.batch import BATCH_FILE
from evaluator.storage.folder import RUN_FILES, RunFolder
from evaluator.storage.saved import Header
from servers.core.errors import InputError
from servers.core.io.files import write_output


def _markdown(results: Results | BatchResults) -> str:
    is_batch, gate = isinstance(results, BatchResults), results.gate
    text = markdown(results) if isinstance(results, Results) else table_markdown(results.table)
    return f"{comparisons_markdown(gate.comparisons, gate, is_batch)}\n{text}" if gate else text


CI_FORMATS: dict[str, Callable[[Results | BatchResults], str]] = {
    "junit": junit,
    "markdown": _markdown,
    "csv": lambda results: spreadsheet(results) if isinstance(results, Results) else table_csv(results.table),
}
_ROUNDING = 1e-9


def check_outputs(args: Namespace, *inputs: Path | None) -> None:
    paths = [path for name in CI_FORMATS if (path := getattr(args, name))]
    for path in paths:
        check_destination(path, *inputs)
        if sum(other.resolve() == path.resolve() for other in paths) > 1:
            raise InputError(f"{path} is named for two formats, and one would overwrite the other")


def check_destination(path: Path, *inputs: Path | None) -> None:
    """Refuse a path that cannot or must not be written, before the work starts, since that may take hours."""
    if path.is_dir():
        raise InputError(f"{path}: cannot be written: it is a folder")
    if file := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{path}: cannot be written: {file} is a file")
    if any(path.exists() and each.exists() and path.samefile(each) for each in inputs if each):
        raise InputError(f"that would overwrite {path}, which is what this command reads")
    if path.name in RUN_FILES and (RunFolder(path.parent).holds_run or path.parent in inputs):
        raise InputError(f"that would overwrite {path}, which is part of a run")
    if path.name == BATCH_FILE and (path.exists() or path.parent in inputs):
        raise InputError(f"that would overwrite {path}, which is part of a batch")


def refuse_gate_on_default_agent(header: Header, gate: str) -> None:
    if header.default_agent:
        raise InputError(
            f"{gate} would pass without testing anything: no agent was named, so the run is a self-check; "
            "name your agent with --agent, or write out --agent reference"
        )


def finish(results: Results | BatchResults, args: Namespace, already_said: Collection[str] = ()) -> int:
    """Write and print the results, and give the exit status. In a batch, every run must meet the gate."""
    try:
        for name, render in CI_FORMATS.items():
            if path := getattr(args, name):
                write_output(path, render(results))
    finally:
        print_results(results, [results.out] if results.out else args.paths, args.json, already_said)
    runs = {"": results} if isinstance(results, Results) else {f"{name}: ": r for name, r in results.by_name.items()}
    flag = "--fail-under" if args.fail_under is not None else "--baseline" if results.gate else None
    if flag and (crashed := [label for label, run in runs.items() if run.crash]):
        notice("error", f"{crashed[0]}{flag} needs a score, and every episode crashed")
        return BAD_INPUT
    met = []
    if results.gate:
        say_gate(results.gate)
        met.append(not results.gate.missed)
    if args.fail_under is not None:
        met += [_meets_gate(run, args.score, args.fail_under, label) for label, run in runs.items()]
    if not all(met):
        return GATE_MISSED
    return DONE if results.graded == results.planned else INCOMPLETE


def print_results(
    results: Results | BatchResults,
    paths: Sequence[Path | str],
    as_json: bool,
    already_said: Collection[str] = (),
    most: int | None = MOST_FAILURES,
) -> None:
    if as_json:
        print_json(results.model_dump())
    elif isinstance(results, Results):
        print_summary(results, str(paths[0]), most)
    else:
        print_batch(results, shlex.join(map(str, paths)) if most != 0 else None)
    if results.gate and not as_json:
        print_comparisons(results.gate.comparisons, titled=True)
    for warning in results.warnings if isinstance(results, Results) else results.all_warnings:
        if warning not in already_said:
            notice("warning", warning)


def _meets_gate(results: Results, score: Score, least: float, label: str) -> bool:
    """An episode without a verdict counts as a failure, so that an outage cannot carry a run through."""
    reached = fmean(task.bounds(score)[0] for task in results.tasks)
    if missed := reached < least - _ROUNDING:
        ungraded = results.planned - results.graded
        counting = f", with {ungraded:,} ungraded counted as failed," if ungraded else ""
        notice("gate missed", f"{label}pass^1 by {score}{counting} is {reached:.2%}, below {least:.2%}")
    return not missed


@contextmanager
def progress_bar(total: int, hidden: bool = False) -> Iterator[Callable[[EpisodeResult], None]]:
    screen = console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeRemainingColumn()
    rewards: Counter[int | None] = Counter()
    with Progress(*columns, console=screen, transient=True, disable=hidden or not screen.is_terminal) as progress:
        bar = progress.add_task("", total=total)

        def advance(result: EpisodeResult) -> None:
            rewards[result.reward] += 1
            progress.update(
                bar, advance=1, description=f"{rewards[1]} passed, {rewards[0]} failed, {rewards[None]} errors"
            )

        yield advance
