"""Digests of the official data and wording, which tell whether a user's copy is the pinned release.

Each is the start of a SHA-256. They guard against mistakes, such as a checkout of another version, not against forgery.
"""

import codecs
import json
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from servers.core.errors import os_errors
from servers.core.tools import ToolText

_LENGTH = 12


@cache
def known() -> dict[str, Any]:
    digests: dict[str, Any] = json.loads(files(__package__).joinpath("digests.json").read_text("utf-8"))
    return digests


def data_digests(suite: str) -> dict[str, dict[str, str]]:
    """Domain folder, then file pattern, to digest."""
    digests: dict[str, dict[str, str]] = known()["data"][suite]
    return digests


def changed_files(suite: str, domain: str, folder: Path) -> list[str]:
    """The patterns whose files differ. A missing file is left to the loader, which may not need it."""
    return [
        pattern
        for pattern, digest in data_digests(suite).get(domain, {}).items()
        if files_digest(folder.glob(pattern)) not in (digest, files_digest([]))
    ]


def files_digest(paths: Iterable[Path]) -> str:
    """Of names and contents, whatever the line ends and byte-order mark."""
    digest = sha256()
    for path in sorted(paths, key=Path.as_posix):
        with os_errors(path, "read"):
            data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        digest.update(path.name.encode(errors="replace"))
        digest.update(data.replace(b"\r\n", b"\n") if b"\r" in data else data)
    return digest.hexdigest()[:_LENGTH]


def text_digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:_LENGTH]


def tool_digest(text: ToolText) -> str:
    """Of the digests of the description and of each top-level parameter's."""
    parameters = {name: text_digest(description) for name, description in text.parameters.items()}
    return json_digest([text_digest(text.description), parameters])


def json_digest(value: Any) -> str:
    return text_digest(json.dumps(value, sort_keys=True))
