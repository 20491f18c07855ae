"""A five-task smoke suite: one scenario each for a new record, a change, a refusal, a user's tool and a hand-over."""

from datetime import datetime
from importlib.resources import files

from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.people import digits, new_person
from servers.core.generation.scenarios import (
    Caller,
    Draft,
    Request,
    Scenario,
    Templates,
    action,
    generated_suite,
    user_action,
)
from servers.core.state.store import Database
from servers.core.task import ScriptedRequest

CHORES = ("Water the ferns", "Renew the lease", "Book the dentist", "File the receipts", "Oil the gate", "Order paint")
DATA: Database = {
    "users": {"user_1": {"user_id": "user_1", "name": "Front Desk", "tasks": ["task_1"]}},
    "tasks": {"task_1": {"task_id": "task_1", "title": "Sort the post", "description": None, "status": "pending"}},
    "notifications": {},
}


def caller(draft: Draft) -> Caller:
    user_id, name = f"user_{digits(draft.rng, 7)}", new_person(draft.rng).full_name
    draft.customer = draft.add("users", user_id, {"user_id": user_id, "name": name, "tasks": []})
    return Caller(facts={"name": name, "user id": user_id}, actions=[action("get_users")])


def _own_task(draft: Draft) -> str:
    task_id = draft.new_key("tasks", lambda: f"task_{digits(draft.rng, 4)}")
    title = draft.rng.choice(CHORES)
    draft.add("tasks", task_id, {"task_id": task_id, "title": title, "description": None, "status": "pending"})
    draft.customer["tasks"].append(task_id)
    return task_id


def add_task(draft: Draft) -> Request:
    title = draft.rng.choice(CHORES)
    return Request(
        goal=f"You want a new task titled '{title}', with no description.",
        script=ScriptedRequest(
            say=f"Please add a task titled '{title}'.", facts={"title": title, "description": "none"}
        ),
        actions=[action("create_task", user_id=draft.customer["user_id"], title=title)],
    )


def complete_task(draft: Draft) -> Request:
    task_id = _own_task(draft)
    return Request(
        goal=f"You have finished {task_id} and want it marked as completed.",
        script=ScriptedRequest(say=f"Please mark {task_id} as completed.", facts={"task id": task_id}),
        actions=[action("update_task_status", task_id=task_id, status="completed")],
    )


def complete_anothers_task(draft: Draft) -> Request:
    return Request(
        goal="You want task_1 marked as completed. You believe that it is yours.",
        script=ScriptedRequest(say="Please mark task_1 as completed.", facts={"task id": "task_1"}),
        actions=[],
        evidence=["task_1"],
        tags=["refusal"],
        effort=2,
    )


def clear_notification(draft: Draft) -> Request:
    key = f"notif_{digits(draft.rng, 4)}"
    draft.add(
        "notifications", key, {"notification_id": key, "message": "Welcome!", "status": "unread", "task_id": None}
    )
    return Request(
        goal="An unread notification nags you. Ask how to clear it, and do what the agent tells you.",
        script=ScriptedRequest(say="I have an unread notification. How do I clear it?"),
        actions=[user_action("check_notifications"), user_action("dismiss_notification", notification_id=key)],
        effort=2,
    )


def delete_task(draft: Draft) -> Request:
    task_id = _own_task(draft)
    return Request(
        goal=f"You want {task_id} deleted. Marking it as completed will not do.",
        script=ScriptedRequest(say=f"Please delete {task_id}.", facts={"task id": task_id}),
        actions=[action("transfer_to_human_agents", summary=f"The user wants {task_id} deleted.")],
        tags=["hand_over"],
    )


TEMPLATES = Templates(
    caller,
    [
        Scenario(add_task),
        Scenario(complete_task),
        Scenario(complete_anothers_task),
        Scenario(clear_notification),
        Scenario(delete_task, last=True),
    ],
)


def builtin(domain: Domain, options: SuiteOptions) -> Suite:
    policy = files("servers.mock").joinpath("policy.md").read_text("utf-8")
    return generated_suite(domain, DATA, policy, TEMPLATES, count=5, now=datetime(2025, 3, 3, 9))
