"""What every domain's hard suite must do."""

import json

import pytest

from evaluator.audit import audit
from evaluator.catalog import OURS, find_domain
from servers.core import load_suite
from tests.support.cli import evaluator
from tests.support.play import play


@pytest.fixture(scope="module", params=[name for name in OURS if "hard" in find_domain(name).suites])
def suite(request):
    return load_suite(find_domain(request.param), "hard")


@pytest.mark.slow
def test_the_reference_actions_pass_and_doing_nothing_fails(suite):
    assert (suite.name, set(suite.splits)) == ("hard", {"train", "test"})
    assert len(suite.tasks) >= 50
    for task in suite.tasks:
        assert play(suite, task)[1].reward == 1, task.id
        assert play(suite, task, [], [])[1].reward == 0, task.id


def test_a_task_of_each_scenario_is_clean(suite):
    assert [finding for task in suite.tasks[: len(suite.templates.scenarios)] for finding in audit(suite, task)] == []


@pytest.mark.slow
@pytest.mark.parametrize("command", [("generate", "--count"), ("export", "--num-tasks")])
def test_a_file_of_hard_tasks_runs_over_the_hard_suite(suite, command, tmp_path):
    file, (verb, count) = tmp_path / "tasks.jsonl", command
    evaluator("tasks", verb, "--server", suite.domain.name, "--suite", "hard", count, 2, "--out", file)
    loaded = load_suite(suite.domain, str(file))
    assert (loaded.policy, loaded.documents, loaded.data_hash) == (suite.policy, suite.documents, suite.data_hash)
    assert [play(loaded, task)[1].reward for task in loaded.tasks] == [1, 1]


def test_a_run_of_a_file_of_hard_tasks_is_graded_again_without_the_file(tmp_path):
    file, run = tmp_path / "tasks.jsonl", tmp_path / "run"
    evaluator("tasks", "generate", "--server", "retail", "--suite", "hard", "--count", 1, "--out", file)
    assert evaluator("run", "--server", "retail", "--suite", file, "--out", run).status == 0
    file.unlink()
    assert evaluator("grade", run).status == 0


@pytest.mark.parametrize(("names", "words"), [([None, "hard"], "the same one"), (["herd"], "hard")])
def test_a_file_must_name_one_suite_that_exists(names, words, tmp_path):
    tasks = [{"task_id": n, "instruction": "Hello.", "actions": [], "suite": name} for n, name in enumerate(names)]
    (file := tmp_path / "tasks.json").write_text(json.dumps(tasks))
    assert evaluator("tasks", "--server", "retail", "--suite", file).refused("tasks.json", words)
