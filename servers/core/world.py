"""One episode's state and call log. `World.call` is the only way a party runs a tool."""

import copy
import json
from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256
from typing import Any

from servers.core.episode import Call
from servers.core.errors import InputError, Refusal, SoftRefusal, unknown
from servers.core.message import PARTY, Party
from servers.core.state.diff import deeper_than
from servers.core.state.shapes import conform
from servers.core.state.store import Snapshot, Store, copied
from servers.core.state.table import Table
from servers.core.suite import Suite
from servers.core.task import FunctionCall, Task
from servers.core.tools import Tool

MAX_ARGUMENT_DEPTH = 32
_MISFIT = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)
"""What a tool raises when it is given a value of the wrong type."""


class World:
    """A private view of a suite's database, in a task's starting state. `world["orders"]` is a table."""

    def __init__(self, suite: Suite, task: Task | None = None) -> None:
        self.suite = suite
        self.task = task
        self.store = Store(suite.data)
        self.calls: list[Call] = []
        self._tables: dict[str, Table] = {}
        if task and not suite.external:
            try:
                self._set_up(task)
                self.sync()
            except (Refusal, *_MISFIT) as error:
                raise InputError(f"task {task.id!r}: its starting state cannot be built: {error}") from error
        else:
            if task and suite.external and task.id in suite.external.solved:
                self.store.restore(suite.external.solved[task.id].start)
            self.sync()
        self.start = self.store.fork()

    def __getitem__(self, table: str) -> Table:
        if table not in self._tables:
            self._tables[table] = Table(table, self.store.overlay(table))
        return self._tables[table]

    @property
    def now(self) -> datetime:
        return self.suite.now

    def keeps(self, quirk: str) -> bool:
        return quirk in self.suite.quirks

    def new_id(self, kind: str, digits: int = 8) -> str:
        """Hex digits that look random, but are the same whenever the same calls are played again."""
        counters = self["_ids"]
        count = counters[kind]["count"] + 1 if kind in counters else 1
        counters[kind] = {"count": count}
        return sha256(f"{kind}:{count}".encode()).hexdigest()[:digits]

    def tools(self, party: Party) -> list[Tool]:
        """The tools that a party is shown."""
        if briefing := self.suite.briefing(self.task):
            return list(briefing.tools[party])
        allowed = self._allowed(party)
        return [
            t for t in self.suite.domain.tools(party).values() if t.listed and (allowed is None or t.name in allowed)
        ]

    def tool(self, party: Party, name: str) -> Tool | None:
        """The tool that a party reaches by this name, if any."""
        allowed = self._allowed(party)
        if allowed is None or name in allowed or (party == "user" and self.keeps("unshown_user_tools_run")):
            return self.suite.domain.tools(party).get(name)
        return None

    def call(self, by: Party, tool: str, args: Mapping[str, Any] | None = None, *, sync: bool = True) -> Call:
        """Run a tool and log it. A refusal is an ordinary entry of the log; any other exception is a bug."""
        call = Call(by=by, tool=tool, args={}, output="")
        try:
            if deeper_than(args, MAX_ARGUMENT_DEPTH):
                raise Refusal(f"Arguments may be nested {MAX_ARGUMENT_DEPTH} deep at most")
            call.args = copied(args or {})
            result = self._run(by, tool, copied(call.args))
            call.output = result if isinstance(result, str) else self._as_json(result)
            if sync and self.suite.domain.sync:
                self.suite.domain.sync(self)
        except Refusal as refusal:
            call.output = f"Error: {refusal}"
            call.refused = isinstance(refusal, SoftRefusal) and self.keeps("unflagged_refusals")
            call.error = not call.refused
            if not self.keeps("partial_write"):
                self.store.rollback()
        except BaseException:
            self.store.rollback()
            raise
        call.changes = self.store.commit()
        self.calls.append(call)
        return call

    def invoke(self, call: FunctionCall) -> Any:
        """Run one of a task's set-up steps or assertions, then sync. It is not logged."""
        function = self.suite.domain.function(PARTY[call.env_type], call.func_name)
        if function is None:
            raise unknown("function", call.func_name, [f.__name__ for f in self.suite.domain.functions])
        try:
            result = function(self, **copied(call.arguments))
        except BaseException:
            self.store.rollback()
            raise
        self.sync()
        return result

    def sync(self) -> None:
        if self.suite.domain.sync:
            self.suite.domain.sync(self)
        self.store.keep()

    def fork(self) -> "World":
        """An independent World with the same state, start and log."""
        fork = copy.copy(self)
        fork.store, fork.calls, fork._tables = self.store.fork(), list(self.calls), {}
        return fork

    def changes(self) -> Snapshot:
        """The records that differ from the starting state."""
        return self.store.snapshot(self.start)

    def _allowed(self, party: Party) -> list[str] | None:
        if self.task is None:
            return None
        return self.task.allowed_tools if party == "agent" else self.task.user_tools

    def _run(self, by: Party, name: str, args: dict[str, Any]) -> Any:
        if by == "user" and not self.suite.domain.user_tools:
            raise Refusal("User tools not available")
        tool = self.tool(by, name)
        if tool is None:
            raise Refusal(f"Unknown action {name}" if self.keeps("unknown_action") else f"Tool '{name}' not found.")
        tool.check_names(args)
        if not self.keeps("loose_arguments"):
            return tool.function(self, **tool.convert(args))
        try:
            return tool.function(self, **args)
        except _MISFIT as error:
            raise Refusal(f"{name} cannot work with these values ({type(error).__name__}: {error})") from error

    def _as_json(self, result: Any) -> str:
        try:
            return json.dumps(result)
        except ValueError:  # an integer too long for Python to print, which no record could be saved with either
            self.store.rollback()
            raise Refusal("The result is too large") from None

    def _set_up(self, task: Task) -> None:
        self.store.restore(task.start_state or {})
        if task.initial_state is None:
            return
        if data := task.initial_state.initialization_data:
            for tables in filter(None, (data.agent_data, data.user_data)):
                self._merge(self.suite.domain.as_tables(tables))
        for step in task.initial_state.initialization_actions or []:
            self.invoke(step)
        if task.history:
            self._replay_history(task)

    def _replay_history(self, task: Task) -> None:
        """What has already happened stands, even with a tool that the task no longer allows."""
        self.task = task.model_copy(update={"allowed_tools": None, "user_tools": None})
        for message in task.history:
            for call in message.tool_calls or []:
                if (tool := self.tool(message.party, call.name)) and tool.mutates:
                    self.call(message.party, call.name, call.arguments)
        self.task = task
        self.calls.clear()

    def _merge(self, tables: Mapping[str, Any]) -> None:
        shapes = self.suite.domain.tables
        for name, records in tables.items():
            if name not in shapes:
                raise unknown("table", name, shapes)
            for key, fields in records.items():
                self[name][key] = conform(shapes[name], _merged(self.store.record(name, key), fields))
        self.store.commit()


def _merged(old: Any, new: Any) -> Any:
    """Objects merge key by key at every depth; anything else is replaced."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
