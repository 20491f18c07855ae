"""The built-in suite: our own airline, policy and tasks."""

from importlib.resources import files

from servers.airline.builtin import bags, bookings, cancellations, changes, complaints, passengers
from servers.airline.builtin.customers import caller, database
from servers.airline.builtin.timetable import NOW
from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates, generated_suite

_SUBJECTS = (bookings, changes, cancellations, bags, passengers, complaints)
TEMPLATES = Templates(caller, [scenario for subject in _SUBJECTS for scenario in subject.SCENARIOS])


def builtin(domain: Domain, options: SuiteOptions) -> Suite:
    policy = files("servers.airline").joinpath("policy.md").read_text("utf-8")
    return generated_suite(domain, database(), policy, TEMPLATES, count=50, now=NOW)
