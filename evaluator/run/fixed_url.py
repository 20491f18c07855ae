"""`--mcp-at`: the URL is open from before a run's checks until its last episode, or that of its whole batch."""

import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from dataclasses import replace

from client.keys import remember
from evaluator.run.participants.attached import host_and_port
from evaluator.run.plan import RunPlan
from servers.core.errors import InputError, ungrouped
from servers.core.io.printing import show
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.fixed_url import FixedUrl, bearer_token, serve_fixed_url

_held: ContextVar[FixedUrl | None] = ContextVar("held", default=None)


@asynccontextmanager
async def holding(plan: RunPlan) -> AsyncIterator[None]:
    """Serve the plan's episodes at its fixed URL, if it has one. Inside another `holding`, the URL is shared."""
    if not plan.options.mcp_at:
        yield
        return
    with ungrouped():
        async with AsyncExitStack() as stack:
            if fixed := _held.get():
                fixed.show(_preview(plan))
            else:
                host, port, token = _address(plan.options.mcp_at)
                side_by_side = plan.options.max_concurrency > 1
                fixed = await stack.enter_async_context(
                    serve_fixed_url(host, port, _preview(plan), token, side_by_side)
                )
                stack.callback(_held.reset, _held.set(fixed))
                show(f"serving the tools at {fixed.url}")
            plan.player.agent.fixed_url = fixed
            yield


def _address(mcp_at: str) -> tuple[str, int, str | None]:
    (host, port), token = host_and_port("--mcp-at", mcp_at), bearer_token()
    if token:
        remember(token)
    elif not re.fullmatch(r"localhost|127(\.[0-9]+){3}", host):
        raise InputError(
            f"other machines can reach --mcp-at {mcp_at}, so it needs a bearer token: set TAU_MCP_TOKEN to a long "
            "random text, and have the agent send it"
        )
    return host, port, token


def _preview(plan: RunPlan) -> Endpoint:
    """What a client sees if it connects before the first episode. No call reaches it."""
    loop = plan.player.begin(plan.tasks[0])
    loop.backend.closed = True
    extras = {extra.tool.name: extra for extra in plan.player.agent.announced_tools()}
    return replace(loop.contexts["agent"].endpoint, extras=extras)
