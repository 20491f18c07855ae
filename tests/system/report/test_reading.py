"""One run: its scores, its grid and its conversations."""

import shutil
from pathlib import Path
from typing import get_args

import pytest

from evaluator.formats import open_saved
from evaluator.grading.verdict import Cause, Check
from evaluator.reports import html
from evaluator.results.scoreboard import results_of
from servers.core.message import Message
from servers.core.state.diff import Change
from tests.support.cli import evaluator
from tests.support.data import shared
from tests.system.report.steps import drawn, focused, opened, task_ids, with_a_wrong_call


def test_a_report_never_overwrites_its_input(make_run):
    evaluator("export", make_run("run", "1"), "--out", "results.json")
    assert evaluator("report", "results.json", "--out", "results.json").refused("overwrite")


def test_the_page_shows_the_headline_the_curve_and_the_grid_with_failures_first(make_run, report):
    page = report(make_run("run", ["111", "110", "000"]))
    assert page.inner_text(".headline").startswith("5 of 9 passed: pass^1 55.6% (95% interval")
    assert page.locator(".plot .every title").last.text_content().startswith("run: pass^3 33.3%")
    assert task_ids(page) == ["1", "2", "0"]
    assert "".join(page.locator("#grid .cell").all_inner_texts()) == "✓✓✕✕✕✕✓✓✓"


def test_with_errors_the_page_shows_bounds_and_no_score(make_run, report):
    page = report(make_run("run", ["11", "EE", "E-"]))
    assert page.locator(".meter strong").all_inner_texts() == ["33.3% to 100.0%"]
    assert page.locator(".plot").count() == 0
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
    assert drawer.locator(".verdict dd").all_inner_texts()[-3:] == ["a: one", "b: two", "c: three"]
    assert drawer.locator(".call.wrong > code").inner_text().startswith("book_reservation(")
    assert any("added:" in text for text in drawer.locator(".call.wrong .state").all_inner_texts())
    page.keyboard.press("ArrowRight")
    drawer.locator("h2:has-text('Task 1')").wait_for()
    page.keyboard.press("Escape")
    assert drawn(page).is_hidden("#drawer")


def test_the_page_follows_the_colour_scheme_keeps_a_chosen_one_and_fits_a_phone(make_run, report):
    page = report(make_run("run", ["10", "11"]))

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.click("#theme")
    assert background() == light
    page.reload()
    assert background() == light
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert opened(page, ".pass").evaluate("drawer => drawer.scrollWidth") <= 360


def test_foreign_text_stays_text_in_the_page(hostile_run, hostile, report):
    page = report(hostile_run, shutil.copytree(hostile_run, "<img src=y>"), shutil.copytree(hostile_run, "third"))
    said = opened(page, ".fail").locator(".said").first.text_content()
    assert hostile.partition("\ud800")[0] in said
    page.reload()
    assert drawn(page).locator("article").count() == 2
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


def test_the_address_holds_the_view_through_reload_back_and_forward(make_run, report):
    page = report(make_run("run", "1001", with_a_wrong_call))

    def view():
        title = drawn(page).is_visible("#drawer") and page.inner_text("#task-name")[:6]
        return page.input_value("#cause"), task_ids(page), title

    views = [view()]
    page.click("button.cause:has-text('wrong argument')")
    views.append(view())
    opened(page, "[title^='Task 3']")
    views.append(view())
    assert views == [("", list("0123"), False), *(("wrong_argument", list("03"), each) for each in (False, "Task 3"))]
    address = page.url
    page.reload()
    assert view() == views[2]
    for move, expected in [(page.go_back, 1), (page.go_back, 0), (page.go_forward, 1), (page.go_forward, 2)]:
        move()
        assert view() == views[expected]
    page.goto("about:blank")
    page.goto(address)
    assert view() == views[2]


def test_an_address_that_names_nothing_in_the_report_shows_an_empty_list_that_can_be_undone(make_run, report):
    page = report(make_run("run", "10"))
    page.goto(page.url + "#group=gone&outcome=constructor&open=Z:9&beside=%&rows=x&theme=red")
    assert (task_ids(page), page.is_visible("#drawer")) == ([], False)
    page.select_option("#outcome", "")
    assert task_ids(page) == ["1", "0"]


def test_an_episode_that_only_missed_a_fact_says_so(make_run, report):
    def edit(episode, verdict):
        missed = Check(component="COMMUNICATE", name='says "327"', passed=False, reason='the agent never said "327"')
        verdict.checks = [Check(component="DB", name="database", passed=True), missed]
        verdict.reward = verdict.strict = 0
        verdict.cause, verdict.explanation = "fact_not_given", missed.reason

    text = opened(report(make_run("run", "1", edit)), ".fail").locator(".verdict").inner_text()
    for words in ("fact not given", 'the agent never said "327"', "It ended as expected.", "1 of 2 checks failed"):
        assert words in text
    assert "100" not in text


def test_focus_follows_the_keyboard_and_shift_leaves_the_conversation_alone(make_run, report):
    page = report(make_run("run", "111", with_a_wrong_call))
    page.press("button.cause", "Enter")
    assert focused(page).get_attribute("id") == "tasks"
    page.press("#grid .cell >> nth=0", "Enter")
    assert focused(page).get_attribute("id") == "conversation"
    page.press("#next", "Enter")
    for _ in range(2):
        drawn(page).keyboard.press("Enter")
    assert (focused(page).get_attribute("id"), page.inner_text("#position")) == ("next", "3 of 3")
    page.press(".jump", "Enter")
    assert "first wrong call" in focused(page).inner_text()
    address = page.url
    page.locator(".said p").first.dblclick(position={"x": 3, "y": 8})
    word = page.evaluate("getSelection().toString()")
    for key in ("Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    assert (page.url, len(page.evaluate("getSelection().toString()"))) == (address, len(word) + 1)
    page.keyboard.press("Escape")
    assert focused(page).get_attribute("title").startswith("Task 2,")


def test_search_finds_a_cause_a_task_and_the_words_of_a_conversation(make_run, report):
    def edit(episode, verdict):
        if episode.task_id == "1":
            episode.messages = [Message(role="assistant", content="Your **purple**\nsuitcase weighs 2 kg.")]
        if episode.task_id == "2":
            verdict.cause = "other_form"

    page = report(make_run("run", "1101", edit))
    searches = {"Other form": "2", "other_form": "2", "2": "2", "task 3": "3", "0.0": "0", "purple suitcase": "1"}
    for query, found in (searches | {"no such words": "", "": "2013"}).items():
        page.fill("#search", query)
        assert task_ids(page) == list(found), query
    page.go_back()
    page.go_back()
    assert (page.url.partition("#")[2], page.input_value("#search")) == ("", "")


def test_terms_are_defined_counts_have_units_and_a_wrong_call_says_who_made_it(make_run, report):
    def edit(episode, verdict):
        with_a_wrong_call(episode, verdict)
        episode.calls = [call.model_copy(update={"by": "user"}) for call in episode.calls]

    page = report(make_run("run", ["11", "10", "00"], edit))
    bar = page.locator("button.cause:has-text('wrong argument')")
    assert "3 episodes" in bar.inner_text()
    bar.click()
    assert drawn(page).inner_text("#count") == "3 episodes in 2 of 3 tasks"
    page.click("#explain")
    causes = {cause.replace("_", " ") for cause in get_args(Cause)}
    assert {"strict", "either verdict", "broken", *causes} <= set(page.locator("#terms dt:visible").all_inner_texts())
    page.keyboard.press("Escape")
    drawer = opened(page, ".fail")
    assert "made by the user" in drawer.locator(".jump").inner_text()
    assert "made by the user" in drawer.locator(".wrong .badge").first.inner_text()


MARKDOWN = """## Your trip
**Total:** $5 * 2 * 3 for `a_b`, *today*, on card ****1234 of user_id_1
3. third
- [pay](https://example.com) ![](https://example.com/a.png) <b onclick="x()">now</b>

| flight | price |
| --- | ---: |
| **HAT1** | <img src=x> |
```html
<script>**as is**</script>
```"""


def test_markdown_is_readable_and_stays_inert(make_run, report):
    def edit(episode, verdict):
        episode.messages = [Message(role="assistant", content=text) for text in (MARKDOWN, "**a *b `|" * 20_000)]

    said = opened(report(make_run("run", "0", edit)), ".fail").locator(".said").first
    expected = {
        "h4": ["Your trip"],
        "strong": ["Total:", "HAT1"],
        "em": ["today"],
        "p": ["Total: $5 * 2 * 3 for a_b, today, on card ****1234 of user_id_1"],
        "li[value='3']": ["third"],
        "li:not([value])": [MARKDOWN.splitlines()[3].removeprefix("- ")],
        "th, td": ["flight", "price", "HAT1", "<img src=x>"],
        "pre": ["<script>**as is**</script>"],
        "a, b, img, script": [],
    }
    assert {selector: said.locator(selector).all_text_contents() for selector in expected} == expected
