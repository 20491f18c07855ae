import pytest

from tests.support.cli import evaluator


def test_a_package_can_register_a_domain_by_entry_point(tmp_path, monkeypatch):
    info = tmp_path / "chores-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: chores\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tau_mcp.domains]\nchores = servers.mock:DOMAIN\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert evaluator("run", "--server", "chores", "--json").json["graded"] == 5
    assert evaluator("run", "--server", "chore").refused("chores")


@pytest.mark.parametrize(("server", "cause"), [("no_such_module:X", "No module named"), ("math:pi", "is a float")])
def test_a_domain_that_cannot_be_imported_is_refused_with_the_cause(server, cause):
    assert evaluator("run", "--server", server).refused(server, cause)
