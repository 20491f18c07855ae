"""Where the scripted user stands in its script."""

from collections.abc import Sequence
from dataclasses import dataclass

from client.transcript import STOP
from servers.core.task import Script, ScriptedRequest


@dataclass(frozen=True)
class Place:
    """How far the user has got. It is read from what they have said, so it holds in any fork of a conversation."""

    script: Script
    raised: int
    """The number of requests that have been stated."""
    said: Sequence[str]
    """Since the latest of them, that one included."""

    @classmethod
    def after(cls, script: Script, said: Sequence[str]) -> "Place":
        raised = since = 0
        for turn, text in enumerate(said):
            if raised < len(script.requests) and text.endswith(_opening(script, raised)):
                raised, since = raised + 1, turn
        return cls(script, raised, said[since:])

    @property
    def request(self) -> ScriptedRequest:
        return self.script.requests[self.raised - 1]

    @property
    def facts(self) -> dict[str, str]:
        return self.script.facts | self.request.facts

    @property
    def is_last(self) -> bool:
        return self.raised >= len(self.script.requests)

    @property
    def wish(self) -> str:
        """The request, with any change of mind since."""
        thought = self.request.second_thought
        return f"{self.request.say} {thought}" if thought and not self.unsaid(thought) else self.request.say

    def unsaid(self, line: str | None) -> str | None:
        return line if line and not any(line in text for text in self.said) else None

    def move_on(self, preface: str = "") -> str:
        return STOP if self.is_last else preface + _opening(self.script, self.raised)


def _opening(script: Script, number: int) -> str:
    return ("I have another request. " if number else "") + script.requests[number].say
