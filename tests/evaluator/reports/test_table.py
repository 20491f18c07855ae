"""The table of agents by domains."""

import csv
import re
from io import StringIO
from pathlib import Path
from random import Random

import pytest
from markdown_it import MarkdownIt

from evaluator.results.metrics import mean_of_means
from evaluator.storage.folder import RunFolder
from tests.support.cli import evaluator


def exported(form, *paths):
    return evaluator("export", *paths, "--format", form).out


def table(*paths):
    return evaluator("show", *paths, "--json").json


def on_mock(folder, agent):
    evaluator("run", "--server", "mock", "--agent", agent, "--num-trials", 2, "--out", folder)


def test_each_domain_counts_the_same_in_the_mean_and_every_form_agrees(make_run):
    make_run("runs/airline", ["11", "10", "00", "00"], agent="reference")
    on_mock("runs/mock", "reference")
    (row,) = table("runs")["overall"]
    assert row["pass_hat_k"] == {"1": (0.375 + 1) / 2, "2": (0.25 + 1) / 2}
    alone = evaluator("show", "runs/airline", "--json").json["estimates"]
    assert row["cells"]["airline"]["estimates"] == {name: alone[name] for name in ("pass^1", "pass^2", "strict")}
    mean = row["estimates"]["pass^1"]
    shown = f"68.8 ({100 * mean['low']:.1f}-{100 * mean['high']:.1f})"
    for text in (evaluator("show", "runs").out, exported("markdown", "runs"), exported("latex", "runs")):
        assert shown in text and "reference (self-check)" in text
    last = list(csv.DictReader(StringIO(exported("csv", "runs"))))[-1]
    assert (last["domain"], float(last["pass^1"]), float(last["pass^1_low"])) == ("mean", mean["value"], mean["low"])


def test_an_agent_that_lacks_a_domain_has_no_mean(make_run):
    make_run("runs/a", ["11"], agent="noop")
    make_run("runs/b", ["11"])
    on_mock("runs/c", "noop")
    assert {row["agent"]: bool(row["estimates"]) for row in table("runs")["overall"]} == {"noop": True, "model": False}


def test_episodes_without_a_verdict_give_bounds_and_no_score(make_run):
    make_run("runs/a", ["1E", "1-"], agent="reference")
    on_mock("runs/b", "reference")
    assert re.search(r"50.0 to 100.0\* .* 75.0 to 100.0\*", evaluator("show", "runs").out)
    row = next(csv.DictReader(StringIO(exported("csv", "runs"))))
    assert (row["pass^1"], row["at_least"], row["at_most"]) == ("", "0.5", "1.0")


def test_one_agent_before_and_after_has_two_rows(make_run):
    for when in ("before", "after"):
        make_run(f"{when}/airline", ["11"], agent="noop")
        on_mock(f"{when}/mock", "noop")
    rows = table("before", "after")["overall"]
    assert [(row["agent"], len(row["cells"])) for row in rows] == [("noop (before)", 2), ("noop (after)", 2)]


def test_runs_share_a_column_only_if_they_share_tasks_and_differences_are_named(make_run):
    make_run("a", ["1", "1"], agent="llm:a", user="llm:x")
    make_run("b", ["1"], agent="llm:b", user="llm:y")
    make_run("c", ["1"], retouch=lambda task: task.model_copy(update={"ticket": "Something else."}))
    results = table("a", "b", "c")
    assert [list(row["cells"]) for row in results["overall"]] == [[results["suites"][n]] for n in (0, 0, 1)]
    assert [re.search(r"their (\w+)", warning)[1] for warning in results["warnings"]] == ["tasks", "user"]


def test_an_agents_name_stays_text(make_run, hostile):
    name = hostile.replace("\ud800", "") + r" \| \input{x} 5% a_b ^~"
    paths = make_run("a", ["1"], agent=name), make_run("b", ["0"], agent="[x]")
    page = MarkdownIt("commonmark").enable("table").render(exported("markdown", *paths))
    assert "<img" not in page and "<a " not in page and page.count(">100.0 (") == 2
    assert list(csv.reader(StringIO(exported("csv", *paths))))[1][0].startswith("'=cmd()")
    assert "\x1b" not in evaluator("show", *paths).out
    rows = [line for line in exported("latex", *paths).splitlines() if line.endswith(r" \\")]
    bare = [re.sub(r"\\text[a-z]+\{\}|\\[{}$&#_%]|\{[\[*]\}", "", row.removesuffix(r" \\")) for row in rows]
    assert bare and all(row.count("&") == 1 and not set(row) & set("\\{}$#_%^~<>|[") for row in bare)


@pytest.mark.slow
@pytest.mark.parametrize("rates", [(0.5, 0.7, 0.4, 0.1), (0.97, 0.99, 0.95, 0.98), (0.02, 0.95, 0.5, 0.05)])
def test_the_interval_of_the_mean_holds_the_true_mean_about_95_times_in_100(rates):
    """Tasks differ in how hard they are, and each has four trials."""
    random, held = Random(0), 0

    def task(rate):
        chance = random.betavariate(rate, 1 - rate)
        return sum(random.random() < chance for _ in range(4)) / 4

    for _ in range(500):
        mean = mean_of_means([[task(r) for _ in range(n)] for r, n in zip(rates, (10, 30, 30, 20), strict=True)])
        held += mean.low <= sum(rates) / 4 <= mean.high
        assert mean.high - mean.low < 0.25
    assert held / 500 >= 0.93


def test_two_variants_beside_another_domain_are_two_columns(make_run):
    for variant in ("x", "y"):
        folder = RunFolder(Path(make_run(f"runs/{variant}", ["1"], agent="noop")))
        header = folder.header()
        header.suite.variant = variant
        folder.write_header(header)
    assert table("runs")["suites"] == ["airline"]
    on_mock("runs/z", "noop")
    results = table("runs")
    assert (results["suites"], len(results["overall"])) == (["airline (x)", "airline (y)", "mock"], 1)
