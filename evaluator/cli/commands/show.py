"""`evaluator show`: why a run's episodes failed, or one task's conversations."""

import json
from argparse import Namespace

from evaluator.cli import DONE, INCOMPLETE
from evaluator.cli.outputs import print_results
from evaluator.formats import open_saved
from evaluator.reports.episode import episode_lines, task_lines
from evaluator.reports.summary import print_lines
from evaluator.reports.terminal import notice, print_json
from evaluator.results.recorded import disagreements
from evaluator.results.scoreboard import results_of
from evaluator.storage.saved import Graded, SavedRun
from servers.core.errors import InputError, unknown


def run(args: Namespace) -> int:
    if args.task is None and args.trial is not None:
        raise InputError("--trial needs a TASK")
    saved = open_saved(args.path, args.data, args.server, args.suite)
    if args.task is None:
        print_results(results := results_of(saved), str(args.path), args.json, most=None)
        return INCOMPLETE if results.crash else DONE
    trials = _trials(saved, args.task, args.trial)
    task = trials[0].task
    for warning in disagreements(saved, trials):
        notice("warning", warning)
    if args.json:
        episodes = [graded.episode.model_dump() | {"verdict": graded.verdict.model_dump()} for graded in trials]
        records = json.dumps({"task": task and task.model_dump(exclude_defaults=True), "episodes": episodes})
        print_json(json.loads(records, parse_constant=lambda name: None))  # a call's arguments may hold NaN
        return DONE
    if task:
        print_lines(task_lines(task))
    for graded in trials:
        print_lines(episode_lines(graded, args.full))
    return DONE


def _trials(saved: SavedRun, name: str, trial: int | None) -> list[Graded]:
    """`name` is a task's id or, failing that, an episode's."""
    is_task = name in saved.tasks
    found = [
        Graded(saved.tasks.get(episode.task_id), episode, verdict or saved.grade(episode))
        for episode, verdict in saved.episodes()
        if name == episode.task_id or (name == episode.id and not is_task)
    ]
    if not found:
        if is_task:
            raise InputError(f"{saved.path} holds no conversation of task {name!r}")
        raise unknown("task", name, saved.tasks)
    found.sort(key=lambda graded: graded.episode.trial)
    if chosen := [graded for graded in found if trial in (None, graded.episode.trial)]:
        return chosen
    raise unknown("trial", trial, [str(graded.episode.trial) for graded in found])
