"""tau2-bench's five components and partial credit, on our own data."""

from dataclasses import replace

import pytest

from servers.core.episode import Judgement
from servers.core.generation.scenarios import action, user_action
from tests.support.dialogue import altered, task_with, verdict_on

COMPLETE = action("update_task_status", task_id="task_1", status="completed")
CREATE = action("create_task", user_id="user_1", title="Oil the gate")
IS_COMPLETED = {
    "env_type": "assistant",
    "func_name": "assert_task_status",
    "arguments": {"task_id": "task_1", "expected_status": "completed"},
}


@pytest.fixture
def official(todo):
    return replace(todo, official=True)


def test_the_database_must_equal_the_target_and_the_reason_names_the_field(official):
    assert verdict_on(official, task_with(COMPLETE), COMPLETE).reward == 1
    verdict = verdict_on(official, task_with(COMPLETE))
    assert [check.reason for check in verdict.failures] == [
        '/tasks/task_1/status: expected "completed", found "pending"'
    ]


def test_a_long_list_of_differences_is_cut_short(official):
    verdict = verdict_on(official, task_with(), COMPLETE, CREATE, CREATE)
    assert len(verdict.differences) == 5
    assert "/tasks/task_2: expected nothing, found {" in verdict.failures[0].reason
    assert verdict.failures[0].reason.endswith("\nand 2 more")


def test_no_actions_demand_an_unchanged_database_but_null_actions_demand_nothing(official):
    unchecked = task_with()
    unchecked.criteria.actions = None
    assert verdict_on(official, task_with(), COMPLETE).reward == 0
    assert verdict_on(official, unchecked, COMPLETE).reward == 1


def test_assertions_run_on_the_final_state_and_only_the_basis_counts(official):
    task = task_with(env_assertions=[IS_COMPLETED], reward_basis=["ENV_ASSERTION"])
    verdict = verdict_on(official, task, COMPLETE)
    assert verdict.reward == 1
    assert [(c.component, c.passed, c.counts) for c in verdict.checks] == [
        ("DB", False, False),
        ("ENV_ASSERTION", True, True),
    ]
    assert verdict_on(official, task).failures[0].reason.endswith("expected true, found false")


@pytest.mark.parametrize(
    ("made", "reward", "strict"),
    [
        (COMPLETE, 1, 1),
        (altered(COMPLETE, status="pending"), 0, 0),
        (action("update_task_status", task_id="task_1"), 1, 0),
        (user_action("update_task_status", **COMPLETE.arguments), 1, 0),
    ],
)
def test_the_reference_matches_an_action_by_a_call_that_failed_or_came_from_the_wrong_side(
    official, made, reward, strict
):
    verdict = verdict_on(official, task_with(COMPLETE, reward_basis=["ACTION"]), made)
    assert (verdict.reward, verdict.strict) == (reward, strict)


@pytest.mark.parametrize(
    ("fact", "said", "reward", "strict"),
    [
        ("1286", "That is $1,286.", 1, 1),
        ("4", "It is 2024.", 1, 0),
        ("4", "You have four.", 0, 1),
        ("1,286", "That is $1,286.", 0, 1),
        ("4", "You have 5.", 0, 0),
        ("1286", "The total is 1286.</think>Goodbye.", 1, 0),
        ("1286", "<think>The total is 1286.</think>Goodbye.", 1, 0),
        ("1286", "<think>Let me add it up.</think>That is $1,286.", 1, 1),
    ],
)
def test_the_reference_looks_for_a_fact_as_a_substring(official, fact, said, reward, strict):
    verdict = verdict_on(official, task_with(communicate_info=[fact]), said)
    assert (verdict.reward, verdict.strict) == (reward, strict)
    assert bool(verdict.disagreement) == (reward != strict)


def test_judged_assertions_count_and_those_left_unjudged_are_counted(official):
    task = task_with(nl_assertions=["The agent is polite."], reward_basis=["NL_ASSERTION"])
    failed = verdict_on(official, task, judgements=[Judgement(assertion="The agent is polite.", met=False)])
    assert (failed.reward, failed.strict, failed.cause) == (0, 0, "assertion_not_met")
    unjudged = verdict_on(official, task)
    assert (unjudged.reward, unjudged.unjudged) == (1, 1)


def test_partial_credit_is_the_share_of_moved_fields_that_came_out_right(official):
    task = task_with(COMPLETE, CREATE)
    credits = [verdict_on(official, task, *made).partial_credit for made in ([], [COMPLETE], [CREATE, COMPLETE])]
    assert credits == pytest.approx([0, 1 / 6, 1])
    assert verdict_on(official, task_with(COMPLETE), COMPLETE, CREATE).partial_credit == pytest.approx(1 / 6)
