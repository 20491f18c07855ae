"""Where keys come from, and how they are kept out of everything that is saved or printed."""

import os
import re
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import find_dotenv, load_dotenv

from servers.core.files import read_text

HIDDEN = "[hidden]"
_SHORTEST_KEY = 8
_SECRET_NAME = re.compile(r"key|secret|passw|credential|authorization|cookie|token(?!s|izer)", re.IGNORECASE)
_SECRET_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?:(?<=key=)|(?<=token=))[^&\s\"']+")
_seen: set[str] = set()


def load_keys() -> None:
    """Add the nearest `.env` file to the environment. What is set there already wins."""
    if path := find_dotenv(usecwd=True):
        load_dotenv(stream=StringIO(read_text(Path(path))))


def remember(key: str) -> None:
    """Have `redact` hide this value from now on."""
    if len(key) >= _SHORTEST_KEY:
        _seen.add(key)


def without_keys(value: Any, secret: bool = False) -> Any:
    """Settings with each secret value hidden, at any depth. `redact` hides those values from then on."""
    if isinstance(value, Mapping):
        return {name: without_keys(item, secret or is_secret(str(name))) for name, item in value.items()}
    if isinstance(value, list):
        return [without_keys(item, secret) for item in value]
    if not isinstance(value, str):
        return value
    if secret:
        remember(value.removeprefix("Bearer "))
    return HIDDEN if secret else redact(value)


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def redact(text: str) -> str:
    """Text without the keys that are in the environment, were passed as settings, or stand in a URL."""
    in_environment = (value for name, value in os.environ.items() if len(value) >= _SHORTEST_KEY and is_secret(name))
    for key in sorted({*_seen, *in_environment}, key=len, reverse=True):
        text = text.replace(key, HIDDEN)
    return _SECRET_IN_URL.sub(HIDDEN, text)
