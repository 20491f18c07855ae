"""The hard suite: the built-in shop with further rules, and tasks that take reasoning over a whole account."""

from dataclasses import replace
from importlib.resources import files

from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates, generated_suite
from servers.retail.builtin.customers import caller, new_database
from servers.retail.builtin.rules import NOW
from servers.retail.hard import orders, returns, swaps

TEMPLATES = Templates(caller, [*returns.SCENARIOS, *orders.SCENARIOS, *swaps.SCENARIOS])


def hard(domain: Domain, options: SuiteOptions) -> Suite:
    parts = (files(package).joinpath("policy.md").read_text("utf-8") for package in ("servers.retail", __name__))
    suite = generated_suite(domain, new_database(), "\n".join(parts), TEMPLATES, count=56, now=NOW)
    return replace(suite, name="hard")
