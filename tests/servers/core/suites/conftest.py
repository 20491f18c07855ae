import pytest

from servers.core.suites.official.digests import files_digest, known
from tests.support.copies import MOCK, TAU3_DATA, write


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
