"""What an agent could have learnt by some point of a task, to tell whether a value is within its reach."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import islice, product
from typing import Any

from servers.core.episode import Call
from servers.core.message import PARTY
from servers.core.prompts import scenario_text
from servers.core.state.diff import leaves
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.tools import Tool
from servers.core.world import World

MAX_LOOK_UPS = 3_000
"""For one task, beyond those of its reference actions."""

_ID = re.compile(r"#?[\w@.-]*[\d@][\w@.-]*\w")
_NUMBER = re.compile(r"(?<![\w#.,/-])\d+(?:,\d{3})*(?:\.\d+)?(?![.,/]?\d|-\w)")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DATE = re.compile(r"(?P<y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)|(?P<m2>\d\d)/(?P<d2>\d\d)/(?P<y2>\d{4})")


class Knowledge:
    """The user's facts (in solo mode, only the ticket), the policy, the schemas, the documents and each result."""

    def __init__(self, start: World, task: Task) -> None:
        self._world = start.fork()
        self._scenario = scenario_text(task.user_scenario)
        request = task.ticket if start.suite.rules.solo else self._scenario
        told = [text or "" for text in (request, *(message.content for message in task.history))]
        self._texts = [text.casefold() for text in (*told, start.suite.policy_for(task))]
        self._told = " ".join(told)
        self._results: list[str] = []
        self._arguments: list[tuple[str, Any]] = []
        self._look_ups = self._explore()

    def learn(self, call: Call) -> None:
        self._texts.append(call.output.casefold())
        self._results.append(call.output)

    def reaches(self, name: str, value: str | float, tool: Tool) -> bool:
        """Whether a value is known, or look-ups made with known values bring it up."""
        if not isinstance(value, str):
            return self._reaches_number(name, value)
        spellings = list(_spellings(value))

        def within(text: str) -> bool:
            return any(spelling in text for spelling in spellings)

        found = (
            any(map(within, self._texts))
            or within(json.dumps([tool.text.description, tool.schema]).casefold())
            or any(within(text.casefold()) for text in self._world.suite.documents.values())
            or any(within(self._texts[-1]) for _ in self._look_ups)
        )
        if found:
            self._arguments.append((name, value))
        return found

    def _reaches_number(self, name: str, value: float) -> bool:
        """A number is taken to be worked out, unless it is the customer's to give and the agent is not told it.

        A chosen amount may still follow from another figure that the customer gives, such as a budget.
        """
        if value in _numbers(self._told):
            return True
        if value in _numbers(self._scenario):
            return False
        return name not in self._world.suite.domain.conventions.chosen_amounts or bool(_NUMBER.search(self._told))

    def _explore(self) -> Iterator[None]:
        """Call the tools that only read, with each new combination of known values, pausing after each."""
        readers = [
            (party, tool)
            for party in PARTY.values()
            for tool in self._world.tools(party)
            if tool.kind == "read" and not tool.slow
        ]
        tried: set[tuple[Any, ...]] = set()
        while len(tried) < MAX_LOOK_UPS:
            before, (ids, named) = len(tried), self._candidates()
            for party, tool in readers:
                names = tool.schema.get("required", [])
                choices = [[*named.get(name, ()), *(ids if len(names) == 1 else ())] for name in names]
                fresh = (values for values in product(*choices) if (tool.name, *values) not in tried)
                for values in islice(fresh, MAX_LOOK_UPS // 20):
                    tried.add((tool.name, *values))
                    if (call := self._world.call(party, tool.name, dict(zip(names, values, strict=True)))).ok:
                        self.learn(call)
                        yield
            if len(tried) == before:
                return

    def _candidates(self) -> tuple[list[str], dict[str, list[Any]]]:
        """Whatever looks like an id, and the values seen under each field name.

        Ids of a rare shape come first, or a catalogue's would use up the look-ups before the customer's own.
        """
        named: dict[str, dict[Any, None]] = {}
        fields = (field for output in self._results if output.startswith(("{", "[")) for field in _fields(output))
        told = self._told.casefold()
        mentioned = (field for field in _look_up_keys(self._world.suite) if field[1].casefold() in told)
        for name, value in (*reversed(self._arguments), *mentioned, *fields):
            named.setdefault(name, {})[value] = None
        ids = _ID.findall(" ".join([self._told, *self._results]))
        shapes = {key: re.sub(r"\d", "0", key) for key in ids if len(key) > 3}
        alike = Counter(shapes.values())
        return sorted(shapes, key=lambda key: alike[shapes[key]]), {name: list(seen) for name, seen in named.items()}


@lru_cache(maxsize=1)
def _look_up_keys(suite: Suite) -> list[tuple[str, str]]:
    """Each argument of a look-up, with the database's values in fields named like it: `name` for `customer_name`."""
    names = {name for tool in suite.domain.agent_tools if tool.kind == "read" for name in tool.parameters}
    fields = dict.fromkeys(_fields(json.dumps(suite.data)))
    return [(name, value) for name in sorted(names) for key, value in fields if f"_{name}".endswith(f"_{key}")]


def _fields(text: str) -> Iterator[tuple[str, str]]:
    with suppress(ValueError):
        yield from ((path.rpartition("/")[2], v) for path, v in leaves(json.loads(text)) if isinstance(v, str))


def _numbers(text: str) -> set[float]:
    """Those that stand alone, as digits or as a word. Parts of ids, dates and phone numbers are left out."""
    words = set(re.findall(r"[a-z]+", text.casefold()))
    spelt = {number for number, word in enumerate(_NUMBER_WORDS) if word in words}
    return {float(digits.replace(",", "")) for digits in _NUMBER.findall(text)} | spelt


def _spellings(value: str) -> Iterator[str]:
    text = value.casefold()
    yield from (text, text.replace("_", " "), json.dumps(value)[1:-1].casefold())
    if found := _DATE.fullmatch(value):
        try:
            day = date(*(int(found[part] or found[f"{part}2"]) for part in "ymd"))
        except ValueError:
            return
        month = f"{day:%B}".casefold()
        yield from (day.isoformat(), f"{day:%m/%d/%Y}", f"{month} {day.day}", f"{day.day} {month}")
