"""How a suite is named on a command line, and remembered with results so that they can be graded again."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from servers.core.domain import Domain
from servers.core.external import GradingServer
from servers.core.prompts import WordingParts
from servers.core.suite import Models, Suite, SuiteOptions
from servers.core.suites.loading import load_suite

TAU2 = "tau2"
"""The name of an installed tau2-bench's suites, whose servers are called `tau2:DOMAIN`."""


def is_installed(server: str | None) -> bool:
    return (server or "").startswith(f"{TAU2}:")


class SuiteSpec(BaseModel):
    """All that it takes to load a suite, in this process or another."""

    server: str
    suite: str | None = None
    data: str | None = None
    variant: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    solo: bool = False
    server_python: str | None = None

    @classmethod
    def from_arguments(cls, server: str, args: Namespace) -> "SuiteSpec":
        return cls.model_validate(vars(args) | {"server": server})

    def load(self, domain: Domain, models: Models | None = None, *, grading_only: bool = False) -> Suite:
        data = Path(self.data) if self.data else None
        options = SuiteOptions(data, self.variant, self.settings, self.solo, models, grading_only)
        return load_suite(domain, self.suite, options)

    def resolved(self, suite: Suite) -> "SuiteSpec":
        """With defaults spelled out and absolute paths, so that it means the same from any folder."""
        if isinstance(suite.external, GradingServer):
            return self.model_copy(update={"suite": suite.name, "variant": suite.variant, **suite.external.location})
        name = suite.name if self.suite in (None, *suite.domain.suites) else _absolute(self.suite)
        return self.model_copy(update={"suite": name, "data": _absolute(self.data), "variant": suite.variant})


class SuiteStamp(BaseModel):
    """Which suite a result came from."""

    domain: str
    name: str
    version: str
    hash: str
    data_hash: str
    variant: str | None = None
    official: bool
    wording: str
    wording_parts: WordingParts | None = None
    """None in a run that was saved without them."""

    @classmethod
    def of(cls, suite: Suite) -> "SuiteStamp":
        return cls(
            domain=suite.domain.name,
            name=suite.name,
            version=suite.version,
            hash=suite.hash,
            data_hash=suite.data_hash,
            variant=suite.variant,
            official=suite.official,
            wording=suite.wording.origin,
            wording_parts=suite.wording.parts,
        )

    @property
    def wording_label(self) -> str:
        """Such as "official prompts, policy, tool descriptions; own tool results", or one word if all are alike."""
        by_origin: dict[str, list[str]] = {}
        for part, origin in (asdict(self.wording_parts) if self.wording_parts else {}).items():
            by_origin.setdefault(origin, []).append(part.replace("_", " "))
        if len(by_origin) < 2:
            return self.wording
        return "; ".join(f"{origin} {', '.join(parts)}" for origin, parts in by_origin.items())

    def settings(self) -> dict[str, Any]:
        """What a resumed run must share with its start. A run saved without parts says `official` for `partly` too."""
        wording = self.wording.removeprefix("partly ")
        return self.model_dump(exclude={"data_hash", "wording_parts"}) | {"wording": wording}


def _absolute(path: str | None) -> str | None:
    return path and str(Path(path).expanduser().resolve())
