import json
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.official_runs import official_run


def export(path, **submission):
    return evaluator("export", path, "--format", "leaderboard", "--submission", submission)


def submitted(finished):
    return json.loads(Path(finished.out.strip(), "submission.json").read_text())


def test_all_that_is_missing_is_said_at_once_and_nothing_is_written(make_run):
    finished = export(make_run("run", "1E", agent="reference"))
    assert finished.refused("self-check", "--user-llm", "1 of 2 episodes without a verdict", "--suite tau3")
    assert not Path("leaderboard").exists()


def test_a_submitter_cannot_set_the_scores_or_the_type(make_run):
    run = make_run("run", "1")
    assert export(run, submission_type="standard").refused("--submission", "submission_type")
    assert evaluator("export", run, "--submission", {}).refused("--format leaderboard")


def test_a_model_with_the_official_wording_is_standard_and_its_address_stays_private():
    run = official_run("run", agent_llm_args={"api_base": "http://inside.example", "top_p": 0.5})
    finished = export(run, submitting_organization="Acme Inc.", contact_info={"email": "team@example.com"})
    submission, folder = submitted(finished), Path(finished.out.strip())
    assert folder == Path(f"leaderboard/openai-gpt-4-1_acme-inc_{submission['submission_date']}")
    assert (submission["submission_type"], submission["methodology"]["verification"]["modified_prompts"]) == (
        "standard",
        False,
    )
    assert submission["results"]["airline"]["pass_4"] == pytest.approx(
        100 * evaluator("show", run, "--json").json["pass_hat_k"]["4"]
    )
    assert "before you submit, give model_organization with" in finished.err
    info = json.loads((folder / "trajectories/airline.json").read_text())["info"]
    assert info["agent_info"]["llm_args"] == {"temperature": 0, "top_p": 0.5}
    assert submitted(export(run, custom=True))["submission_type"] == "custom"


@pytest.mark.parametrize(
    ("change", "words", "modified"),
    [
        ({"wording": "partly official"}, "not all official", True),
        ({"agent": "cmd:python agent.py"}, "not a model in the standard loop", True),
        ({"max_steps": 500}, "max_steps was set to 500", False),
    ],
)
def test_a_departure_makes_the_entry_custom_and_is_disclosed(change, words, modified):
    finished = export(official_run("run", trials=1, **change))
    submission = submitted(finished)
    assert submission["submission_type"] == "custom"
    assert words in submission["methodology"]["notes"]
    assert submission["methodology"]["verification"]["modified_prompts"] is modified
    assert submission["results"]["airline"]["pass_2"] is None
    assert "prefers 4 trials" in finished.err
    assert "references" in finished.err


def test_tasks_judgements_and_settings_are_checked_over_a_batch():
    official_run("batch/one", trials=1, tasks=48, unjudged=1)
    official_run("batch/two", trials=1, agent_llm_args={"temperature": 1})
    words = "lacks 2 of the 50 tasks", "no judge has checked", "2 runs of airline", "differ in the agent's arguments"
    assert export("batch").refused(*words)
