"""A preset: a TOML file that says how to start an agent. Ours are in `presets/`, and users can write their own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from client.agents.processes.program import Program
from servers.core.errors import InputError, validating
from servers.core.io.files import read_toml
from servers.core.prompts import fill

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}


class Preset(BaseModel):
    """The fields are described in docs/agents.md."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["chat", "cmd", "acp"] = "chat"
    command: list[str] = Field(min_length=1)
    resume: list[str] = []
    model_arguments: list[str] = []
    provider: str = ""
    has_policy: bool = False
    keys: list[str] = []
    inherit: list[str] = []
    env: dict[str, str] = {}
    files: dict[str, str] = {}

    @classmethod
    def read(cls, path: Path) -> "Preset":
        with validating(f"{path}: "):
            preset = cls.model_validate(read_toml(path))
        for name in preset.files:
            if Path(name).is_absolute() or ".." in Path(name).parts or not Path(name).name:
                raise InputError(f"{path}: the file {name!r} is not inside the agent's HOME")
        here = str(path.absolute().parent)
        preset.command, preset.resume = (
            [fill(w, here=here) for w in words] for words in (preset.command, preset.resume)
        )
        return preset

    def program(self, model: str | None, given_env: Mapping[str, str]) -> Program:
        inherited = {name: os.environ[name] for name in (*self.keys, *self.inherit) if os.environ.get(name)}
        chosen = self.model_arguments if model else []
        return Program(
            command=[*self.command, *chosen],
            resume=[*(self.resume or self.command), *chosen],
            model=model and model.removeprefix(f"{self.provider}/" if self.provider else ""),
            env={**self.env, **inherited, **given_env},
            files=self.files,
            has_policy=self.has_policy,
        )
