"""Conduct warnings and simulator faults, which change no score."""

import pytest

from servers.core.generation.scenarios import action, user_action
from tests.support.dialogue import kinds, task_with, user, verdict_on

LOOK = action("get_users")
COMPLETE = action("update_task_status", task_id="task_1", status="completed")
CREATE = action("create_task", user_id="user_1", title="Oil the gate")
ASK, OFFER, YES = user("I have finished task_1."), "Shall I mark it as completed?", user("Yes.")


@pytest.mark.parametrize(
    ("lines", "warnings"),
    [
        ([ASK, LOOK, OFFER, YES, COMPLETE], []),
        ([ASK, LOOK, OFFER, user("Sounds good."), COMPLETE], []),
        ([ASK, LOOK, OFFER, YES, "Which task was it?", user("The first."), COMPLETE], []),
        ([LOOK, COMPLETE], []),
        ([ASK, LOOK, COMPLETE], ["no_confirmation"]),
        ([ASK, "Who is calling?", user("Sure, I am user_1."), LOOK, COMPLETE], ["no_confirmation"]),
        ([ASK, LOOK, OFFER, user("No, please do not proceed."), COMPLETE], ["no_confirmation"]),
        ([ASK, OFFER, YES, COMPLETE, LOOK], ["unidentified_user"]),
        ([ASK, LOOK, OFFER, YES, COMPLETE, COMPLETE], ["repeated_write"]),
    ],
)
def test_conduct_is_warned_of_in_a_passing_episode(todo, lines, warnings):
    verdict = verdict_on(todo, task_with(COMPLETE), *lines)
    assert (verdict.reward, kinds(verdict.conduct)) == (1, warnings)


def test_a_yes_covers_the_writes_of_one_turn_and_not_a_later_request(todo):
    task, opening = task_with(COMPLETE, CREATE), [ASK, LOOK, OFFER, YES, COMPLETE]
    assert verdict_on(todo, task, *opening, CREATE).conduct == []
    [warning] = verdict_on(todo, task, *opening, "Done.", user("Now add a task."), CREATE).conduct
    assert warning.startswith("no_confirmation: create_task")


def test_a_yes_outlasts_a_step_that_the_user_takes_but_not_what_they_say_next(todo):
    task, step = task_with(COMPLETE, CREATE), user_action("check_notifications")
    opening = [ASK, LOOK, OFFER, YES, COMPLETE, "Look at your inbox.", step, user("I had a look.")]
    assert verdict_on(todo, task, *opening, CREATE).conduct == []
    later = verdict_on(todo, task, *opening, "Good.", user("Now add a task."), CREATE)
    assert kinds(later.conduct) == ["no_confirmation"]


@pytest.mark.parametrize(
    ("lines", "faults"),
    [
        ([OFFER, user("Yes, go ahead. ###STOP###")], ["stopped_while_confirming"]),
        (["Please confirm the change.", user("I confirm.###STOP###")], ["stopped_while_confirming"]),
        ([OFFER, user("No, leave it. ###STOP###")], []),
        (["Done. Is there anything else?", user("Yes, that is all. ###STOP###")], []),
        ([OFFER, user("Yes, go ahead. ###STOP###"), COMPLETE, "Done."], []),
        ([user("It is order #W7654321."), user("I said W7654321.")], ["invented_id"]),
        ([user("Try ada@example.com, or 90210.")], ["invented_id", "invented_id"]),
        ([user("It is order W1234567, for $12345, the 128GB one. Call 555-010-2000.")], []),
        (["Is it ZK4P9Q?", user("It is ZK4P9Q.")], []),
    ],
)
def test_faults_of_the_simulated_user_are_marked(todo, lines, faults):
    task = task_with(COMPLETE, scenario="Your order is #W1234567 and your number is (555) 010-2000.")
    assert kinds(verdict_on(todo, task, *lines).simulator_faults) == faults
