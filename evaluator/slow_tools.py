"""Keeping a domain's slow tools off the event loop when it is grading, and no party, that runs them."""

from collections.abc import Callable
from typing import TypeVar

import anyio
import anyio.to_thread

from servers.core.suite import Suite

T = TypeVar("T")


async def running_tools(suite: Suite, work: Callable[[], T]) -> T:
    """Do work that may run the suite's tools: in a thread, if any of them is slow."""
    if not any(tool.slow for tool in (*suite.domain.agent_tools, *suite.domain.user_tools)):
        return work()
    with anyio.CancelScope(shield=True):  # or a run that is being stopped would drop a finished conversation
        return await anyio.to_thread.run_sync(work, limiter=anyio.CapacityLimiter(1))
