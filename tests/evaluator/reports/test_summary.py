import json
from pathlib import Path

import pytest

from evaluator import Harness, TauBench
from evaluator.reports.summary import MOST_FAILURES
from servers.core.episode import Usage
from tests.support.cli import evaluator
from tests.support.data import shared


def test_a_run_explains_each_failure_and_then_how_far_its_score_can_be_trusted():
    finished = evaluator("run", "--server", "mock", "--agent", "noop", "--out", "run")
    suite = evaluator("show", "run", "--json").json["suite"]
    in_order = [
        "task 0, trial 0: failed (missing write)",
        '/status: expected "completed", found "pending"',
        f"builtin 1 (hash {suite['hash']}, wording: own)",
        "0 of 5 passed: pass^1 0.0% (95% interval 0.0% to 48.9%)",
        "strict ",
        "0.0% for doing nothing",
        "causes      missing write ",
        "not comparable with an LLM user's",
        "use three",
        str(Path("run/report.html")),
    ]
    places = [finished.out.index(text) for text in in_order]
    assert places == sorted(places)


def test_several_trials_give_pass_hat_k_pass_at_k_and_the_flaky_tasks(make_run):
    make_run("run", ["111", "110", "000", "100"])
    results, out = evaluator("show", "run", "--json").json, evaluator("show", "run").out
    assert results["pass_hat_k"] == pytest.approx({"1": 1 / 2, "2": 1 / 3, "3": 1 / 4})
    assert results["pass_at_k"] == pytest.approx({"1": 1 / 2, "2": 2 / 3, "3": 3 / 4})
    assert results["flaky"] == ["1", "3"]
    assert list(results["causes"].values()) == sorted(results["causes"].values(), reverse=True)
    assert sum(results["causes"].values()) == 6
    assert "2 tasks: 1, 3" in out
    assert "use three" not in out


def test_repeating_the_same_outcomes_does_not_narrow_the_interval(make_run):
    once, often = (make_run(f"run{n}", ["1" * n, "0" * n] * 5) for n in (1, 8))
    once, often = (evaluator("show", run, "--json").json["estimates"]["pass^1"] for run in (once, often))
    assert once == often


@pytest.mark.parametrize(("mark", "words"), [("E", "9 errors"), ("-", "9 not run")])
def test_one_pass_and_nine_without_a_verdict_give_bounds_and_no_score(make_run, mark, words):
    make_run("run", ["1", *mark * 9])
    for out in (evaluator("show", "run").out, evaluator("export", "run", "--format", "markdown").out):
        assert f"1 of 10 passed, {words}: the score lies between 10.0% and 100.0%" in out
        assert out.count("100.0%") == 1


def test_a_run_with_no_episode_yet_is_shown_and_reported(make_run):
    make_run("run", ["-", "-"])
    assert "0 of 2 passed, 2 not run" in evaluator("show", "run").out
    assert evaluator("report", "run").status == 0


def test_costs_are_per_task_and_per_pass_and_tokens_are_per_party(make_run):
    def edit(episode, verdict):
        episode.agent_usage = Usage(requests=1, input_tokens=1000, output_tokens=10, cost=0.25)
        episode.user_usage = Usage(requests=1, input_tokens=70, output_tokens=5, cost=None)

    out = evaluator("show", make_run("run", ["10", "00"], edit)).out
    assert "$0.2500 per task, $1.00 per pass" in out
    assert "agent tokens  4,000 in, 40 out; $1.00" in out
    assert "user tokens   280 in, 20 out; cost unknown" in out


@pytest.mark.parametrize(("agent", "cost"), [("cmd:my-agent", None), ("noop", 0)])
def test_an_agent_that_reports_no_usage_has_an_unknown_cost_unless_it_has_no_model(make_run, agent, cost):
    assert evaluator("show", make_run("run", ["1"], agent=agent), "--json").json["cost_per_task"] == cost


def test_the_floor_is_graded_on_the_very_tasks_that_were_run():
    tasks = evaluator("tasks", "--server", "mock", "--json").json["tasks"][:4]
    tasks[0]["evaluation_criteria"] = {"actions": [], "reward_basis": ["DB"]}
    Path("tasks.json").write_text(json.dumps(tasks))
    for count in (2, 4):
        options = ("--server", "mock", "--suite", "tasks.json", "--num-tasks", count, "--json")
        floor = evaluator("run", *options).json["floor"]["reward"]
        assert floor == evaluator("run", *options, "--agent", "noop").json["mean_reward"] == 1 / count


def test_on_an_official_suite_the_floor_is_high_and_hanging_up_is_counted():
    def hangs_up(conversation):
        pass

    results = Harness(hangs_up, TauBench("airline", shared("tau3")), out="run").run()
    assert (results.floor.reward, results.floor.strict) == (23 / 50, 0)
    out = evaluator("show", "run").out
    assert "50 episodes ended with agent_stop" in out
    assert out.count("passed, but fails strict") == 23


def test_a_long_list_of_failures_is_cut_and_show_has_them_all():
    finished = evaluator("run", "--server", "mock", "--agent", "noop", "--num-trials", 32, "--out", "run")
    assert finished.out.count(": failed") == MOST_FAILURES
    assert "and 10 more, which `evaluator show run` lists" in finished.out
    shown = evaluator("show", "run").out
    assert shown.count(": failed") == shown.count(f"the same in trials {', '.join(map(str, range(1, 32)))}\n") == 5


def test_show_prints_a_conversation_with_its_state_changes_and_all_of_the_verdict(make_run):
    def edit(episode, verdict):
        verdict.strict, verdict.cause, verdict.explanation = 0, "wrong_argument", "the cabin is wrong"
        verdict.first_wrong_call = len(episode.calls) - 1
        verdict.disagreement, verdict.conduct, verdict.simulator_faults = ["a: one"], ["b: two"], ["c: three"]

    out = evaluator("show", make_run("run", ["11"], edit), "0", "--trial", 1).out
    call, marker = out.split("^ the first wrong call")[0].splitlines()[-2:]
    assert "agent: book_reservation(" in call and not marker.strip()
    assert "changed /" in out
    assert "trial 0" not in out
    for text in ("(wrong argument)", "cabin is wrong", "strict differs: a: one", "conduct: b: two", "fault: c: three"):
        assert text in out


def test_show_gives_a_tasks_episodes_as_json(make_run):
    shown = evaluator("show", make_run("run", ["10"]), "0", "--json").json
    assert (shown["task"]["id"], [episode["verdict"]["reward"] for episode in shown["episodes"]]) == ("0", [1, 0])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("show run 7", ["unknown task '7'", "0 or 1"]),
        ("show run 1", ["no conversation of task '1'"]),
        ("show run 0 --trial 3", ["unknown trial 3"]),
        ("show run --trial 0", ["TASK"]),
        ("show nowhere", ["nowhere"]),
        ("report run --out run/run.json/report.html", ["cannot be written"]),
        ("report run nowhere", ["nowhere"]),
        ("compare run nowhere", ["nowhere"]),
        ("grade run --fail-under 80", ["80%"]),
        ("grade run --fail-under nan", ["from 0 to 1"]),
    ],
)
def test_bad_input_is_refused_in_one_line(make_run, arguments, words):
    make_run("run", ["1", "-"])
    assert evaluator(*arguments.split()).refused(*words)


def test_foreign_text_cannot_steer_the_terminal(hostile_run):
    task = evaluator("show", hostile_run, "--json").json["tasks"][0]["id"]
    for arguments in (["show", hostile_run], ["show", hostile_run, task], ["compare", hostile_run, hostile_run]):
        out = evaluator(*arguments).out
        assert "\\x1b[2J" in out and "[red]" in out
        assert not set(out) & set("\x1b\x00\u202e\ud800")
        assert "\n# heading" not in out


def test_a_harness_writes_a_report_and_failing_to_loses_no_result():
    assert Path(Harness("noop", TauBench("mock"), out="good").run().report).is_file()
    Path("bad/report.html").mkdir(parents=True)
    finished = evaluator("run", "--server", "mock", "--out", "bad", "--json")
    assert (finished.status, finished.json["graded"], finished.json["report"]) == (0, 5, None)
    assert "there is no report" in finished.err
