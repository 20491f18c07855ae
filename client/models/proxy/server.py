"""One episode's proxy. It passes requests and answers on unchanged, and shows `ModelTraffic` a copy of each answer.

It has a loopback port of its own, so that keys never cross the network or tunnel on which the tools may be served.
"""

import logging
import re
import secrets
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from urllib.parse import urljoin

import aiohttp
import anyio
from aiohttp import web
from yarl import URL

from client.keys import redact, remember
from client.models.failures import ModelFailure
from client.models.proxy.reading import ENCODINGS, Reading, model_asked_for
from client.models.proxy.traffic import Exchange, ModelTraffic
from client.models.proxy.upstreams import Upstream
from client.models.proxy.websocket import join
from servers.core.errors import InputError

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 128 << 20
_CONNECT_SECONDS = 30
_TO_A_MODEL = re.compile(r"(/completions|/responses(/compact)?|/messages|/embeddings|[gG]enerateContent)/?$")
_TARGET = re.compile(r"/(\w+)([/?].*)?")
_OF_ONE_CONNECTION = frozenset(
    "connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer transfer-encoding "  # noqa: SIM905
    "upgrade host expect".split()
)
_NOT_ADDED = ("Accept", "Accept-Encoding", "Content-Type", "User-Agent")
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)
"""aiohttp would log a malformed request, with its keys."""


@asynccontextmanager
async def model_proxy(upstreams: Sequence[Upstream], traffic: ModelTraffic) -> AsyncIterator[dict[str, str]]:
    """Gives the variables that lead an agent through the proxy."""
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=_NOT_ADDED,
        auto_decompress=False,
        middlewares=[_without_redirected_handshakes],
    )
    by_token = {secrets.token_hex(16): upstream for upstream in upstreams}
    app = web.Application(client_max_size=MAX_REQUEST_BYTES)
    app.router.add_route("*", "/{path:.*}", _Proxy(by_token, session, traffic).handle)
    runner = web.AppRunner(
        app, handler_cancellation=True, auto_decompress=False, access_log=None, logger=_SILENT, shutdown_timeout=0.05
    )
    try:
        await runner.setup()
        await web.TCPSite(runner, HOST, 0).start()
        place = f"{HOST}:{runner.addresses[0][1]}"
        yield {
            upstream.variable: f"http://{upstream.login}{place}/{token}{upstream.rest}"
            for token, upstream in by_token.items()
        }
    finally:
        with anyio.CancelScope(shield=True):
            await runner.cleanup()
            await session.close()


class _Proxy:
    def __init__(
        self, upstreams: Mapping[str, Upstream], session: aiohttp.ClientSession, traffic: ModelTraffic
    ) -> None:
        self._upstreams, self._session, self._traffic = upstreams, session, traffic

    async def handle(self, request: web.Request) -> web.StreamResponse:
        """The first part of the path chooses the server. Nothing else in a request has a say in that."""
        target = _TARGET.fullmatch(request.rel_url.raw_path_qs)
        if not (target and (upstream := self._upstreams.get(target[1]))):
            return _error(404, "nothing is served here; keep the whole path of the base URL")
        url = URL(upstream.origin + (target[2] or "/"), encoded=True)
        if request.headers.get("Upgrade", "").lower() == "websocket":
            return await self._pass_websocket(request, upstream, url)
        body = await request.read()
        counted = request.method == "POST" and _TO_A_MODEL.search(url.raw_path)
        asked_for = partial(model_asked_for, body, url.path)
        try:
            async with (
                self._traffic.exchange(upstream.origin, asked_for) if counted else nullcontext(Exchange(asked_for))
            ) as exchange:
                return await self._pass_on(request, upstream, url, body, exchange)
        except InputError as error:
            return _error(402, str(error))

    async def _pass_on(
        self, request: web.Request, upstream: Upstream, url: URL, body: bytes, exchange: Exchange
    ) -> web.StreamResponse:
        try:
            answer = await self._session.request(
                request.method,
                url,
                data=body or None,
                headers=_asking(request),
                allow_redirects=False,
                proxy=upstream.http_proxy,
                ssl=upstream.ssl_context(),
            )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            exchange.lost = self._unreachable(upstream, error)
            return _error(502, exchange.lost.message)
        async with answer:
            exchange.answer = reading = Reading(answer.status, answer.headers)
            response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=_kept(answer.headers))
            if location := answer.headers.get("Location"):
                response.headers["Location"] = _as_the_agent_sees_it(urljoin(str(url), location), upstream, request)
            try:
                if answer.ok:  # an error's status waits for its words, since the agent may give up on the status alone
                    await response.prepare(request)
                async for piece in answer.content.iter_any():
                    exchange.heard = time.monotonic()
                    reading.feed(piece, last=answer.content.at_eof())  # first, since the agent may act on it at once
                    await response.prepare(request)
                    await response.write(piece)
                reading.feed(b"", last=True)
            except aiohttp.ClientConnectionResetError:
                pass  # only a write raises this, so it is the agent that has left
            except (aiohttp.ClientError, OSError):
                exchange.lost = ModelFailure("passing", "the connection broke off in the middle of an answer")
                if request.transport:
                    request.transport.close()  # or the agent would take the part for the whole
            return response

    async def _pass_websocket(self, request: web.Request, upstream: Upstream, url: URL) -> web.StreamResponse:
        """The Responses API can also be used over a WebSocket. A refusal reaches the agent, which may then use HTTP."""
        headers = [(name, value) for name, value in _asking(request) if not name.lower().startswith("sec-websocket")]
        protocols = request.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()
        try:
            provider = await self._session.ws_connect(
                url,
                headers=headers,
                protocols=protocols,
                proxy=upstream.http_proxy,
                ssl=upstream.ssl_context(),
                max_msg_size=MAX_REQUEST_BYTES,
            )
        except aiohttp.WSServerHandshakeError as error:
            status = error.status if error.status >= 400 else 426
            if status in (401, 429) or status >= 500:
                self._traffic.note_failure(ModelFailure.of_answer(status, {}, f"HTTP {status} for a WebSocket"))
            return _error(status, "the provider refused the WebSocket")
        except (aiohttp.ClientError, OSError, ValueError) as error:
            self._traffic.note_failure(failure := self._unreachable(upstream, error))
            return _error(502, failure.message)
        async with provider:
            agent = web.WebSocketResponse(protocols=[provider.protocol or ""], max_msg_size=MAX_REQUEST_BYTES)
            await agent.prepare(request)
            await join(agent, provider, partial(self._traffic.exchange, upstream.origin))
            return agent

    def _unreachable(self, upstream: Upstream, error: Exception) -> ModelFailure:
        """Only a connection's own error is quoted. The others repeat the URL, which may hold a key."""
        why = redact(str(error)) if isinstance(error, aiohttp.ClientConnectorError) else type(error).__name__
        if isinstance(error, aiohttp.ClientSSLError):
            advice = "name its authority's certificate in SSL_CERT_FILE, or add --no-model-proxy"
            self._traffic.stop(
                InputError(f"the agent's provider at {upstream.variable} is not trusted: {why}; {advice}")
            )
        return ModelFailure("passing", f"no answer came from the address in {upstream.variable}: {why}")


async def _without_redirected_handshakes(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp has no setting that keeps a WebSocket from following a redirect to another server."""
    answer = await send(request)
    if "Upgrade" in request.headers and 300 <= answer.status < 400:
        answer.close()
        raise aiohttp.WSServerHandshakeError(answer.request_info, (), status=answer.status)
    return answer


def _asking(request: web.Request) -> list[tuple[str, str]]:
    """The request's headers. Its keys are remembered, since a provider may quote them in an error."""
    headers = []
    for name, value in _kept(request.headers):
        if name.lower() == "accept-encoding":  # an answer in another encoding could not be counted
            readable = [each for each in value.split(",") if each.partition(";")[0].strip().lower() in ENCODINGS]
            value = ",".join(readable).strip() or "identity"
        elif name.lower().endswith(("authorization", "api-key")):
            remember(value.rpartition(" ")[2], surely=False)
        headers.append((name, value))
    return headers


def _kept(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in _OF_ONE_CONNECTION]


def _as_the_agent_sees_it(location: str, upstream: Upstream, request: web.Request) -> str:
    """The proxy follows no redirect. If the agent follows one to the same server, it comes through the proxy again."""
    if not location.startswith(f"{upstream.origin}/"):
        return location
    return f"/{request.rel_url.raw_parts[1]}{location.removeprefix(upstream.origin)}"


def _error(status: int, message: str) -> web.Response:
    return web.json_response({"error": {"type": "proxy_error", "message": f"tau-mcp: {message}"}}, status=status)
