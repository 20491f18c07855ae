import re

import pytest

from tests.support.cli import evaluator


@pytest.fixture
def failing(make_run):
    def edit(episode, verdict):
        if verdict.reward == 0:
            verdict.cause = "limit" if episode.task_id == "0" else "wrong_argument"

    def retouch(task):
        return task.model_copy(update={"tags": ["odd" if int(task.id) % 2 else "even"]})

    return make_run("run", ["011", "101", "000", "11E"], edit, retouch)


def headings(finished):
    return re.findall(r"^task .*|^.*: \d+ episodes? of .*", finished.out, re.MULTILINE)


def test_failures_are_grouped_by_cause_and_task_with_the_commonest_first(failing):
    finished = evaluator("show", failing)
    assert headings(finished) == [
        "wrong argument: 4 episodes of 2 tasks",
        "task 2, trial 0: failed (wrong argument)",
        "task 1, trial 1: failed (wrong argument)",
        "limit: 1 episode of 1 task",
        "task 0, trial 0: failed (limit)",
        "error: 1 episode of 1 task",
        "task 3, trial 2: error",
    ]
    assert "  the same in trials 1, 2\n" in finished.out


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        (["--cause", "limit", "error"], ["0.0", "3.2"]),
        (["--cause", "wrong argument", "--tag", "odd"], ["1.1"]),
        (["--cause", "crash"], []),
    ],
)
def test_filters_narrow_the_list_and_leave_the_score(failing, flags, ids):
    results = evaluator("show", failing, *flags, "--json").json
    assert ([episode["id"] for episode in results["episodes"]], results["graded"]) == (ids, 11)
    finished = evaluator("show", failing, *flags)
    assert f"keeps {len(ids)} of 6 failures" in finished.out
    assert sum(line.startswith("task ") for line in headings(finished)) == len(ids)


def test_a_filter_also_chooses_among_the_trials_of_a_task(failing):
    shown = evaluator("show", failing, "1", "--cause", "wrong_argument", "--json").json
    assert [episode["id"] for episode in shown["episodes"]] == ["1.1"]
    assert evaluator("show", failing, "1", "--cause", "limit").refused("no conversation")


def test_a_misspelt_cause_or_tag_is_named(failing):
    assert evaluator("show", failing, "--cause", "wrong_argumnet").refused("wrong_argument")
    assert evaluator("show", failing, "--tag", "od").refused("even or odd")


@pytest.mark.parametrize("paths", [["batch"], ["batch/a", "batch/b"]])
def test_several_runs_are_shown_each_under_its_name(make_run, paths):
    make_run("batch/a", "10")
    make_run("batch/b", "00", agent="llm:other")
    printed = evaluator("show", *paths).out
    assert printed.index("a: 1 of 2 passed") < printed.index("b: 0 of 2 passed")
    assert evaluator("show", *paths, "--json").json["names"] == ["a", "b"]
    runs = evaluator("show", *paths, "0", "--json").json["runs"]
    assert {name: run["episodes"][0]["verdict"]["reward"] for name, run in runs.items()} == {"a": 1, "b": 0}
