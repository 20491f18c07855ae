import json
from itertools import combinations, product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gate import share_tripped
from evaluator.results.metrics import Tally
from evaluator.results.trial_noise import p_value
from servers.core.episode import TurnTime, Usage
from tests.support.cli import evaluator


def gate(*arguments):
    return evaluator("compare", *arguments, "--fail-on-regression")


def spending(cost, seconds=1.0):
    def edit(episode, verdict):
        episode.agent_usage = Usage(requests=1, cost=cost(episode) if callable(cost) else cost)
        episode.turn_times = [TurnTime(by="agent", seconds=seconds, last_message=0)]

    return edit


@pytest.mark.parametrize("trials", [1, 2])
def test_losing_the_four_passing_tasks_of_eight_trips_the_gate(make_run, trials):
    a, b = make_run("a", ["1" * trials, "0" * trials] * 4), make_run("b", ["0" * trials] * 8)
    finished = gate(a, b, "--markdown", "gate.md")
    assert finished.status == 1
    assert finished.out.startswith("B is worse on these tasks: -50.0 points (95% interval")
    assert "gate missed: b: these tasks got worse beyond trial noise" in finished.err
    assert Path("gate.md").read_text().startswith("## Gate missed")
    answer = gate(a, b, "--json").json
    assert (answer["verdict"], answer["regressed"], answer["gate"]["passed"]) == ("no_clear_difference", True, False)
    assert evaluator("compare", b, "--fail-on-regression", a).status == gate(a, a).status == 0


def test_tasks_that_never_vary_do_not_hide_one_that_broke(make_run):
    a = make_run("a", ["111"] * 20)
    assert gate(a, make_run("broke", ["000"] + ["111"] * 19)).status == 1
    slipped = gate(a, make_run("slipped", ["110"] + ["111"] * 19))
    assert slipped.status == 0
    assert "within trial noise (p = 0.250)" in slipped.out


def test_a_gate_that_could_not_see_a_total_loss_says_so(make_run):
    a, b = make_run("a", "110"), make_run("b", "000")
    assert "even losing them all could be trial noise" in gate(a, b).err
    assert gate(a, b, "--max-drop", 0).status == 1


@given(st.lists(st.tuples(*[st.lists(st.booleans(), min_size=1, max_size=3)] * 2), max_size=3))
def test_the_p_value_is_that_of_trying_every_deal_of_the_trials(tasks):
    deals = [[sum(deal) for deal in combinations(before + after, len(after))] for before, after in tasks]
    totals, seen = [sum(deal) for deal in product(*deals)], sum(sum(after) for _, after in tasks)
    expected = (sum(total < seen for total in totals) + totals.count(seen) / 2) / len(totals)
    assert p_value([Tally(sum(side), len(side)) for side in task] for task in tasks) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(("tasks", "trials", "domains"), [(8, 1, 1), (8, 2, 1), (20, 4, 1), (8, 2, 4)])
def test_an_unchanged_agent_trips_the_gate_in_at_most_one_run_of_twenty(tasks, trials, domains):
    assert 0 < share_tripped("coins", tasks, trials, domains=domains, runs=500) <= 0.05


def test_the_drop_in_points_has_a_limit_of_its_own(make_run):
    a, b = make_run("a", "1" * 20), make_run("b", "0" + "1" * 19)
    assert evaluator("compare", a, b, "--max-drop", 5).status == gate(a, b).status == 0
    finished = evaluator("compare", a, b, "--max-drop", 4.9)
    assert (finished.status, "fell by 5.0 points" in finished.err) == (1, True)
    for bad in ("nan", "-1", "101", "some"):
        assert evaluator("compare", a, b, f"--max-drop={bad}").refused("max_drop")


@pytest.mark.parametrize(("flag", "words"), [("cost", "$0.1 a task to $0.12"), ("latency", "1 s a turn to 1.2 s")])
def test_cost_and_latency_have_limits(make_run, flag, words):
    a, b = make_run("a", "11", spending(0.1)), make_run("b", "11", spending(0.12, 1.2))
    assert evaluator("compare", a, b, f"--max-{flag}-increase", "20%").status == 0
    finished = evaluator("compare", a, b, f"--max-{flag}-increase", 19)
    assert (finished.status, words in finished.err) == (1, True)


@pytest.mark.parametrize("flag", ["--max-cost-increase", "--max-latency-increase"])
def test_an_unknown_figure_never_meets_its_limit(make_run, flag):
    def forget(episode, verdict):
        episode.turn_times = []

    known, unknown = make_run("known", "11", spending(0.1)), make_run("unknown", "11", forget)
    assert evaluator("compare", known, unknown, flag, 50).status == 1
    assert evaluator("compare", unknown, known, flag, 50).refused("no baseline", flag)


def test_costs_are_those_of_the_shared_tasks(make_run):
    a = make_run("a", "111", spending(lambda episode: 9.0 if episode.task_id == "2" else 1.0))
    sides = evaluator("compare", a, make_run("b", "11", spending(1.0)), "--common-tasks", "--json").json
    assert [(sides[side]["cost_per_task"], sides[side]["latency"]["turns"]) for side in "ab"] == [(1, 2), (1, 2)]


@pytest.mark.parametrize("flags", [["--fail-on-regression"], ["--max-drop", 100]])
@pytest.mark.parametrize("marks", ["1111E", "1111-", "EEEEE"])
def test_an_episode_without_a_verdict_on_either_side_keeps_the_gate_from_passing(make_run, marks, flags):
    whole, holed = make_run("whole", "11111"), make_run("holed", marks)
    for pair in ((whole, holed), (holed, whole)):
        finished = evaluator("compare", *pair, *flags, "--json")
        assert (finished.status, finished.json["gate"]["passed"]) == (3, False)
        assert "gate undecided" in finished.err


def test_a_self_check_or_a_run_that_mostly_crashed_is_no_baseline(make_run):
    def crash(episode, verdict):
        if not verdict.reward:
            episode.ending, verdict.cause = "agent_error", "crash"

    b = make_run("b", "111")
    assert gate(make_run("self", "111", agent="reference"), b).refused("no baseline", "self-check")
    assert gate(make_run("all", "000", crash), b).refused("no baseline", "every episode crashed")
    assert gate(make_run("most", "100", crash), b).refused("no baseline", "2 of its 3")
    assert evaluator("compare", "self", b).status == 0


@pytest.fixture
def make_batch(make_run):
    """Takes the marks of each run by its AGENT/DOMAIN."""

    def make(folder, runs):
        for name, marks in runs.items():
            agent, domain = name.split("/")
            path = Path(make_run(f"{folder}/{name}", marks, agent=f"llm:{agent}"), "run.json")
            header = json.loads(path.read_text())
            header["suite"]["domain"] = domain
            path.write_text(json.dumps(header))
        return folder

    return make


def test_batches_are_compared_like_with_like_and_a_gain_does_not_hide_a_loss(make_batch):
    good, bad = ["11"] * 4, ["00"] * 4
    old = make_batch("old", {"x/airline": good, "x/retail": bad, "y/airline": bad, "y/retail": good})
    new = make_batch("new", {"x/airline": bad, "x/retail": good, "y/airline": bad, "y/retail": good})
    finished = gate(old, new, "--json")
    found = {(each["a"]["path"], each["b"]["path"]): each["regressed"] for each in finished.json["comparisons"]}
    names = ["x/airline", "x/retail", "y/airline", "y/retail"]
    assert found == {(f"old/{name}", f"new/{name}"): name == "x/airline" for name in names}
    assert finished.status == 1
    assert "new/y/retail (B) against old/y/retail (A)" in gate(old, new).out
    for paths in ([old], sorted(Path(old).glob("*/*"))):
        among = evaluator("compare", *paths, "--json").json["comparisons"]
        assert [(each["b"]["path"], each["difference"]) for each in among] == [
            ("old/y/airline", -1),
            ("old/y/retail", 1),
        ]


def test_a_loss_that_is_spread_over_domains_trips_the_gate(make_batch):
    names = [f"x/{domain}" for domain in ("airline", "retail", "telecom", "banking")]
    old, new = make_batch("old", dict.fromkeys(names, "1111")), make_batch("new", dict.fromkeys(names, "1100"))
    finished = gate(old, new)
    assert (finished.status, "the 4 runs of llm:x are worse together" in finished.err) == (1, True)


def test_a_batch_cannot_pass_by_lacking_a_run(make_batch):
    old, new = make_batch("old", {"x/airline": "1", "x/retail": "1"}), make_batch("new", {"x/airline": "1"})
    assert gate(old, new).refused("old/x/retail", "--common-tasks")
    finished = gate(old, new, "--common-tasks")
    assert (finished.status, "old/x/retail has no run to be compared with" in finished.err) == (0, True)
    assert evaluator("compare", old).refused("nothing to compare")
