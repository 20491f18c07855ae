import json
import os
from pathlib import Path

import pytest

from client import keys
from client.models import pacing
from tests.support.data import builtin_suite


@pytest.fixture(autouse=True)
def _short_waits_and_no_keys(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.002)
    monkeypatch.setattr(keys, "_seen", set())
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_ADMIN_KEY", "_AUTH_TOKEN", "_API_BASE", "_BASE_URL")):
            monkeypatch.delenv(name)


@pytest.fixture
def judged():
    """The flags for a suite of three tasks that each need a judge."""
    tasks = [task.model_dump(exclude_none=True) for task in builtin_suite("mock").tasks[:3]]
    for task in tasks:
        task["evaluation_criteria"] |= {"nl_assertions": ["It was polite."], "reward_basis": ["NL_ASSERTION"]}
    Path("judged.json").write_text(json.dumps(tasks))
    return "--suite", "judged.json"
