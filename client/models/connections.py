"""The connections that the models of an event loop share, and closing them once nobody uses them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import anyio
from anyio.lowlevel import RunVar

from client.models.litellm_setup import close_litellms_clients

if TYPE_CHECKING:
    import aiohttp

_CLOSING_SECONDS = 5
_users: RunVar[int] = RunVar("users", 0)
_session: "RunVar[aiohttp.ClientSession | None]" = RunVar("session", None)
_users_in_any_loop: list[object] = []


@asynccontextmanager
async def connections() -> AsyncIterator[None]:
    """Wrap any use of models. Connections belong to an event loop, so the last to leave closes them."""
    _users.set(_users.get() + 1)
    _users_in_any_loop.append(None)
    try:
        yield
    finally:
        _users.set(_users.get() - 1)
        _users_in_any_loop.pop()
        with anyio.move_on_after(_CLOSING_SECONDS, shield=True):
            if not _users.get() and (session := _session.get()):
                _session.set(None)
                await session.close()
            if not _users_in_any_loop:
                await close_litellms_clients()


def shared_session() -> "aiohttp.ClientSession":
    """For requests that do not go through litellm."""
    if not (session := _session.get()):
        from client.models.plain_http import open_session

        _session.set(session := open_session())
    return session
