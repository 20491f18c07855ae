"""One JSON request over HTTP, answered whole or as server-sent events, without litellm.

It uses aiohttp, whose pool of connections costs the same for each request however many are under way.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from client.keys import redact, without_keys
from client.models.failures import ModelFailure, RequestFailed
from client.models.proxy.upstreams import trusting

MAX_ANSWER_BYTES = 64 << 20
"""A stream spends about 250 bytes on each token."""
_CONNECT_SECONDS = 10
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_GATEWAY_GAVE_UP = (408, 502, 504, 524)


class HttpFailed(RequestFailed):
    def __init__(self, failure: ModelFailure, status: int | None = None, sent: bool = True, said: str = "") -> None:
        """`status` is None if no whole answer came. `said` is the server's whole error, which may hold a key."""
        super().__init__(failure)
        self.status, self.sent, self.said = status, sent, said

    @property
    def may_go_on(self) -> bool:
        """Whether the server may still be at work on the request."""
        return self.sent and (self.status is None or self.status in _GATEWAY_GAVE_UP)


@dataclass(frozen=True)
class Answer:
    events: list[Any]
    """The JSON of each event of a stream, or of the whole body."""
    streamed: bool = False
    done: bool = False
    """The stream ended with OpenAI's `[DONE]`."""


def open_session() -> aiohttp.ClientSession:
    """For any number of requests at once. Only connecting has a time limit, so set your own for the rest."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


async def post(session: aiohttp.ClientSession, url: str, body: bytes, headers: Mapping[str, str]) -> Answer:
    """Make one try, with JSON as `body`. Raises `HttpFailed` unless JSON comes back with a status of success."""
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **headers}
    response, content = await fetch(session, "POST", url, headers, body)
    text = content.decode("utf-8-sig", errors="replace")
    if 300 <= response.status < 400:  # to follow it would hand the headers to another address
        target = without_keys(response.headers.get("Location", "another address"))
        raise HttpFailed(ModelFailure("model", f"it redirects to {target}"), response.status)
    if response.status >= 400:
        raise HttpFailed(ModelFailure.of_answer(response.status, response.headers, text), response.status, said=text)
    try:
        if response.content_type != "text/event-stream" and not text.startswith(("data:", "event:")):
            return Answer([json.loads(text)])
        data = list(event_data(text))
        return Answer([json.loads(each) for each in data if each != "[DONE]"], True, "[DONE]" in data)
    except (ValueError, RecursionError):
        start = " ".join(redact(text[:10_000]).split())[:200]
        raise HttpFailed(ModelFailure("rejected", f"the answer is not JSON: {start!r}"), response.status) from None


async def fetch(
    session: aiohttp.ClientSession,
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    patience: float | None = None,
) -> tuple[aiohttp.ClientResponse, bytearray]:
    """The response and its content, whatever its status. The server may be silent for `patience` seconds."""
    timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=patience)
    content, tls = bytearray(), trusting(()) if url.startswith("https") else True
    try:
        async with session.request(
            method,
            url,
            data=body,
            headers=headers,
            allow_redirects=False,
            proxy=_proxy_for(url),
            ssl=tls,
            timeout=timeout,
        ) as response:
            async for piece in response.content.iter_any():
                content += piece
                if len(content) > MAX_ANSWER_BYTES:
                    limit = f"the answer is larger than the limit of {MAX_ANSWER_BYTES >> 20} MiB"
                    raise HttpFailed(ModelFailure("rejected", limit))
            return response, content
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise HttpFailed(ModelFailure("passing", redact(str(error))), sent=False) from None
    except (aiohttp.ClientError, OSError) as error:
        why = redact(str(getattr(error, "message", error))) or type(error).__name__
        raise HttpFailed(ModelFailure("passing", f"the connection broke off: {why[:200]}")) from None
    except ValueError:  # aiohttp's own message may quote the header
        raise HttpFailed(ModelFailure("key", "a key or header cannot be sent as it is written"), sent=False) from None


def event_data(stream: str) -> Iterator[str]:
    """The data of each server-sent event. Only CR and LF end a line, unlike in `str.splitlines`."""
    for event in stream.replace("\r\n", "\n").replace("\r", "\n").split("\n\n"):
        lines = [line[5:].removeprefix(" ") for line in event.split("\n") if line.startswith("data:")]
        if data := "\n".join(lines).strip():
            yield data


@cache
def _proxy_for(url: str) -> str | None:
    """From `HTTPS_PROXY` and the like. aiohttp would look them up in a thread, for every request."""
    parts = urlsplit(url)
    return None if parts.hostname in _LOOPBACK or proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
