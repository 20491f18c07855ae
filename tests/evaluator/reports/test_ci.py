import csv
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.cli import evaluator
from tests.support.data import shared


@pytest.mark.parametrize(
    ("marks", "least", "status"),
    [
        ("11110", "0.8", 0),
        ("11110", "80%", 0),
        ("11110", "0.81", 1),
        ("00000", "0", 0),
        ("1EEEE", "0.5", 1),
        ("1----", "0.5", 1),
        ("1111E", "0.5", 3),
    ],
)
def test_the_gate_counts_episodes_without_a_verdict_as_failed(make_run, marks, least, status):
    finished = evaluator("grade", make_run("run", marks), "--fail-under", least, "--json")
    assert (finished.status, "gate missed" in finished.err) == (status, status == 1)
    assert finished.json["planned"] == 5


def test_the_gate_can_go_by_the_strict_verdict():
    run = ("run", "--server", "airline", "--data", shared("tau3"), "--agent", "noop", "--fail-under", 0.4)
    assert (evaluator(*run).status, evaluator(*run, "--score", "strict").status) == (0, 1)


def test_a_run_that_misses_its_gate_still_writes_the_files_that_export_would():
    formats = ("junit", "markdown", "csv")
    flags = [word for name in formats for word in (f"--{name}", f"ci/{name}")]
    assert (
        evaluator("run", "--server", "mock", "--agent", "noop", "--out", "run", "--fail-under", 1, *flags).status == 1
    )
    for name in formats:
        assert Path("ci", name).read_text() == evaluator("export", "run", "--format", name).out


def test_junit_has_a_case_for_each_episode_and_one_for_those_not_run(make_run):
    suite = ElementTree.fromstring(evaluator("export", make_run("run", "10E-"), "--format", "junit").out)[0]
    cases = suite.findall("testcase")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["4", "1", "2"]
    assert [[child.tag for child in case if child.tag != "system-out"] for case in cases] == [
        [],
        ["failure"],
        ["error"],
        ["error"],
    ]
    assert cases[1].get("name") == "task 1, trial 0"
    assert "expected" in cases[1][0].text
    assert cases[2][0].get("message") == "the provider is down"


def test_csv_has_a_row_for_each_episode_and_no_reward_for_an_error(make_run):
    rows = list(csv.DictReader(StringIO(evaluator("export", make_run("run", "10E"), "--format", "csv").out)))
    assert [(row["task_id"], row["reward"]) for row in rows] == [("0", "1"), ("1", "0"), ("2", "")]
    assert rows[1]["cause"] and rows[1]["domain"] == "airline"


def test_the_markdown_of_a_large_run_fits_a_comment(make_run):
    run = make_run("run", ["0000"] * 50, lambda episode, verdict: setattr(verdict, "explanation", "x" * 9000))
    text = evaluator("export", run, "--format", "markdown").out
    assert len(text) < 65_536
    assert text.endswith("And 175 more.\n")


def test_foreign_text_stays_text_in_xml(hostile_run):
    root = ElementTree.fromstring(evaluator("export", hostile_run, "--format", "junit").out)
    assert "</script><!--<img" in root.find(".//failure").text
    assert root.find(".//img") is None


def test_foreign_text_stays_text_in_csv(hostile_run):
    rows = list(csv.DictReader(StringIO(evaluator("export", hostile_run, "--format", "csv").out)))
    assert len(rows) == 4
    assert rows[0]["explanation"].startswith("'=cmd()")
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=") or "\x1b" in cell]


def test_foreign_text_stands_only_as_code_in_markdown(hostile_run):
    evaluator("compare", hostile_run, hostile_run, "--markdown", "compare.md")
    for text in (evaluator("export", hostile_run, "--format", "markdown").out, Path("compare.md").read_text("utf-8")):
        tokens = [part for token in MarkdownIt().parse(text) for part in token.children or [token]]
        foreign = [token for token in tokens if any(word in token.content for word in ("cmd", "img", "someone"))]
        assert foreign
        assert {token.type for token in foreign} <= {"code_inline", "fence"}
