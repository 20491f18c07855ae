"""The built-in suite: a generated shop, our own policy, and tasks made from scenarios."""

from importlib.resources import files

from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates, generated_suite
from servers.retail.builtin import amendments, cancellations, questions, returns, swaps
from servers.retail.builtin.customers import caller, new_database
from servers.retail.builtin.rules import NOW

TEMPLATES = Templates(
    caller,
    [*cancellations.SCENARIOS, *amendments.SCENARIOS, *swaps.SCENARIOS, *returns.SCENARIOS, *questions.SCENARIOS],
)


def builtin(domain: Domain, options: SuiteOptions) -> Suite:
    policy = files("servers.retail").joinpath("policy.md").read_text("utf-8")
    return generated_suite(domain, new_database(), policy, TEMPLATES, count=115, now=NOW)
