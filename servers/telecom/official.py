"""The telecom suite of tau2-bench v1.0.1, with either of its two troubleshooting guides."""

import tomllib
from dataclasses import replace
from datetime import datetime

from servers.core import Domain, InputError, Suite, SuiteOptions
from servers.core.errors import unknown
from servers.core.state.shapes import conform_tables
from servers.core.state.store import Database
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.provenance import with_own_results
from servers.core.suites.official.tau3 import tau3_suite
from servers.telecom.phone.records import new_phone
from servers.telecom.records import TABLES, as_tables
from servers.telecom.tools import OFFICIAL_AGENT_TOOLS

VARIANTS = ("manual", "workflow")
QUIRKS = ("any_mmsc_url", "ill_typed_arguments", "numbers_as_strings", "refuel_inactive_line", "speed_test_remark")


def tau3(domain: Domain, options: SuiteOptions) -> Suite:
    variant = options.variant or "manual"
    if variant not in VARIANTS:
        raise unknown("telecom variant", variant, VARIANTS)
    checkout = Checkout.find("tau3", "telecom", options.data)
    suite = tau3_suite(
        replace(domain, agent_tools=OFFICIAL_AGENT_TOOLS),
        checkout,
        _database(checkout),
        _policy(checkout, variant, options.solo),
        quirks=QUIRKS,
        now=datetime(2025, 2, 25, 12),
    )
    upstream_name = "telecom-workflow" if variant == "workflow" else None
    return replace(with_own_results(suite), variant=variant, upstream_name=upstream_name)


def _policy(checkout: Checkout, variant: str, solo: bool) -> str:
    main = checkout.text("main_policy_solo.md" if solo else "main_policy.md")
    guide = checkout.text(f"tech_support_{variant}{'_solo' if solo and variant == 'workflow' else ''}.md")
    return f"<main_policy>\n{main}\n</main_policy>\n<tech_support_policy>\n{guide}\n</tech_support_policy>"


def _database(checkout: Checkout) -> Database:
    tables = {**_tables(checkout, "db.toml"), **_tables(checkout, "user_db.toml")}
    tables["phone"] = {**new_phone(), **tables.get("phone", {})}
    return conform_tables(TABLES, tables, str(checkout.folder))


def _tables(checkout: Checkout, name: str) -> Database:
    text = checkout.text(name)
    try:
        return as_tables(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{checkout.folder / name}: {error}") from None
