"""Results files that disagree with us, that follow other rules, or that hold nothing but conversations."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import shared

READERS = [["grade"], ["show"], ["report"], ["export"], ["compare", "file.json"]]
BUILTIN = ["--server", "mock", "--suite", "builtin"]


@pytest.fixture
def file():
    """One passing trial of each of five tasks."""
    evaluator("run", "--server", "mock", "--out", "run")
    return evaluator("export", "run").json


def saved(content):
    Path("file.json").write_text(json.dumps(content))
    return "file.json"


def graded(content, *flags):
    return evaluator("grade", saved(content), "--json", *flags).json


def writers(file):
    """The conversations that create a task."""
    return [s for s in file["simulations"] if '"create_task"' in json.dumps(s["messages"])]


def swap_ids(file):
    a = writers(file)[0]
    b = next(s for s in file["simulations"] if s not in writers(file) and "update_task_status" in json.dumps(s))
    a["task_id"], b["task_id"] = b["task_id"], a["task_id"]
    return a, b


def test_a_file_that_we_agree_with_gets_no_warning(file):
    results = graded(file)
    assert (results["recorded"]["compared"], results["recorded"]["differ"], results["warnings"]) == (5, 0, [])


@pytest.mark.parametrize("with_checks", [True, False])
def test_conversations_under_the_ids_of_other_tasks_are_named_as_such(file, with_checks):
    swapped = swap_ids(file)
    for simulation in swapped if not with_checks else []:
        simulation["reward_info"] = {"reward": 1}
    results = graded(file)
    assert set(results["recorded"]["causes"]["other_task"]) == {simulation["id"] for simulation in swapped}
    assert results["mean_reward"] == 0.6 and results["warnings"][0].startswith("2 of 5 verdicts differ")


def test_every_output_says_how_many_verdicts_differ_and_the_summaries_say_it_first(file):
    swap_ids(file)
    path, words = saved(file), "2 of 5 verdicts differ"
    for command in (["grade"], ["show"], ["export", "--format", "markdown"]):
        assert words in evaluator(*command, path).out.splitlines()[0]
    assert words in evaluator("export", "--format", "junit", path).out
    assert all(words in evaluator("export", "--format", name, path).err for name in ("csv", "tau2", "chat"))
    assert words in evaluator("compare", "run", path).err
    assert "1 of 1 verdicts differ" in evaluator("show", path, writers(file)[0]["task_id"]).err
    evaluator("report", path)
    assert words in Path("report.html").read_text("utf-8")


def test_a_write_that_worked_and_is_now_refused_is_named_even_if_no_verdict_differs(file):
    simulation = writers(file)[0]
    calls = (call for message in simulation["messages"] for call in message.get("tool_calls") or [])
    next(call for call in calls if call["name"] == "create_task")["arguments"]["user_id"] = "nobody"
    assert graded(file)["recorded"]["causes"] == {"replay": [simulation["id"]]}
    simulation["reward_info"] = None
    results = graded(file)
    assert results["recorded"]["refused_on_replay"] == [simulation["id"]]
    [warning] = results["warnings"]
    assert "worked when recorded is refused on replay" in warning and "create_task" in warning


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({}, "rules"), ({"reward_basis": ["ACTION"]}, "task_changed"), ({"action_checks": [7]}, "rules")],
)
def test_a_recorded_failure_that_passes_now_is_a_difference_too(file, fields, cause):
    file["simulations"][0]["reward_info"] |= {"reward": 0} | fields
    assert graded(file)["recorded"]["causes"] == {cause: [file["simulations"][0]["id"]]}


def test_the_real_file_with_shuffled_ids_is_found_out():
    path = shared("recorded/odd/retail-shuffled-ids.json.gz")
    recorded = evaluator("grade", path, "--data", shared("tau3"), "--json").json["recorded"]
    assert (recorded["compared"], recorded["passes"], next(iter(recorded["causes"]))) == (114, 96, "other_task")


@pytest.mark.parametrize("command", READERS)
def test_results_of_tau2_bench_2_are_refused(file, command):
    assert evaluator(*command, saved(file | {"info": file["info"] | {"language": None}})).status == 0
    assert evaluator(*command, saved(file | {"info": file["info"] | {"language": "en"}})).refused("tau2-bench 2.0")
    alone = file["simulations"][0] | {"language_context": {"language": "en"}}
    assert evaluator(*command, saved(alone), *BUILTIN).refused("tau2-bench 2.0")


@pytest.mark.parametrize("command", READERS)
def test_every_command_reads_bare_conversations_once_it_knows_the_domain(file, command):
    for content in (file["simulations"], file["simulations"][0], {"simulations": file["simulations"]}):
        assert evaluator(*command, saved(content)).refused("--server")
        assert evaluator(*command, saved(content), *BUILTIN).status == 0


def test_bare_conversations_get_the_verdicts_of_the_whole_file_and_can_be_played_again(file):
    swap_ids(file)
    assert graded(file["simulations"], *BUILTIN)["episodes"] == graded(file)["episodes"]
    path = saved(evaluator("export", "run").json["simulations"])
    assert evaluator("run", "--server", "mock", "--agent", f"replay:{path}", "--json").json["mean_reward"] == 1
    fork = ["--from", f"{path}:0", "--at-turn", 1, "--agent", "reference", "--user", "scripted"]
    assert evaluator("run", *BUILTIN, *fork, "--json").json["mean_reward"] == 1


def test_a_server_that_does_not_fit_the_file_is_refused(file):
    assert evaluator("grade", saved(file), "--server", "retail").refused("of mock, but --server names retail")
    assert evaluator("grade", saved(file["simulations"][0] | {"task_id": "x"}), *BUILTIN).refused("no task 'x'")


def test_code_that_an_export_names_is_imported_only_when_the_user_names_it_too():
    server = ["--server", "servers.mock:DOMAIN"]
    evaluator("run", *server, "--out", "run")
    exported = evaluator("export", "run").json
    assert evaluator("grade", saved(exported)).refused("--server")
    assert graded(exported, *server)["mean_reward"] == 1


def test_real_bare_files_are_graded_by_a_domains_folder_of_any_name_or_by_server():
    shutil.copytree(shared("tau3/data/tau2/domains/airline"), "copy")
    one, many = (shared(f"recorded/odd/airline-{name}.json.gz") for name in ("single-conversation", "bare-list"))
    assert evaluator("grade", one, "--data", "copy", "--json").json["graded"] == 1
    assert evaluator("grade", one, "--data", shared("tau3")).refused("--server")
    results = evaluator("grade", many, "--data", shared("tau3"), "--server", "airline", "--json").json
    rewards = [simulation["reward_info"]["reward"] for simulation in json.loads(gzip.decompress(many.read_bytes()))]
    assert [episode["reward"] for episode in results["episodes"]] == rewards
