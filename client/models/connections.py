"""The connections that the models of an event loop share, and when they are closed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import anyio
from anyio.lowlevel import RunVar

from client.models.litellm_setup import close_litellms_clients

if TYPE_CHECKING:
    from aiohttp import ClientSession

_CLOSING_SECONDS = 5
_users: list[object] = []
_held: "RunVar[tuple[ClientSession, AsyncIterator[ClientSession]] | None]" = RunVar("session", None)


@asynccontextmanager
async def connections() -> AsyncIterator[None]:
    """Wrap any use of models. litellm's connections belong to an event loop, so the last to leave closes them."""
    _users.append(None)
    try:
        yield
    finally:
        _users.pop()
        if not _users:
            with anyio.move_on_after(_CLOSING_SECONDS, shield=True):
                await close_litellms_clients()


async def shared_session() -> "ClientSession":
    """For requests that do not go through litellm. It lasts as long as the event loop, which may be a trainer's."""
    if not (held := _held.get()):
        holder = _holding_session()
        _held.set(held := (await anext(holder), holder))
    return held[0]


async def _holding_session() -> AsyncIterator["ClientSession"]:
    """asyncio closes a loop's unfinished generators when the loop ends, and so closes the session."""
    from client.models.plain_http import open_session

    try:
        async with open_session() as session:
            yield session
    finally:
        _held.set(None)
