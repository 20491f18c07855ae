"""Asking a model server for its list of models, which is free and is no chat request, so it disturbs no script."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import anyio

from client.keys import without_keys
from client.models.direct.session import shared_session
from servers.core.errors import InputError

ANSWER_SECONDS, _MOST_SECONDS = 2, 15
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
    from client.models.direct.plain_http import HttpFailed, fetch

    headers = ({"Authorization": f"Bearer {key}"} if key else {}) | (arguments.get("extra_headers") or {})
    try:
        parts = urlsplit(address)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/models").geturl()
    except ValueError:
        raise InputError(f"{without_keys(address)} is not a URL") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"{without_keys(address)} is not a URL that starts with http:// or https://")
    try:
        with anyio.fail_after(_MOST_SECONDS):
            answer, content = await fetch(await shared_session(), "GET", url, headers, patience=ANSWER_SECONDS)
    except HttpFailed as failed:
        failure = failed.failure
        if failed.sent or failure.kind == "key" or "[SSL" in failure.message:  # litellm may have other certificates
            return False
        raise InputError(f"cannot connect to {without_keys(address)}: {failure.message}") from None
    except Exception:
        return False
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if listed := [entry["id"] for entry in json.loads(content)["data"]]:
            return model not in listed
    return answer.status in (401, 403)
