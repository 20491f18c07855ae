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


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("misspelt", '@tool("wirte")\ndef lend(world): ...', "unknown kind of tool 'wirte'"),
        ("bare", "@tool\ndef lend(world): ...", "lend needs a kind"),
        ("waiting", '@tool("read")\nasync def lend(world): ...\nDomain("d", {}, [lend])', "lend is async"),
        ("unmarked", 'def lend(world): ...\nDomain("d", {}, [lend])', "lend is no tool"),
        ("raising", 'DOMAIN = Domain("d", {}, [], suites={"builtin": lambda *_: {}["books"]})', "raising.py, line 2"),
    ],
)
def test_a_slip_in_a_domain_is_refused_with_the_cause(tmp_path, monkeypatch, name, code, cause):
    (tmp_path / f"{name}.py").write_text(f"from servers.core import Domain, tool\n{code}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert evaluator("run", "--server", f"{name}:DOMAIN").refused(cause)
