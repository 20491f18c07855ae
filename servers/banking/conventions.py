"""What the strict verdict may overlook in banking."""

from servers.banking.errata import ERRATA
from servers.core import Conventions

CONVENTIONS = Conventions(
    free_text=("/accounts/*/closure_reason", "/hand_overs/*/summary"),
    identifying_tools=("log_verification",),
    required_identification=("log_verification",),
    chosen_amounts=("annual_income", "requested_increase_amount", "check_amount"),
    needless_hand_over_fails=True,
    wrappers={
        "call_discoverable_agent_tool": "agent_tool_name",
        "call_discoverable_user_tool": "discoverable_tool_name",
    },
    unfair_quirks={"refused_call_logged": ("/agent_discoverable_tools", "/user_discoverable_tool_calls")},
    unrecorded=("submit_interest_discrepancy_report_7294",),
    needs_no_yes=("call_discoverable_agent_tool", "change_user_email"),
    user_requests=("request_human_agent_transfer",),
    errata=ERRATA,
)
