"""What each party can do. A tool finds its records, refuses what is not allowed, changes them and answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from servers.core import World, conform, tool, transfer_to_human_agents
from servers.mock.records import Status, Todo


@tool("write")
def create_task(world: World, user_id: str, title: str, description: str | None = None) -> Todo:
    """Add a task to a user's list.

    Args:
        user_id: Whose task it is, such as 'user_1'.
        title: A short name for the task.
        description: More detail, if there is any.
    """
    user = world["users"].require(user_id, f"User {user_id} not found")
    task_id = f"task_{len(world['tasks']) + 1}"
    task = conform(Todo, {"task_id": task_id, "title": title, "description": description, "status": "pending"})
    world["tasks"][task_id] = task
    user["tasks"].append(task_id)
    return task


@tool("read")
def get_users(world: World) -> Sequence[Mapping[str, Any]]:
    """List all users, with the ids of their tasks."""
    return world["users"].all()


@tool("write")
def update_task_status(world: World, task_id: str, status: Status) -> Mapping[str, Any]:
    """Set the status of a task.

    Args:
        task_id: The task, such as 'task_1'.
        status: Its new status.
    """
    task = world["tasks"].require(task_id, f"Task {task_id} not found")
    task["status"] = status
    return task


@tool("read")
def check_notifications(world: World) -> Sequence[Mapping[str, Any]]:
    """See everything in your inbox, read or not."""
    return world["notifications"].all()


@tool("write")
def dismiss_notification(world: World, notification_id: str) -> str:
    """Mark a notification as read.

    Args:
        notification_id: The notification, such as 'notif_1'.
    """
    notification = world["notifications"].require(notification_id, f"Notification {notification_id} not found")
    notification["status"] = "read"
    return f"Notification {notification_id} dismissed"


AGENT_TOOLS = [create_task, get_users, update_task_status, transfer_to_human_agents]
USER_TOOLS = [check_notifications, dismiss_notification]
