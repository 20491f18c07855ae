"""Calls and reference actions in one form, so that they can be compared by what they mean."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from evaluator.grading.reasons import call_text
from evaluator.grading.states import equivalent
from servers.core.domain import Domain
from servers.core.message import Party
from servers.core.state.diff import ABSENT, deeper_than
from servers.core.tools import Kind
from servers.core.world import MAX_ARGUMENT_DEPTH


@dataclass(frozen=True)
class ComparableCall:
    name: str
    arguments: Mapping[str, Any]
    defaults: Mapping[str, Any]
    kind: Kind | None
    """None for a tool that the party does not have."""

    @classmethod
    def of(cls, domain: Domain, party: Party, name: str, arguments: Mapping[str, Any]) -> "ComparableCall":
        """A call of a wrapper stands for the call inside it."""
        if inner := _unwrapped(domain, name, arguments):
            name, arguments = inner
        if (tool := domain.tools(party).get(name)) is None:
            return cls(name, arguments, {}, None)
        defaults = {key: p.default for key, p in tool.parameters.items() if p.default is not p.empty}
        return cls(name, arguments, defaults, tool.kind)

    def __getitem__(self, key: str) -> Any:
        return self.arguments.get(key, self.defaults.get(key, ABSENT))

    def __str__(self) -> str:
        return call_text(self.name, self.arguments)

    def departures(
        self, wanted: "ComparableCall", keys: Iterable[str] | None = None, *, any_order: bool = False
    ) -> list[str]:
        """The arguments, of these or of all, in which this step differs from the wanted one."""
        keys = {**wanted.arguments, **self.arguments} if keys is None else keys
        return [key for key in keys if not equivalent(self[key], wanted[key], any_order=any_order)]


def _unwrapped(domain: Domain, name: str, arguments: Mapping[str, Any]) -> tuple[str, dict[str, Any]] | None:
    if name in domain.conventions.wrappers:
        with suppress(ValueError, TypeError, RecursionError):
            inner = arguments.get(domain.conventions.wrappers[name])
            values = json.loads(arguments.get("arguments", "{}"))
            if isinstance(inner, str) and isinstance(values, dict) and not deeper_than(values, MAX_ARGUMENT_DEPTH):
                return inner, values
    return None
