import os

import pytest

from servers.core.official.digests import files_digest, known
from servers.core.official.releases import RELEASES
from tests.data.copies import MOCK, TAU3_DATA, write


@pytest.fixture(autouse=True)
def no_real_hosts(monkeypatch, tmp_path):
    """An empty cache, and mirrors that do not exist. Git may read local repositories only."""
    monkeypatch.setenv("TAU_MCP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for release in RELEASES.values():
        monkeypatch.setenv(release.url_variable, (tmp_path / "no-mirror").as_uri())


@pytest.fixture
def known_as_official(monkeypatch, tmp_path):
    """The digests of the tiny copy's data take the place of the release's."""
    root = write(tmp_path / "released", TAU3_DATA)
    for digests, folder in (
        (known()["data"]["tau3"]["mock"], MOCK),
        (known()["guidelines"], "data/tau2/user_simulator"),
    ):
        for name in digests:
            monkeypatch.setitem(digests, name, files_digest([root / folder / name]))
