"""What grading has to know about a domain: which differences mean nothing, and which tools play which part.

`Conventions` holds all of it. An `Erratum`, further down, corrects one official task whose expected answer is wrong.
Fields are named by JSON Pointer patterns, in which `*` stands for one key: `/orders/*/items`.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING

from servers.core.state.store import Database
from servers.core.task import Action, Criteria, Task

if TYPE_CHECKING:
    from servers.core.world import World


@dataclass(frozen=True)
class Conventions:
    unordered: tuple[str, ...] = ()
    """Lists whose order means nothing."""
    free_text: tuple[str, ...] = ()
    """Fields that the agent words for itself."""
    bookkeeping: tuple[str, ...] = ()
    """Tables and fields that record how the work was done, not its outcome."""
    left_to_assertions: tuple[str, ...] = ()
    """Tables that many routes put right. They are bookkeeping, but a task with no assertion is held to the fields that
    its target changes."""
    new_ids: tuple[str, ...] = ()
    """Tables whose new records get their keys by order of creation, so that the keys are interchangeable."""
    identifying_tools: tuple[str, ...] = ()
    """One successful call of any of these identifies the user."""
    chosen_amounts: tuple[str, ...] = ()
    """Arguments whose number only the customer can give. The audit takes any other number to be worked out."""
    hand_over: str = "transfer_to_human_agents"
    needless_hand_over_fails: bool = False
    """Whether the built-in policy lists every ground for a hand-over. The official policies leave it open."""
    wrappers: Mapping[str, str] = field(default_factory=dict)
    """Tools that run another tool on the JSON text in `arguments`, each with the argument that names that tool."""

    # These are for the official data: they mend the strict verdict there, and guide the `reference` agent.
    unfair_quirks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Quirks that can spoil these fields of a right outcome. If no others differ, it is played again without them."""
    unrecorded: tuple[str, ...] = ()
    """Writes that tau2-bench does not store, so that the calls are compared instead."""
    look_ups: tuple[str, ...] = ()
    """Where nothing is to change, a successful call of one of these shows that the agent looked into the case."""
    first_steps: Callable[[Database, Task], Iterable[Action]] | None = None
    """The look-ups with which a real agent begins. Many tasks leave them out of their reference actions."""
    may_also_change: Callable[[World], Iterable[str]] | None = None
    """Where the database is not graded: pointers, given the starting state, that it is no fault to write to."""
    needs_no_yes: tuple[str, ...] = ()
    """Writes that the official policy lets the agent make without asking the user first."""
    errata: tuple[Erratum, ...] = ()
    user_requests: tuple[str, ...] = ()
    """Tools with which the user only puts a wish on record. The record counts if the scenario names the tool."""

    # These apply to any data. They come last so that the fields above keep their positions.
    generated_values: bool = False
    """The tools take times from a clock and may make up ids, so that no two plays give the very same state."""
    references: Mapping[str, str] = field(default_factory=dict)
    """With `generated_values`: for each `table.field` that is known to hold an id, the table that the id is of."""
    required_identification: tuple[str, ...] = ()
    """The built-in policy demands a successful call of one of these before any write."""

    def erratum(self, task: Task) -> Erratum | None:
        return next((erratum for erratum in self.errata if erratum.applies_to(task)), None)


Correction = Callable[[Criteria], Criteria]
"""Takes what a task expects, and returns what it should expect."""


@dataclass(frozen=True)
class Erratum:
    """A known mistake in an official task. The strict verdict corrects it, and `reward` keeps it."""

    task_id: str
    fingerprints: tuple[str, ...]
    """The `fingerprint` of each known wording of the task. Other releases give the same id to other tasks."""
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
    """A hash of what the user wants, where the task starts and what its reference actions do."""
    start = task.initial_state and task.initial_state.model_dump(exclude_defaults=True)
    content = [task.scenario_text, start, [[action.name, action.arguments] for action in task.actions]]
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def without(tool: str) -> Correction:
    """The correction for a tool that the reference actions call, although a right conversation need not."""
    return lambda criteria: criteria.model_copy(
        update={"actions": [action for action in criteria.actions or [] if action.name != tool]}
    )
