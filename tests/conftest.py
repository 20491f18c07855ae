import os

import pytest
from hypothesis import settings

from servers.core.suites.official.releases import RELEASES

os.environ["LITELLM_OFFLINE_MODE"] = "true"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")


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
