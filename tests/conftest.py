import importlib
import os
import signal

import pytest
from hypothesis import settings

from client import keys
from client.models import pacing
from servers.core.suites.official.releases import RELEASES

os.environ["LITELLM_OFFLINE_MODE"] = "true"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")
pytest_plugins = ["tests.support.copies", "tests.support.knowledge", "tests.support.made_runs", "tests.support.runs"]


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: imports litellm, waits or sweeps, so `make quick` leaves it out")
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a background job, whose children would ignore it too
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip there hides a test that should have run."""
    report = yield
    if report.skipped and os.environ.get("TAU_MCP_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipping is not allowed here: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    """Run folders and `.env` files are looked for, and made, in the working directory."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_real_hosts(monkeypatch, tmp_path):
    """An empty cache, and mirrors that do not exist. Git may read local repositories only."""
    monkeypatch.setenv("TAU_MCP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for release in RELEASES.values():
        monkeypatch.setenv(release.url_variable, (tmp_path / "no-mirror").as_uri())


@pytest.fixture(autouse=True)
def _short_waits_and_no_keys(monkeypatch):
    """A test sees neither the developer's keys nor those that an earlier test had hidden."""
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.002)
    importlib.reload(keys)
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_ADMIN_KEY", "_AUTH_TOKEN", "_API_BASE", "_BASE_URL")):
            monkeypatch.delenv(name)
