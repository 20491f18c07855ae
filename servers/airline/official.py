"""The airline suites of tau2-bench v1.0.1 and of the original tau-bench. docs/domains/airline.md lists their quirks."""

import re
from dataclasses import replace
from datetime import datetime
from functools import wraps
from typing import Any

from servers.airline.flights import get_flight_status
from servers.airline.reservations import get_reservation_details
from servers.core import Domain, Refusal, Suite, SuiteOptions, Tool, World
from servers.core.checkout import Checkout
from servers.core.common_tools import think
from servers.core.shapes import conform_tables
from servers.core.tau1 import tau1_suite
from servers.core.tau3 import tau3_suite

NOW = datetime(2024, 5, 15, 15)
QUIRKS = (
    "always_may",
    "any_amount",
    "cancelled_stays_open",
    "history_counts",
    "method_listed_twice",
    "three_ids",
    "unchecked_reservation",
)
TAU1_QUIRKS = (
    *QUIRKS,
    "airports_by_code",
    "cabin_not_stored",
    "fourth_id_unrefused",
    "overnight_shows_first_day",
    "seats_not_taken",
    "untyped_records",
)


def tau3(domain: Domain, options: SuiteOptions) -> Suite:
    checkout = Checkout.find("tau3", "airline", options.data)
    data = conform_tables(domain.tables, checkout.json("db.json"), str(checkout.folder / "db.json"))
    return tau3_suite(domain, checkout, data, checkout.text("policy.md"), quirks=QUIRKS, now=NOW)


def tau1(domain: Domain, options: SuiteOptions) -> Suite:
    checkout = Checkout.find("tau1", "airline", options.data)
    tools = [_with_tau1_errors(tool) for tool in (*domain.agent_tools, think) if tool is not get_flight_status]
    domain = replace(domain, agent_tools=sorted(tools, key=lambda tool: tool.name))
    return tau1_suite(domain, checkout, quirks=TAU1_QUIRKS, now=NOW)


def _with_tau1_errors(tool: Tool) -> Tool:
    """There, errors start in lower case and do not name the user or reservation that is missing."""

    @wraps(tool.function)
    def function(world: World, **arguments: Any) -> Any:
        try:
            return tool.function(world, **arguments)
        except Refusal as refusal:
            text = re.sub(r"(?s)^(User|Reservation) .* not found$", r"\1 not found", str(refusal))
            text = "User not found" if tool is get_reservation_details else text
            raise Refusal(text[0].lower() + text[1:]) from None

    return replace(tool, function=function)
