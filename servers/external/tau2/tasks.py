"""An installation's tasks, which a fork may have given other fields and reward types than ours."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args

from pydantic import ValidationError

from servers.core.errors import validating
from servers.core.task import Component, Task

_ONLY_SHOWN = ("description", "ticket", "user_tools", "required_documents", "user_scenario", "initial_state")


def read_task(original: Mapping[str, Any]) -> Task:
    """The parts that fit our schema, to list the task and to explain a failure. The installation gets the original."""
    criteria = original.get("evaluation_criteria")
    if criteria:
        basis = [name for name in criteria.get("reward_basis") or [] if name in get_args(Component)]
        criteria = criteria | {"reward_basis": basis}
    needed = {"id": original.get("id"), "evaluation_criteria": criteria, "original": original}
    with suppress(ValidationError):
        return Task.model_validate({name: original.get(name) for name in _ONLY_SHOWN} | needed)
    scenario = {"instructions": json.dumps(original.get("user_scenario"))}
    start = {"message_history": (original.get("initial_state") or {}).get("message_history")}
    with validating(f"task {original.get('id')!r}: "):
        return Task.model_validate({"user_scenario": scenario, "initial_state": start} | needed)
