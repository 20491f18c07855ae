"""Tools that are in no tool list. The documents name them; the agent unlocks its own and gives the user theirs."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any

from servers.banking.checks import check, need
from servers.banking.dates import today
from servers.banking.ids import digest
from servers.banking.listings import as_text
from servers.banking.records import insert
from servers.core import Refusal, Tool, World, tool
from servers.core.errors import SoftRefusal
from servers.core.message import Party
from servers.core.state.diff import deeper_than
from servers.core.tools import Function, Kind
from servers.core.world import MAX_ARGUMENT_DEPTH


@dataclass(frozen=True, eq=False)
class Discoverable(Tool):
    """`body` does the work. `function` answers a call by the tool's own name, which only tau2-bench allows."""

    party: Party = field(kw_only=True)
    body: Function = field(kw_only=True)
    blanks_allowed: bool = field(kw_only=True)

    def run(self, world: World, arguments: dict[str, Any]) -> Any:
        if not self.blanks_allowed:
            need(**{name: arguments[name] for name in self._required_text})
        return self.body(world, **arguments)

    @cached_property
    def manual(self) -> str:
        lines = [
            f"Tool: {self.name}",
            self.text.description,
            "",
            "Parameters:" if self.parameters else "No parameters.",
        ]
        for name, schema in self.schema["properties"].items():
            use = "required" if name in self.schema.get("required", ()) else "optional"
            about, options = schema.get("description", ""), schema.get("enum", ())
            choices = "" if all(option in about for option in options) else f" One of: {', '.join(options)}."
            lines.append(f"- {name} ({schema['type']}, {use}): {about}{choices}")
        return "\n".join(lines)

    @cached_property
    def _required_text(self) -> list[str]:
        return [name for name in self.schema.get("required", ()) if self.schema["properties"][name]["type"] == "string"]


def discoverable(kind: Kind, party: Party = "agent", *, blanks_allowed: bool = False) -> Callable[[Function], Tool]:
    """Make a function a discoverable tool. Unless blanks are allowed, it refuses required text that is empty."""

    def decorate(body: Function) -> Tool:
        @wraps(body)
        def by_own_name(world: World, **arguments: Any) -> Any:
            if not world.keeps("direct_call"):
                raise Refusal(f"{hidden.name} can be run only through call_discoverable_{party}_tool")
            return hidden.run(world, arguments) if party == "agent" else _run_for_user(world, hidden, arguments)

        hidden = Discoverable(
            body.__name__, by_own_name, kind, kind == "write", listed=False,
            party=party, body=body, blanks_allowed=blanks_allowed,
        )  # fmt: skip
        return hidden

    return decorate


@tool("generic", mutates=True)
def unlock_discoverable_agent_tool(world: World, agent_tool_name: str) -> str:
    """Unlock a tool that the knowledge base names for your own use, and learn its parameters.

    Then run it with call_discoverable_agent_tool.

    Args:
        agent_tool_name: The tool's name, exactly as a document spells it.
    """
    hidden = _named(world, "agent", agent_tool_name)
    world["_unlocked"][hidden.name] = {}
    answer = f"Unlocked. Run it with call_discoverable_agent_tool.\n\n{hidden.manual}"
    if world.keeps("unlock_tells_answer") and not hidden.parameters:  # such a tool only ever returns one fixed text
        answer += f"\nIts answer: {hidden.body(world)}"
    return answer


@tool("write")
def call_discoverable_agent_tool(world: World, agent_tool_name: str, arguments: str = "{}") -> Any:
    """Run a tool that you have unlocked.

    Args:
        agent_tool_name: The tool's name.
        arguments: Its arguments, as a JSON object written out in a string: '{"user_id": "u1"}'.
    """
    hidden = _named(world, "agent", agent_tool_name)
    check(hidden.name in world["_unlocked"], f"{hidden.name} is locked; use unlock_discoverable_agent_tool first")
    values = _fitted(world, hidden, _parse(arguments))
    try:
        answer = hidden.run(world, values)
    except TypeError as error:
        raise SoftRefusal(f"An argument of {hidden.name} has the wrong type: {error}") from None
    except SoftRefusal:
        if _logs_refusals(world):
            _log_agent_call(world, hidden)
        raise
    _log_agent_call(world, hidden)
    return answer


@tool("read")
def list_discoverable_agent_tools(world: World) -> str:
    """List the discoverable tools that you are on record as having called."""
    return as_text("agent_discoverable_tools", dict(world["agent_discoverable_tools"].scan()))


@tool("generic", mutates=True)
def give_discoverable_user_tool(world: World, discoverable_tool_name: str, arguments: str = "{}") -> str:
    """Let the user run a tool that the knowledge base names for customers.

    Then tell the user the tool's name and the arguments to run it with.

    Args:
        discoverable_tool_name: The tool's name, exactly as a document spells it.
        arguments: Any arguments that you already know, as a JSON object written out in a string.
    """
    hidden = _named(world, "user", discoverable_tool_name)
    for name in _names_in(_parse(arguments)):
        check(name in hidden.parameters, f"{hidden.name} has no argument {name!r}")
    insert(world, "user_discoverable_tools", _gift_key(hidden), {"tool_name": hidden.name, "status": "GIVEN"})
    brief = f"Tool: {hidden.name}\n{hidden.text.description}"
    about = brief if world.keeps("give_omits_parameters") else hidden.manual
    return f"The user can now run it with call_discoverable_user_tool and these arguments: {arguments}\n\n{about}"


@tool("write")
def call_discoverable_user_tool(world: World, discoverable_tool_name: str, arguments: str = "{}") -> Any:
    """Run a tool that the agent has given you.

    Args:
        discoverable_tool_name: The name that the agent told you.
        arguments: Its arguments, as a JSON object written out in a string: '{"user_id": "u1"}'.
    """
    hidden = _named(world, "user", discoverable_tool_name)
    values = _parse(arguments)
    given = _names_in(values)  # null or a number is an error here, where the agent's wrapper only refuses
    for name in hidden.schema.get("required", ()):
        check(name in given, f"{hidden.name} needs the argument {name!r}")
    return _run_for_user(world, hidden, _fitted(world, hidden, values))


@tool("read")
def list_discoverable_user_tools(world: World) -> str:
    """List the tools that the agent has given you."""
    return as_text("user_discoverable_tools", dict(world["user_discoverable_tools"].scan()))


def _named(world: World, party: Party, name: str) -> Discoverable:
    hidden = world.suite.domain.tools(party).get(name)
    if not isinstance(hidden, Discoverable) or hidden.party != party:
        raise SoftRefusal(f"There is no discoverable {party} tool named {name!r}")
    return hidden


def _parse(arguments: str) -> Any:
    """Every number is read as a float, so that 25 and 25.0 lead to the same records."""
    try:
        values = json.loads(arguments, parse_int=_finite, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        raise SoftRefusal(f"The arguments are not valid JSON: {error}") from None
    check(not deeper_than(values, MAX_ARGUMENT_DEPTH), f"Arguments may be nested {MAX_ARGUMENT_DEPTH} deep at most")
    return values


def _finite(text: str) -> float:
    """An infinity or NaN could not be saved as it was stored, so the episode would grade differently later."""
    if not math.isfinite(number := float(text)):
        raise ValueError("a number is not finite")
    return number


def _names_in(values: Any) -> list[str]:
    if not isinstance(values, dict | list | str):
        raise Refusal("The arguments must be a JSON object")
    return [str(name) for name in values]


def _fitted(world: World, hidden: Tool, values: Any) -> dict[str, Any]:
    check(isinstance(values, dict), "The arguments must be a JSON object")
    try:
        hidden.check_names(values)
    except Refusal as refusal:
        raise SoftRefusal(str(refusal)) from None
    return dict(values) if world.keeps("loose_arguments") else hidden.convert(values)


def _run_for_user(world: World, hidden: Discoverable, arguments: dict[str, Any]) -> Any:
    is_given = _gift_key(hidden) in world["user_discoverable_tools"]
    check(is_given, f"The agent has not given you {hidden.name}, and must do so with give_discoverable_user_tool")
    if _logs_refusals(world):
        _log_user_call(world, hidden, arguments)
    answer = hidden.run(world, arguments)
    _log_user_call(world, hidden, arguments)
    return answer


def _gift_key(hidden: Tool) -> str:
    return digest("user_discoverable_tool", hidden.name, length=16)


def _log_agent_call(world: World, hidden: Tool) -> None:
    if hidden.mutates or (_logs_reads(world) and _in_reference_actions(world, hidden)):
        key = digest("agent_discoverable_tool", hidden.name, length=16)
        insert(world, "agent_discoverable_tools", key, {"tool_name": hidden.name, "status": "CALLED"})


def _log_user_call(world: World, hidden: Tool, arguments: dict[str, Any]) -> None:
    if hidden.mutates or _logs_reads(world):
        key = digest("user_discoverable_tool_call", hidden.name, json.dumps(arguments, sort_keys=True), length=16)
        call = {"tool_name": hidden.name, "arguments": arguments, "called_at": today(world), "status": "CALLED"}
        insert(world, "user_discoverable_tool_calls", key, call)


def _in_reference_actions(world: World, hidden: Tool) -> bool:
    return world.task is not None and any(
        action.name == call_discoverable_agent_tool.name and action.arguments.get("agent_tool_name") == hidden.name
        for action in world.task.actions
    )


def _logs_reads(world: World) -> bool:
    """The logs are graded, so a read that is logged is compulsory."""
    return world.keeps("compulsory_reads")


def _logs_refusals(world: World) -> bool:
    return world.keeps("refused_call_logged")
