"""Results files as other tools, and people, leave them."""

import json
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import shared

NAN = float("nan")


@pytest.fixture
def file():
    """Two passing trials of each of five tasks, without the notes that only our own exports have."""
    evaluator("run", "--server", "mock", "--num-trials", 2, "--out", "run")
    exported = evaluator("export", "run").json
    for simulation in exported["simulations"]:
        del simulation["info"]
    return exported


def graded(file, *flags):
    Path("file.json").write_text(json.dumps(file))
    return evaluator("grade", "file.json", "--json", *flags)


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def messages(file):
    return [message for simulation in file["simulations"] for message in simulation["messages"]]


def calls(file):
    return [call for message in messages(file) for call in message.get("tool_calls") or []]


@pytest.mark.parametrize(
    "fields",
    [
        {"id": None, "trial": None},
        {"agent_cost": NAN, "user_cost": float("inf"), "duration": NAN},
        {"start_time": "yesterday", "duration": 1e300},
        {"start_time": 1700000000, "agent_cost": "n/a", "reward_info": None},
    ],
)
def test_fields_that_no_verdict_depends_on_may_be_missing_or_senseless(file, fields):
    for simulation in file["simulations"]:
        simulation |= fields
    results = strict_json(graded(file).out)
    assert results["pass_hat_k"] == {"1": 1, "2": 1}
    assert [(e["id"], e["trial"]) for e in results["episodes"]] == [(f"{n % 5}.{n // 5}", n // 5) for n in range(10)]
    assert results["cost_per_task"] == (None if "agent_cost" in fields else 0)
    assert len(strict_json(evaluator("export", "file.json").out)["simulations"]) == 10


def test_a_null_reads_like_a_field_that_is_left_out(file):
    file["info"] |= {"num_trials": None, "user_info": None}
    for part in messages(file) + calls(file):
        part |= {"id": None, "error": None, "requestor": None}
    assert graded(file).json["pass_hat_k"] == {"1": 1, "2": 1}


def test_a_finished_conversation_without_its_messages_is_an_error_and_not_an_agent_that_did_nothing(file):
    file["simulations"][0]["messages"] = None
    file["simulations"][1] |= {"messages": None, "termination_reason": "timeout"}
    first, second = graded(file).json["episodes"][:2]
    assert (first["reward"], first["reason"], second["reward"]) == (
        None,
        "broken conversation: it has no 'messages'",
        0,
    )


def test_nan_in_a_calls_arguments_is_not_printed_as_json(file):
    calls(file)[0]["arguments"]["x"] = NAN
    graded(file)
    assert (
        strict_json(evaluator("show", "file.json", "0", "--json").out)["episodes"][0]["calls"][0]["args"]["x"] is None
    )


@pytest.mark.parametrize(
    ("kept", "warnings"),
    [(range(10), []), (range(3), ["only 3 of the 10"]), ([*range(10), 0], ["used again by 1 of 11"])],
)
def test_missing_and_doubled_conversations_get_a_warning(file, kept, warnings):
    file["simulations"] = [file["simulations"][n] for n in kept]
    found = graded(file).json["warnings"]
    assert all(words in warning for words, warning in zip(warnings, found, strict=True))


@pytest.mark.parametrize("command", ["grade", "show", "report", "export"])
def test_every_command_refuses_a_file_with_no_conversation_or_impossible_settings(file, command):
    graded(file | {"simulations": []})
    assert evaluator(command, "file.json").refused("no conversations")
    graded(file | {"info": file["info"] | {"num_trials": 10**9}})
    assert evaluator(command, "file.json").refused("num_trials")


def test_a_trajectory_file_needs_neither_its_tasks_nor_trial_numbers():
    entries = json.loads(shared("tau1/historical_trajectories/gpt-4o-airline.json").read_text("utf-8"))
    entries = [entry for entry in entries if entry["task_id"] < 2]
    bare = [{"task_id": entry["task_id"], "traj": entry["traj"]} for entry in entries]
    episodes = graded(bare, "--data", shared("tau1")).json["episodes"]
    assert [(e["trial"], e["reward"]) for e in episodes] == [(entry["trial"], entry["reward"]) for entry in entries]


def test_the_export_of_an_unfinished_run_does_not_pass_the_gate(file):
    del file["simulations"][2:]
    ours = graded(file, "--fail-under", 0.9)
    assert (ours.status, ours.json["planned"], ours.json["bounds"]) == (1, 10, [0.2, 1])
    del file["info"]["tau_mcp_planned"]
    assert graded(file, "--fail-under", 0.9).json["planned"] == 2


def test_a_null_for_a_conversation_is_named_as_broken(file):
    file["simulations"][0] = None
    [reason] = [episode["reason"] for episode in graded(file).json["episodes"] if episode["reward"] is None]
    assert reason == "broken conversation: expected an object, found null"


def test_a_start_at_the_end_of_time_can_be_exported(file):
    file["simulations"][0] |= {"start_time": "9999-12-31T23:59:59", "duration": 5}
    Path("file.json").write_text(json.dumps(file))
    assert len(evaluator("export", "file.json").json["simulations"]) == 10
