"""The hard suite: the built-in bank with many more products, whose terms differ by region, date and customer."""

from functools import partial
from importlib.resources import files

from servers.banking.builtin import bank_suite
from servers.banking.builtin.customers import caller
from servers.banking.hard import claims, plans
from servers.banking.hard.catalog import REGIONS
from servers.banking.hard.library import documents
from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates

TEMPLATES = Templates(partial(caller, with_accounts=False), [*claims.SCENARIOS, *plans.SCENARIOS], suite="hard")


def hard(domain: Domain, options: SuiteOptions) -> Suite:
    regions = "\n".join(f"  - {name}: {'; '.join(map(', '.join, towns.items()))}" for name, towns in REGIONS.items())
    more_policy = files("servers.banking.hard").joinpath("policy.md").read_text("utf-8").format(regions=regions)
    return bank_suite(domain, options, documents(), TEMPLATES, count=54, more_policy=f"{more_policy}\n")
