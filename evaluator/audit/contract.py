"""What every domain must do, checked with seeded random calls. Run it on a domain of your own from any test."""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

import anyio
import mcp
from jsonschema import Draft202012Validator

from client.transcript import OTHER
from servers.core.episode import Call
from servers.core.message import Party
from servers.core.serving.backend import Backend
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.protocol import endpoint_server
from servers.core.state.store import Store
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.tools import Tool
from servers.core.world import World

_PARTIES: tuple[Party, ...] = ("agent", "user")
_PORTABLE_NAME = re.compile(r"[A-Za-z_][\w-]{0,63}", re.ASCII)
_ODD_VALUES: tuple[Any, ...] = (None, "", "unknown", -1, 0, 2.5, True, [], ["x"], {}, {"x": 1})
Step = tuple[Party, str, dict[str, Any]]


def check_contract(suite: Suite, seed: int = 0, walks: int = 20) -> None:
    """Raise `AssertionError`, naming every breach, unless the suite's domain keeps the contract.

    Its schemas are valid and portable; each party reaches only its own tools; the same calls give the same results;
    no input crashes a tool; reads and refusals change nothing; and no World leaks into another or into the suite.
    """
    breaches = [breach for party in _PARTIES for tool in World(suite).tools(party) for breach in _schema_breaches(tool)]
    breaches += anyio.run(_separation_breaches, suite)
    rng, data = Random(seed), json.dumps(suite.data)
    for _ in range(walks):
        breaches += _walk_breaches(suite, rng.choice(suite.tasks) if suite.tasks else None, rng)
    if json.dumps(suite.data) != data:
        breaches.append("a tool edited the suite's database, probably through a record from `scan`")
    if breaches:
        raise AssertionError("\n".join(dict.fromkeys(breaches)))


def _schema_breaches(tool: Tool) -> Iterator[str]:
    if not _PORTABLE_NAME.fullmatch(tool.name):
        yield f"{tool.name}: some providers refuse this name"
    if tool.text.description == tool.name:
        yield f"{tool.name}: it has no description"
    for error in Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(tool.schema):
        yield f"{tool.name}: invalid schema: {error.message}"
    for name, schema in tool.schema["properties"].items():
        if not schema.keys() & {"type", "anyOf", "$ref"} or (schema.get("type") == "array" and not schema.get("items")):
            yield f"{tool.name}: the argument {name} needs a complete type"


async def _separation_breaches(suite: Suite) -> list[str]:
    domain, backend, breaches = suite.domain, Backend(World(suite)), []
    for party in _PARTIES:
        own = domain.tools(party)
        others = {*domain.tools(OTHER[party]), *(function.__name__ for function in domain.functions)} - own.keys()
        async with mcp.Client(endpoint_server(Endpoint(backend, party))) as client:
            shown = {tool.name for tool in (await client.list_tools()).tools}
            for name in sorted(others):
                await client.call_tool(name)
                if name in shown or not re.search("not found|not available|Unknown", backend.calls[-1].output):
                    breaches.append(f"the {party} can reach {name}")
    return breaches


def _walk_breaches(suite: Suite, task: Task | None, rng: Random) -> Iterator[str]:
    as_given = task and task.model_dump_json()
    world, bystander = World(suite, task), World(suite, task)
    untouched, steps = _state(bystander.store), list(_steps(world, rng))
    for party, name, arguments in steps:
        try:
            yield from _call_breaches(world, world.call(party, name, arguments))
        except Exception as error:
            yield f"{name}({arguments}) crashed with {type(error).__name__}: {error}"
            return
    if _state(bystander.store) != untouched or (task and task.model_dump_json()) != as_given:
        yield "calls in one World changed another, or the task"
    again = [bystander.call(*step) for step in steps]
    for first, second in zip(world.calls, again, strict=True):
        if first != second:
            yield f"{first.tool} gave another result when the same calls were played again"
            return


def _call_breaches(world: World, call: Call) -> Iterator[str]:
    tool = world.tool(call.by, call.tool)
    if call.changes and tool and tool.listed and not tool.mutates:
        yield f"{call.tool} changed {call.changes[0].path} but is not marked as a write"
    if call.changes and not call.ok and not world.keeps("partial_write"):
        yield f"{call.tool} was refused but changed {call.changes[0].path}"


def _steps(world: World, rng: Random) -> Iterator[Step]:
    """The task's own actions, each followed by a call of any tool with values from those actions, or odd ones."""
    actions = world.task.actions if world.task else []
    tools = [(party, tool) for party in _PARTIES for tool in world.tools(party)]
    known: dict[str, list[Any]] = {}
    for task in (*rng.sample(list(world.suite.tasks), min(len(world.suite.tasks), 10)), world.task):
        for action in task.actions if task else []:
            for name, value in action.arguments.items():
                known.setdefault(name, []).insert(0, value)

    def value_for(name: str) -> Any:
        return rng.choice(known[name][:3] if name in known and rng.random() < 0.85 else _ODD_VALUES)

    for position in range(len(actions) + 5):
        yield from ((action.party, action.name, action.arguments) for action in actions[position : position + 1])
        party, tool = rng.choice(tools)
        yield party, tool.name, {name: value_for(name) for name in tool.parameters}


def _state(store: Store) -> str:
    return json.dumps([(table, key, store.overlay(table).peek(key)) for table, key in store.touched(Store(store.base))])
