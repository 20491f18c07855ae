"""YAML read as a way of writing JSON, so that no value changes unasked.

PyYAML's own loaders turn `2024-05-20` into a date, `no` into false and `02134` into 1116. They also let a key appear
twice, and cannot be stopped early at a deep nest or an alias bomb. So values are built here, from its parser's events.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from servers.core.errors import InputError

MAX_ALIASED_VALUES = 1_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_WORDS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+([eE][-+][0-9]+)?)?")
_ID_AS_COMMENT = re.compile(r"[ \t]+(#[A-Za-z]*[0-9]\w*)")
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")


def load_yaml(text: str, max_depth: int) -> list[Any]:
    """The value of each document. Nesting past the depth is a RecursionError."""
    events = yaml.parse(text, _LOADER)
    builder = _Builder(text, events)
    try:
        return [builder.value(next(events), max_depth) for e in events if isinstance(e, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        raise _at(error.problem_mark, f"not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}") from None


def dump_yaml(value: Any) -> str:
    unshared = json.loads(json.dumps(value))  # or the dumper would write anchors
    return yaml.dump(unshared, Dumper=_DUMPER, sort_keys=False, allow_unicode=True, width=1 << 30)


class _Builder:
    def __init__(self, text: str, events: Iterator[Any]) -> None:
        self._text = text
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}  # each one's value, and how many values that holds
        self._values = 0
        self._aliased = 0

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag and event.tag not in _TEXT_TAGS:
            raise _at(event.start_mark, f"tags such as {event.tag} are not read")
        before = self._values
        self._values += 1
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif depth == 0:
            raise RecursionError
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, depth - 1) for item in self._children()]
        else:
            value = self._mapping(depth - 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for event in self._children():
            key = self.value(event, depth)
            key = event.value if isinstance(event, yaml.ScalarEvent) else key
            if not isinstance(key, str):
                raise _at(event.start_mark, "a key must be text")
            if key in own:
                raise _at(event.start_mark, f"the key {key!r} appears twice")
            value = self.value(next(self._events), depth)
            if key != "<<" or getattr(event, "style", None):
                own[key] = value
                continue
            for parent in value if isinstance(value, list) else [value]:
                if not isinstance(parent, dict):
                    raise _at(event.start_mark, "only mappings can be merged with <<")
                inherited = parent | inherited
        return inherited | own

    def _scalar(self, event: Any) -> Any:
        if event.style:
            return event.value
        if lost := _ID_AS_COMMENT.match(self._text, event.end_mark.index):
            raise _at(event.end_mark, f"YAML reads {lost[1]} as a comment; put the value in quotes, or a space after #")
        if event.tag:
            return event.value
        return json.loads(event.value) if _NUMBER.fullmatch(event.value) else _WORDS.get(event.value, event.value)

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _at(event.start_mark, f"*{event.anchor} names no finished anchor")
        value, size = self._anchors[event.anchor]
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise _at(event.start_mark, f"aliases stand for more than the limit of {MAX_ALIASED_VALUES:,} values")
        return value


def _at(mark: Any, problem: str) -> InputError:
    return InputError(f"line {mark.line + 1}: {problem}" if mark else problem)
