"""Any task in the plain schema of docs/tasks.md, such that reading it back gives the same verdicts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from evaluator.grading.outcome import Outcome
from servers.core.episode import Episode
from servers.core.errors import InputError
from servers.core.prompts import instructions_text
from servers.core.state.store import Snapshot, Store
from servers.core.suite import Suite
from servers.core.suites.taskfile.schemas import SHARED_FIELDS
from servers.core.suites.taskfile.states import WHOLE, States, changes
from servers.core.task import Task


def plain_forms(suite: Suite, tasks: Iterable[Task]) -> Iterator[dict[str, Any]]:
    states = States(suite, Path())
    for task in tasks:
        extras = {
            "persona": task.user_scenario.persona,
            **task.criteria.model_dump(mode="json", exclude_defaults=True),
            "reward_basis": task.criteria.reward_basis,
            **task.model_dump(mode="json", include=set(SHARED_FIELDS), exclude_defaults=True),
        }
        yield {
            "task_id": task.id,
            "domain": suite.domain.name,
            "instruction": instructions_text(task.user_scenario.instructions),
            "initial_db_state": _as_changes(task.start_state or {}, Store(suite.data), states),
            "target_db_state": _target(suite, task, states),
            "allowed_tools": task.allowed_tools,
            **{name: value for name, value in extras.items() if value not in (None, {})},
        }


def _target(suite: Suite, task: Task, states: States) -> dict[str, Any] | None:
    """None where the task sets no target, or where only its actions can express it."""
    if task.target_state is None and (task.criteria.actions is None or suite.external):
        return None
    outcome = Outcome(suite, task, Episode(id="", task_id=task.id, ending="user_stop"))
    start, target = outcome.start.store, outcome.target.store
    state = _as_changes(target.snapshot(start), start, states)
    if task.target_state is not None:
        return state
    with suppress(InputError):  # tau2-bench's tools can store values that do not fit their records
        read_back = outcome.start.fork()
        read_back.store.restore(states.target(state, start))
        read_back.sync()
        if not read_back.store.diff(target):
            return state
    return None


def _as_changes(snapshot: Snapshot, before: Store, states: States) -> dict[str, Any]:
    tables: dict[str, Any] = {
        table: {key: changes(before.overlay(table).peek(key), record) for key, record in records.items()}
        for table, records in snapshot.items()
    }
    return {WHOLE: False} | tables if states.is_whole(tables, before) else tables
