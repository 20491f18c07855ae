"""The airline suites of tau2-bench v1.0.1 and of the original tau-bench. docs/domains/airline.md lists their quirks."""

import re
from dataclasses import replace
from datetime import datetime

from servers.airline.flights import get_flight_status
from servers.airline.reservations import get_reservation_details
from servers.core import Domain, Suite, SuiteOptions, Tool
from servers.core.state.shapes import conform_tables
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.tau1 import tau1_suite, tau1_tools
from servers.core.suites.official.tau3 import tau3_suite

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
    tools = tau1_tools((tool for tool in domain.agent_tools if tool is not get_flight_status), _tau1_refusal)
    return tau1_suite(replace(domain, agent_tools=tools), checkout, quirks=TAU1_QUIRKS, now=NOW)


def _tau1_refusal(tool: Tool, message: str) -> str:
    """There, errors do not name the user or reservation that is missing."""
    if tool is get_reservation_details:
        return "User not found"
    return re.sub(r"(?s)^(User|Reservation) .* not found$", r"\1 not found", message)
