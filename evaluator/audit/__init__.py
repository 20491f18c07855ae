"""Is a task sound? Its solution must work, be the only one that passes, and be within an agent's reach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from evaluator.audit.alterations import Alteration, alterations
from evaluator.audit.knowledge import Knowledge
from evaluator.audit.solution import ExternalSolution, Solution
from evaluator.grading import Outcome, earns_reward, grade
from evaluator.grading.reasons import brief
from servers.core.episode import Episode
from servers.core.message import Message
from servers.core.prompts import APOLOGY
from servers.core.suite import Suite
from servers.core.task import Action, Task
from servers.core.world import World

Kind = Literal[
    "failing_write", "reference_fails", "vacuous", "needless_write", "unchecked_argument", "out_of_reach", "not_checked"
]


@dataclass(frozen=True)
class Finding:
    task_id: str
    kind: Kind
    detail: str


def audit(suite: Suite, task: Task) -> list[Finding]:
    try:
        return [Finding(task.id, kind, detail) for kind, detail in _Audit(suite, task).findings()]
    except Exception as error:  # a broken set-up step, assertion or tool must not hide the other tasks' findings
        return [Finding(task.id, "reference_fails", f"{type(error).__name__}: {error}")]


class _Audit:
    def __init__(self, suite: Suite, task: Task) -> None:
        self.suite, self.task = suite, task
        self.outcome = Outcome(suite, task, Episode(id="audit", task_id=task.id, ending="user_stop"))
        self.start = self.outcome.start
        self.solution = ExternalSolution(self.outcome) if suite.external else Solution(self.outcome)
        self.solved = self.solution.world
        self.free_text: set[tuple[int, str]] = set()

    def findings(self) -> Iterator[tuple[Kind, str]]:
        writes = [(n, call) for n, call in enumerate(self.solved.calls) if self.solution.writes(call)]
        yield from (("failing_write", f"{call.tool}: {call.output}") for _, call in writes if not call.ok)
        if self._passes(self.start, [APOLOGY]):
            yield "vacuous", "an agent that only apologises passes"
        if not self.task.actions and self._sets_target_to_reach():
            yield "not_checked", "the task has a target but no reference actions, so the audit cannot try to solve it"
            return
        if not self._passes(self.solved):
            verdict = grade(self.suite, self.task, self._episode(self.solved))
            yield "reference_fails", verdict.error or verdict.failures[0].reason
            return
        for position, call in writes:
            if call.ok and call.changes:
                yield from self._near_misses(position)
        if not self.suite.external:  # it would take a look-up for every value that any tool could be given
            yield from self._out_of_reach()

    def _sets_target_to_reach(self) -> bool:
        asserts = bool(self.task.criteria.env_assertions)
        return self.task.target_state is not None or (asserts and not self._passes(self.solved))

    def _near_misses(self, position: int) -> Iterator[tuple[Kind, str]]:
        action = self.task.actions[position]
        if self._passes(self.solution.without(position)):
            yield "needless_write", f"the task still passes without {action.name}"
            return
        for alteration in alterations(action.arguments):
            world = self.solution.with_arguments(position, alteration.altered)
            if not (world and self._passes(world)):
                continue  # a call that was refused outright is as good as dropped, which fails
            if _is_prose(alteration):
                self.free_text.add((position, alteration.place))
            else:
                yield "unchecked_argument", f"the task still passes with another {alteration.place} in {action.name}"

    def _out_of_reach(self) -> Iterator[tuple[Kind, str]]:
        """An agent's own words need not be learnt."""
        knowledge = Knowledge(self.start, self.task)
        for position, (action, call) in enumerate(zip(self.task.actions, self.solved.calls, strict=True)):
            tool = self.solved.tool(action.party, action.name)
            if tool and call.ok and (tool.mutates or tool.kind == "read") and not tool.slow:
                for place, value, _ in alterations(action.arguments):
                    if isinstance(value, bool) or self._own_words(position, action, place):
                        continue
                    if not knowledge.reaches(place.rpartition(".")[2], value, tool):
                        yield "out_of_reach", f"nothing tells the agent {place}={brief(value)} for {action.name}"
            knowledge.learn(call)

    def _own_words(self, position: int, action: Action, place: str) -> bool:
        return (position, place) in self.free_text or action.name == self.suite.domain.conventions.hand_over

    def _passes(self, world: World, said: Sequence[str] | None = None) -> bool:
        return earns_reward(self.outcome.with_episode(self._episode(world, said)))

    def _episode(self, world: World, said: Sequence[str] | None = None) -> Episode:
        said = said or self.task.criteria.communicate_info or []
        messages = [*self.task.history, *(Message(role="assistant", content=text) for text in said)]
        fields = {"messages": messages, "calls": world.calls, "changes": world.changes()}
        return self.outcome.episode.model_copy(update=fields)


def _is_prose(alteration: Alteration) -> bool:
    return isinstance(alteration.value, str) and " " in alteration.value
