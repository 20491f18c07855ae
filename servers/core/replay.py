"""Bringing a World to an earlier or an expected state, by running calls again."""

from servers.core.episode import Call
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World


def may_write(suite: Suite, call: Call) -> bool:
    """An external server need not say which tools only read, so a call that worked there is judged by its changes."""
    if not call.ran:
        return False
    if suite.external and (call.ok or call.changes):
        return bool(call.changes)
    tool = suite.domain.tools(call.by).get(call.tool)
    return tool is not None and tool.mutates


def replay_call(world: World, logged: Call, *, look_ups: bool = False) -> Call:
    """Add a logged call to a World, and return the new entry of its log.

    The call runs again if its tool can write, or if it did write. Any other call keeps its logged output.
    With `look_ups`, every tool that is not slow runs too, in case it keeps something in working memory.
    A call that `--stress` kept from running never runs.
    """
    tool = world.tool(logged.by, logged.tool) if logged.ran else None
    if logged.changes or (tool and (tool.mutates or (look_ups and not tool.slow))):
        return world.call(logged.by, logged.tool, logged.args).marked_like(logged)
    world.calls.append(logged)
    return logged


def play_actions(world: World, task: Task) -> dict[int, Call]:
    """Run those of a task's reference actions that can write, and return their calls by position in the task.

    An external server has played them already, so the World takes over what came of them there.
    """
    if world.suite.external:
        solved = world.suite.external.solved[task.id]
        world.store.restore(solved.target)
        writes = {position: call for position, call in enumerate(solved.calls) if may_write(world.suite, call)}
        world.calls += writes.values()
        return writes
    return {
        position: world.call(action.party, action.name, action.arguments, sync=not world.keeps("gold_not_synced"))
        for position, action in enumerate(task.actions)
        if (tool := world.tool(action.party, action.name)) and tool.mutates
    }
