"""From a task file to a Suite over another suite's data, policy and tools."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from servers.core.errors import InputError, located
from servers.core.generation.scenarios import splits_of
from servers.core.suite import Suite
from servers.core.suites.taskfile.documents import read_documents
from servers.core.suites.taskfile.names import check_domain, check_names
from servers.core.suites.taskfile.schemas import PlainTask, is_plain, validated
from servers.core.suites.taskfile.states import WHOLE, States
from servers.core.task import Criteria, Instructions, Task
from servers.core.world import World

MAX_TASKS = 1_000_000


def read_entries(path: Path) -> list[Any]:
    """The file's tasks, as yet unchecked."""
    entries = list(_entries(read_documents(path)))
    if not 0 < len(entries) <= MAX_TASKS:
        raise InputError(f"{path}: holds {len(entries):,} tasks; expected from 1 to {MAX_TASKS:,}")
    return entries


def suite_needed(entries: list[Any]) -> str | None:
    """The suite that the first task to name one runs over."""
    names = (raw.get("suite") for raw in entries if isinstance(raw, dict))
    return next((name for name in names if isinstance(name, str)), None)


def file_suite(base: Suite, path: Path, entries: list[Any] | None = None) -> Suite:
    """Pass the file's `entries` if they have been read already."""
    states = States(base, path.parent)
    tasks: dict[str, Task] = {}
    ignored: list[str] = []
    entries = entries or read_entries(path)
    needed = suite_needed(entries)
    for position, raw in enumerate(entries, 1):
        with located(f"{path}: {_label(raw, position)}"):
            task = _task(raw, base, states, ignored)
            if task.suite != needed:
                raise InputError(f"suite: another task has {needed!r}, and all tasks of a file must name the same one")
            if task.id in tasks:
                raise InputError(f"duplicate id: entries {list(tasks).index(task.id) + 1} and {position} both have it")
        tasks[task.id] = task
    warnings = [f"{path}: the field {name!r} is not read" for name in list(dict.fromkeys(ignored))[:5]]
    if states.read_as_whole:
        warnings.append(
            f"{path}: an initial_db_state has records for every table, so it replaces the suite's database; "
            f'add "{WHOLE}": true if it should, or false to add its records'
        )
    return replace(
        base,
        name=path.name,
        version=f"{base.name}-{base.version}",
        tasks=list(tasks.values()),
        splits=splits_of(list(tasks.values())),
        official=False,
        warnings=(*base.warnings, *warnings),
    )


def _entries(documents: list[Any]) -> Iterator[Any]:
    """A document is a task, a list of tasks, or an object with that list under `tasks`."""
    for document in documents:
        match document:
            case {"tasks": list(entries)} | list(entries):
                yield from entries
            case _:
                yield document


def _label(raw: Any, position: int) -> str:
    match raw:
        case {"task_id": str(task_id) | int(task_id)} | {"id": str(task_id) | int(task_id)}:
            return f"task {str(task_id)[:200]!r}"
    return f"entry {position}"


def _task(raw: Any, base: Suite, states: States, ignored: list[str]) -> Task:
    if not isinstance(raw, dict):
        raise InputError("expected an object with task_id, instruction, and target_db_state or actions")
    task = _plain_task(raw, base, states) if is_plain(raw) else _tau2_task(raw, states, ignored)
    if task.target_state is not None and task.evaluation_criteria is None:
        task.evaluation_criteria = Criteria()  # or nothing would count
    instructions = task.user_scenario.instructions
    if isinstance(instructions, Instructions):
        check_domain(instructions.domain, base)
    elif not instructions.strip():
        raise InputError("instruction: it is empty")
    if not task.id.strip():
        raise InputError("task_id: it is empty")
    if task.history and task.history[-1].tool_calls:
        raise InputError("message_history: it ends in tool calls; add their results")
    if not all(map(str.strip, task.criteria.communicate_info or [])):
        raise InputError("communicate_info: one of the facts is empty")
    if _is_untouched(base):
        return task
    check_names(task, base)
    if task.initial_state and task.initial_state.initialization_data:
        World(base, task)  # refuses data that does not fit
    return task


def _is_untouched(suite: Suite) -> bool:
    """Then its tools and tables are unknown, and a task is taken as it is written."""
    return bool(suite.external and suite.external.untouched)


def _tau2_task(raw: dict[str, Any], states: States, ignored: list[str]) -> Task:
    for name in ("initial_db_state", "target_db_state"):
        if raw.get(name) is not None:
            raise InputError(f"{name} is of the plain schema, which has no user_scenario or evaluation_criteria")
    task = validated(Task, raw, ignored)
    for name, state in (("start_state", task.start_state), ("target_state", task.target_state)):
        with located(name):
            states.check_records(state or {})
    return task


def _plain_task(raw: dict[str, Any], base: Suite, states: States) -> Task:
    if "id" in raw and "task_id" not in raw:
        raw = {"task_id" if name == "id" else name: value for name, value in raw.items()}
    plain = validated(PlainTask, raw)
    if plain.domain is not None:
        check_domain(plain.domain, base)
    task = plain.task()
    if _is_untouched(base):
        task.original = raw
        return task
    if plain.initial_db_state is not None:
        with located("initial_db_state"):
            task.start_state = states.start(plain.initial_db_state) or None
    if plain.target_db_state is not None:
        start = World(base, task).start
        with located("target_db_state"):
            task.target_state = states.target(plain.target_db_state, start)
    return task
