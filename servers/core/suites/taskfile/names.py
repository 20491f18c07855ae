"""Checks that each domain, tool, function, argument and table that a task names is one that its suite has."""

import inspect
import re
from collections.abc import Collection, Iterator
from functools import cache

from servers.core.errors import InputError, Refusal, located, unknown
from servers.core.message import PARTY
from servers.core.state.store import is_scratch
from servers.core.suite import Suite
from servers.core.task import Action, FunctionCall, Task
from servers.core.tools import Function


def check_domain(name: str, suite: Suite) -> None:
    """tau2-bench's longer names, `banking_knowledge` and `telecom-workflow`, will do too."""
    if not re.match(rf"(?i)\s*{re.escape(suite.domain.name)}(\s*$|[-_])", name):
        raise InputError(f"domain: it is {name!r}, but the server is {suite.domain.name!r}")


def check_names(task: Task, suite: Suite) -> None:
    domain = suite.domain
    _check("allowed_tools", "tool", task.allowed_tools or [], domain.tools("agent"))
    _check("user_tools", "tool", task.user_tools or [], domain.tools("user"))
    for field, state in (("start_state", task.start_state), ("target_state", task.target_state)):
        _check(field, "table", [table for table in state or {} if not is_scratch(table)], domain.tables)
    for position, action in enumerate(task.actions):
        with located(f"actions.{position}"):
            _check_action(action, task, suite)
    for field, call in _function_calls(task):
        if not (function := domain.function(PARTY[call.env_type], call.func_name)):
            raise InputError(f"{field}: {unknown('function', call.func_name, [f.__name__ for f in domain.functions])}")
        if misfit := _misfit(function, *call.arguments):
            raise InputError(f"{field}: {call.func_name}: {misfit}")


def _check(field: str, kind: str, names: Collection[str], choices: Collection[str]) -> None:
    for name in names:
        if name not in choices:
            raise InputError(f"{field}: {unknown(kind, name, choices)}")


def _check_action(action: Action, task: Task, suite: Suite) -> None:
    """An action that cannot run would leave the target at the start, and doing nothing would then pass."""
    tools = suite.domain.tools(action.party)
    if action.name not in tools:
        if action.name in suite.domain.tools("user"):
            raise InputError(f"{action.name} is a tool of the user; add `requestor: user`")
        raise unknown("tool", action.name, tools)
    tool = tools[action.name]
    if task.target_state is not None or not tool.mutates:
        return
    if action.party == "agent" and task.allowed_tools is not None and action.name not in task.allowed_tools:
        raise InputError(f"{action.name} is not in allowed_tools")
    _check("arguments", "argument", action.arguments, tool.parameters)
    try:
        tool.check_names(action.arguments)
        tool.convert(action.arguments)
    except Refusal as refusal:
        raise InputError(str(refusal)) from None


@cache
def _misfit(function: Function, *names: str) -> str | None:
    """Why it cannot be called with a World and arguments of these names."""
    try:
        inspect.signature(function).bind(None, **dict.fromkeys(names))
    except TypeError as error:
        return str(error)
    return None


def _function_calls(task: Task) -> Iterator[tuple[str, FunctionCall]]:
    set_up = task.initial_state and task.initial_state.initialization_actions
    for field, calls in (("initialization_actions", set_up), ("env_assertions", task.criteria.env_assertions)):
        for position, call in enumerate(calls or []):
            yield f"{field}.{position}", call
