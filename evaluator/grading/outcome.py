"""The three states that grading compares: where the task starts, where the episode ended, and where it should have."""

from dataclasses import dataclass
from functools import cached_property

from evaluator.grading.comparison import Comparison
from servers.core.episode import Call, Episode
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World


@dataclass
class Outcome:
    suite: Suite
    task: Task
    episode: Episode

    @cached_property
    def start(self) -> World:
        return World(self.suite, self.task)

    @cached_property
    def final(self) -> World:
        """The server's snapshot. Should a tool that is not meant to write have done so, its write is left out."""
        world = self.start.fork()
        if any(call.changes and not self.mutates(call) for call in self.episode.calls):
            for call in filter(self.mutates, self.episode.calls):
                world.call(call.by, call.tool, call.args)
        else:
            world.store.restore(self.episode.changes)
        world.sync()
        return world

    @cached_property
    def target(self) -> World:
        """The start, then the task's reference actions. Their errors are ignored, and its log holds the writes."""
        world = self.start.fork()
        if self.task.target_state is not None:
            world.store.restore(self.task.target_state)
            world.sync()
            return world
        for action in self.task.actions:
            if (tool := world.tool(action.party, action.name)) and tool.mutates:
                world.call(action.party, action.name, action.arguments, sync=not world.keeps("gold_not_synced"))
        return world

    @cached_property
    def exact(self) -> Comparison:
        return Comparison(self.start.store, self.target.store, self.final.store)

    @cached_property
    def by_meaning(self) -> Comparison:
        return Comparison(self.start.store, self.target.store, self.final.store, self.suite.domain.conventions)

    def mutates(self, call: Call) -> bool:
        tool = self.suite.domain.tools(call.by).get(call.tool)
        return tool is not None and tool.mutates

    @cached_property
    def said(self) -> list[str]:
        """The text of each of the agent's messages."""
        speech_only = "text_beside_calls_ignored" in self.suite.quirks
        return [
            message.content
            for message in self.episode.messages
            if message.role == "assistant" and message.content and (message.is_speech or not speech_only)
        ]
