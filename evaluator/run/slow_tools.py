"""Keeping a domain's slow tools off the event loop when it is grading, and no party, that runs them."""

from collections.abc import Callable
from typing import TypeVar

import anyio
import anyio.to_thread

from servers.core.external import GradingServer
from servers.core.suite import Suite

T = TypeVar("T")


async def running_tools(suite: Suite, work: Callable[[], T]) -> T:
    """Do work that runs the tools that write, as grading does: in a thread, if any of those is slow."""
    tools = (*suite.domain.agent_tools, *suite.domain.user_tools)
    if not (isinstance(suite.external, GradingServer) or any(tool.slow and tool.mutates for tool in tools)):
        return work()
    with anyio.CancelScope(shield=True):  # or a run that is being stopped would drop a finished conversation
        result = await anyio.to_thread.run_sync(work, limiter=anyio.CapacityLimiter(1))
    return result  # noqa: RET504 (mypy takes it that a cancel scope may skip a return inside it)
