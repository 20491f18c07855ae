"""Real installations of tau2-bench, which `.ci/tau2` makes. Starting either costs about 4 s of CPU."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.data import shared

_FOLDER = Path(os.environ.get("TAU_MCP_TEST_TAU2", "/nonexistent")).absolute()


@dataclass(frozen=True)
class Installation:
    python: Path
    data: Path

    @property
    def command(self):
        return self.python.with_name("tau2")

    @property
    def environment(self):
        """All that its command needs, and none of the developer's keys."""
        return {"PATH": os.defpath, "TAU2_DATA_DIR": str(self.data), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def upstream():
    """Version 1.0.1. The calling test is skipped where there is none."""
    return _installation("tau2", "tau3/data")


def fork():
    """A fork of version 1.0.0 that adds the domain `hospitality`."""
    return _installation("tau2-fork", "upstream/fork/data")


def _installation(name, data):
    python = _FOLDER / name / ".venv/bin/python"
    if not python.exists():
        pytest.skip("needs tau2-bench installed: run `.ci/tau2 DIR`, and name DIR in TAU_MCP_TEST_TAU2")
    return Installation(python, shared(data))
