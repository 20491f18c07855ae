"""The connections that the direct requests of an event loop share."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from anyio.lowlevel import RunVar

if TYPE_CHECKING:
    from aiohttp import ClientSession

_held: "RunVar[tuple[ClientSession, AsyncIterator[ClientSession]] | None]" = RunVar("session", None)


async def shared_session() -> "ClientSession":
    """For requests that do not go through litellm. It lasts as long as the event loop, which may be a trainer's."""
    if not (held := _held.get()):
        holder = _holding_session()
        _held.set(held := (await anext(holder), holder))
    return held[0]


async def _holding_session() -> AsyncIterator["ClientSession"]:
    """asyncio closes a loop's unfinished generators when the loop ends, and so closes the session."""
    from client.models.direct.plain_http import open_session

    try:
        async with open_session() as session:
            yield session
    finally:
        _held.set(None)
