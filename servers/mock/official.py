"""The mock suite of tau2-bench v1.0.1."""

from dataclasses import replace
from functools import wraps
from typing import Any

from servers.core import Domain, Refusal, Suite, SuiteOptions, Tool, World
from servers.core.state.shapes import conform_tables
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.tau3 import tau3_suite


def tau3(domain: Domain, options: SuiteOptions) -> Suite:
    checkout = Checkout.find("tau3", "mock", options.data)
    data = {
        table: conform_tables({table: domain.tables[table]}, checkout.json(file), str(checkout.folder / file))[table]
        for table, file in (("tasks", "db.json"), ("users", "db.json"), ("notifications", "user_db.json"))
    }
    policy = checkout.text("policy_solo.md" if options.solo else "policy.md")
    domain = replace(domain, user_tools=[_losing_the_inbox(tool) for tool in domain.user_tools])
    return tau3_suite(domain, checkout, data, policy, quirks=["user_db_replaced"])


def _losing_the_inbox(tool: Tool) -> Tool:
    """In tau2-bench, a task that brings `agent_data` replaces the user's database, so the user's tools fail."""

    @wraps(tool.function)
    def function(world: World, **arguments: Any) -> Any:
        data = world.task and world.task.initial_state and world.task.initial_state.initialization_data
        if world.keeps("user_db_replaced") and data and data.agent_data is not None:
            raise Refusal("The inbox is not available")
        return tool.function(world, **arguments)

    return replace(tool, function=function)
