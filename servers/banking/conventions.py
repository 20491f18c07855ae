"""What the strict verdict may overlook in banking, and what the official tasks get wrong."""

import json

from servers.core import Conventions
from servers.core.errata import Erratum
from servers.core.task import Action, Criteria


def _with_liability(criteria: Criteria) -> Criteria:
    """The task names no amount, so any is taken. Tools that it unlocks and never calls need not be unlocked."""

    def filed(action: Action) -> Action:
        given = json.loads(action.arguments["arguments"])
        arguments = action.arguments | {"arguments": json.dumps(given | {"customer_max_liability_amount": 50})}
        return action.model_copy(update={"arguments": arguments, "compare_args": list(given)})

    actions = criteria.actions or []
    disputes = [filed(action) for action in actions if "arguments" in action.arguments]
    needed = (None, disputes[0].arguments["agent_tool_name"])
    before = [a for a in actions if "arguments" not in a.arguments and a.arguments.get("agent_tool_name") in needed]
    return criteria.model_copy(update={"actions": before + disputes})


CONVENTIONS = Conventions(
    free_text=("/accounts/*/closure_reason", "/hand_overs/*/summary"),
    identifying_tools=("log_verification",),
    needless_hand_over_fails=True,
    wrappers={
        "call_discoverable_agent_tool": "agent_tool_name",
        "call_discoverable_user_tool": "discoverable_tool_name",
    },
    unfair_quirks={"refused_call_logged": ("/agent_discoverable_tools", "/user_discoverable_tool_calls")},
    unrecorded=("submit_interest_discrepancy_report_7294",),
    needs_no_yes=("call_discoverable_agent_tool", "change_user_email"),
    errata=(
        Erratum(
            "task_083",
            ("8144fab2ca21",),
            "the reference's four disputes lack a required argument, so that none of them is filed",
            _with_liability,
        ),
    ),
)
