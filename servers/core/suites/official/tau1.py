"""What the suites of the original tau-bench have in common. A domain adds its tools and its own quirks."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import wraps
from typing import Any

from servers.core.common_tools import think
from servers.core.domain import Domain
from servers.core.errors import InputError, Refusal, located
from servers.core.state.store import Record
from servers.core.suite import Rules, Suite
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.digests import changed_files, json_digest, known
from servers.core.suites.official.provenance import as_found
from servers.core.suites.official.syntax import NotLiteral, assignments, data_of, parse
from servers.core.suites.official.tau1_wording import read_wording
from servers.core.task import Action, Criteria, Task, UserScenario
from servers.core.tools import Tool
from servers.core.world import World

QUIRKS = frozenset({"loose_arguments", "partial_write", "unknown_action", "text_beside_calls_ignored"})
RULES = Rules(
    record_greeting=False,
    max_steps=None,
    max_errors=None,
    max_agent_turns=30,
    stop_markers=("###STOP###",),
    last_word=False,
    ending_tools={"transfer_to_human_agents": "transfer"},
    first_call_only=True,
)


def tau1_suite(domain: Domain, checkout: Checkout, *, quirks: Iterable[str] = (), now: datetime = Suite.now) -> Suite:
    """Records are taken as they stand in the files, with no defaults or conversions."""
    tests = _read_tasks(checkout, "test", prefix="")
    splits = {"base": tests, "test": tests}
    for split in ("dev", "train"):
        if (checkout.folder / f"tasks_{split}.py").exists():
            splits[split] = _read_tasks(checkout, split, prefix=f"{split}-")
    suite = Suite(
        domain,
        {table: _read_table(checkout, table) for table in domain.tables},
        checkout.text("wiki.md"),
        [task for split, tasks in splits.items() if split != "base" for task in tasks],
        name="tau1",
        splits={split: [task.id for task in tasks] for split, tasks in splits.items()},
        rules=RULES,
        quirks=QUIRKS | set(quirks),
        official=True,
        official_policy=True,
        now=now,
    )
    changed = changed_files("tau1", checkout.domain, checkout.folder)
    if _digest(tests) != known()["tau1_tasks"].get(checkout.domain):
        changed.append("the test tasks")
    return as_found(suite, *read_wording(checkout, domain.agent_tools), changed)


def tau1_tools(tools: Iterable[Tool], reword: Callable[[Tool, str], str]) -> list[Tool]:
    """The tools and `think`, in order of name. Refusals are reworded, and start in lower case."""

    def with_tau1_refusals(tool: Tool) -> Tool:
        @wraps(tool.function)
        def function(world: World, **arguments: Any) -> Any:
            try:
                return tool.function(world, **arguments)
            except Refusal as refusal:
                text = reword(tool, str(refusal))
                raise Refusal(text[:1].lower() + text[1:] if text[1:2].islower() else text) from None

        return replace(tool, function=function)

    return sorted(map(with_tau1_refusals, (*tools, think)), key=lambda tool: tool.name)


def tau1_task(task_id: str, raw: Any) -> Task:
    try:
        actions = [
            Action(action_id=f"{task_id}_{n}", name=action["name"], arguments=action["kwargs"])
            for n, action in enumerate(raw["actions"])
        ]
        return Task(
            id=task_id,
            user_scenario=UserScenario(instructions=raw["instruction"]),
            evaluation_criteria=Criteria(actions=actions, communicate_info=raw["outputs"]),
        )
    except (KeyError, TypeError, ValueError):
        raise InputError(f"task {task_id}: expected `instruction`, `outputs` and `actions` with `kwargs`") from None


def _read_tasks(checkout: Checkout, split: str, prefix: str) -> list[Task]:
    """From the Python file that a checkout has, or else from a JSON file of the same name and content."""
    path = checkout.folder / f"tasks_{split}.py"
    if path.exists():
        try:
            raw = next((data_of(value) for name, value in assignments(parse(path)) if name.startswith("TASKS")), None)
        except NotLiteral as error:
            raise InputError(f"{path}: {error} is not plain data, and the file is never run") from None
    elif (path := path.with_suffix(".json")).exists():
        raw = checkout.json(path.name)
    else:
        raise InputError(f"{checkout.folder} has no tasks_{split}.py")
    if not isinstance(raw, list):
        raise InputError(f"{path}: expected a list of tasks")
    with located(str(path)):
        return [tau1_task(f"{prefix}{position}", task) for position, task in enumerate(raw)]


def _read_table(checkout: Checkout, table: str) -> dict[str, Record]:
    records = checkout.json(f"data/{table}.json")
    if not isinstance(records, dict) or not all(isinstance(record, dict) for record in records.values()):
        raise InputError(f"{checkout.folder / 'data' / table}.json: expected an object of records by id")
    return records


def _digest(tasks: list[Task]) -> str:
    """Of the content, which is the same in the Python and the JSON form."""
    return json_digest(
        [
            [t.user_scenario.instructions, [[a.name, a.arguments] for a in t.actions], t.criteria.communicate_info]
            for t in tasks
        ]
    )
