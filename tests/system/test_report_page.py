import shutil
from pathlib import Path

import pytest

from evaluator.formats import open_saved
from evaluator.reports import html
from evaluator.results.scoreboard import results_of
from servers.core.state.diff import Change
from tests.support.cli import evaluator
from tests.support.data import shared

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser(takes):
    """While Playwright is open it holds this thread's event loop, so all episodes are played before."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the playwright package")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def report(browser):
    """Opens the report on some runs, or a file. It must log no error and ask for nothing beyond itself."""
    page, troubles = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.url.endswith("/report.html") or troubles.append(request.url))

    def open_(*arguments, file=None):
        page.goto(Path(file or evaluator("report", *arguments, "--json").json["report"]).resolve().as_uri())
        return page

    yield open_
    page.close()
    assert troubles == []


def task_ids(page):
    return page.locator("#grid tbody th").all_inner_texts()


def opened(page, cell):
    page.locator(f"#grid .cell{cell}").first.click()
    page.locator("#drawer .verdict").first.wait_for()
    return page.locator("#drawer")


def test_a_report_never_overwrites_its_input(make_run):
    evaluator("export", make_run("run", "1"), "--out", "results.json")
    assert evaluator("report", "results.json", "--out", "results.json").refused("overwrite")


def test_the_page_shows_the_headline_the_curve_and_the_grid_with_failures_first(make_run, report):
    page = report(make_run("run", ["111", "110", "000"]))
    assert page.inner_text(".headline").startswith("5 of 9 passed: pass^1 55.6% (95% interval")
    assert page.locator(".curve circle.every title").last.text_content().startswith("pass^3 33.3%")
    assert task_ids(page) == ["1", "2", "0"]
    assert "".join(page.locator("#grid .cell").all_inner_texts()) == "✓✓✕✕✕✕✓✓✓"


def test_with_errors_the_page_shows_bounds_and_no_score(make_run, report):
    page = report(make_run("run", ["11", "EE", "E-"]))
    assert page.locator(".meter strong").all_inner_texts() == ["33.3% to 100.0%"]
    assert page.locator(".curve").count() == 0
    assert "the provider is down" in opened(page, ".error").inner_text()


def test_the_grid_is_filtered_by_outcome_cause_tag_and_text(make_run, report):
    def edit(episode, verdict):
        if episode.task_id == "2":
            verdict.cause, verdict.explanation = "crash", "It ran out of Memory"

    def retouch(task):
        return task.model_copy(update={"tags": ["odd" if int(task.id) % 2 else "even"]})

    page = report(make_run("run", ["10", "00", "00", "11"], edit, retouch))
    page.select_option("#tag", "odd")
    assert task_ids(page) == ["1", "3"]
    page.click("button.cause:has-text('crash')")
    assert task_ids(page) == ["2"]
    page.select_option("#cause", "")
    page.fill("#search", "of memory")
    assert task_ids(page) == ["2"]
    page.fill("#search", "")
    page.select_option("#outcome", "flaky")
    assert task_ids(page) == ["0"]


def test_a_click_opens_the_calls_their_changes_the_first_wrong_one_and_the_exact_diff(make_run, report):
    def edit(episode, verdict):
        verdict.reward, verdict.first_wrong_call = 0, len(episode.calls) - 1
        verdict.differences = [Change(path="/reservations/A~1B/bags", op="replace", before=2, after=2.0)]
        verdict.disagreement, verdict.conduct, verdict.simulator_faults = ["a: one"], ["b: two"], ["c: three"]

    page = report(make_run("run", "11", edit))
    drawer = opened(page, ".fail-disputed")
    assert drawer.locator(".diff th, .diff td").all_inner_texts()[::3] == ["reservations / A/B", "bags"]
    assert drawer.locator(".diff td").all_inner_texts()[1:] == ["2", "2.0"]
    assert drawer.locator(".verdict dd").all_inner_texts() == ["a: one", "b: two", "c: three"]
    assert drawer.locator(".call.wrong > code").inner_text().startswith("book_reservation(")
    assert any("added:" in text for text in drawer.locator(".call.wrong .state").all_inner_texts())
    page.keyboard.press("ArrowRight")
    drawer.locator("h2:has-text('Task 1')").wait_for()
    page.keyboard.press("Escape")
    assert drawer.is_hidden()


def test_two_runs_are_compared_and_their_conversations_stand_side_by_side(make_run, report):
    page = report(make_run("before", "110"), make_run("after", "101"))
    assert page.inner_text(".comparison .headline").startswith("No clear difference")
    page.click("text=Show the broken tasks")
    assert task_ids(page) == ["1"]
    left, right = opened(page, ".fail").locator("article").all()
    assert (left.locator(".verdict strong").text_content(), right.locator(".verdict strong").text_content()) == (
        "passed",
        "failed",
    )
    assert left.bounding_box()["y"] == right.bounding_box()["y"]


def test_runs_that_share_no_task_still_get_a_report_with_rows_of_their_own(make_run, report):
    page = report(make_run("a", "10"), make_run("b", "11", retouch=lambda task: task.model_copy(update={"ticket": ""})))
    assert page.inner_text(".comparison .headline").startswith("Not comparable")
    assert len(task_ids(page)) == 4
    assert opened(page, ".fail").locator("article").count() == 1


def test_the_page_follows_the_colour_scheme_and_fits_a_phone(make_run, report):
    page = report(make_run("run", ["10", "11"]))

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.click("#theme")
    assert background() == light
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert opened(page, ".pass").evaluate("drawer => drawer.scrollWidth") <= 360


def test_foreign_text_stays_text_in_the_page(hostile_run, hostile, report):
    page = report(hostile_run, hostile_run)
    said = opened(page, ".fail").locator(".said").first.text_content()
    assert hostile.partition("\ud800")[0] in said
    assert "</script><!--<img" in task_ids(page)[0]
    assert page.locator("img, a").count() == 0


def test_each_cell_opens_its_own_conversation_across_chunks_and_pages(make_run, report):
    def edit(episode, verdict):
        episode.notes = [f"this is {episode.id}", "A long note. " * 1500]

    page = report(make_run("run", ["010"] * 50, edit))
    assert page.locator("script.episodes-0").count() > 10
    for task, trial in [(0, 0), (31, 1), (49, 2)]:
        opened(page, f"[title^='Task {task}, trial {trial}:']").locator(f"text=this is {task}.{trial}").wait_for()


@pytest.mark.parametrize("at_the_end_of_the_run", [True, False])
def test_a_large_runs_report_holds_only_the_failures_conversations(
    make_run, report, monkeypatch, at_the_end_of_the_run
):
    monkeypatch.setattr(html, "MOST_EPISODES_WITH_PASSES", 3)
    run = open_saved(Path(make_run("run", ["10", "11"])))
    page = report("run", file=at_the_end_of_the_run and html.with_report(run, results_of(run)).report)
    assert opened(page, ".fail").locator(".said").count() > 0
    opened(page, ".pass").locator("text=leaves out the conversations that passed").wait_for()


def test_a_results_file_of_tau2_bench_gets_a_report(report):
    page = report(shared("recorded/telecom-gpt-4o.json.gz"), "--data", shared("tau3"))
    assert page.inner_text(".headline").startswith("14 of 20 passed")
    assert opened(page, ".pass").locator(".call:has-text('user, call') .state").count() > 0
