"""A failure is put down to the party that caused it, with a reason that is true."""

from dataclasses import replace

import pytest

from client.participants.scripted.lines import NOT_UNDERSTOOD
from evaluator.formats import open_saved
from servers.core.generation.scenarios import action
from tests.support.data import builtin_suite, official_suite, shared
from tests.support.dialogue import agent, altered, kinds, task_with, user, verdict_on

LOOK = action("get_users")
COMPLETE = action("update_task_status", task_id="task_1", status="completed")
CREATE = action("create_task", user_id="user_1", title="Oil the gate")
HAND_OVER = action("transfer_to_human_agents", summary="Needs a person.")
ASK, WHICH, GONE = user("I have finished job AB123."), "Which task was it?", user("###OUT-OF-SCOPE###")
CUT_OFF = agent("Which task? Is it the").model_copy(update={"finish_reason": "length"})
AS_AGENT = user("Your order has been updated. Is there anything else I can help you with?")


@pytest.mark.parametrize(
    ("lines", "fault", "cause"),
    [
        (["Hello! How can I help?", ASK, WHICH, GONE], "left_early", "simulator_fault"),
        ([ASK, LOOK, "Please provide the title.", GONE, "Goodbye."], "left_early", "simulator_fault"),
        ([ASK, "What is your user id?", user("###STOP###")], "left_early", "simulator_fault"),
        ([user("Close my task. ###STOP###")], "left_early", "simulator_fault"),
        ([ASK, WHICH, AS_AGENT, "No, thanks.", user("###STOP###")], "spoke_as_agent", "simulator_fault"),
        ([user("Hello! How can I assist you today?"), "Hello."], "spoke_as_agent", "simulator_fault"),
        ([ASK, WHICH, user("Could you provide your user ID?"), "Pardon?"], "spoke_as_agent", "simulator_fault"),
        ([ASK, "Shall I close it?", user("Yes. ###STOP###")], "stopped_while_confirming", "simulator_fault"),
        ([ASK, "Anything else before I close it?", user("###STOP###")], "left_early", "simulator_fault"),
        ([ASK, WHICH, user(NOT_UNDERSTOOD)], "not_understood", "simulator_fault"),
        ([ASK, WHICH, user(NOT_UNDERSTOOD), CREATE], "not_understood", "simulator_fault"),
        ([ASK, LOOK, "Over to you.", user(NOT_UNDERSTOOD)], "not_understood", "simulator_fault"),
        # The user slipped, but the failure is the agent's.
        ([ASK, CREATE, WHICH, GONE], "left_early", "extra_write"),
        ([user("Hi."), "Your user id and job?", user("What job?"), "Bye.", GONE], "withheld_id", "missing_write"),
        ([ASK, "Shall I transfer you?", user("Yes. ###TRANSFER###")], "stopped_while_confirming", "missing_write"),
        # The user did nothing wrong.
        ([ASK, "Open the task in your browser.", user(NOT_UNDERSTOOD)], None, "missing_write"),
        ([ASK, LOOK, CUT_OFF, user(NOT_UNDERSTOOD)], None, "reply_ended_early"),
        ([ASK, CREATE, WHICH, user(NOT_UNDERSTOOD)], None, "extra_write"),
        ([ASK, "I cannot help. Is there anything else?", GONE], None, "missing_write"),
        ([*[ASK, WHICH] * 3, GONE], None, "missing_write"),
        ([ASK, "I cannot. Would you like a new task?", user("###STOP###")], None, "missing_write"),
        ([user('You keep saying "how can I help you". Would my email help you find it?')], None, "missing_write"),
    ],
)
def test_what_the_user_kept_the_agent_from_doing_is_the_simulators_fault(todo, lines, fault, cause):
    verdict = verdict_on(todo, task_with(COMPLETE, scenario="You finished job AB123."), *lines)
    assert (verdict.reward, verdict.cause, kinds(verdict.simulator_faults)) == (0, cause, [fault] if fault else [])
    assert verdict.explanation.startswith("the user ") == (cause == "simulator_fault")


def test_a_slip_that_the_conversation_got_over_decides_nothing(todo):
    verdict = verdict_on(todo, task_with(COMPLETE, CREATE), ASK, WHICH, AS_AGENT, COMPLETE)
    assert (verdict.cause, kinds(verdict.simulator_faults)[-1]) == ("missing_write", "spoke_as_agent")


def test_two_agents_who_talk_until_the_limit_are_the_simulators_fault(todo):
    lines = [ASK, *[WHICH, AS_AGENT] * 3]
    assert verdict_on(todo, task_with(COMPLETE), *lines, ending="max_steps").cause == "simulator_fault"
    assert verdict_on(todo, task_with(COMPLETE), *lines, ending="agent_error").cause == "crash"
    assert verdict_on(todo, task_with(COMPLETE), ASK, ending="user_error").cause == "simulator_fault"


def test_a_user_who_names_a_flight_and_leaves_at_the_first_question_is_to_blame():
    suite = official_suite("airline", "tau3", grading_only=True)
    verdict = verdict_on(suite, suite.task("5"), user("HAT045 is late!"), "May I have your user id?", GONE)
    assert (verdict.reward, verdict.cause, kinds(verdict.simulator_faults)) == (1, "simulator_fault", ["left_early"])


def test_the_reason_for_a_missing_look_up_says_what_was_done():
    retail = builtin_suite("retail")
    conventions = replace(retail.domain.conventions, look_ups=("get_user_details",), needless_hand_over_fails=False)
    suite = replace(retail, domain=replace(retail.domain, conventions=conventions), official=True)
    mine, other = list(suite.data["users"])[:2]
    details = action("get_user_details", user_id=mine)
    for lines, words in [
        ([], "never looked up with get_user_details"),
        ([action("list_all_product_types")], "list_all_product_types was called, but"),
        ([altered(details, user_id="nobody")], "failed"),
        ([altered(details, user_id=other)], "not about the user's case"),
        ([HAND_OVER, details], "only after the hand-over"),
    ]:
        assert words in verdict_on(suite, task_with(scenario=f"You are {mine}."), *lines).explanation


def test_a_call_that_was_due_is_not_said_to_be_forbidden(todo):
    verdict = verdict_on(todo, task_with(CREATE), CREATE, CREATE)
    assert verdict.explanation.endswith("was called more often than the task needs")


def test_a_call_that_was_made_is_not_said_to_be_missing(todo):
    verdict = verdict_on(todo, task_with(CREATE, CREATE), CREATE)
    assert verdict.explanation.endswith("but not when or as often as the task needs")


def test_real_conversations_get_true_reasons():
    def verdicts(name):
        run = open_saved(shared(f"recorded/{name}.json.gz"), str(shared("tau3")))
        return {episode.task_id: run.grade(episode) for episode, _ in run.episodes()}

    found = verdicts("odd/airline-whissle")
    assert found["27"].explanation.startswith("get_flight_status was called, but")
    assert [task for task, verdict in found.items() if verdict.cause == "simulator_fault"] == ["14"]
    assert not any("expected nothing" in (verdict.explanation or "") for verdict in found.values())
    assert "nonfree_baggages: expected 2, found 0" in verdicts("airline-claude-opus-4-6")["33"].explanation
