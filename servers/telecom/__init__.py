"""A mobile carrier, under dual control: the agent works on the carrier's records and the user on a simulated phone."""

from servers.core import Domain
from servers.telecom.assertions import ASSERTIONS
from servers.telecom.builtin import builtin
from servers.telecom.conventions import CONVENTIONS
from servers.telecom.hard import hard
from servers.telecom.official import tau3
from servers.telecom.records import TABLES, as_tables
from servers.telecom.set_up import SET_UP
from servers.telecom.sync import sync
from servers.telecom.tools import AGENT_TOOLS, USER_TOOLS

DOMAIN = Domain(
    name="telecom",
    tables=TABLES,
    agent_tools=AGENT_TOOLS,
    user_tools=USER_TOOLS,
    functions=[*SET_UP, *ASSERTIONS],
    sync=sync,
    as_tables=as_tables,
    conventions=CONVENTIONS,
    suites={"builtin": builtin, "hard": hard, "tau3": tau3},
)
