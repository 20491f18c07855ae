"""Warnings about how a run is set up. Each has one wording, so that a command can tell that it has given it."""

from collections.abc import Sequence
from contextlib import suppress

from evaluator.grading.reasons import brief
from servers.core.official.provenance import OWN_WORDING
from servers.core.suite import Suite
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
            world = World(suite, task)
            for position, action in enumerate(task.actions):
                tool = world.tool(action.party, action.name)
                if tool and tool.mutates and not (call := world.call(action.party, tool.name, action.arguments)).ok:
                    return f"task {task.id!r}: actions.{position}: {tool.name} is refused with {brief(call.output)}"
    return None


def no_judge(tasks: int) -> str:
    which = "1 task has" if tasks == 1 else f"{tasks:,} tasks have"
    return f"{which} natural-language assertions, which are left out without --judge MODEL"
