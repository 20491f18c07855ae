"""Carries turns between the conversation loop and an agent that runs by itself and asks for the user's messages."""

import math
from collections.abc import Sequence

import anyio

from client.chat import to_chat
from client.endings import Ended
from client.participant import Seat
from servers.core.message import Message


def news(seat: Seat, seen: Sequence[Message], first: bool) -> str:
    """What to tell an agent that keeps its own memory. Its first message also holds whatever came before it joined."""
    if seat.suite.rules.solo and first:
        return f"Settle this ticket with tools alone, then call `done`.\n\n{seat.task.ticket}"
    latest = (seen[-1].content or "") if seen[-1].role == "user" else ""
    earlier = seen[:-1] if latest else seen
    if not first or all(message.content == seat.suite.rules.greeting for message in earlier):
        return latest
    lines = [
        f"{turn['role']}: {turn.get('tool_calls') or turn['content']}" for turn in to_chat("", earlier, "agent")[1:]
    ]
    return "\n".join(["<conversation_so_far>", *lines, "</conversation_so_far>", latest]).strip()


class Relay:
    """The loop uses `speak`. The agent's side uses `hear`, `say` and `leave`."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._first = True
        self._to_agent, self._inbox = anyio.create_memory_object_stream[str](math.inf)
        self._to_loop, self._replies = anyio.create_memory_object_stream[str | Ended](math.inf)

    async def speak(self, seen: Sequence[Message]) -> Message:
        self._to_agent.send_nowait(news(self._seat, seen, self._first))
        self._first = False
        reply = await self._replies.receive()
        if isinstance(reply, Ended):
            raise reply
        return self._seat.message(reply)

    async def hear(self) -> str | None:
        """The user's next message, or None once the conversation is over."""
        try:
            return await self._inbox.receive()
        except (anyio.EndOfStream, anyio.ClosedResourceError):
            return None

    def say(self, text: str) -> None:
        self._send(text)

    def leave(self, how: Ended) -> None:
        self._send(how)

    def close(self) -> None:
        for stream in (self._to_agent, self._inbox, self._to_loop, self._replies):
            stream.close()

    def _send(self, reply: str | Ended) -> None:
        if self._to_loop.statistics().open_receive_streams:
            self._to_loop.send_nowait(reply)
