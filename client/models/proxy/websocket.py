"""Passing a WebSocket's messages both ways. In the Responses API, each `response.create` begins a request."""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial

import anyio
from aiohttp import ClientWebSocketResponse, WSMessage, WSMsgType, web

from client.models.failures import ModelFailure
from client.models.proxy.reading import Reading, model_asked_for
from client.models.proxy.traffic import Exchange
from servers.core.errors import InputError

_A_REQUEST = re.compile(r'"type":\s*"response\.create"')

Begin = Callable[[Callable[[], Iterable[str]]], AbstractAsyncContextManager[Exchange]]


async def join(agent: web.WebSocketResponse, provider: ClientWebSocketResponse, begin: Begin) -> None:
    """Until either side closes. A socket carries one request at a time."""
    latest: Exchange | None = None

    async def from_agent() -> None:
        nonlocal latest
        with suppress(InputError, ConnectionError):
            async for message in agent:
                if message.type == WSMsgType.TEXT and _A_REQUEST.search(message.data):
                    await under_way.aclose()
                    latest = await under_way.enter_async_context(begin(partial(model_asked_for, message.data)))
                    latest.answer = Reading(200, {})
                await _send(provider, message)
        tasks.cancel_scope.cancel()

    async with AsyncExitStack() as under_way, anyio.create_task_group() as tasks:
        tasks.start_soon(from_agent)
        with suppress(ConnectionError):
            async for message in provider:
                if latest and latest.answer and message.type == WSMsgType.TEXT:
                    latest.heard = time.monotonic()
                    latest.answer.read_json(message.data)
                    if latest.answer.whole:
                        latest = None
                        await under_way.aclose()
                await _send(agent, message)
            if latest:
                latest.lost = ModelFailure("passing", "the WebSocket closed in the middle of an answer")
        tasks.cancel_scope.cancel()
    await agent.close()


async def _send(to: web.WebSocketResponse | ClientWebSocketResponse, message: WSMessage) -> None:
    if message.type == WSMsgType.TEXT:
        await to.send_str(message.data)
    elif message.type == WSMsgType.BINARY:
        await to.send_bytes(message.data)
