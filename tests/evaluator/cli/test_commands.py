import gzip
import json
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import shared

SCORES = ("id", "task_id", "trial", "reward", "strict", "partial_credit", "ending")


def scores(results):
    return [{name: episode[name] for name in SCORES} for episode in results["episodes"]]


def passes(*arguments):
    results = evaluator("run", *arguments, "--json").json
    assert results["graded"] == results["planned"]
    return sum(episode["reward"] for episode in results["episodes"]), results["planned"]


@pytest.mark.parametrize(
    ("server", "count"), [("airline", 50), ("retail", 115), ("telecom", 50), ("banking", 70), ("mock", 5)]
)
@pytest.mark.slow
def test_reference_passes_every_builtin_task_and_noop_none(server, count):
    assert passes("--server", server) == (count, count)
    assert passes("--server", server, "--agent", "noop") == (0, count)


@pytest.mark.parametrize(
    ("server", "count", "vacuous"),
    [("airline", 50, 23), ("retail", 114, 11), ("telecom", 114, 0), ("banking_knowledge", 97, 0)],
)
def test_reference_passes_every_official_task_and_noop_the_vacuous_ones(server, count, vacuous):
    assert passes("--domain", server, "--data", shared("tau3")) == (count, count)
    assert passes("--domain", server, "--data", shared("tau3"), "--agent", "noop") == (vacuous, count)


def test_the_summary_labels_a_self_check_and_shows_what_a_failure_expected_and_found():
    assert "self-check" in evaluator("run", "--server", "mock").out
    out = evaluator("run", "--server", "mock", "--agent", "noop").out
    assert '/status: expected "completed", found "pending"' in out


@pytest.fixture
def exported():
    """A run of two trials, and its export."""
    results = evaluator("run", "--server", "mock", "--num-trials", 2, "--out", "run", "--json").json
    return results, evaluator("export", "run", "--format", "tau2").json


def test_a_run_folder_and_its_export_in_every_layout_grade_as_the_run_did(exported):
    results, file = exported
    Path("plain.json").write_text(json.dumps(file))
    Path("zipped.json.gz").write_bytes(gzip.compress(json.dumps(file).encode("utf-16")))
    Path("split/simulations").mkdir(parents=True)
    for n, simulation in enumerate(file.pop("simulations")):
        Path(f"split/simulations/{n}.json").write_text(json.dumps(simulation))
    Path("split/results.json").write_text(json.dumps(file))
    for path in ("run", "plain.json", "zipped.json.gz", "split", "split/results.json"):
        graded = evaluator("grade", path, "--json").json
        assert (scores(graded), graded["pass_hat_k"]) == (scores(results), {"1": 1, "2": 1})


def test_a_regrade_goes_by_the_calls_and_not_by_the_recorded_reward(exported):
    _, file = exported
    file["simulations"][0]["messages"] = []
    Path("file.json").write_text(json.dumps(file))
    assert evaluator("grade", "file.json", "--json").json["pass_hat_k"] == {"1": 0.9, "2": 0.8}


def test_broken_conversations_are_named_and_the_sound_ones_still_graded(exported):
    _, file = exported
    first, second, third = file["simulations"][:3]
    first["messages"] = [message for message in first["messages"] if message["role"] != "tool"]
    second["messages"][0]["role"] = "robot"
    third["task_id"] = "gone"
    file["simulations"][3] = None
    Path("file.json").write_text(json.dumps(file))
    graded = evaluator("grade", "file.json", "--json")
    assert (graded.status, graded.json["graded"], graded.json["errors"]) == (3, 6, 4)
    reasons = [episode["reason"] for episode in graded.json["episodes"]]
    for reason, cause in zip(reasons, ["not followed by its result", "messages.0.role", "gone"], strict=False):
        assert cause in reason


def test_a_results_file_for_an_unknown_domain_is_refused(exported):
    _, file = exported
    file["info"] |= {"tau_mcp": None, "environment_info": {"domain_name": "hotel"}}
    Path("file.json").write_text(json.dumps(file))
    assert evaluator("grade", "file.json").refused("file.json", "hotel")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run --server retial", ["retial", "retail"]),
        ("run --server airline --task-ids 500", ["500", "nearest"]),
        ("run --server mock --task-split-name tset", ["tset", "test"]),
        ("run --server mock --suite tau9", ["tau9"]),
        ("run --server mock --agent nope", ["nope", "noop"]),
        ("run --server mock --agent llm:", ["llm:MODEL"]),
        pytest.param("run --server mock --agent llm:no-such-model", ["no-such-model"], marks=pytest.mark.slow),
        ("run --server mock --agent replay:missing.json", ["missing.json"]),
        ("run --server mock --data missing", ["missing", "does not exist"]),
        ("run --server mock --data .", ["not a checkout"]),
        ("run --server mock --num-trials 0", ["--num-trials"]),
        ("run --server mock --timeout -1", ["timeout"]),
        ("run --server mock --agent-llm-args [", ["--agent-llm-args"]),
        ("run --server mock --resume", ["--out"]),
        ("run --server airline --solo", ["solo"]),
        ("run --server airline --retrieval-config bm25", ["variants"]),
        ("serve --server airline --side user", ["no tools for the user"]),
        ("serve --server mock --http 99999", ["99999"]),
        ("grade missing.json", ["missing.json"]),
        ("grade .", ["holds no run"]),
    ],
)
def test_bad_input_gets_one_line_and_status_2_and_leaves_nothing(arguments, words, tmp_path):
    finished = evaluator(*arguments.split())
    assert finished.refused(*words), finished
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("content", ["", "{", "[]", "{}", '{"info": 1, "tasks": []}', '[{"traj": 1}]'])
def test_a_file_that_holds_no_results_is_refused_by_name(content):
    Path("odd.json").write_text(content)
    assert evaluator("grade", "odd.json").refused("odd.json")
