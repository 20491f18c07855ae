"""Carries turns between the conversation loop and an agent that runs by itself and asks for the user's messages."""

import math
from abc import abstractmethod
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress

import anyio

from client.chat_format import to_chat
from client.endings import AgentFault, Ended, HangUp, Outage
from client.keys import hide_remembered
from client.models.pacing import clock_stopped
from client.models.proxy.traffic import Accounting, ModelTraffic
from client.participant import Participant, PartyContext, Speaker
from servers.core.errors import first_cause
from servers.core.message import Message

PATIENCE_SECONDS = 300.0
"""How long an agent whose turn it is may go with neither a reply nor a tool call."""
GRACE_SECONDS = 5
"""How long an agent may go on after its conversation is over."""
MAX_REPLY_CHARACTERS = 1_000_000


def news(context: PartyContext, seen: Sequence[Message], first: bool) -> str:
    """What to tell an agent that keeps its own memory. Its first message also holds whatever came before it joined."""
    if context.suite.rules.solo and first:
        earlier, latest = seen, f"Settle this ticket with tools alone, then call `done`.\n\n{context.task.ticket}"
    else:
        earlier, latest = (seen[:-1], seen[-1].content or "") if seen[-1].role == "user" else (seen, "")
    if not (first and context.joins_late and earlier):
        return latest
    lines = [
        f"{turn['role']}: {turn.get('tool_calls') or turn['content']}" for turn in to_chat("", earlier, "agent")[1:]
    ]
    return "\n".join(["<conversation_so_far>", *lines, "</conversation_so_far>", latest]).strip()


class Relay:
    """The loop uses `speak`. The agent's side uses `hear`, `say` and `leave`."""

    def __init__(self, context: PartyContext, patience: float) -> None:
        self._context, self._patience = context, patience
        self._first = True
        self._listening = False
        self._excused = False
        self.gave_up = False
        self.seen: Sequence[Message] = ()
        """The conversation as it stood when the agent's latest turn began."""
        self._to_agent, self._inbox = anyio.create_memory_object_stream[str](math.inf)
        self._to_loop, self._replies = anyio.create_memory_object_stream[str | Ended](math.inf)

    @property
    def connected(self) -> bool:
        """Whether the agent has asked for a message or called a tool."""
        return self._listening or any(call.by == "agent" for call in self._context.endpoint.backend.calls)

    async def speak(self, seen: Sequence[Message]) -> Message:
        self.seen = seen
        self._to_agent.send_nowait(news(self._context, seen, self._first))
        self._first = False
        reply = await self._reply()
        if self._context.fixed_url and (problem := self._context.fixed_url.router.problem(self._context.session)):
            raise Outage(problem)
        if isinstance(reply, HangUp):
            raise HangUp(_admitted(reply.last_words))
        if isinstance(reply, Ended):
            raise reply
        return self._context.message(_admitted(reply))

    async def hear(self) -> str | None:
        """The user's next message, or None once the conversation is over."""
        if not self.connected:
            self._context.stopwatch.restart()  # the time that it took to start is no part of its first turn
        self._listening = True
        try:
            return await self._inbox.receive()
        except (anyio.EndOfStream, anyio.ClosedResourceError):
            return None

    def say(self, text: str) -> None:
        self._send(text)

    async def exchange(self, reply: str | None) -> str | None:
        if reply is not None:
            self.say(reply)
        return await self.hear()

    def leave(self, how: Ended) -> None:
        self._send(how)

    @contextmanager
    def excused(self) -> Iterator[None]:
        """While we wait to send a request again, the agent's silence is not a hang."""
        self._excused = True
        try:
            yield
        finally:
            self._excused = False

    def close(self) -> None:
        for stream in (self._to_agent, self._inbox, self._to_loop, self._replies):
            stream.close()

    def _send(self, reply: str | Ended) -> None:
        with suppress(anyio.ClosedResourceError):
            self._to_loop.send_nowait(reply)

    async def _reply(self) -> str | Ended:
        log, quiet_tenths = self._context.endpoint.backend.calls, 0
        while quiet_tenths < 10:
            calls = len(log)
            with anyio.move_on_after(self._patience / 10):
                return await self._replies.receive()
            excused = self._excused or self._context.stopwatch.is_paused
            quiet_tenths = quiet_tenths + 1 if len(log) == calls and not excused else 0
        self.gave_up = True
        what = "hung: no reply and no tool call" if self.connected else "never connected: nothing came"
        return Ended("timeout", f"the agent {what} for {self._patience:g} seconds (--agent-timeout)")


def _admitted(reply: str) -> str:
    if len(reply) > MAX_REPLY_CHARACTERS:
        raise AgentFault(f"the agent's reply is longer than the limit of {MAX_REPLY_CHARACTERS:,} characters")
    return hide_remembered(reply)


class RelayedAgent(Participant):
    """An agent with its own loop and its own MCP client."""

    has_own_client = True
    patience = PATIENCE_SECONDS
    accounting = Accounting()
    lingers = True
    """It is given `GRACE_SECONDS` to wind up."""

    @abstractmethod
    async def run(self, context: PartyContext, relay: Relay) -> None:
        """Hold one conversation. To return is to hang up, and any other ending is raised."""

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        context.usage.cost = None  # until one of its model requests is seen or reported
        relay = Relay(context, self.patience)
        context.traffic = ModelTraffic(self.accounting, context.usage, context.stopwatch, self.patience)
        context.traffic.on_stop = lambda: relay.leave(Outage("the run was stopped"))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._run_to_its_end, context, relay)
            try:
                yield relay.speak
            finally:
                relay.close()
                grace = GRACE_SECONDS if self.lingers and not relay.gave_up else 0
                tasks.cancel_scope.deadline = anyio.current_time() + grace

    async def _run_to_its_end(self, context: PartyContext, relay: Relay) -> None:
        try:
            await self.run(context, relay)
        except Exception as error:
            if not isinstance(ended := first_cause(error), Ended):
                raise
            relay.leave(ended)
        else:
            relay.leave(HangUp())


class RemoteAgent(RelayedAgent):
    """An agent that outlives its episodes, and that we cannot stop. It makes its requests with `remote_turn`."""

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        if context.fixed_url:
            with clock_stopped():
                await context.fixed_url.router.settle(self.patience)
        async with super().open(context) as speak:
            yield speak
