"""`evaluator tasks export --from` on our own domains."""

import pytest

from tests.support.cli import evaluator


@pytest.mark.parametrize("server", ["mock", "retail"])
def test_a_conversation_becomes_a_task_that_only_the_same_outcome_passes(server):
    first = evaluator("tasks", "--server", server, "--json").json["tasks"][0]["id"]
    evaluator("run", "--server", server, "--agent", "reference", "--task-ids", first, "--out", "run")
    assert evaluator("tasks", "export", "--from", f"run:{first}", "--out", "new.yaml").status == 0
    for agent, status in (("reference", 0), ("noop", 1)):
        flags = ["--suite", "new.yaml", "--agent", agent, "--fail-under", 1]
        assert evaluator("run", "--server", server, *flags).status == status


def test_an_episode_that_was_cut_short_is_refused():
    evaluator("run", "--server", "mock", "--agent", "reference", "--num-tasks", 1, "--max-steps", 1, "--out", "run")
    first = evaluator("tasks", "--server", "mock", "--json").json["tasks"][0]["id"]
    assert evaluator("tasks", "export", "--from", f"run:{first}", "--out", "new.yaml").refused("ended with max_steps")
    assert evaluator("tasks", "--from", f"run:{first}").refused("goes with `tasks export`")
    assert evaluator("tasks").refused("--server")
