"""The hard suite: the built-in shop with further rules, and tasks that take reasoning over a whole account."""

from importlib.resources import files

from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates, generated_suite
from servers.retail.builtin.customers import caller, new_database
from servers.retail.builtin.rules import NOW
from servers.retail.hard import orders, returns, swaps

TEMPLATES = Templates(caller, [*returns.SCENARIOS, *orders.SCENARIOS, *swaps.SCENARIOS], suite="hard")


def hard(domain: Domain, options: SuiteOptions) -> Suite:
    parts = (files(package).joinpath("policy.md").read_text("utf-8") for package in ("servers.retail", __name__))
    return generated_suite(domain, new_database(), "\n".join(parts), TEMPLATES, count=56, now=NOW)
