"""What the strict verdict may overlook in a to-do list, and the two official tasks that no agent can pass."""

from servers.core import Conventions
from servers.core.conventions import Erratum
from servers.core.generation.scenarios import user_action
from servers.core.task import Criteria


def _dismissing(criteria: Criteria) -> Criteria:
    dismiss = user_action("dismiss_notification", notification_id="notif_1")
    return criteria.model_copy(update={"actions": [*(criteria.actions or []), dismiss]})


CONVENTIONS = Conventions(
    unordered=("/users/*/tasks",),
    new_ids=("tasks",),
    identifying_tools=("get_users",),
    errata=(
        Erratum(
            "update_task_with_user_tools",
            ("5d47bac0e19d",),
            "an assertion wants the notification read, but the reference actions leave it unread",
            _dismissing,
        ),
        Erratum(
            "update_task_with_initialization_data",
            ("c73652d89ce4",),
            "the facts to state are sentences meant for a judge",
            lambda criteria: criteria.model_copy(update={"communicate_info": None}),
        ),
    ),
)
