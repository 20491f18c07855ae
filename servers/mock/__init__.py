"""A to-do list: the smallest domain with tools on both sides, and the example to follow when writing one."""

from servers.core import Domain
from servers.mock.builtin import builtin
from servers.mock.conventions import CONVENTIONS
from servers.mock.functions import FUNCTIONS
from servers.mock.official import tau3
from servers.mock.records import TABLES
from servers.mock.tools import AGENT_TOOLS, USER_TOOLS

DOMAIN = Domain(
    name="mock",
    tables=TABLES,
    agent_tools=AGENT_TOOLS,
    user_tools=USER_TOOLS,
    functions=FUNCTIONS,
    conventions=CONVENTIONS,
    suites={"builtin": builtin, "tau3": tau3},
)
