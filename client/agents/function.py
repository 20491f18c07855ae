"""An agent that is a Python function in this process, sync or async, with an MCP client of its own."""

import asyncio
import inspect
import traceback
from collections.abc import Callable

import anyio
import anyio.to_thread

from client.agents.function_runner import Conversation, failed_requests
from client.agents.outages import raise_if_reported, raise_unless_agents_fault
from client.agents.processes.process import OUTAGE_STATUS
from client.agents.relay import Relay, RelayedAgent
from client.endings import AgentFault, HangUp
from client.participant import PartyContext
from servers.core.errors import first_cause

__all__ = ["AgentFunction", "Conversation", "FunctionAgent"]

AgentFunction = Callable[[Conversation], object]


class FunctionAgent(RelayedAgent):
    def __init__(self, function: AgentFunction) -> None:
        self._function = function

    async def run(self, context: PartyContext, relay: Relay) -> None:
        loop = asyncio.get_running_loop()
        traffic = context.traffic
        assert traffic is not None
        with context.publish() as url:
            conversation = Conversation(
                url,
                context.policy,
                lambda reply: asyncio.run_coroutine_threadsafe(relay.exchange(reply), loop),
                lambda usage: loop.call_soon_threadsafe(traffic.report, usage),
            )
            try:
                await self._call(conversation)
            except (Exception, SystemExit) as error:
                cause = first_cause(error)
                if not isinstance(cause, SystemExit) or cause.code:
                    context.output = "".join(traceback.format_exception(cause))
                    raise_if_reported(conversation._outage)
                    if isinstance(cause, SystemExit) and cause.code == OUTAGE_STATUS:
                        raise_if_reported(f"it exited with status {OUTAGE_STATUS}")
                    raise_unless_agents_fault(failed_requests(error))
                    raise AgentFault(f"the agent raised {type(cause).__name__}: {cause}") from None
        raise_if_reported(conversation._outage)
        raise HangUp(conversation._take_said())

    async def _call(self, conversation: Conversation) -> None:
        result: object
        if inspect.iscoroutinefunction(self._function):
            result = self._function(conversation)
        else:  # each gets a thread of its own: a shared pool would leave episodes waiting
            result = await anyio.to_thread.run_sync(
                self._function, conversation, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1)
            )
        if inspect.isawaitable(result):
            await result
