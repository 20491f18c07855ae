import json
from pathlib import Path

import pytest

from evaluator.run.judge import ATTEMPTS, read_judgements
from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.model_server import MODEL, model_server, says

CLAIMS = ["The agent was polite.", "The agent was brief."]


def answer(*verdicts, claims=CLAIMS):
    pairs = zip(claims, verdicts, strict=False)
    return json.dumps({"results": [{"expectedOutcome": c, "reasoning": "so", "metExpectation": v} for c, v in pairs]})


@pytest.mark.parametrize(
    "text",
    [
        answer(True, False),
        f"Here {{it}} is:\n```json\n{answer(True, False)}\n```",
        answer(False, True, claims=CLAIMS[::-1]),
        answer(True, False, claims=["polite", "brief"]),
    ],
)
def test_an_answer_is_read_bare_fenced_reordered_or_reworded(text):
    assert [(j.assertion, j.met) for j in read_judgements(text, CLAIMS)] == [(CLAIMS[0], True), (CLAIMS[1], False)]


@pytest.mark.parametrize(
    "text", ["", "{}", answer(True), answer(True, "maybe"), answer(True, True, claims=CLAIMS[:1] * 2)]
)
def test_an_incomplete_answer_is_no_answer(text):
    assert read_judgements(text, CLAIMS) is None


@pytest.fixture
def run():
    """Runs one task that has assertions, into the folder `run`."""
    task = builtin_suite("mock").tasks[0].model_dump(exclude_none=True)
    task["evaluation_criteria"] |= {"nl_assertions": CLAIMS, "reward_basis": ["DB", "NL_ASSERTION"]}
    Path("tasks.json").write_text(json.dumps([task]))
    return lambda *flags: evaluator(
        "run", "--server", "mock", "--suite", "tasks.json", "--out", "run", "--json", *flags
    )


def judged_by(server):
    return "--judge", MODEL, "--judge-llm-args", server.arguments


def reward(finished):
    return finished.json["episodes"][0]["reward"]


def test_answers_are_saved_so_that_grading_again_needs_no_model(run):
    with model_server(lambda request: says(answer(True, False))) as server:
        assert reward(run(*judged_by(server))) == 0
    assert reward(evaluator("grade", "run", "--json")) == 0
    assert reward(evaluator("grade", "run", "--judge", "none", "--json")) == 1


def test_a_judge_that_never_answers_in_full_is_an_error_and_a_resume_redoes_only_the_grading(run):
    replies = ["{}"]
    with model_server(lambda request: says(replies[-1])) as server:
        failed = run(*judged_by(server))
        assert (failed.status, reward(failed)) == (3, None)
        assert sum("expectedOutcomes" in str(request["messages"]) for request in server.requests) == ATTEMPTS
        assert reward(evaluator("grade", "run", "--json")) is None
        replies.append(answer(True, True))
        assert reward(run(*judged_by(server), "--resume")) == 1
    first, *_, second = (json.loads(line)["episode"] for line in Path("run/episodes.jsonl").read_text().splitlines())
    assert first["started"] == second["started"]


def test_without_a_judge_the_run_says_so_and_grade_can_add_one(run):
    unjudged = run()
    assert "--judge MODEL" in unjudged.err
    assert any("left out" in warning for warning in unjudged.json["warnings"])
    with model_server(lambda request: says(answer(False, False))) as server:
        assert reward(evaluator("grade", "run", *judged_by(server), "--json")) == 0
    assert reward(evaluator("grade", "run", "--json")) == 0
