"""The TOML file that describes a team's own MCP server."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from servers.core.errors import InputError, located, unknown, validating
from servers.core.io.files import read_toml

STATE, _PORT = "{state}", "{port}"
_Text = Annotated[str, Field(pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")]


class ServerFile(BaseModel, coerce_numbers_to_str=True):
    """docs/own-servers.md explains each key."""

    command: _Text | None = None
    url: _Text | None = None
    env: dict[str, str] = Field(default_factory=dict)
    headers: dict[str, str] = Field(default_factory=dict)
    state: _Text | None = None
    reset: _Text | None = None
    snapshot: _Text | None = None
    play_actions: bool = False
    policy: _Text | None = None
    tasks: _Text | None = None
    ignore: tuple[str, ...] = ()
    unordered: tuple[str, ...] = ()
    timeout: float = Field(default=60, gt=0, allow_inf_nan=False)
    path: Path
    """Of the file itself."""

    @classmethod
    def read(cls, path: Path) -> "ServerFile":
        values = read_toml(path)
        with located(str(path)), validating():
            keys = [name for name in cls.model_fields if name != "path"]
            for name in sorted(values.keys() - keys):
                raise unknown("key", name, keys)
            if isinstance(words := values.get("command"), list):
                values["command"] = shlex.join(map(str, words))
            file = cls.model_validate(values | {"path": path.absolute()})
            if problem := file._problem():
                raise InputError(problem)
        return file

    @property
    def is_shared(self) -> bool:
        """Whether there is one state for all episodes, which `reset` puts back."""
        return not self.state and not (self.command and STATE in (self.reset or ""))

    def beside(self, name: str) -> Path:
        return self.path.parent / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)

    def _problem(self) -> str | None:
        given = " ".join([self.command or "", *self.env.values()])
        if not (self.command or self.url):
            return "give the `command` that starts the server, or the `url` of one that is running"
        if self.url and not self.url.startswith(("http://", "https://")):
            return "url: it must begin with http:// or https://"
        if (_PORT in given) != (_PORT in (self.url or "")) or (self.command and self.url and _PORT not in given):
            return "a server that is started for HTTP needs {port} in its `command` or `env`, and in its `url`"
        if not self.state and not (self.reset and self.snapshot):
            return "give the `state` to copy for each episode, or both a `reset` and a `snapshot` command"
        if self.state and not self.command:
            return "a running server cannot be given a copy of `state`; use `reset` and `snapshot` commands"
        if self.state and STATE not in given:
            return "put {state} in the `command` or `env`, or the server would not work on the episode's copy"
        for pattern in (*self.ignore, *self.unordered):
            if not pattern.startswith("/"):
                return f"{pattern!r} must begin with a slash, as in /table or /table/*/field"
        return None
