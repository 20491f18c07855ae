"""What is open for the scripted user. It is read from the conversation, so it holds in any fork of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from client.participants.scripted.hearing import Heard, hear
from client.participants.scripted.lines import IT_SAYS, LEAVE_IT, TOO_DEAR, YES
from client.participants.scripted.words import mentions
from client.transcript import STOP
from servers.core.message import Message
from servers.core.task import Script, ScriptedRequest


class Turn(NamedTuple):
    heard: Heard
    said: str


@dataclass(frozen=True)
class State:
    script: Script
    rounds: Sequence[Sequence[ScriptedRequest]]
    """The script's requests, with those that are raised together in one round."""
    raised: int = 0
    """The number of rounds that have been stated. The latest of them is open."""
    turns: Sequence[Turn] = ()
    """Since it was stated."""
    earlier: str = ""
    """All that the user said in the rounds before."""

    @classmethod
    def after(cls, script: Script, seen: Sequence[Message]) -> "State":
        rounds: list[list[ScriptedRequest]] = []
        for request in script.requests:
            rounds.append([*(rounds.pop() if request.with_previous and rounds else []), request])
        state, told = cls(script, rounds), ""
        for message in (message for message in seen if message.is_speech):
            text = message.content or ""
            if message.role == "assistant":
                told = text
            elif not state.is_last and text.endswith(state.move_on()):
                state = cls(script, rounds, state.raised + 1, earlier=state.all_said)
            else:
                state = state.with_turn(hear(told), text)
        return state

    def with_turn(self, heard: Heard, said: str) -> "State":
        return replace(self, turns=[*self.turns, Turn(heard, said)])

    @property
    def requests(self) -> Sequence[ScriptedRequest]:
        return self.rounds[self.raised - 1]

    @property
    def is_last(self) -> bool:
        return self.raised >= len(self.rounds)

    @property
    def request(self) -> str:
        return " ".join(request.say for request in self.requests)

    @property
    def amendments(self) -> list[str]:
        """What the user has added to the request since, in the order in which it was said."""
        lines = [
            line
            for r in self.requests
            for line in (r.second_thought, r.preference, *r.fallbacks, *(reaction.say for reaction in r.reactions))
        ]
        return [line for turn in self.turns for line in lines if line and line in turn.said]

    @property
    def wish(self) -> str:
        return " ".join([self.request, *self.amendments])

    @property
    def details(self) -> dict[str, str]:
        """The facts of the open requests."""
        details: dict[str, str] = {}
        for name, value in (fact for request in self.requests for fact in request.facts.items()):
            details[name] = value if details.get(name, value) == value else f"{details[name]}; {value}"
        for reaction in (reaction for request in self.requests for reaction in request.reactions):
            details |= reaction.facts if self.times_said(reaction.say) else {}
        return details

    @property
    def facts(self) -> dict[str, str]:
        return self.script.facts | self.details

    @property
    def all_said(self) -> str:
        return "\n".join([self.earlier, *(turn.said for turn in self.turns)])

    @property
    def last_said(self) -> str:
        return self.turns[-1].said if self.turns else ""

    @property
    def is_identified(self) -> bool:
        return any(value in self.all_said for value in self.script.facts.values())

    @property
    def agreed(self) -> list[Heard]:
        """The messages that the user has said yes to."""
        return [turn.heard for turn in self.turns if YES in turn.said]

    @property
    def refusals(self) -> list[str]:
        """What the agent has declined since the last yes."""
        refusals: list[str] = []
        for turn in self.turns:
            refusals = [] if YES in turn.said else [*refusals, *turn.heard.refusals]
        return refusals

    @property
    def has_declined(self) -> bool:
        """Whether the user has said that it would rather have nothing than what was on offer."""
        return any(LEAVE_IT in turn.said or TOO_DEAR in turn.said for turn in self.turns)

    @property
    def has_used_tools(self) -> bool:
        return bool(self.times_said(IT_SAYS))

    @property
    def has_outcome(self) -> bool:
        """Whether anything has been agreed, done or turned down, by either side."""
        pleaded = any(request.if_refused and self.times_said(request.if_refused) for request in self.requests)
        acted = self.has_used_tools or any(turn.heard.done for turn in self.turns)
        return bool(self.agreed or self.refusals or self.has_declined or pleaded or acted)

    def answers_to(self, question: str) -> list[str]:
        """Those that the script has ready."""
        return [a.say for request in self.requests for a in request.answers if mentions(a.about, question)]

    def times_said(self, line: str) -> int:
        return sum(line in turn.said for turn in self.turns)

    def first_unsaid(self, *lines: str | None) -> str | None:
        return next((line for line in lines if line and not self.times_said(line)), None)

    def move_on(self) -> str:
        """The next round of requests, or the end."""
        if self.is_last:
            return STOP
        return " ".join(["I have another request."] * bool(self.raised) + [r.say for r in self.rounds[self.raised]])
