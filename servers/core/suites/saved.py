"""All that grading needs of a suite whose tools run in another process. It is saved beside the results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from servers.core.conventions import Conventions
from servers.core.domain import Domain
from servers.core.errors import validating
from servers.core.external import ExternalServer, ExternalTool, GradingServer, Solved
from servers.core.io.files import read_json, write_atomically
from servers.core.suite import Rules, Suite
from servers.core.suites.source import SuiteStamp
from servers.core.task import Task
from servers.core.tools import Kind, Tool

SUITE_FILE = "suite.json"
_MAX_BYTES = 4 << 30


class _SavedTool(BaseModel):
    listing: dict[str, Any]
    kind: Kind
    listed: bool = True


class SavedSuite(BaseModel):
    stamp: SuiteStamp
    agent_tools: list[_SavedTool]
    user_tools: list[_SavedTool]
    conventions: dict[str, Any]
    """Those that differ from the defaults."""
    rules: Rules
    quirks: frozenset[str]
    policy: str
    upstream_name: str | None
    solved: dict[str, Solved]
    sealed: dict[str, str] = Field(default_factory=dict)
    """It takes the place of `solved` while an agent could read the folder."""
    task_file: Path | None = None
    """Where the tasks are to be found meanwhile."""
    data: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> "SavedSuite":
        with validating(f"{folder / SUITE_FILE} is damaged: "):
            return cls.model_validate(read_json(folder / SUITE_FILE, _MAX_BYTES))

    def suite(self, tasks: Iterable[Task]) -> Suite:
        conventions: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in self.conventions.items()}
        domain = Domain(
            self.stamp.domain,
            dict.fromkeys(self.data, dict),
            [ExternalTool.of(**dict(tool)) for tool in self.agent_tools],
            [ExternalTool.of(**dict(tool)) for tool in self.user_tools],
            conventions=Conventions(**conventions),
        )
        return Suite(
            domain,
            self.data,
            self.policy,
            list(tasks),
            **self.stamp.model_dump(include={"name", "version", "variant", "official"}),
            rules=self.rules,
            quirks=self.quirks,
            upstream_name=self.upstream_name,
            external=ExternalServer(self.solved),
        )


def save_suite(suite: Suite, folder: Path, sealed: Mapping[str, str] | None = None) -> None:
    """A suite whose tools run here, or whose server grades, is not saved, since it is loaded again by its name."""
    if not suite.external or isinstance(suite.external, GradingServer):
        return
    conventions = {field.name: getattr(suite.domain.conventions, field.name) for field in fields(Conventions)}
    saved = SavedSuite(
        stamp=SuiteStamp.of(suite),
        agent_tools=_saved(suite.domain.agent_tools),
        user_tools=_saved(suite.domain.user_tools),
        conventions={name: value for name, value in conventions.items() if value != getattr(Conventions(), name)},
        rules=suite.rules,
        quirks=suite.quirks,
        policy=suite.policy,
        upstream_name=suite.upstream_name,
        solved={} if sealed else suite.external.solved,
        sealed=dict(sealed or {}),
        task_file=suite.external.task_file if sealed else None,
        data=dict(suite.data),
    )
    write_atomically(folder / SUITE_FILE, saved.model_dump_json())


def _saved(tools: Sequence[Tool]) -> list[_SavedTool]:
    external = [tool for tool in tools if isinstance(tool, ExternalTool)]
    return [_SavedTool(listing=dict(tool.listing), kind=tool.kind, listed=tool.listed) for tool in external]
