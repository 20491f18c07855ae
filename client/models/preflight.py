"""Asking a model server for its list of models, which is free and is no chat request, so it disturbs no script."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import anyio

from client.keys import without_keys
from servers.core.errors import InputError

CONNECT_SECONDS, ANSWER_SECONDS = 10, 2
_ENDPOINTS = ("/chat/completions", "/completions", "/responses", "/messages", "/models")


def address_mistake(address: str) -> str | None:
    """What to say when a server finds nothing at an address that holds the path which the client adds by itself."""
    path = urlsplit(address).path.rstrip("/")
    if ending := next((ending for ending in _ENDPOINTS if path.endswith(ending)), None):
        return f"nothing was found at the address {without_keys(address)}; give api_base without {ending}"
    return None


async def server_objects(address: str, model: str, key: str | None, arguments: Mapping[str, Any]) -> bool:
    """Whether it turns the key down, or lists only other models. An answer of any other kind says nothing.

    Raises `InputError` if no connection can be made.
    """
    import httpx

    headers = ({"Authorization": f"Bearer {key}"} if key else {}) | (arguments.get("extra_headers") or {})
    timeout = httpx.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS)
    try:
        parts = urlsplit(address)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/models").geturl()
    except ValueError:
        raise InputError(f"{without_keys(address)} is not a URL") from None
    try:
        with anyio.fail_after(CONNECT_SECONDS + ANSWER_SECONDS):
            async with httpx.AsyncClient(timeout=timeout) as client:
                answer = await client.get(url, headers=headers)
    except (httpx.UnsupportedProtocol, httpx.InvalidURL):
        raise InputError(f"{without_keys(address)} is not a URL that starts with http:// or https://") from None
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        if "SSL" in str(error):  # it is there, and litellm has settings of its own for certificates
            return False
        raise InputError(f"cannot connect to {without_keys(address)}: {str(error) or 'timed out'}") from None
    except Exception:
        return False
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if listed := [entry["id"] for entry in answer.json()["data"]]:
            return model not in listed
    return answer.status_code in (401, 403)
