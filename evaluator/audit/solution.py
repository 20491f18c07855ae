"""A task's reference actions, played once, and what comes of changing one of them."""

from typing import Any

import anyio.from_thread

from evaluator.grading import Outcome
from servers.core.episode import Call
from servers.core.replay import may_write
from servers.core.serving.backend import played
from servers.core.task import Action
from servers.core.world import World


class Solution:
    def __init__(self, outcome: Outcome) -> None:
        self._states = [outcome.start]
        self._tables_used = []
        for action in outcome.task.actions:
            world = self._states[-1].fork()
            world.call(action.party, action.name, action.arguments)
            self._states.append(world)
            self._tables_used.append(world.store.opened)
        self.world = self._states[-1]
        steps = [(outcome.step(call), call) for call in self.world.calls]
        traced = {step.name for step, call in steps if call.changes}
        # A look-up through a wrapper is a write only where it leaves a trace in the database.
        self._replayed = [self.writes(call) and (step.kind != "read" or step.name in traced) for step, call in steps]

    def writes(self, call: Call) -> bool:
        tool = self.world.tool(call.by, call.tool)
        return tool is None or tool.mutates

    def without(self, position: int) -> World:
        return self.finish(self.before(position), position)

    def with_arguments(self, position: int, arguments: dict[str, Any]) -> World | None:
        """None if the call is then refused outright."""
        world, was = self.before(position), self.world.calls[position]
        call = world.call(was.by, was.tool, arguments)
        return self.finish(world, position) if call.ok or call.changes else None

    def before(self, position: int) -> World:
        return self._states[position].fork()

    def finish(self, changed: World, position: int) -> World:
        """The end of a solution that has come to `changed` instead of playing the action at a position.

        Later calls go as they did until one uses a table that differs, so playing starts there. What the solution's
        look-ups showed is taken as seen.
        """
        calls = self.world.calls
        apart = changed.store.snapshot(self._states[position + 1].store, scratch=True)
        later = range(position + 1, len(calls))
        first = next((n for n in later if self._replayed[n] and self._tables_used[n] & apart.keys()), len(calls))
        world = self.before(first)
        world.store.restore(apart)
        world.calls[: position + 1] = changed.calls
        for call, replayed in zip(calls[first:], self._replayed[first:], strict=True):
            if replayed:
                world.call(call.by, call.tool, call.args)
            else:
                world.calls.append(call)
        return world


class ExternalSolution:
    """The same on an external server, which is started afresh for each try. It is used from a worker thread."""

    def __init__(self, outcome: Outcome) -> None:
        self._suite, self._task = outcome.suite, outcome.task
        self.world = self._played(self._task.actions) if self._task.actions else outcome.start

    def writes(self, call: Call) -> bool:
        return may_write(self._suite, call)

    def without(self, position: int) -> World:
        return self._played([action for n, action in enumerate(self._task.actions) if n != position])

    def with_arguments(self, position: int, arguments: dict[str, Any]) -> World | None:
        actions = list(self._task.actions)
        actions[position] = actions[position].model_copy(update={"arguments": arguments})
        world = self._played(actions)
        return world if world.calls[position].ok or world.calls[position].changes else None

    def _played(self, actions: list[Action]) -> World:
        return anyio.from_thread.run(played, self._suite, self._task, actions)
