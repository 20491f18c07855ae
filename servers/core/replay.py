"""Bringing a World to an earlier or an expected state, by running calls again."""

from servers.core.episode import Call
from servers.core.task import Task
from servers.core.world import World


def replay_call(world: World, logged: Call, *, look_ups: bool = False) -> Call:
    """Add a logged call to a World, and return the new entry of its log.

    The call runs again if its tool can write, or if it did write. Any other call keeps its logged output.
    With `look_ups`, every tool that is not slow runs too, in case it keeps something in working memory.
    """
    tool = world.tool(logged.by, logged.tool)
    if logged.changes or (tool and (tool.mutates or (look_ups and not tool.slow))):
        return world.call(logged.by, logged.tool, logged.args)
    world.calls.append(logged)
    return logged


def play_actions(world: World, task: Task) -> dict[int, Call]:
    """Run those of a task's reference actions that can write, and return their calls by position in the task."""
    return {
        position: world.call(action.party, action.name, action.arguments, sync=not world.keeps("gold_not_synced"))
        for position, action in enumerate(task.actions)
        if (tool := world.tool(action.party, action.name)) and tool.mutates
    }
