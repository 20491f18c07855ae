"""The hard suite: the built-in airline with further rules, and tasks that take reasoning over a whole account."""

from dataclasses import replace
from importlib.resources import files

from servers.airline.builtin.customers import database
from servers.airline.builtin.timetable import NOW
from servers.airline.hard.accounts import organiser
from servers.airline.hard.scenarios import SCENARIOS
from servers.airline.hard.seats import returning_seats
from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Scenario, Templates, generated_suite

TEMPLATES = Templates(organiser, [Scenario(build, group="whole account") for build in SCENARIOS], suite="hard")


def hard(domain: Domain, options: SuiteOptions) -> Suite:
    parts = (files(package).joinpath("policy.md").read_text("utf-8") for package in ("servers.airline", __name__))
    domain = replace(domain, agent_tools=[returning_seats(tool) for tool in domain.agent_tools])
    return generated_suite(domain, database(), "\n".join(parts), TEMPLATES, count=50, now=NOW)
