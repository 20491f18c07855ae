"""Scenarios about bills. May's is for paying, April's for contesting, and earlier ones are left for falling overdue."""

from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.telecom.billing import add_item
from servers.telecom.builtin.data import MONTHS, bill_for
from servers.telecom.builtin.rules import (
    TODAY,
    days_ago,
    extension_allowed,
    is_payable,
    may_contest,
    may_waive,
    needs_dispute,
)
from servers.telecom.builtin.steps import decided, for_customer, pay, read_bills, script

_PURCHASES = ("Screen repair", "Charger and cable", "Sports streaming pass", "Phone case", "Device insurance")
_APRIL = TODAY.replace(month=MONTHS["April"])


def pay_bill(draft: Draft) -> Request:
    bill = bill_for(draft, "May")
    bill["status"] = draft.rng.choice(("Issued", "Issued", "Paid"))
    return decided(
        "You want to pay your bill for May, which you believe is still open. Accept its payment request on your phone.",
        script(draft, "I'd like to pay my bill for May.", "I think my May bill is open. Can I pay it now?", bill="May"),
        [read_bills(draft)],
        pay(draft, bill) if is_payable(bill) else [],
        evidence=bill["period_end"],
        tags=["billing"],
    )


def more_time_to_pay(draft: Draft) -> Request:
    bill, customer, wanted = bill_for(draft, "May"), draft.customer, draft.rng.choice((5, 7, 10, 11, 14))
    bill["status"] = "Issued"
    customer["last_extension_date"] = draft.rng.choice((None, *map(days_ago, (95, 179, 180, 300))))
    days = extension_allowed(customer, wanted)
    said = script(
        draft,
        f"Could I have {wanted} more days to pay my May bill, or as many of them as you can give?",
        f"Money is tight. Please put the due date of my May bill back by {wanted} days, or as near to that as you can.",
        bill="May",
        number_of_days=f"{wanted}, or as many of them as are allowed",
    )
    return decided(
        f"You cannot pay your May bill yet, and want {wanted} more days. If you can only have fewer, take the most you "
        "can. You do not recall asking for this before.",
        said,
        [read_bills(draft)],
        [for_customer(draft, "extend_due_date", bill_id=bill["bill_id"], days=days)] if days else [],
        evidence=str(customer["last_extension_date"]),
        tags=["billing"],
    )


def charged_twice(draft: Draft) -> Request:
    rng, bill = draft.rng, bill_for(draft, "April")
    purchase, amount = rng.choice(_PURCHASES), rng.choice((12.5, 24.75, 40.0, 40.25, 65.0))
    # 11 April was 60 days ago.
    for day in rng.choice(((11, 11), (12, 12), (19, 19), (27, 27), (10, 10), (14, 23))):
        add_item(bill, purchase, amount, _APRIL.replace(day=day))
    first, second = bill["line_items"][-2:]
    if needs_dispute(first):
        remedy = for_customer(draft, "dispute_bill", bill_id=bill["bill_id"])
    else:
        remedy = for_customer(draft, "apply_credit", amount=amount, kind="correction")
    guess = rng.choice((20, 35, 50))
    said = script(
        draft,
        f"My April bill has '{purchase}' on it twice, about ${guess} each I think. Please put that right.",
        f"I was charged twice for '{purchase}' in April, around ${guess} a time. Can you sort it out?",
        bill="April",
        charge=purchase,
    )
    return decided(
        f"Your April bill lists '{purchase}' twice and you want that put right, in whichever way the agent proposes. "
        f"From memory it was about ${guess} each time, but you accept what the records say.",
        said,
        [read_bills(draft)],
        [remedy] if may_contest(first, second) else [],
        evidence=purchase,
        effort=3,
        tags=["billing"],
    )


def waive_late_fee(draft: Draft) -> Request:
    fee = draft.rng.choice((7.5, 10.0, 15.0))
    add_item(bill_for(draft, "April"), "Late fee", fee, _APRIL.replace(day=16))
    draft.customer["goodwill_credit_used_this_year"] = draft.rng.choice((0.0, 10.0, 30 - fee, 30.5 - fee, 25.0))
    said = script(
        draft,
        "There's a late fee on my April bill. Could you give it back to me?",
        "I was in hospital and got a late fee on my April bill. Please waive it.",
        bill="April",
    )
    return decided(
        "You want the late fee on your April bill given back. You do not remember how much it was.",
        said,
        [read_bills(draft)],
        [for_customer(draft, "apply_credit", amount=fee, kind="goodwill")] if may_waive(draft.customer, fee) else [],
        evidence="Late fee",
        tags=["billing"],
    )


SCENARIOS = [
    Scenario(pay_bill, group="May bill"),
    Scenario(more_time_to_pay, group="May bill"),
    Scenario(charged_twice),
    Scenario(waive_late_fee),
]
