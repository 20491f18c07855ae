"""An agent that does nothing. What it scores is the floor of a suite."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from client.endings import HangUp
from client.participant import Participant, PartyContext, Speaker
from servers.core.message import Message
from servers.core.prompts import APOLOGY

_PATIENCE = 10


class Noop(Participant):
    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        async def speak(seen: Sequence[Message]) -> Message:
            if context.suite.rules.solo or sum(message.content == APOLOGY for message in seen) >= _PATIENCE:
                raise HangUp
            return context.message(APOLOGY)

        yield speak
