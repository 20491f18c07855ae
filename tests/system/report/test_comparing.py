"""Several runs in one report."""

import json
from pathlib import Path

import pytest

from servers.core.episode import TurnTime, Usage
from tests.support.cli import evaluator
from tests.system.report.steps import drawn, opened, task_ids, verdicts

DOMAINS = ["airline", "retail", "telecom", "banking"]


def costing(dollars):
    """An `edit` for `make_run`. Episodes of task n cost `dollars[n]`, and the agent's one turn takes 2 s."""

    def edit(episode, verdict):
        episode.agent_usage = Usage(requests=1, input_tokens=10, cost=dollars[int(episode.task_id)])
        episode.turn_times = [TurnTime(by="agent", seconds=2, last_message=2)]

    return edit


def test_two_runs_are_compared_and_their_conversations_stand_side_by_side(make_run, report):
    page = report(make_run("before", "110"), make_run("after", "101"))
    assert page.inner_text(".comparison .headline").startswith("No clear difference")
    page.click("text=Show 1 broken task")
    assert task_ids(page) == ["1"]
    left, right = opened(page, ".fail").locator("article").all()
    assert (left.locator(".verdict strong").text_content(), right.locator(".verdict strong").text_content()) == (
        "passed",
        "failed",
    )
    assert left.bounding_box()["y"] == right.bounding_box()["y"]


def test_runs_that_share_no_task_are_shown_apart_and_not_compared(make_run, report):
    page = report(make_run("a", "10"), make_run("b", "11", retouch=lambda task: task.model_copy(update={"ticket": ""})))
    assert (page.locator(".comparison").count(), page.locator("#groups button").count()) == (0, 2)
    assert opened(page, ".fail").locator("article").count() == 1


def test_a_cause_in_one_runs_card_lists_that_runs_failures_and_says_whose(make_run, report):
    def edit(episode, verdict):
        verdict.cause = None if verdict.reward else "limit"

    page = report(make_run("a", "010", edit), make_run("b", "100", edit))
    page.locator(".summary").first.locator("button.cause").click()
    assert task_ids(page) == ["0", "2"]
    assert page.locator("#grid .why .letter").all_inner_texts() == ["A", "A"]
    page.select_option("#run", "")
    assert drawn(page).locator("#grid .why .letter").all_inner_texts() == ["A", "B", "A", "B"]


@pytest.mark.parametrize(("width", "in_sight"), [(1024, ["passed", "failed"]), (390, ["failed"])])
def test_on_a_narrow_screen_the_failure_that_was_clicked_is_in_sight(make_run, report, width, in_sight):
    page = report(make_run("a", "1"), make_run("b", "0"))
    page.set_viewport_size({"width": width, "height": 700})
    box = opened(page, ".fail").locator(".verdict.fail").bounding_box()
    assert verdicts(page) == in_sight
    assert box["y"] < 300
    assert 0 <= box["x"] < box["x"] + box["width"] <= width
    if len(in_sight) == 1:
        page.click("text=Show A")
        assert verdicts(page) == ["passed"]


def test_stepping_meets_each_broken_task_once_with_a_pass_beside_a_failure(make_run, report):
    page = report(make_run("a", ["01", "11", "11", "10"]), make_run("b", ["00", "11", "10", "00"]))
    page.click("text=Show 3 broken tasks")
    opened(page, ".fail:not(.faded)")
    seen = []
    for _ in range(3):
        seen.append((verdicts(page), page.inner_text("#task-name")[:6]))
        page.keyboard.press("ArrowRight")
    assert seen == [(["passed", "failed"], f"Task {n}") for n in "023"]
    assert drawn(page).get_attribute("#next", "aria-disabled") == "true"


def test_the_jump_to_a_wrong_call_scrolls_only_its_own_column_under_its_name(make_run, report):
    def edit(episode, verdict):
        verdict.reward, verdict.first_wrong_call = 0, len(episode.calls) - 1

    page = report(make_run("a", "1"), make_run("b", "1", edit))
    page.set_viewport_size({"width": 1280, "height": 500})
    drawer = opened(page, ".fail-disputed")
    names = [header.bounding_box() for header in drawer.locator("article > header").all()]
    page.click(".jump")
    scrolled = drawer.locator(".conversation").evaluate_all("columns => columns.map(each => each.scrollTop > 0)")
    assert scrolled == [False, True]
    assert [header.bounding_box() for header in drawer.locator("article > header").all()] == names
    assert names[1]["y"] < drawer.locator(".wrong").bounding_box()["y"] < 500


def test_the_scores_and_costs_in_a_comparison_are_those_of_the_shared_tasks(make_run, report):
    edit = costing([1, 1, 7])
    page = report(make_run("a", "110", edit), make_run("b", "11", edit))
    for side in page.locator(".comparison dd").all_inner_texts()[:2]:
        assert side.startswith("100.0% by reward")
        assert "$1.00 per task, $1.00 per pass; latency median 2.0 s, p95 2.0 s over 2 turns" in side


def test_with_three_runs_each_card_names_its_own_pair_and_lists_its_own_tasks(make_run, report):
    page = report(make_run("a", "1100000000"), make_run("b", "0100000000"), make_run("c", "1011111111"))
    second, third = page.locator(".comparison").all()
    assert third.locator(".headline").inner_text().startswith("C is better than A")
    assert third.locator("dt").all_inner_texts()[:2] == ["A", "C"]
    for card, task, letter in [(second, "0", "B"), (third, "1", "C")]:
        card.locator("text=Show 1 broken task").click()
        assert task_ids(page) == [task]
        assert opened(page, ":not(.faded)").locator(".letter").all_inner_texts() == ["A", letter]
        page.keyboard.press("Escape")


def test_two_files_of_one_name_are_told_apart(make_run, report):
    for folder in ("old", "new"):
        evaluator("export", make_run(f"run-{folder}", "1"), "--out", f"{folder}/results.json")
    page = report("old/results.json", "new/results.json")
    assert page.locator(".summary h2").all_inner_texts() == ["Aold/results.json", "Bnew/results.json"]


def test_three_agents_on_four_domains_get_a_table_and_plots_and_like_is_set_beside_like(make_run, report):
    for agent, marks, cost in [("big", ["11", "11"], 0.4), ("mid", ["11", "10"], 0.2), ("small", ["10", "00"], 0.1)]:
        for domain in DOMAINS:
            played = ["00", "00"] if (agent, domain) == ("big", "retail") else marks
            header = Path(make_run(f"runs/{agent}/{domain}", played, costing([cost] * 2), agent=f"llm:{agent}"))
            saved = json.loads((header / "run.json").read_text())
            saved["suite"]["domain"] = domain
            (header / "run.json").write_text(json.dumps(saved))
    page = report(*(f"runs/{agent}/{domain}" for agent in ("big", "mid", "small") for domain in DOMAINS))
    assert page.locator("#standings thead th").all_inner_texts()[2:] == DOMAINS
    big, mid, _ = page.locator("#standings tbody tr").all()
    assert big.locator("strong").all_inner_texts() == ["75.0%", "100.0%", "0.0%", "100.0%", "100.0%"]
    for words in ("pass^2 50.0%", "strict 75.0%", "$0.20/task, $0.27/pass", "turn 2.0 s, p95 2.0 s"):
        assert words in mid.locator("td").last.inner_text()
    assert page.locator("#standings .every title").last.text_content().startswith("small: pass^2 0.0%")
    dear, middling, cheap = (point.bounding_box() for point in page.locator("#standings .priced .point").all())
    assert dear["x"] > middling["x"] > cheap["x"]
    assert middling["y"] < cheap["y"]

    page.click("#standings th >> text=retail")
    page.reload()
    assert drawn(page).locator(".summary h2").all_inner_texts() == ["Abig/retail", "Bmid/retail", "Csmall/retail"]
    assert "median 2.0 s, p95 2.0 s" in page.locator(".summary").last.inner_text()
    assert page.locator(".comparison").count() == 2
    assert "Not comparable" not in page.inner_text("main")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_agent_with_errors_gets_bounds_in_the_table_and_is_not_plotted(make_run, report):
    marks = {"a": ["11", "10"], "b": ["11", "1E"], "c": ["00", "10"]}
    page = report(*(make_run(name, played, agent=f"llm:{name}") for name, played in marks.items()))
    assert page.locator("#standings strong").all_inner_texts() == ["75.0%", "75.0% to 100.0%", "25.0%"]
    assert page.locator(".plots .every").count() == 2
    assert "for want of a score: b." in page.inner_text(".plots")


def test_a_stressed_run_is_labelled_with_its_cost_and_its_calls_are_marked(make_run, report):
    def edit(episode, verdict):
        for call in episode.calls[-1:]:
            call.stress = "lost_reply"

    page = report(make_run("plain", "11"), make_run("stressed", "10", edit, stress=["lost_reply=1"]))
    assert "under stress (lost_reply=1)" in page.inner_text("body")
    assert "50.0 points; failures traced to it" in page.inner_text(".comparison")
    assert opened(report("stressed"), ".pass").locator(".badge", has_text="stress: lost reply").count() == 1
