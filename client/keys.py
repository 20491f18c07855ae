"""Where keys come from, and how they are kept out of everything that is saved or printed."""

import os
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from dotenv import find_dotenv, load_dotenv

from servers.core.io.files import read_text
from servers.core.message import encodable

HIDDEN = "[hidden]"
_SHORTEST_KEY, _SHORTEST_WORD, _SHORTEST_IN_REPLY = 6, 8, 12
_SECRET_NAME = re.compile(
    r"key|secret|passw|credential|authorization|cookie|headers|token(?!s|izer|_ids)", re.IGNORECASE
)
_SECRET_IN_TEXT = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?:(?<=key=)|(?<=token=))[^&\s\"']+")
_SECRET_IN_URL = re.compile(
    r"""  ://(?P<login>[^/\s]+)@
        | [?&](?!api[-_]version=)[^=&\s]+=(?P<parameter>[^&\s]+)
        | (?<!/)/(?P<segment>sk-[\w-]+|[\w-]*\w{24}[\w-]*)(?=[/?]|$)""",
    re.VERBOSE,
)
_seen: set[str] = set()
_suspected: set[str] = set()


def load_keys() -> None:
    """Add the nearest `.env` file to the environment. What is set there already wins."""
    if path := find_dotenv(usecwd=True):
        load_dotenv(stream=StringIO(read_text(Path(path))))


def remember(key: str, *, surely: bool = True) -> None:
    """Have `redact` hide this value from now on. One that may be no key stays in tool calls, which are graded."""
    (_seen if surely else _suspected).update(filter(_could_be_key, (key, key.strip(), unquote(key))))


def remembered() -> frozenset[str]:
    return frozenset(_seen)


def without_keys(value: Any, secret: bool = False) -> Any:
    """Settings with each secret value hidden, at any depth. `redact` hides those values from then on."""
    if isinstance(value, Mapping):
        return {name: without_keys(item, secret or is_secret(str(name))) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_keys(item, secret) for item in value]
    if not isinstance(value, str):
        return value
    if secret:
        remember(without_scheme(value))
        return HIDDEN
    return redact(_SECRET_IN_URL.sub(_hide_in_url, value) if re.match(r"\w+://", value) else value)


def without_scheme(value: str) -> str:
    return re.sub(r"(?i)^(bearer|basic|token|key) ", "", value)


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def names_a_model(variable: str) -> bool:
    return bool(re.search(r"(?i)model|(^|_)llm$", variable)) and not is_secret(variable)


def redact(text: str) -> str:
    """Text without the keys that are in the environment, were passed as settings, or stand in a URL."""
    in_environment = (value for name, value in os.environ.items() if len(value) >= _SHORTEST_WORD and is_secret(name))
    return _SECRET_IN_TEXT.sub(HIDDEN, _hide({*_seen, *_suspected, *in_environment}, text))


def hide_remembered(text: str, *, suspected: bool = True, also: Collection[str] = ()) -> str:
    """For a model's reply, in which a stand-in for a key, such as `anything`, is more likely to be a word."""
    keys = _seen.union(also, _suspected if suspected else ())
    return _hide((key for key in keys if len(key) >= _SHORTEST_IN_REPLY), text)


def hide_remembered_in(value: Any, also: Collection[str] = ()) -> Any:
    """The same for each text inside a JSON value, which is also made fit to save."""
    if isinstance(value, dict):
        return {name: hide_remembered_in(item, also) for name, item in value.items()}
    if isinstance(value, list):
        return [hide_remembered_in(item, also) for item in value]
    return encodable(hide_remembered(value, suspected=False, also=also)) if isinstance(value, str) else value


def _hide(keys: Iterable[str], text: str) -> str:
    for key in sorted(keys, key=len, reverse=True):
        text = text.replace(key, HIDDEN)
    return text


def _hide_in_url(found: re.Match[str]) -> str:
    secret = found[found.lastgroup or 0]
    remember(secret)
    if found["login"]:  # a server sees these two forms, and may echo either
        remember(secret.partition(":")[2])
        remember(b64encode(unquote(secret).encode(errors="replace")).decode())
    return HIDDEN.join(found[0].rsplit(secret, 1))


def _could_be_key(value: str) -> bool:
    """`sk-1234` could, but hiding `ollama` would hide the model's name too."""
    return len(value) >= (_SHORTEST_WORD if value.isalpha() else _SHORTEST_KEY)
