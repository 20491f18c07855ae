"""The hard suite: the built-in carrier with further rules, and tasks that take reasoning over a whole account."""

from dataclasses import replace
from importlib.resources import files

from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates, generated_suite
from servers.telecom.builtin.data import caller, database
from servers.telecom.builtin.rules import NOW
from servers.telecom.hard import credits, debts, plans, refuels, suspensions

_SUBJECTS = (plans, refuels, suspensions, credits, debts)
_SCENARIOS = [replace(scenario, group="all records") for subject in _SUBJECTS for scenario in subject.SCENARIOS]
"""Each is about all of the customer's records, so a task has only one."""
TEMPLATES = Templates(caller, _SCENARIOS, suite="hard")


def hard(domain: Domain, options: SuiteOptions) -> Suite:
    names = ["policy.md", "hard/policy.md", *(["policy_solo.md"] if options.solo else [])]
    policy = "".join(files("servers.telecom").joinpath(name).read_text("utf-8") for name in names)
    # An agent that works alone writes no messages, so it need not state a total.
    templates = replace(TEMPLATES, basis=("DB", "ENV_ASSERTION")) if options.solo else TEMPLATES
    return generated_suite(domain, database(), policy, templates, count=56, now=NOW)
