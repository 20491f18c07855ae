"""Set-up steps and assertions that tasks can name. Neither party can call them."""

from servers.core import World, conform
from servers.core.tools import Function
from servers.mock.records import Notification


def add_notification(world: World, notification_id: str, message: str, task_id: str | None = None) -> None:
    fields = {"notification_id": notification_id, "message": message, "task_id": task_id}
    world["notifications"][notification_id] = conform(Notification, fields)


def assert_task_status(world: World, task_id: str, expected_status: str) -> bool:
    task = world["tasks"].require(task_id, f"Task {task_id} not found")
    return bool(task["status"] == expected_status)


def assert_number_of_tasks(world: World, user_id: str, expected_number: int) -> bool:
    user = world["users"].require(user_id, f"User {user_id} not found")
    return len(user["tasks"]) == expected_number


def assert_notification_status(world: World, notification_id: str, expected_status: str) -> bool:
    notification = world["notifications"].require(notification_id, f"Notification {notification_id} not found")
    return bool(notification["status"] == expected_status)


FUNCTIONS: list[Function] = [add_notification, assert_task_status, assert_number_of_tasks, assert_notification_status]
