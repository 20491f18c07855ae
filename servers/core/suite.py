"""A suite: a domain's data, policy and tasks, with the rules of its conversations and the quirks that it keeps."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from servers.core.domain import Domain
from servers.core.episode import Ending, Usage
from servers.core.errors import InputError, unknown
from servers.core.external import Briefing, ExternalServer
from servers.core.prompts import Wording
from servers.core.state.store import Database
from servers.core.task import Task

if TYPE_CHECKING:
    from servers.core.generation.scenarios import Templates

OWN_SUITES = ("builtin", "hard")
"""The suites that are generated, and so read no data folder. Each is a module or a package in its domain's folder."""
TRAIN_IN_BASE = (
    "every `train` task is also in `base`, the default split: score a model that learns from these on `test`"
)


@dataclass(frozen=True)
class Rules:
    """How a conversation opens, goes on and ends."""

    greeting: str = "Hi! How can I help you today?"
    record_greeting: bool = True
    """If not, only the user sees it."""
    max_steps: int | None = 200
    """A step is one message of either party, or one batch of tool results."""
    max_errors: int | None = 10
    max_agent_turns: int | None = None
    stop_markers: tuple[str, ...] = ("###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###")
    last_word: bool = True
    """Whether the agent still gets its turn when the user says something along with a stop marker."""
    ending_tools: Mapping[str, Ending] = field(default_factory=dict)
    first_call_only: bool = False
    solo: bool = False
    """The agent works alone from the task's ticket, with both parties' tools."""


class Models(Protocol):
    """Access to models for the tools that need one. It is handed in, since servers import no model library.

    Any failure is a `ConnectionError`, which a World never takes for the caller's mistake.
    """

    def embed(self, model: str, texts: Sequence[str], **arguments: Any) -> list[list[float]]: ...

    def complete(self, model: str, prompt: str, **arguments: Any) -> str: ...


@dataclass(frozen=True)
class SuiteOptions:
    """What the user chose, beyond the suite's name."""

    data: Path | None = None
    variant: str | None = None
    """Telecom's policy (`workflow`), or banking's retrieval configuration."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Of the variant, such as `top_k`."""
    solo: bool = False
    models: Models | None = None
    grading_only: bool = False
    """No conversation will be held, so tools that only read need not be able to run."""


@dataclass(frozen=True, eq=False)
class Suite:
    domain: Domain
    data: Database
    policy: str
    tasks: Sequence[Task]
    name: str = "builtin"
    version: str = "1"
    splits: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Task ids by split name. Without a `base` entry, `base` is every task."""
    rules: Rules = field(default_factory=Rules)
    quirks: frozenset[str] = frozenset()
    """Faults of tau2-bench that this suite keeps, so that its scores stay comparable."""
    official: bool = False
    """If so, `reward` follows tau2-bench's rule. If not, `reward` is the strict verdict."""
    official_policy: bool = False
    """Unlike `official`, it is true of a task file over official data as well."""
    now: datetime = datetime(2025, 1, 1, 12)
    wording: Wording = field(default_factory=Wording)
    variant: str | None = None
    """The variant in use, the default spelled out. None for a domain that has none."""
    upstream_name: str | None = None
    """The domain's name in tau2-bench's results files, where it differs from ours."""
    task_policy: Callable[[Task], str] | None = None
    """For a policy that depends on the task."""
    documents: Mapping[str, str] = field(default_factory=dict)
    """The text of each document that the agent's tools can search, by id. The audit reads them."""
    templates: Templates | None = None
    """What generates more tasks for this suite."""
    warnings: tuple[str, ...] = ()
    """Shown before a run and saved with it."""
    trial_requests: Sequence[tuple[str, Usage]] = ()
    """The models that its tools tried while it was loaded, each with what the request used."""
    external: ExternalServer | None = None
    """Where the tools run, if not in a World."""

    @cached_property
    def data_hash(self) -> str:
        return _digest(json.dumps(self.data))

    @cached_property
    def hash(self) -> str:
        """Of the database, the policy and every task."""
        return _digest(json.dumps([self.data_hash, self.policy, [task.hash for task in self.tasks]]))

    def policy_for(self, task: Task | None) -> str:
        return self.task_policy(task) if self.task_policy and task else self.policy

    def briefing(self, task: Task | None) -> Briefing | None:
        return self.external.briefings.get(task.id) if self.external and task else None

    def task(self, task_id: str) -> Task:
        if task_id not in self._by_id:
            raise unknown("task", task_id, self._by_id)
        return self._by_id[task_id]

    def select(self, split: str | None = None, ids: Sequence[str] | None = None, most: int | None = None) -> list[Task]:
        """Tasks in the suite's order: of a split, narrowed to some ids, then to the first few.

        The default split is `base`, but ids given without a split may name any task.
        """
        tasks = list(self.tasks)
        if split is not None or not ids:
            splits = {"base": list(self._by_id), **self.splits}
            split = split or "base"
            if split not in splits:
                raise unknown("split", split, splits)
            members = set(splits[split])
            tasks = [task for task in tasks if task.id in members]
        if ids:
            wanted = {self.task(task_id).id for task_id in ids}
            tasks = [task for task in tasks if task.id in wanted]
            if outside := wanted - {task.id for task in tasks}:
                raise InputError(f"task {min(outside)!r} is not in the split {split!r}")
        return tasks[:most]

    @cached_property
    def _by_id(self) -> dict[str, Task]:
        return {task.id: task for task in self.tasks}


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]
