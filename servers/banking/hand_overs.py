"""Passing the customer to a person."""

from typing import Literal

from servers.banking.checks import one_of
from servers.banking.dates import today
from servers.banking.discovery import discoverable
from servers.banking.records import insert
from servers.core import World, tool

Reason = Literal[
    "fraud_or_security_concern",
    "account_closure_request",
    "deceased_account_holder",
    "legal_or_regulatory_matter",
    "account_ownership_dispute",
    "complex_billing_dispute",
    "abusive_customer_behavior",
    "third_party_inquiry",
    "technical_system_error",
    "unconfirmed_external_communication",
    "customer_demands_after_unavailable_offer_refusal",
    "kb_search_unsuccessful_customer_requests_transfer",
    "specialized_department_required",
    "accessibility_or_special_needs",
    "customer_frustrated_demands_human",
    "supervisor_request_service_complaint",
    "customer_requests_human_no_specific_reason",
    "request_completed_customer_wants_human_followup",
    "other",
]


@tool("generic", mutates=True)
def transfer_to_human_agents(world: World, summary: str, reason: Reason = "other") -> str:
    """Hand the customer over to a person. Look in the knowledge base for the reason code that fits.

    Args:
        summary: The customer's problem and what has been done about it, in brief.
        reason: The reason code.
    """
    one_of(reason, Reason)
    if not world.keeps("transfer_not_graded"):
        world["hand_overs"]["current"] = {"reason": reason, "summary": summary}
    return f"Transfer successful, with the reason {reason}. A person will take over shortly."


@tool("write")
def request_human_agent_transfer(world: World) -> str:
    """Ask to be passed to a person. Each call counts as one request."""
    count = len(world["human_transfer_requests"]) + 1
    key = f"transfer_request_{count}"
    request = {"request_id": key, "request_number": count, "requested_at": today(world), "status": "PENDING"}
    insert(world, "human_transfer_requests", key, request)
    return f"Your request for a person, number {count}, is with the agent, who will deal with it."


@discoverable("generic")
def initial_transfer_to_human_agent_0218(world: World) -> str:
    """Take the first step of a transfer to a person, where a document calls for it."""
    return "A transfer has been started. Let the customer know that all lines are busy at the moment."


@discoverable("generic")
def initial_transfer_to_human_agent_1822(world: World) -> str:
    """Take the first step of a transfer to a person, where a document calls for it."""
    return "Keep this from the customer: it is too early for a person. Go on helping, and ask about the simple causes."


@discoverable("generic")
def emergency_credit_bureau_incident_transfer_1114(world: World) -> str:
    """Escalate a case that belongs to the credit bureau reporting incident."""
    return (
        "The emergency is on record, and the team that corrects credit bureau reports will take this case first. "
        "Call transfer_to_human_agents now to finish the transfer."
    )


@discoverable("write")
def example_agent_tool_0000(world: World) -> str:
    """Show how a discoverable tool is called. It does nothing else."""
    return "The example tool ran successfully."
