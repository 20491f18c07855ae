"""Three more MCP tools, through which an agent that has no other channel talks to the user."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import anyio

from client.agents.relay import Relay
from client.endings import HangUp
from client.transcript import STOP
from servers.core import Refusal, Tool, tool
from servers.core.serving.backend import ENDED, Result
from servers.core.serving.endpoint import ExtraTool

OVER = f"{STOP} The conversation is over, and the episode has ended. Send no more messages, and call no more tools."
HOW_TO_TALK = (
    "A customer is waiting for you. Call the tool start_conversation to read their first message. They see only what "
    "you send with send_message_to_user, which returns their reply. Go on until a reply says that the conversation is "
    "over."
)


class Talk:
    """The methods' docstrings are what the agent's model reads."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._latest: str | None = None
        self._one_at_a_time = anyio.Lock()
        self.left = anyio.Event()

    async def start_conversation(self) -> str:
        """Get the user's first message. Call this before anything else."""
        async with self._one_at_a_time:
            return self._latest or await self._hear()

    async def send_message_to_user(self, message: str) -> str:
        """Say something to the user, and get their reply. This is the only way to reach them.

        Args:
            message: What the user will read.
        """
        async with self._one_at_a_time:
            if self._latest is None:
                raise Refusal("Call start_conversation first, to read the user's first message.")
            if self._latest == OVER:
                raise Refusal(f"{STOP} {ENDED}")
            self._relay.say(message)
            return await self._hear()

    async def end_conversation(self) -> str:
        """Hang up, for good. The user normally ends the conversation, so there is seldom a need."""
        self._relay.leave(HangUp())
        self._latest = OVER
        self.left.set()
        return OVER

    async def _hear(self) -> str:
        with anyio.CancelScope(shield=True):  # a client that gives up waiting must not put the turns out of step
            message = await self._relay.hear()
        self._latest = OVER if message is None else message
        return self._latest

    @staticmethod
    def announced() -> list[ExtraTool]:
        """The tools as they are listed while there is no conversation."""

        async def refuse(arguments: dict[str, Any]) -> Result:
            return Result(f"Error: {ENDED}", error=True)

        return [ExtraTool(each, refuse) for each in _TOOLS]

    def tools(self) -> list[ExtraTool]:
        return [ExtraTool(each, partial(self._call, each)) for each in _TOOLS]

    async def _call(self, called: Tool, arguments: dict[str, Any]) -> Result:
        method: Callable[..., Awaitable[str]] = called.function
        try:
            called.check_names(arguments)
            return Result(await method(self, **called.convert(arguments)))
        except Refusal as refusal:
            return Result(f"Error: {refusal}", error=True)


_TOOLS = [
    tool("generic")(method) for method in (Talk.start_conversation, Talk.send_message_to_user, Talk.end_conversation)
]
