"""`evaluator show`: why the episodes of a run or a batch failed, or one task's conversations."""

import json
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from evaluator.cli import DONE, INCOMPLETE
from evaluator.cli.outputs import print_results
from evaluator.formats.several import is_several, open_all
from evaluator.grading.verdict import Cause
from evaluator.reports import phrases
from evaluator.reports.episode import episode_lines, task_lines
from evaluator.reports.failures import ERROR, cause_of, grouped_lines
from evaluator.reports.summary import line_of, print_lines
from evaluator.reports.terminal import notice, print_json
from evaluator.results.recorded import disagreements
from evaluator.results.records import EpisodeResult, Results
from evaluator.results.scoreboard import results_of
from evaluator.results.table import BatchResults
from evaluator.storage.saved import Graded, SavedRun
from servers.core.errors import InputError, unknown

_CAUSES = (*get_args(Cause), ERROR)


class _Filter:
    """An episode must have one of the causes, and its task one of the tags, where any are given."""

    def __init__(self, args: Namespace, runs: Mapping[str, SavedRun]) -> None:
        self._causes = {cause.replace(" ", "_").replace("-", "_") for cause in args.cause or []}
        self._tags = set(args.tag or [])
        self.is_set = bool(self._causes or self._tags)
        known_tags = {tag for run in runs.values() for task in run.tasks.values() for tag in task.tags or []}
        for kind, given, known in (("cause", self._causes, _CAUSES), ("tag", self._tags, sorted(known_tags))):
            if wrong := given.difference(known):
                raise unknown(kind, min(wrong), known)

    def keeps(self, episode: EpisodeResult, run: SavedRun) -> bool:
        tags = task.tags or [] if (task := run.tasks.get(episode.task_id)) else []
        has_tag = not self._tags or not self._tags.isdisjoint(tags)
        return has_tag and (not self._causes or cause_of(episode) in self._causes)


def run(args: Namespace) -> int:
    paths, task = _paths_and_task(args)
    if task is None and args.trial is not None:
        raise InputError("--trial needs a TASK")
    runs = open_all(paths, args.data, args.server, args.suite)
    chosen, several = _Filter(args, runs), is_several(paths)
    if task is None:
        return _show_failures(runs, chosen, several, paths, args.json)
    _show_task(runs, task, chosen, several, args)
    return DONE


def _paths_and_task(args: Namespace) -> tuple[list[Path], str | None]:
    """The last word is a task, unless it is the path of more results, such as a run folder or a JSON file."""
    *others, last = args.task or [None]
    if last is not None and _holds_results(Path(last)):
        others, last = [*others, last], None
    return [args.path, *map(Path, others)], last


def _holds_results(path: Path) -> bool:
    with suppress(OSError):  # a task's id may be too long for a file's name
        if path.is_dir():
            return is_several([path]) or any(path.glob("*.json"))
        return bool(path.suffix) and path.is_file()
    return False


def _show_failures(
    runs: Mapping[str, SavedRun], chosen: _Filter, several: bool, paths: list[Path], as_json: bool
) -> int:
    """The filter narrows the list of episodes. The scores stay those of the whole."""
    results = {name: results_of(saved) for name, saved in runs.items()}
    whole: Results | BatchResults = BatchResults.of(runs, results) if several else next(iter(results.values()))
    for name, each in results.items():
        kept = [episode for episode in each.episodes if chosen.keeps(episode, runs[name])]
        if as_json:
            each.episodes = kept
        else:
            _print_failures(each, kept, name if several else None, chosen.is_set)
    print_results(whole, paths, as_json, most=0)
    return INCOMPLETE if any(each.crash for each in results.values()) else DONE


def _print_failures(results: Results, kept: list[EpisodeResult], title: str | None, filtered: bool) -> None:
    failures = [episode for episode in kept if not episode.passed_both]
    lines = [line_of(f"{title}: {phrases.headline(results)}", "bold underline")] if title else []
    lines += [line_of(warning, "bold red") for warning in results.disagreements]
    lines += grouped_lines(failures)
    if filtered:
        lines.append(line_of(f"The filter keeps {len(failures):,} of {len(phrases.failures(results)):,} failures."))
    if lines:
        print_lines(lines)


def _show_task(runs: Mapping[str, SavedRun], task: str, chosen: _Filter, several: bool, args: Namespace) -> None:
    found = _trials(runs, task, args.trial)
    found = {
        name: [g for g in trials if chosen.keeps(EpisodeResult.of(g), runs[name])] for name, trials in found.items()
    }
    if not (found := {name: trials for name, trials in found.items() if trials}):
        raise InputError(f"no conversation of {task!r} has that cause and tag")
    for name, trials in found.items():
        for warning in disagreements(runs[name], trials):
            notice("warning", warning)
    if args.json:
        records = {name: _records(trials) for name, trials in found.items()}
        text = json.dumps({"runs": records} if several else next(iter(records.values())))
        print_json(json.loads(text, parse_constant=lambda name: None))  # a call's arguments may hold NaN
        return
    for name, trials in found.items():
        if several:
            print_lines([line_of(name, "bold underline")])
        if trials[0].task:
            print_lines(task_lines(trials[0].task))
        for graded in trials:
            print_lines(episode_lines(graded, args.full))


def _records(trials: list[Graded]) -> dict[str, Any]:
    task = trials[0].task
    episodes = [graded.episode.model_dump() | {"verdict": graded.verdict.model_dump()} for graded in trials]
    return {"task": task and task.model_dump(exclude_defaults=True), "episodes": episodes}


def _trials(runs: Mapping[str, SavedRun], task: str, trial: int | None) -> dict[str, list[Graded]]:
    found = {name: _conversations(saved, task) for name, saved in runs.items()}
    played = sorted({graded.episode.trial for trials in found.values() for graded in trials})
    if not played:
        if holder := next((saved for saved in runs.values() if task in saved.tasks), None):
            raise InputError(f"{holder.path} holds no conversation of task {task!r}")
        raise unknown("task", task, dict.fromkeys(task_id for saved in runs.values() for task_id in saved.tasks))
    if trial not in (None, *played):
        raise unknown("trial", trial, map(str, played))
    return {name: [each for each in trials if trial in (None, each.episode.trial)] for name, trials in found.items()}


def _conversations(saved: SavedRun, name: str) -> list[Graded]:
    """`name` is a task's id or, failing that, an episode's."""
    found = [
        Graded(saved.tasks.get(episode.task_id), episode, verdict or saved.grade(episode))
        for episode, verdict in saved.episodes()
        if name == episode.task_id or (name == episode.id and name not in saved.tasks)
    ]
    return sorted(found, key=lambda graded: graded.episode.trial)
