"""An agent that is a Python function in this process, sync or async, with an MCP client of its own."""

import inspect
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager

import anyio
import anyio.from_thread
import anyio.lowlevel
import anyio.to_thread

from client.endings import AgentFault, HangUp
from client.participant import Participant, Seat, Speaker
from client.relay import Relay
from servers.core.errors import first_cause

GRACE_SECONDS = 5
"""How long a function may go on after its conversation is over."""


class Conversation:
    """What an agent function is given. Iterate over it, with `for` or `async for`, to get the user's messages."""

    def __init__(self, mcp_url: str, policy: str, relay: Relay) -> None:
        self.mcp_url = mcp_url
        """This episode's tools, over Streamable HTTP."""
        self.policy = policy
        self._relay = relay
        self._event_loop = anyio.lowlevel.current_token()
        self._said: list[str] = []
        self._owes_reply = False

    def say(self, text: str) -> None:
        """Reply to the user. All that is said in one turn is sent together, when the next message is asked for."""
        if not isinstance(text, str):
            raise TypeError(f"say() takes text, not {type(text).__name__}")
        self._said.append(text)

    async def __aiter__(self) -> AsyncIterator[str]:
        while (message := await self._next()) is not None:
            yield message

    def __iter__(self) -> Iterator[str]:
        while (message := anyio.from_thread.run(self._next, token=self._event_loop)) is not None:
            yield message

    async def _next(self) -> str | None:
        if self._owes_reply:
            self._relay.say(self._take_said())
        self._owes_reply = True
        return await self._relay.hear()

    def _take_said(self) -> str:
        said, self._said = self._said, []
        return "\n\n".join(said)


AgentFunction = Callable[[Conversation], object]


class FunctionAgent(Participant):
    needs_url = True

    def __init__(self, function: AgentFunction) -> None:
        self._function = function

    @asynccontextmanager
    async def open(self, seat: Seat) -> AsyncIterator[Speaker]:
        relay = Relay(seat)
        with seat.publish() as url:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._run, seat, Conversation(url, seat.policy, relay), relay)
                try:
                    yield relay.speak
                finally:
                    relay.close()
                    tasks.cancel_scope.deadline = anyio.current_time() + GRACE_SECONDS

    async def _run(self, seat: Seat, conversation: Conversation, relay: Relay) -> None:
        try:
            if inspect.iscoroutinefunction(self._function):
                await self._function(conversation)
            else:  # each gets a thread of its own: a shared pool would leave episodes waiting
                result = await anyio.to_thread.run_sync(
                    self._function, conversation, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1)
                )
                if inspect.isawaitable(result):
                    await result
        except (Exception, SystemExit) as error:
            cause = first_cause(error)
            seat.output = "".join(traceback.format_exception(cause))
            relay.leave(AgentFault(f"the agent raised {type(cause).__name__}: {cause}"))
        else:
            relay.leave(HangUp(conversation._take_said()))
