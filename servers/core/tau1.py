"""What the suites of the original tau-bench have in common. A domain adds its tools and its own quirks."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from servers.core.checkout import Checkout
from servers.core.domain import Domain
from servers.core.errors import InputError
from servers.core.suite import Rules, Suite
from servers.core.task import Action, Criteria, Task, UserScenario
from servers.core.wording import Wording

QUIRKS = frozenset({"loose_arguments", "partial_write", "unknown_action", "text_beside_calls_ignored"})
RULES = Rules(
    record_greeting=False,
    max_steps=None,
    max_errors=None,
    max_agent_turns=30,
    stop_markers=("###STOP###",),
    last_word=False,
    ending_tools={"transfer_to_human_agents": "transfer"},
    first_call_only=True,
)


def tau1_suite(domain: Domain, checkout: Checkout, *, quirks: Iterable[str] = (), now: datetime = Suite.now) -> Suite:
    """Records are taken as they stand in the files, with no defaults or conversions."""
    return Suite(
        domain,
        {table: checkout.json(f"data/{table}.json") for table in domain.tables},
        checkout.text("wiki.md"),
        [tau1_task(str(position), raw) for position, raw in enumerate(checkout.json("tasks_test.json"))],
        name="tau1",
        version="59a200c",
        rules=RULES,
        quirks=QUIRKS | set(quirks),
        official=True,
        now=now,
        wording=Wording(agent="{policy}", plain_scenario=True),
    )


def tau1_task(task_id: str, raw: Any) -> Task:
    try:
        actions = [
            Action(action_id=f"{task_id}_{n}", name=action["name"], arguments=action["kwargs"])
            for n, action in enumerate(raw["actions"])
        ]
        return Task(
            id=task_id,
            user_scenario=UserScenario(instructions=raw["instruction"]),
            evaluation_criteria=Criteria(actions=actions, communicate_info=raw["outputs"]),
        )
    except (KeyError, TypeError, ValueError):
        raise InputError(f"task {task_id}: expected `instruction`, `outputs` and `actions` with `kwargs`") from None
