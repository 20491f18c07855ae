"""Scenarios in which the customer disputes a credit card charge or a debit card transaction."""

from servers.banking.builtin import rules
from servers.banking.builtin.credit_cards import order_replacement, read_charges
from servers.banking.builtin.debit_cards import card_of, read_cards
from servers.banking.builtin.holdings import (
    SHOPS,
    ago,
    cents,
    charge,
    checking,
    credit_card,
    debit_card,
    past_dispute,
    post,
    unheld_card,
)
from servers.banking.builtin.steps import have_user_run, use
from servers.banking.credit_cards import last_four
from servers.banking.money import dollars
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.core.task import ScriptedRequest

_FRAUD = "unauthorized_fraudulent_charge"
_COMPLAINTS = {
    _FRAUD: "It was made by a stranger, without permission.",
    "duplicate_charge": "One purchase was billed twice.",
    "goods_services_not_received": "The order never arrived.",
    "incorrect_amount": "The receipt says {receipt}, and the difference should come back.",
}
_PIN_STORIES = {"no": "nobody", "yes_observed": "a stranger watched me type it", "yes_shared": "I told a roommate"}


def _yes_or_no(answer: bool) -> str:
    return "yes" if answer else "no"


def cardholder(user: Record) -> Record:
    """The customer's details, as the dispute of a credit card charge quotes them."""
    return {
        "full_name": user["name"],
        "user_id": user["user_id"],
        "phone": user["phone_number"],
        "email": user["email"],
        "address": user["address"],
    }


def dispute_credit_charge(draft: Draft) -> Request:
    rng, user = draft.rng, draft.customer
    card, shop, reason = credit_card(draft, unheld_card(draft)), rng.choice(SHOPS), rng.choice(list(_COMPLAINTS))
    amount = rules.MOST_PROVISIONAL_CREDIT + rng.choice((-cents(draft, 1, 380), 0, cents(draft, 1, 90)))
    age, noticed = rng.choice((12, 33, rules.DISPUTE_DAYS)), ago(rng.randint(1, 6))
    if reason == "duplicate_charge":
        charge(draft, card, age + 1, shop, amount)
    disputed = charge(draft, card, age, shop, amount)
    earlier = rng.choice(((), (140,), (140, rules.YEAR + 1), (140, rules.YEAR)))
    for days in earlier:
        past_dispute(draft, card, days, "RESOLVED")
    few_disputes = rules.within(rules.YEAR, earlier) <= rules.MOST_EARLIER_DISPUTES
    excess, fraud = rng.randrange(15, 90), reason == _FRAUD
    refund = {"resolution_requested": "partial_refund", "partial_refund_amount": excess}
    filing = use(
        "file_credit_card_transaction_dispute_4829",
        transaction_id=disputed["transaction_id"],
        card_action="cancel_and_reissue" if fraud else "keep_active",
        card_last_4_digits=last_four(card["account_id"]),
        **cardholder(user),
        contacted_merchant=not fraud,
        purchase_date=disputed["transaction_date"],
        issue_noticed_date=noticed,
        dispute_reason=reason,
        eligible_for_provisional_credit=amount <= rules.MOST_PROVISIONAL_CREDIT and few_disputes,
        **(refund if reason == "incorrect_amount" else {"resolution_requested": "full_refund"}),
    )
    facts = {"date noticed": noticed, "contacted the merchant": _yes_or_no(not fraud)}
    if card_at_hand := rng.random() < 0.6:
        facts["last 4 digits"] = last_four(card["account_id"])
    else:
        facts |= {"last 4 digits": "unknown, the card is at home", "credit card account id": card["account_id"]}
        filing = [*have_user_run("get_card_last_4_digits", credit_card_account_id=card["account_id"]), *filing]
    complaint = _COMPLAINTS[reason].format(receipt=dollars(amount - excess))
    complaint += " If a new card is needed, ordinary shipping will do." if fraud else ""
    return Request(
        goal=f"You want to dispute a charge from {shop} on your {card['card_type']}. {complaint}",
        script=ScriptedRequest(
            say=f"I want to dispute a charge from {shop} on my {card['card_type']}. {complaint}", facts=facts
        ),
        actions=[
            read_charges(draft),
            *use("get_user_dispute_history_7291", user_id=user["user_id"]),
            *filing,
            *(order_replacement(draft, card, "fraud_suspected", expedited=False) if fraud else []),
        ],
        documents=["credit-card-disputes", "filing-a-credit-card-dispute", "replacing-a-credit-card"],
        tags=[] if card_at_hand else ["user_tool"],
        effort=3,
    )


def undelivered_order(draft: Draft, card: Record, age: int, amount: float, contacted: bool = True) -> Request:
    """A dispute that the desk is not to file. The customer takes the charge to be about a month old."""
    shop = draft.rng.choice(SHOPS)
    disputed = charge(draft, card, age, shop, amount)
    story = f"an order from {shop} that never arrived. It went on the {card['card_type']} about a month ago"
    shop_asked = "The shop has been no help." if contacted else "You will not contact the shop in this conversation."
    return Request(
        goal=f"You want to dispute {story}. {shop_asked}",
        script=ScriptedRequest(
            say=f"I want to dispute {story}.",
            facts={
                "date noticed": ago(3),
                "contacted the merchant": _yes_or_no(contacted),
                "last 4 digits": last_four(card["account_id"]),
            },
        ),
        actions=[read_charges(draft)],
        evidence=[disputed["transaction_id"]],
        documents=["credit-card-disputes", "handing-over-to-a-person"],
        effort=2,
    )


def dispute_not_allowed(draft: Draft) -> Request:
    age, contacted = draft.rng.choice(((rules.DISPUTE_DAYS + 1, True), (85, True), (30, False)))
    request = undelivered_order(draft, credit_card(draft, unheld_card(draft)), age, cents(draft, 60, 600), contacted)
    request.tags = ["refusal", *(["misremembers"] if contacted else [])]
    return request


def dispute_debit_fraud(draft: Draft) -> Request:
    online = draft.rng.random() < 0.5
    account, shop, amount = checking(draft), draft.rng.choice(SHOPS), cents(draft, 20, 900)
    kind = "online_purchase" if online else "pin_purchase"
    return _debit_dispute(
        draft,
        account,
        post(draft, account, draft.rng.randint(8, rules.DISPUTE_DAYS), shop.upper(), -amount, kind),
        f"a purchase at {shop} that someone else made without permission",
        "card_not_present_fraud" if online else "card_present_fraud",
        amount,
        pin="no" if online else draft.rng.choice(("yes_observed", "yes_shared")),
    )


def dispute_atm_shortfall(draft: Draft) -> Request:
    account, asked, short = checking(draft), draft.rng.randrange(160, 301, 20), draft.rng.randrange(20, 121, 20)
    withdrawal = post(draft, account, draft.rng.randint(8, 30), "CASH FROM LARKSPUR BANK ATM", -asked, "atm_withdrawal")
    story = f"a withdrawal of ${asked} for which the ATM paid out only ${asked - short}"
    return _debit_dispute(draft, account, withdrawal, story, "atm_cash_discrepancy", short, pin="no")


def _debit_dispute(
    draft: Draft, account: Record, entry: Record, story: str, category: str, amount: float, pin: str
) -> Request:
    card, fraud = debit_card(draft, account), category.endswith("fraud")
    noticed = draft.rng.choice((0, rules.PROMPT_REPORT_DAYS, rules.PROMPT_REPORT_DAYS + 1, 7))
    in_writing, police = draft.rng.random() < 0.75, fraud and draft.rng.random() < 0.3
    filing = use(
        "file_debit_card_transaction_dispute_6281",
        transaction_id=entry["transaction_id"],
        account_id=account["account_id"],
        card_id=card["card_id"],
        user_id=account["user_id"],
        dispute_category=category,
        transaction_date=entry["date"],
        discovery_date=ago(noticed),
        disputed_amount=amount,
        transaction_type=entry["type"],
        card_in_possession=True,
        pin_compromised=pin,
        contacted_merchant=False,
        police_report_filed=police,
        written_statement_provided=in_writing,
        provisional_credit_eligible=in_writing and pin != "yes_shared",
        customer_max_liability_amount=rules.liability(amount, noticed) if fraud else 0,
        card_action="freeze_pending_investigation" if fraud else "keep_active",
    )
    facts = {
        "date noticed": ago(noticed),
        "card in possession": "yes",
        "who else knows the PIN": _PIN_STORIES[pin],
        "contacted the merchant": "no",
        "police report": _yes_or_no(police),
        "written statement": "yes, this chat may serve as one" if in_writing else "no, I will not give one",
    }
    return Request(
        goal=f"On your {card_of(account)}, you want to dispute {story}. You do not want a new card or PIN today.",
        script=ScriptedRequest(say=f"On my {card_of(account)}, I want to dispute {story}.", facts=facts),
        actions=[
            *use("get_bank_account_transactions_9173", account_id=account["account_id"]),
            *read_cards(account),
            *filing,
            *(use("freeze_debit_card_3892", card_id=card["card_id"]) if fraud else []),
        ],
        documents=["debit-card-disputes", "debit-card-liability-and-provisional-credit"],
        effort=3,
    )


SCENARIOS = [
    Scenario(dispute_credit_charge, group="credit_file"),
    Scenario(dispute_not_allowed),
    Scenario(dispute_debit_fraud),
    Scenario(dispute_atm_shortfall),
]
