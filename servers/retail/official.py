"""The retail suites of tau2-bench v1.0.1 and of the original tau-bench."""

from dataclasses import replace

from servers.core import Domain, Suite, SuiteOptions, Tool
from servers.core.state.shapes import conform_tables
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.tau1 import tau1_suite, tau1_tools
from servers.core.suites.official.tau3 import tau3_suite
from servers.retail.lookups import get_item_details

_SHARED_QUIRKS = ("unrounded_amount", "chained_swap", "refund_of_refund", "empty_lists", "exchange_unpaid")
_TAU3_QUIRKS = (*_SHARED_QUIRKS, "last_variant_wins", "modified_still_pending")
_TAU1_QUIRKS = (*_SHARED_QUIRKS, "swap_for_itself", "unknown_is_unavailable", "untyped_records")


def tau3(domain: Domain, options: SuiteOptions) -> Suite:
    checkout = Checkout.find("tau3", "retail", options.data)
    data = conform_tables(domain.tables, checkout.json("db.json"), str(checkout.folder / "db.json"))
    return tau3_suite(domain, checkout, data, checkout.text("policy.md"), quirks=_TAU3_QUIRKS)


def tau1(domain: Domain, options: SuiteOptions) -> Suite:
    checkout = Checkout.find("tau1", "retail", options.data)
    tools = tau1_tools((tool for tool in domain.agent_tools if tool is not get_item_details), _tau1_refusal)
    return tau1_suite(replace(domain, agent_tools=tools), checkout, quirks=_TAU1_QUIRKS)


def _tau1_refusal(tool: Tool, message: str) -> str:
    if message == "Payment method should be the original payment method":
        return "Payment method should be either the original payment method or a gift card"
    return message.removeprefix("Number of ").removesuffix(".")
