"""The hard suite: the built-in bank with many more products, whose terms differ by tier, region and date."""

from dataclasses import replace
from functools import partial
from importlib.resources import files

from servers.banking.builtin import bank_suite
from servers.banking.builtin.customers import caller
from servers.banking.hard import card_accounts, fees, purchases, savings
from servers.banking.hard.library import documents
from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates

_SUBJECTS = (savings, fees, card_accounts, purchases)
_SCENARIOS = [replace(scenario, group="all records") for subject in _SUBJECTS for scenario in subject.SCENARIOS]
"""Each is about all of the customer's records, so a task has only one."""
TEMPLATES = Templates(partial(caller, with_accounts=False), _SCENARIOS, suite="hard")


def hard(domain: Domain, options: SuiteOptions) -> Suite:
    more_policy = files("servers.banking.hard").joinpath("policy.md").read_text("utf-8")
    return bank_suite(domain, options, documents(), TEMPLATES, count=60, more_policy=f"{more_policy}\n")
