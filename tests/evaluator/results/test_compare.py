import json
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import shared


def test_41_against_40_of_50_is_no_clear_difference(make_run):
    a, b = make_run("a", "1" * 41 + "0" * 9), make_run("b", "00" + "1" * 40 + "0" * 8)
    finished = evaluator("compare", a, b, "--fail-on-regression", "--markdown", "out/compare.md")
    headline = "No clear difference: -2.0 points (95% interval -10.3 to +6.5)"
    assert finished.status == 0
    assert finished.out.startswith(headline)
    assert headline in Path("out/compare.md").read_text()
    comparison = evaluator("compare", a, b, "--json").json
    assert (comparison["fixed"], comparison["broken"]) == (["41"], ["0", "1"])
    assert (comparison["a"]["score"], comparison["b"]["score"]) == (0.82, 0.8)


def test_only_a_clear_drop_fails_the_gate_and_only_if_it_is_set(make_run):
    good, bad = make_run("good", "1" * 20), make_run("bad", "10" * 10)
    assert evaluator("compare", good, bad, "--fail-on-regression").status == 1
    assert evaluator("compare", good, bad).status == 0
    finished = evaluator("compare", bad, good, "--fail-on-regression", "--json")
    assert (finished.status, finished.json["verdict"]) == (0, "better")


def test_runs_can_be_compared_by_the_strict_verdict(make_run):
    a, b = make_run("a", "1" * 9), make_run("b", "1" * 9, lambda episode, verdict: setattr(verdict, "strict", 0))
    assert evaluator("compare", a, b, "--json").json["difference"] == 0
    assert evaluator("compare", a, b, "--score", "strict", "--json").json["difference"] == -1


@pytest.mark.parametrize("marks", ["1" + "E" * 19, "1" + "-" * 19, "E" * 20])
def test_a_run_cannot_pass_the_gate_or_win_by_dropping_episodes(make_run, marks):
    finished = evaluator("compare", make_run("a", "01" * 10), make_run("b", marks), "--fail-on-regression")
    assert finished.status == 3
    assert finished.out.startswith(f"No clear difference: with {20 - marks.count('1')} episodes ungraded")
    assert "100.0%" not in finished.out


def test_tasks_with_the_same_id_and_other_content_are_refused_unless_left_out(make_run):
    def retouch(task):
        return task.model_copy(update={"ticket": "reworded"}) if task.id == "0" else task

    a, b = make_run("a", "1111"), make_run("b", "011", retouch=retouch)
    assert evaluator("compare", a, b).refused("1 with the same id but other content", "1 only in the first", "--common")
    comparison = evaluator("compare", a, b, "--common-tasks", "--json").json
    assert (comparison["tasks"], comparison["left_out"], comparison["broken"]) == (2, 2, [])
    assert evaluator("compare", a, make_run("c", "1", retouch=retouch), "--common-tasks").refused("share none")


@pytest.mark.parametrize(("field", "words"), [("data_hash", "different databases"), ("domain", "different domains")])
def test_runs_on_other_data_are_always_refused(make_run, field, words):
    a, b = make_run("a", "1"), make_run("b", "1")
    header = json.loads(Path("b/run.json").read_text())
    header["suite"][field] = "other"
    Path("b/run.json").write_text(json.dumps(header))
    assert evaluator("compare", a, b, "--common-tasks").refused(words)


def test_a_change_of_user_is_pointed_out(make_run):
    assert "the user differs too" in evaluator("compare", make_run("a", "1"), make_run("b", "1", user="llm:other")).err


def test_a_run_equals_its_own_export(make_run):
    evaluator("export", make_run("run", ["10", "11", "00"]), "--out", "run.json")
    comparison = evaluator("compare", "run", "run.json", "--json").json
    assert (comparison["tasks"], comparison["difference"]) == (3, 0)


def test_two_results_files_of_tau2_bench_are_compared_with_their_costs():
    a, b = (shared(f"recorded/retail-gpt-4.1{name}.json.gz") for name in ("", "-finetuned"))
    comparison = evaluator("compare", a, b, "--data", shared("tau3"), "--json").json
    assert (comparison["verdict"], len(comparison["fixed"]), len(comparison["broken"])) == ("no_clear_difference", 6, 6)
    assert comparison["a"]["cost_per_task"] == pytest.approx(0.047, abs=0.001)
    assert comparison["b"]["cost_per_task"] is None
