"""An airline's reservation desk: bookings, changes, cancellations and compensation."""

from servers.airline.builtin import builtin
from servers.airline.conventions import CONVENTIONS
from servers.airline.hard import hard
from servers.airline.official import tau1, tau3
from servers.airline.records import TABLES
from servers.airline.tools import AGENT_TOOLS
from servers.core import Domain

DOMAIN = Domain(
    name="airline",
    tables=TABLES,
    agent_tools=AGENT_TOOLS,
    conventions=CONVENTIONS,
    suites={"builtin": builtin, "hard": hard, "tau3": tau3, "tau1": tau1},
)
