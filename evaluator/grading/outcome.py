"""The three states that grading compares: where the task starts, where the episode ended, and where it should have."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from evaluator.grading.calls import ComparableCall
from evaluator.grading.states import StateDiff, lies_in
from servers.core.conventions import Conventions, Erratum
from servers.core.episode import Call, Episode
from servers.core.message import without_reasoning
from servers.core.replay import may_write, play_actions, replay_call
from servers.core.state.diff import ABSENT, pointer, same
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World
from servers.external.generated.matching import in_terms_of


@dataclass
class Outcome:
    suite: Suite
    task: Task
    episode: Episode

    @cached_property
    def conventions(self) -> Conventions:
        """The domain's, with what this task leaves to its assertions as bookkeeping."""
        declared = self.suite.domain.conventions
        if not declared.left_to_assertions:
            return declared
        ungraded = (field for table in declared.left_to_assertions for field in self._ungraded(table))
        return replace(declared, bookkeeping=(*declared.bookkeeping, *ungraded))

    @cached_property
    def start(self) -> World:
        return World(self.suite, self.task)

    @cached_property
    def final(self) -> World:
        """The server's snapshot. Should a tool that is not meant to write have done so, its write is left out."""
        if any(call.changes and not self.mutates(call) for call in self.episode.calls):
            return self._after_calls(self.start.fork())
        world = self.start.fork()
        world.store.restore(self.episode.changes)
        world.sync()
        return world

    @cached_property
    def target(self) -> World:
        return _after_actions(self.start.fork(), self.task)

    @cached_property
    def exact(self) -> StateDiff:
        return StateDiff(self.start.store, self.target.store, self.final.store)

    @cached_property
    def erratum(self) -> Erratum | None:
        return self.conventions.erratum(self.task) if self.suite.official else None

    @cached_property
    def corrected(self) -> Task:
        """The task as the strict verdict reads it. Of several right answers, it has the one nearest the episode."""
        if not self.erratum:
            return self.task
        return min(self.erratum.readings(self.task), key=lambda task: len(self._against(task).differences))

    @cached_property
    def fair_target(self) -> World:
        """The target of the corrected task, without the quirks that would fail a right outcome."""
        stale = self.suite.quirks & {"gold_not_synced"} if self.suite.domain.sync else set()
        if not (self.erratum or stale or self.unfair_quirks):
            return self.target
        task = self.corrected
        if task.target_state is not None and self.unfair_quirks:
            by_actions = task.model_copy(update={"target_state": None})
            if not _after_actions(self.start.fork(), by_actions).store.diff(self.target.store):
                task = by_actions  # the state only records what the actions do, quirks and all
        return _after_actions(self._start_without({*stale, *self.unfair_quirks}), task)

    @cached_property
    def unfair_quirks(self) -> frozenset[str]:
        """Those that could account for every difference."""
        declared = self.conventions.unfair_quirks
        quirks = self.suite.quirks.intersection(declared)
        if not quirks or not (found := self._against(self.corrected) if self.erratum else self.as_played).differs:
            return frozenset()
        fields = [field for quirk in quirks for field in declared[quirk]]
        return quirks if all(lies_in(change.path, fields) for change in found.differences) else frozenset()

    @cached_property
    def as_played(self) -> StateDiff:
        return replace(self.exact, conventions=self.overlooked)

    @cached_property
    def overlooked(self) -> Conventions:
        """The conventions, with the records of the user's idle calls as bookkeeping, whichever side made them."""
        calls = [*self.episode.calls, *self.target.calls]
        records = [change.path for call in calls if call.changes and self._is_idle(call) for change in call.changes]
        declared = self.conventions
        return replace(declared, bookkeeping=(*declared.bookkeeping, *records)) if records else declared

    @cached_property
    def by_meaning(self) -> StateDiff:
        """What the strict verdict goes by. Nothing is played again if the states already mean the same."""
        if not (self.erratum or self.as_played.differs) or self.fair_target is self.target:
            return self.as_played
        final = self._after_calls(self._start_without(self.unfair_quirks)) if self.unfair_quirks else self.final
        return StateDiff(self.start.store, self.fair_target.store, final.store, self.overlooked)

    def with_episode(self, episode: Episode) -> "Outcome":
        """Of another episode of the same task, whose start and target need not be built again."""
        other = Outcome(self.suite, self.task, episode)
        other.start, other.target, other.conventions = self.start, self.target, self.conventions
        return other

    def in_targets_terms(self) -> "Outcome":
        """With the times and ids that the server made up written as the target writes them."""
        if not self.conventions.generated_values:
            return self
        by_hand = self.task.target_state is not None
        return self.with_episode(in_terms_of(self.target, self.episode, listed_fields_only=by_hand))

    def step(self, call: Call) -> ComparableCall:
        return ComparableCall.of(self.suite.domain, call.by, call.tool, call.args)

    def mutates(self, call: Call) -> bool:
        return may_write(self.suite, call)

    @cached_property
    def said(self) -> list[str]:
        """What the agent said in each of its messages. Reasoning that it left in the text was said to nobody."""
        return [without_reasoning(text) for text in self.written]

    @cached_property
    def written(self) -> list[str]:
        """The whole text of each of the agent's messages, which is what tau2-bench searches."""
        speech_only = "text_beside_calls_ignored" in self.suite.quirks
        return [
            message.content
            for message in self.episode.messages
            if message.role == "assistant" and message.content and (message.is_speech or not speech_only)
        ]

    def _against(self, task: Task) -> StateDiff:
        return replace(self.as_played, target=_after_actions(self.start.fork(), task).store)

    def _is_idle(self, call: Call) -> bool:
        """The user only looked something up through a wrapper, or made a request that no scenario told it to record."""
        if call.by != "user":
            return False
        if call.tool in self.conventions.user_requests:
            return (
                self.suite.official or bool(self.suite.official_policy)
            ) and call.tool not in self.task.scenario_text
        return call.tool in self.conventions.wrappers and self.step(call).kind == "read"

    def _ungraded(self, table: str) -> Iterator[str]:
        criteria = self.task.criteria
        if self.suite.official or (criteria.env_assertions and "ENV_ASSERTION" in criteria.reward_basis):
            yield pointer(table)
            return
        for key, record in self.start[table].scan():
            due = self.target.store.overlay(table).peek(key) or {}
            yield from (pointer(table, key, name) for name in record if same(record[name], due.get(name, ABSENT)))

    def _start_without(self, quirks: Iterable[str]) -> World:
        world = self.start.fork()
        world.suite = replace(self.suite, quirks=self.suite.quirks.difference(quirks))
        return world

    def _after_calls(self, world: World) -> World:
        """Only the writes that took effect are replayed, since a refused one might succeed without a quirk."""
        for call in self.episode.calls:
            if self.mutates(call) and (call.ok or call.changes):
                replay_call(world, call)
        world.sync()
        return world


def _after_actions(world: World, task: Task) -> World:
    """The errors of the reference actions are ignored. The World's log holds those of them that can write."""
    if task.target_state is not None:
        world.store.restore(task.target_state)
        world.sync()
    else:
        play_actions(world, task)
    return world
