"""Corrections to official tasks whose own answer is wrong. The strict verdict applies them, and `reward` never does."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

from servers.core.task import Criteria, Task

Correction = Callable[[Criteria], Criteria]


@dataclass(frozen=True)
class Erratum:
    task_id: str
    fingerprints: tuple[str, ...]
    """Of each known wording of the task. Other releases give the same id to other tasks."""
    reason: str
    correct: Correction = lambda criteria: criteria
    settled_by_policy: str | None = None
    """For a request that can be refused unseen: a word that stands in for a look-up, if the agent says it."""
    also_right: tuple[Correction, ...] = ()
    """Departures from the corrected task that are right too, in any combination."""

    def applies_to(self, task: Task) -> bool:
        return task.id == self.task_id and fingerprint(task) in self.fingerprints

    def corrected(self, task: Task) -> Task:
        return task.model_copy(update={"evaluation_criteria": self.correct(task.criteria)})

    def readings(self, task: Task) -> list[Task]:
        """The corrected task first, and then every other right answer to it."""
        answers = [self.correct(task.criteria)]
        for departure in self.also_right:
            answers += [departure(criteria) for criteria in answers]
        return [task.model_copy(update={"evaluation_criteria": criteria}) for criteria in answers]


def fingerprint(task: Task) -> str:
    """Of what the user wants, where the task starts and what its reference actions do, but not of its notes."""
    start = task.initial_state and task.initial_state.model_dump(exclude_defaults=True)
    content = [task.scenario_text, start, [[action.name, action.arguments] for action in task.actions]]
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def without(tool: str) -> Correction:
    """The reference actions call this tool, but a right conversation need not."""
    return lambda criteria: criteria.model_copy(
        update={"actions": [action for action in criteria.actions or [] if action.name != tool]}
    )
