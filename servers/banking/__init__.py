"""A bank whose rules, and the names of most of its tools, have to be found in a knowledge base."""

from servers.banking.builtin import builtin
from servers.banking.conventions import CONVENTIONS
from servers.banking.hard import hard
from servers.banking.official import tau3
from servers.banking.records import TABLES, as_tables
from servers.banking.tools import AGENT_TOOLS, USER_TOOLS
from servers.core import Domain

DOMAIN = Domain(
    name="banking",
    tables=TABLES,
    agent_tools=AGENT_TOOLS,
    user_tools=USER_TOOLS,
    as_tables=as_tables,
    conventions=CONVENTIONS,
    suites={"builtin": builtin, "hard": hard, "tau3": tau3},
)
