"""Model replies kept on disk, so that a run can be repeated exactly, offline and free."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from servers.core.episode import Usage
from servers.core.errors import os_errors
from servers.core.io.files import write_atomically


class Reply(BaseModel):
    message: dict[str, Any]
    usage: Usage


class ReplyCache:
    """One model's replies: a folder named for the model and its settings, with a file named for each request."""

    def __init__(self, root: Path, model: object) -> None:
        self._folder = root / _digest(model)

    @property
    def has_replies(self) -> bool:
        return any(self._folder.glob("*.json"))

    def prepare(self) -> None:
        with os_errors(self._folder.parent, "used as a cache"):
            self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, request: object) -> Reply | None:
        """A file that cannot be read is as good as none."""
        try:
            return Reply.model_validate_json(self._path(request).read_bytes())
        except (OSError, ValueError):
            return None

    def add(self, request: object, reply: Reply) -> dict[str, Any]:
        """Gives the message to go on with: of two replies to one request, the first, as a repeat will see it."""
        if first := self.get(request):
            return first.message
        self.prepare()
        write_atomically(self._path(request), reply.model_dump_json())
        return reply.message

    def remove(self, request: object) -> None:
        self._path(request).unlink(missing_ok=True)

    def _path(self, request: object) -> Path:
        return self._folder / f"{_digest(request)}.json"


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True, default=repr).encode()).hexdigest()[:32]
