import json

import pytest

from servers.core import World
from tests.support.data import builtin_suite
from tests.support.play import play


@pytest.fixture
def world():
    return World(builtin_suite("mock"))


def test_a_new_task_is_pending_and_joins_its_users_list(world):
    call = world.call("agent", "create_task", {"user_id": "user_1", "title": "Sweep"})
    assert json.loads(call.output) == {"task_id": "task_2", "title": "Sweep", "description": None, "status": "pending"}
    assert json.loads(world.call("agent", "get_users").output)[0]["tasks"] == ["task_1", "task_2"]


def test_a_status_change_touches_one_field(world):
    call = world.call("agent", "update_task_status", {"task_id": "task_1", "status": "completed"})
    assert [(c.path, c.before, c.after) for c in call.changes] == [("/tasks/task_1/status", "pending", "completed")]


@pytest.mark.parametrize(
    ("by", "tool", "args", "message"),
    [
        ("agent", "create_task", {"user_id": "nobody", "title": "x"}, "User nobody not found"),
        ("agent", "update_task_status", {"task_id": "task_9", "status": "pending"}, "Task task_9 not found"),
        ("agent", "update_task_status", {"task_id": "task_1", "status": "lost"}, "Invalid argument status"),
        ("user", "dismiss_notification", {"notification_id": "n"}, "Notification n not found"),
    ],
)
def test_a_refused_call_says_why_and_changes_nothing(world, by, tool, args, message):
    call = world.call(by, tool, args)
    assert call.error
    assert message in call.output
    assert world.changes() == {}


def test_the_user_sees_and_dismisses_a_notification():
    suite = builtin_suite("mock")
    world, _ = play(suite, next(task for task in suite.tasks if "clear_notification" in task.tags))
    seen = next(call for call in world.calls if call.tool == "check_notifications")
    assert [entry["status"] for entry in json.loads(seen.output)] == ["unread"]
    assert [entry["status"] for entry in world["notifications"]] == ["read"]


def test_reference_actions_pass_every_builtin_task_and_doing_nothing_none():
    suite = builtin_suite("mock")
    assert [play(suite, task)[1].reward for task in suite.tasks] == [1] * 5
    assert [play(suite, task, [], [])[1].reward for task in suite.tasks] == [0] * 5
