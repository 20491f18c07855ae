"""`evaluator tasks`: list a suite's tasks, generate fresh ones, or export them in the plain form."""

from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from evaluator.catalog import open_suite
from evaluator.cli import DONE
from evaluator.cli.outputs import check_destination
from evaluator.formats.episode_export import task_from
from evaluator.formats.task_export import plain_forms
from evaluator.reports.phrases import counted
from evaluator.reports.terminal import notice, print_json
from evaluator.run.fork import saved_episode
from evaluator.run.selection import suite_warnings
from servers.core.errors import InputError
from servers.core.external import refuse_untouched
from servers.core.generation.scenarios import generate
from servers.core.io.printing import plain, shorten
from servers.core.suite import Suite
from servers.core.suites.loading import task_file
from servers.core.suites.source import SuiteSpec
from servers.core.suites.taskfile.documents import write_documents
from servers.core.suites.taskfile.plain_yaml import dump_yaml
from servers.core.suites.taskfile.reading import MAX_TASKS
from servers.core.task import Task

_ID_WIDTH = 24
_GIST_WIDTH = 90
_FLAGS_OF = {
    "generate": {"count": "--count", "seed": "--seed"},
    "list": {"split": "--task-split-name", "task_ids": "--task-ids", "num_tasks": "--num-tasks"},
}


def run(args: Namespace) -> int:
    _check_flags(args)
    if args.episode:
        saved, episode = saved_episode(args.episode, args.data, args.server, args.suite)
        check_destination(args.out, saved.path)
        return _write(args, [task_from(saved.suite(), saved.tasks[episode.task_id], episode)], 1)
    suite = open_suite(SuiteSpec.from_arguments(args.server, args), grading_only=True, may_reset=False)
    if args.out:
        private = suite.external.private_paths if suite.external else ()
        check_destination(args.out, task_file(args.suite, suite.domain), *private)
    for warning in suite_warnings(suite, prompted=False):
        notice("warning", warning)
    if args.action == "generate":
        count = args.count or 100
        return _write(args, map(_fields, _generated(suite, count, args.seed or 0)), count)
    tasks = suite.select(args.split, args.task_ids, args.num_tasks)
    if args.action == "export":
        refuse_untouched(suite, "`tasks export` without --from")
        return _write(args, plain_forms(suite, tasks), len(tasks))
    if args.json:
        about = {"domain": suite.domain.name, "suite": suite.name, "version": suite.version, "count": len(tasks)}
        print_json(about | {"tasks": [_fields(task) for task in tasks]})
    elif args.task_ids and len(tasks) == 1:
        print(plain(dump_yaml(_fields(tasks[0]))), end="")
    else:
        print(plain(_listing(suite, tasks)))
    return DONE


def _check_flags(args: Namespace) -> None:
    for name, flag in _FLAGS_OF["list" if args.action == "generate" else "generate"].items():
        if getattr(args, name) is not None:
            raise InputError(f"`evaluator tasks {args.action}` takes no {flag}")
    if args.episode and (args.action != "export" or args.split or args.task_ids or args.num_tasks):
        raise InputError("--from goes with `tasks export`, and chooses the one task itself")
    if not (args.server or args.episode):
        raise InputError("name a domain with --server")
    if (args.out is None) != (args.action == "list"):
        raise InputError("--out FILE is needed by `tasks generate` and `tasks export`, and only by them")


def _generated(suite: Suite, count: int, seed: int) -> Iterable[Task]:
    if suite.templates is None:
        raise InputError(f"the {suite.name} suite of {suite.domain.name} has no templates to generate tasks from")
    if count > MAX_TASKS:
        raise InputError(f"--count: a task file holds at most {MAX_TASKS:,} tasks")
    return generate(suite, suite.templates, count, seed)


def _write(args: Namespace, tasks: Iterable[dict[str, Any]], count: int) -> int:
    write_documents(args.out, tasks)
    if args.json:
        print_json({"count": count, "out": str(args.out)})
    else:
        print(plain(f"Wrote {counted(count, 'task')} to {args.out}"))
    return DONE


def _fields(task: Task) -> dict[str, Any]:
    return task.original or task.model_dump(mode="json", exclude_defaults=True)


def _listing(suite: Suite, tasks: list[Task]) -> str:
    width = min(_ID_WIDTH, max((len(task.id) for task in tasks), default=0))
    lines = [f"{task.id:{width}}  {_gist(task)}" for task in tasks]
    splits = ", ".join(f"{name} {len(ids):,}" for name, ids in suite.splits.items())
    summary = f"{counted(len(tasks), 'task')} of {suite.domain.name}, suite {suite.name} ({suite.version})"
    return "\n".join([*lines, "", summary + (f". Splits: {splits}" if splits else "")])


def _gist(task: Task) -> str:
    instructions = task.user_scenario.instructions
    wish = instructions if isinstance(instructions, str) else instructions.reason_for_call
    words = " ".join(((task.description and task.description.purpose) or wish).split())
    level = f"{task.difficulty:6}  " if task.difficulty else ""
    return level + shorten(words, _GIST_WIDTH)
