"""The user's own tools, known only by their names, descriptions and schemas, and which of them some words mean."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import mcp_types

from client.participants.scripted.tool_use.commands import LOOK, SET, SWITCH, Command, family_of, polarity
from client.participants.scripted.words import ideas

_VAGUE = set(
    ideas("status settings mode card request app current test check see look try works use set go through send top")
)
_VAGUE |= set(ideas("screen type list well including amount arrived bill read everything performs call"))
_ENOUGH = 0.9
"""A word that only one tool has is worth 1 in its description, and 2 in its name."""


class OwnTool:
    def __init__(self, tool: mcp_types.Tool) -> None:
        self.name = tool.name
        self.reads = bool(tool.annotations and tool.annotations.read_only_hint)
        self._schema = tool.input_schema
        self.parameters: dict[str, dict[str, Any]] = self._schema.get("properties", {})
        self.required: list[str] = self._schema.get("required", [])
        named, described = ideas(tool.name), ideas(tool.description or "")
        self.verbs = {family_of(verb) for verb in (*named[:1], *described[:1])}
        self.subject = set(named if self.reads else named[1:]) - _VAGUE
        self.words = (self.subject | set(described)) - _VAGUE - {"devic"}
        self.leaves_on = polarity(tool.name.partition("_")[0])
        self.toggles = SWITCH in self.verbs and self.leaves_on is None
        self.runs_others = "arguments" in self.parameters and [name[-9:] for name in self.required] == ["tool_name"]

    def choices(self, parameter: str) -> list[str]:
        """The values that the schema lists, or that the parameter's description quotes."""
        schema = self.parameters[parameter]
        return schema.get("enum") or re.findall(r"'([\w ]+)'", schema.get("description", ""))

    @cached_property
    def cues(self) -> set[str]:
        """Words that point to this tool, once its verb has been heard."""
        choices = [choice for name in self.required for choice in self.choices(name)]
        return self.subject | set(ideas(" ".join(map(str, choices)))) - {"devic", "only"}

    def is_meant(self, words: set[str], directly: bool) -> bool:
        """A switch has to be named in full, since flipping the wrong one does harm."""
        if self.toggles or not self.subject:
            return self.subject <= words
        return bool(words & (self.cues if directly else self.subject))

    def obeys(self, command: Command) -> bool:
        if self.reads or self.runs_others:
            return False
        if command.verb == SWITCH and SWITCH in self.verbs:
            flips = self.toggles and command.text.lower().startswith(("toggl", "flip"))
            return flips or bool(self.required) if command.on is None else self.leaves_on in (None, command.on)
        verb = SET if command.verb == SWITCH and command.on is None else command.verb
        if verb == SET:
            return command.on is not None if self.toggles else SET in self.verbs and self.cues != self.subject
        return verb in self.verbs - {LOOK}


class Toolbox:
    def __init__(self, tools: Sequence[mcp_types.Tool]) -> None:
        self.tools = {tool.name: OwnTool(tool) for tool in tools}
        self.runner = next((tool for tool in self.tools.values() if tool.runs_others), None)
        # A list of the tools that were given shows nothing about the user's case, so it is run only by its name.
        self._checks = [tool for tool in self.tools.values() if tool.reads and "tool" not in tool.subject]
        self._spread = Counter(word for tool in self._checks for word in tool.words)

    def checks(self, words: set[str]) -> Iterator[OwnTool]:
        """Tools that only read, and that between them cover these words. The best comes first."""
        while self._checks:
            best = max(self._checks, key=lambda tool: self._fit(tool, words))
            if self._fit(best, words) < _ENOUGH:
                break
            yield best
            words = words - best.words
        switches = (tool for tool in self.tools.values() if tool.toggles and tool.subject <= words)
        yield from filter(None, map(self.check_for, switches))

    def check_for(self, tool: OwnTool) -> OwnTool | None:
        """The one that shows what a tool would change. The summary of many settings wins over the detail of one."""
        covering = [check for check in self._checks if tool.subject and tool.subject <= check.words]
        return min(covering, key=lambda c: (c.subject != tool.subject, -len(c.words & self._switched)), default=None)

    def change(self, command: Command, about: str) -> OwnTool | None:
        """The tool that does what the command says to the thing that `about` names."""
        order = ideas(about)
        words = set(order)
        able = [t for t in self.tools.values() if t.obeys(command) and t.is_meant(words, about == command.text)]
        able.sort(key=lambda tool: min(map(order.index, tool.cues & words), default=0))  # a tie goes to the first named
        return max(able, key=lambda tool: len(tool.cues & words), default=None)

    @cached_property
    def _switched(self) -> set[str]:
        return {word for tool in self.tools.values() if tool.toggles for word in tool.subject}

    def _fit(self, tool: OwnTool, words: set[str]) -> float:
        shared = sorted(tool.words & words)
        return sum((1 + (w in tool.subject)) / self._spread[w] for w in shared) - len(tool.subject - words) / 20
