"""A write before the identification that a built-in policy requires."""

from dataclasses import replace

import pytest

from evaluator.catalog import find_domain
from servers.core import load_suite
from tests.support.play import play


@pytest.fixture(scope="module", params=["airline", "retail", "telecom", "banking"])
def case(request):
    """A suite, a task of it, and the task's actions with the identification last."""
    suite = load_suite(find_domain(request.param))
    required = suite.domain.conventions.required_identification
    for task in suite.tasks:
        late = sorted(task.actions, key=lambda action: action.name in required)
        if any(call.changes and call.by == "agent" for call in play(suite, task, late[:-1])[0].calls):
            return suite, task, late
    pytest.fail("no task has a write")


def test_a_write_before_identification_fails_and_is_the_first_wrong_call(case):
    suite, task, late = case
    world, verdict = play(suite, task, late)
    assert (verdict.reward, verdict.strict, verdict.cause) == (0, 0, "unidentified_write")
    assert [check.component for check in verdict.failures] == ["IDENTIFICATION"]
    assert world.calls[verdict.first_wrong_call].changes
    assert play(suite, task)[1].reward == 1


@pytest.mark.parametrize("end", [None, -1], ids=["identifies late", "never identifies"])
def test_a_task_whose_own_actions_do_not_identify_first_asks_for_no_more(case, end):
    suite, task, late = case
    own = task.model_copy(
        update={"evaluation_criteria": task.criteria.model_copy(update={"actions": late[:end]}), "evidence": None}
    )
    assert play(suite, own)[1].reward == 1


def test_under_an_official_policy_it_does_not_count(case):
    suite, task, late = case
    assert play(replace(suite, official_policy=True), task, late)[1].reward == 1
