"""Which episodes a run consists of, and warnings about how it is set up."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from client.participant import Participant
from evaluator.grading.reasons import brief
from evaluator.options import RunOptions
from servers.core.errors import InputError
from servers.core.replay import play_actions
from servers.core.suite import TRAIN_IN_BASE, Suite
from servers.core.suites.official.provenance import OWN_WORDING
from servers.core.task import Task
from servers.core.world import World


def suite_warnings(suite: Suite, prompted: bool) -> list[str]:
    """Whose wording the prompts have matters only if a model is `prompted` with them."""
    return [warning for warning in suite.warnings if prompted or warning != OWN_WORDING]


def refused_writes(suite: Suite, tasks: Sequence[Task]) -> list[str]:
    """Such a write is missing from the target, so that an agent passes without it. Official tasks stay as they are."""
    refusals = [] if suite.official else [refusal for task in tasks if (refusal := _first_refusal(suite, task))]
    if not refusals:
        return []
    others = f", and {len(refusals) - 1:,} more tasks have the same fault" if len(refusals) > 1 else ""
    return [
        f"{refusals[0]}, so an agent passes without that write{others}. `evaluator audit` lists them; "
        "tasks that were written for the official data need --data"
    ]


def _first_refusal(suite: Suite, task: Task) -> str | None:
    if task.target_state is None:
        with suppress(Exception):  # a task that cannot be played at all is its episode's error
            for position, call in play_actions(World(suite, task), task).items():
                if not call.ok:
                    return f"task {task.id!r}: actions.{position}: {call.tool} is refused with {brief(call.output)}"
    return None


Job = tuple[Task, int, int]
"""An episode to play: its task, trial and seed."""


def select_tasks(suite: Suite, options: RunOptions, participants: Sequence[Participant]) -> list[Task]:
    """A recording narrows the choice to the tasks that it holds, unless the user named the tasks."""
    known = [participant.task_ids for participant in participants if participant.task_ids is not None]
    tasks = (
        suite.tasks
        if known and not (options.split or options.task_ids)
        else suite.select(options.split, options.task_ids)
    )
    playable = [task for task in tasks if all(task.id in ids for ids in known)]
    if options.task_ids and len(playable) < len(tasks):
        raise InputError(f"the recording lacks task {next(task.id for task in tasks if task not in playable)!r}")
    if not playable:
        raise InputError(
            "there is no task to run: the selection is empty" + (", or not in the recording" if known else "")
        )
    return playable[: options.num_tasks]


def split_warnings(suite: Suite, split: str | None) -> list[str]:
    if split != "train":
        return []
    train, base = ({task.id for task in suite.select(name)} for name in ("train", "base"))
    return [TRAIN_IN_BASE] if train <= base else []


def jobs(tasks: Sequence[Task], options: RunOptions) -> Iterator[Job]:
    """In tau2-bench's order, and with its seeds."""
    seeds = Random(options.seed)
    for trial in range(options.num_trials):
        seed = seeds.randint(0, 1_000_000)
        yield from ((task, trial, seed) for task in tasks)
