"""A domain is a value: its tables, each party's tools, and the suites of tasks that run on it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any

from servers.core.conventions import Conventions
from servers.core.message import Party
from servers.core.tools import Function, Tool

if TYPE_CHECKING:
    from servers.core.suite import Suite, SuiteOptions
    from servers.core.world import World


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    tables: Mapping[str, Any]
    """Each table's name and the `TypedDict` of its records, whichever party works on it."""
    agent_tools: Sequence[Tool]
    user_tools: Sequence[Tool] = ()
    functions: Sequence[Function] = ()
    """Set-up functions and assertions that tasks can name. Each takes the World first. No party can call them."""
    sync: Callable[[World], None] | None = None
    """Reconciles the two parties' tables after each successful call."""
    as_tables: Callable[[dict[str, Any]], dict[str, Any]] = dict
    """Turns a task's `initialization_data` into table, key and record, if the domain's files have another layout."""
    conventions: Conventions = field(default_factory=Conventions)
    suites: Mapping[str, Callable[[Domain, SuiteOptions], Suite]] = field(default_factory=dict)
    """Loaders by suite name. `builtin` is the default."""

    def __post_init__(self) -> None:
        for tool in (*self.agent_tools, *self.user_tools):
            if not isinstance(tool, Tool):
                raise TypeError(f'{getattr(tool, "__name__", tool)} is no tool; mark it, as with @tool("read")')
            if iscoroutinefunction(tool.function):
                raise TypeError(f"{tool.name} is async; make it a plain function, with slow=True if it waits")

    def tools(self, party: Party) -> Mapping[str, Tool]:
        return self._tools[party]

    def function(self, party: Party, name: str) -> Function | None:
        """The set-up function, assertion or tool of that party that a task means by this name."""
        if name in self._functions:
            return self._functions[name]
        return self.tools(party)[name].function if name in self.tools(party) else None

    @cached_property
    def _tools(self) -> dict[Party, dict[str, Tool]]:
        return {"agent": {t.name: t for t in self.agent_tools}, "user": {t.name: t for t in self.user_tools}}

    @cached_property
    def _functions(self) -> dict[str, Function]:
        return {function.__name__: function for function in self.functions}
