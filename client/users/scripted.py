"""A user that needs no model."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from client.participant import Participant, Seat, Speaker
from client.prompts import instructions_text
from client.transcript import STOP
from servers.core.message import Message


class ScriptedUser(Participant):
    @asynccontextmanager
    async def open(self, seat: Seat) -> AsyncIterator[Speaker]:
        async def speak(seen: Sequence[Message]) -> Message:
            if len(seen) == 1:
                return seat.message(instructions_text(seat.task.user_scenario.instructions))
            return seat.message("Yes." if "?" in (seen[-1].content or "") and len(seen) < 20 else STOP)

        yield speak
