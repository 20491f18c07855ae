"""An agent that does nothing. What it scores is the floor of a suite."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from client.endings import HangUp
from client.participant import Participant, Seat, Speaker
from servers.core.message import Message
from servers.core.prompts import APOLOGY

_PATIENCE = 10


class Noop(Participant):
    @asynccontextmanager
    async def open(self, seat: Seat) -> AsyncIterator[Speaker]:
        async def speak(seen: Sequence[Message]) -> Message:
            if seat.suite.rules.solo or sum(message.content == APOLOGY for message in seen) >= _PATIENCE:
                raise HangUp
            return seat.message(APOLOGY)

        yield speak
