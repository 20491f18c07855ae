"""An agent or a user that says what it said in a recorded conversation, whatever the other side says now."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager

from client.endings import Ended, HangUp, Outage
from client.participant import Participant, PartyContext, Speaker
from client.transcript import STOP
from servers.core.episode import FINISHED, Episode
from servers.core.message import ROLE, Message


class Replay(Participant):
    def __init__(self, recordings: Iterable[Episode]) -> None:
        self._by_task: dict[str, list[Episode]] = {}
        for episode in recordings:
            self._by_task.setdefault(episode.task_id, []).append(episode)
        self.task_ids = self._by_task.keys()

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        takes = self._by_task.get(context.task.id)
        if not takes:
            raise Outage(f"the recording has no conversation for task {context.task.id!r}")
        take = next((episode for episode in takes if episode.trial == context.trial), takes[context.trial % len(takes)])
        cut_short = None if take.ending in FINISHED else Ended(take.ending, take.problem or "as in the recording")
        yield playback(context, take.messages, cut_short)


def playback(context: PartyContext, script: Sequence[Message], cut_short: Ended | None = None) -> Speaker:
    """Speak this party's lines of a script in order. When they run out, end the way the script did."""
    lines = _own_lines(context, script)

    async def speak(seen: Sequence[Message]) -> Message:
        spoken = len(_own_lines(context, seen))
        if spoken < len(lines):
            return lines[spoken]
        if cut_short or context.party == "agent":
            raise cut_short or HangUp()
        return context.message(STOP)

    return speak


def _own_lines(context: PartyContext, messages: Sequence[Message]) -> list[Message]:
    """An opening greeting is the harness's line, and only some formats record it."""
    greeted = bool(messages) and messages[0].role == "assistant" and messages[0].is_speech
    return [message for message in messages[greeted:] if message.role == ROLE[context.party]]
