"""When the connections that litellm keeps for the models of an event loop are closed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from client.models.through_litellm.setup import close_litellms_clients

_CLOSING_SECONDS = 5
_users: list[object] = []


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
