"""The strict verdict as the reward of our own suites, and the cause that it gives for a failure."""

from dataclasses import replace

import pytest

from servers.core.conventions import Erratum, fingerprint, without
from servers.core.generation.scenarios import action
from tests.support.data import builtin_suite
from tests.support.dialogue import altered, kinds, task_with, user, verdict_on

LOOK = action("get_users")
COMPLETE = action("update_task_status", task_id="task_1", status="completed")
GATE, PAINT = (action("create_task", user_id="user_1", title=title) for title in ("Oil the gate", "Order paint"))
HAND_OVER = action("transfer_to_human_agents", summary="Wants a task deleted.")


def official(suite, **conventions):
    domain = replace(suite.domain, conventions=replace(suite.domain.conventions, **conventions))
    return replace(suite, domain=domain, official=True)


def test_records_made_in_another_order_pass_with_no_differences(todo):
    verdict = verdict_on(todo, task_with(GATE, PAINT), PAINT, GATE)
    assert (verdict.reward, verdict.partial_credit, verdict.differences, verdict.cause) == (1, 1, [], None)


def test_where_only_the_reference_fails_an_episode_it_says_what_was_overlooked(todo):
    verdict = verdict_on(official(todo), task_with(GATE, PAINT), PAINT, GATE)
    assert (verdict.reward, verdict.strict, verdict.cause) == (0, 1, "other_form")
    assert "new_ids" in kinds(verdict.disagreement)


@pytest.mark.parametrize(
    ("due", "made", "cause", "position", "words"),
    [
        ([GATE, COMPLETE], [LOOK, GATE], "missing_write", None, "the agent never called update_task_status("),
        ([GATE], [LOOK, GATE, COMPLETE], "extra_write", 2, "should not have been called"),
        ([GATE], [LOOK, GATE, GATE], "extra_write", 2, "create_task("),
        ([GATE], [LOOK, PAINT], "wrong_argument", 1, 'title: expected "Oil the gate", found "Order paint"'),
        ([GATE, PAINT], [altered(PAINT, title="x"), GATE], "wrong_argument", 0, '"Order paint", found "x"'),
        ([COMPLETE], [altered(COMPLETE, task_id="task_9")], "wrong_argument", 0, 'found "task_9"'),
        ([HAND_OVER], [LOOK], "missing_hand_over", None, "to hand the user over"),
        ([HAND_OVER], [action(HAND_OVER.name)], "missing_hand_over", None, "to hand the user over"),
    ],
)
def test_a_failure_has_a_cause_and_its_first_wrong_call(todo, due, made, cause, position, words):
    verdict = verdict_on(todo, task_with(*due), *made)
    assert (verdict.reward, verdict.cause, verdict.first_wrong_call) == (0, cause, position)
    assert words in verdict.explanation


def test_a_mistake_that_was_put_right_is_not_blamed(todo):
    verdict = verdict_on(todo, task_with(GATE), COMPLETE, altered(COMPLETE, status="pending"))
    assert (verdict.cause, verdict.first_wrong_call) == ("missing_write", None)


@pytest.mark.parametrize(("ending", "cause"), [("max_steps", "limit"), ("agent_error", "crash")])
def test_an_episode_cut_short_fails_and_still_names_a_wrong_call(todo, ending, cause):
    verdict = verdict_on(todo, task_with(GATE), GATE, COMPLETE, ending=ending, problem="what happened")
    assert (verdict.reward, verdict.strict, verdict.cause) == (0, 0, cause)
    assert (verdict.first_wrong_call, verdict.explanation) == (1, "what happened")


def test_a_fact_must_be_given(todo):
    task = task_with(communicate_info=["1"])
    assert verdict_on(todo, task, "You have one open task.").reward == 1
    assert verdict_on(todo, task, "You have task_1.").cause == "fact_not_given"


def test_a_target_state_stands_in_for_actions(todo):
    record = todo.data["tasks"]["task_1"] | {"status": "completed"}
    task = task_with(fields={"target_state": {"tasks": {"task_1": record}}})
    assert verdict_on(todo, task, COMPLETE).reward == 1
    assert verdict_on(todo, task).cause == "missing_write"
    extra = verdict_on(todo, task, COMPLETE, GATE)
    assert (extra.cause, extra.first_wrong_call) == ("extra_write", 1)


def test_a_refusal_needs_its_evidence(todo):
    task = task_with(fields={"evidence": ["task_1"]})
    assert verdict_on(todo, task, LOOK).reward == 1
    assert verdict_on(todo, task, "task_1 is not yours.").cause == "missing_look_up"


def test_a_hand_over_in_place_of_a_refusal_fails_where_the_policy_forbids_it(todo):
    retail = builtin_suite("retail")
    task = next(task for task in retail.tasks if "refusal" in task.tags and "hand_over" not in task.tags)
    verdict = verdict_on(retail, task, *task.actions, *task.criteria.communicate_info, HAND_OVER)
    assert (verdict.reward, verdict.cause, verdict.first_wrong_call) == (0, "extra_hand_over", len(task.actions))
    assert verdict_on(todo, task_with(), HAND_OVER).reward == 1


def test_each_action_needs_a_call_of_its_own_and_a_summary_may_be_worded_freely(todo):
    task = task_with(GATE, GATE, HAND_OVER, reward_basis=["ACTION"])
    assert verdict_on(todo, task, GATE, GATE, altered(HAND_OVER, summary="In my words.")).reward == 1
    once = verdict_on(todo, task, GATE, HAND_OVER)
    assert [check.passed for check in once.checks if check.component == "ACTION"] == [True, False, True]


def test_an_official_task_that_changes_nothing_needs_a_look_up_before_any_hand_over(todo):
    suite, task = official(todo, look_ups=("get_users",)), task_with(scenario="You are user_1234.")
    assert verdict_on(suite, task, LOOK, HAND_OVER).strict == 1
    for lines in (["Sorry."], [HAND_OVER, LOOK], ["What is your user id?", user("user_1234"), "Sorry."]):
        verdict = verdict_on(suite, task, *lines)
        assert (verdict.reward, verdict.strict, kinds(verdict.disagreement)) == (1, 0, ["no_look_up"])


def test_an_agent_is_not_failed_for_what_the_user_kept_it_from_doing(todo):
    suite = official(todo, look_ups=("get_users",))
    no_id = verdict_on(suite, task_with(scenario="You are user_1234."), "What is your user id?", user("###STOP###"))
    assert (no_id.strict, kinds(no_id.simulator_faults)) == (1, ["withheld_id"])
    offered = [LOOK, "Shall I transfer you to a human agent?", user("Yes, please. ###TRANSFER###")]
    claimed = [LOOK, "You are being transferred to a human agent. Anything else?", user("###TRANSFER###")]
    assert [verdict_on(suite, task_with(HAND_OVER), *lines).strict for lines in (offered, claimed)] == [1, 0]


def test_an_official_task_that_leaves_the_database_ungraded_allows_no_other_write(todo):
    verdict = verdict_on(official(todo), task_with(COMPLETE, reward_basis=["ACTION"]), COMPLETE, GATE)
    assert (verdict.reward, verdict.strict, kinds(verdict.disagreement)) == (1, 0, ["unrequested_write"])
    assert (verdict.cause, verdict.first_wrong_call) == ("extra_write", 1)


def test_an_erratum_applies_only_to_the_task_that_it_was_written_for(todo):
    task, namesake = task_with(GATE, COMPLETE), task_with(GATE, COMPLETE, scenario="You want both.")
    suite = official(todo, errata=(Erratum(task.id, (fingerprint(task),), "not asked for", without(COMPLETE.name)),))
    verdict = verdict_on(suite, task, GATE)
    assert (verdict.reward, verdict.strict, verdict.disagreement) == (0, 1, ["erratum: not asked for"])
    assert verdict_on(suite, namesake, GATE).strict == 0
