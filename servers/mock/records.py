"""The records of a to-do list. The agent keeps tasks and users; the user has an inbox."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

Status = Literal["pending", "completed"]


class Todo(TypedDict):
    task_id: str
    title: str
    description: Annotated[str | None, Field(default=None)]
    status: Status


class User(TypedDict):
    user_id: str
    name: str
    tasks: list[str]


class Notification(TypedDict):
    notification_id: str
    message: str
    status: Annotated[Literal["unread", "read"], Field(default="unread")]
    task_id: Annotated[str | None, Field(default=None)]


TABLES = {"tasks": Todo, "users": User, "notifications": Notification}
