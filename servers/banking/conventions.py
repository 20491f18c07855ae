"""What the strict verdict may overlook in banking, and how a customer is identified."""

from servers.core import Conventions

CONVENTIONS = Conventions(
    free_text=("/accounts/*/closure_reason", "/hand_overs/*/summary"),
    identifying_tools=("log_verification",),
)
