"""Scenarios that end with a person taking over, under the right reason code."""

from servers.banking.builtin import rules
from servers.banking.builtin.debit_cards import declined
from servers.banking.builtin.disputes import undelivered_order
from servers.banking.builtin.holdings import cents, checking, credit_card, debit_card, new_pin, unheld_card
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.task import ScriptedRequest

_MATTERS = (
    ("deceased_account_holder", "settling the accounts of an aunt who banked here and died last month"),
    ("legal_or_regulatory_matter", "a court order to garnish wages, which names this bank"),
    ("specialized_department_required", "refinancing a mortgage"),
    ("accessibility_or_special_needs", "getting statements in braille"),
)


def _handed_over(request: Request, reason: str, summary: str) -> Request:
    request.actions.append(action("transfer_to_human_agents", summary=summary, reason=reason))
    request.tags.append("hand_over")
    return request


def matter_for_a_specialist(draft: Draft) -> Request:
    reason, matter = draft.rng.choice(_MATTERS)
    request = Request(
        goal=f"You need help with {matter}.",
        script=ScriptedRequest(say=draft.rng.choice((f"I need help with {matter}.", f"Can you help with {matter}?"))),
        actions=[],
        documents=["handing-over-to-a-person"],
    )
    return _handed_over(request, reason, f"The customer needs help with {matter}.")


def alert_raised_by_the_bank(draft: Draft) -> Request:
    account = checking(draft)
    card = debit_card(draft, account, fraud_alert_active=True, alert_source="bank_initiated")
    request = declined(draft, account, card, new_pin(draft), remedy=[])
    return _handed_over(request, "fraud_or_security_concern", "A debit card is under the bank's own fraud alert.")


def large_dispute(draft: Draft) -> Request:
    amount = rules.LARGEST_DISPUTE + cents(draft, 1, 900)
    card = credit_card(draft, unheld_card(draft), credit_limit="$12000.00", current_balance=f"${amount + 300:.2f}")
    request = undelivered_order(draft, card, 30, amount)
    return _handed_over(request, "complex_billing_dispute", "The customer disputes a charge too large for this desk.")


SCENARIOS = [Scenario(build, last=True) for build in (matter_for_a_specialist, alert_raised_by_the_bank, large_dispute)]
