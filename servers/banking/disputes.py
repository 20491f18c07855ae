"""Disputes of credit card charges, debit card charges and cash back. Filing one moves no money and touches no card."""

from typing import Literal, get_args

from servers.banking.accounts import TRANSACTIONS
from servers.banking.checks import check, need, not_null, number, one_of
from servers.banking.dates import today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest
from servers.banking.listings import listing
from servers.banking.money import dollars
from servers.banking.records import as_passed, bank, find, insert, insert_or_refuse, setting
from servers.core import World

CreditReason = Literal[
    "unauthorized_fraudulent_charge",
    "duplicate_charge",
    "incorrect_amount",
    "goods_services_not_received",
    "goods_services_not_as_described",
    "canceled_subscription_still_charging",
    "refund_never_processed",
]
CreditCardAction = Literal["keep_active", "cancel_and_reissue"]
Resolution = Literal["full_refund", "partial_refund"]
Fraud = Literal["unauthorized_transaction", "card_present_fraud", "card_not_present_fraud"]
DebitCategory = Literal[
    Fraud,
    "atm_cash_discrepancy",
    "atm_deposit_not_credited",
    "duplicate_charge",
    "incorrect_amount",
    "goods_services_not_received",
    "recurring_charge_after_cancellation",
]
TransactionType = Literal[
    "pin_purchase",
    "signature_purchase",
    "online_purchase",
    "atm_withdrawal",
    "atm_deposit",
    "recurring_payment",
    "person_to_person",
]
PinCompromised = Literal["yes_shared", "yes_observed", "no", "unknown"]
DebitCardAction = Literal["keep_active", "freeze_pending_investigation", "close_and_reissue"]


def _dispute_id(user_id: str, transaction_id: str) -> str:
    return "dsp_" + digest("dispute", user_id, transaction_id)


@discoverable("write", blanks_allowed=True)
def file_credit_card_transaction_dispute_4829(
    world: World,
    transaction_id: str,
    card_action: CreditCardAction,
    card_last_4_digits: str,
    full_name: str,
    user_id: str,
    phone: str,
    email: str,
    address: str,
    contacted_merchant: bool,
    purchase_date: str,
    issue_noticed_date: str,
    dispute_reason: CreditReason,
    resolution_requested: Resolution,
    eligible_for_provisional_credit: bool,
    partial_refund_amount: float | None = None,
) -> str:
    """File a dispute of one credit card transaction.

    Args:
        transaction_id: The transaction.
        card_action: What is to happen to the card. This is only a note, and orders no card.
        card_last_4_digits: The last four digits of the card's number.
        full_name: The cardholder's name.
        user_id: The cardholder's user id.
        phone: Their phone number on record.
        email: Their email address on record.
        address: Their address on record.
        contacted_merchant: Whether they have taken it up with the merchant.
        purchase_date: The transaction's date, as MM/DD/YYYY.
        issue_noticed_date: When they noticed the problem, as MM/DD/YYYY.
        dispute_reason: What is wrong with the charge.
        resolution_requested: What they want back.
        eligible_for_provisional_credit: Whether the knowledge base's conditions for it are met.
        partial_refund_amount: In dollars, for a partial refund only.
    """
    dispute = as_passed(locals())
    need(transaction_id=transaction_id, user_id=user_id)
    one_of(card_action, CreditCardAction)
    one_of(dispute_reason, CreditReason)
    if one_of(resolution_requested, Resolution) == "partial_refund":
        not_null(partial_refund_amount=partial_refund_amount)
    if not world.keeps("write_then_crash"):  # there it is stored as passed, and text fails only in the answer below
        dispute["partial_refund_amount"] = partial_refund_amount = number(partial_refund_amount or 0) or None
    key = _dispute_id(user_id, transaction_id)
    dispute.update(
        dispute_id=key,
        provisional_credit_given=eligible_for_provisional_credit,
        submitted_at=today(world),
        status="SUBMITTED",
    )
    insert_or_refuse(world, "transaction_disputes", key, dispute)
    part = f", for a refund of {dollars(partial_refund_amount)}" if partial_refund_amount else ""
    credit = "There is no provisional credit for now."
    if eligible_for_provisional_credit:
        credit = "Provisional credit follows within 2 business days."
    return f"Dispute {key} of {transaction_id} is filed{part}. {credit} The review takes up to 10 business days."


@discoverable("write")
def file_debit_card_transaction_dispute_6281(
    world: World,
    transaction_id: str,
    account_id: str,
    card_id: str,
    user_id: str,
    dispute_category: DebitCategory,
    transaction_date: str,
    discovery_date: str,
    disputed_amount: float,
    transaction_type: TransactionType,
    card_in_possession: bool,
    pin_compromised: PinCompromised,
    contacted_merchant: bool,
    police_report_filed: bool,
    written_statement_provided: bool,
    provisional_credit_eligible: bool,
    customer_max_liability_amount: float,
    card_action: DebitCardAction,
) -> str:
    """File a dispute of one debit card or ATM transaction, under Regulation E.

    Args:
        transaction_id: The transaction.
        account_id: Its checking account.
        card_id: The debit card.
        user_id: The cardholder.
        dispute_category: What is wrong with the transaction.
        transaction_date: As MM/DD/YYYY.
        discovery_date: When the customer noticed the problem, as MM/DD/YYYY.
        disputed_amount: In dollars, above zero.
        transaction_type: How the transaction was made.
        card_in_possession: Whether the customer still has the card.
        pin_compromised: Whether someone else knows the PIN, and how.
        contacted_merchant: Whether the customer has taken it up with the merchant.
        police_report_filed: Whether they have gone to the police.
        written_statement_provided: Whether they have given a written statement.
        provisional_credit_eligible: By the knowledge base's guidelines, which call for a written statement.
        customer_max_liability_amount: The most that the customer may have to bear, in dollars. It follows from the
            reporting deadlines and the disputed amount; -1 means no limit.
        card_action: What is to happen to the card. This is only a note, and changes no card.
    """
    dispute = as_passed(locals())
    need(disputed_amount=disputed_amount)
    not_null(
        customer_max_liability_amount=customer_max_liability_amount,
        card_in_possession=card_in_possession,
        contacted_merchant=contacted_merchant,
        police_report_filed=police_report_filed,
        written_statement_provided=written_statement_provided,
    )
    is_fraud = one_of(dispute_category, DebitCategory) in get_args(Fraud)
    one_of(transaction_type, TransactionType)
    pin_shared = one_of(pin_compromised, PinCompromised) == "yes_shared"
    one_of(card_action, DebitCardAction)
    check(disputed_amount > 0, "The disputed amount must be above zero")
    key = _dispute_id(user_id, transaction_id)
    dispute.update(
        dispute_id=key,
        provisional_credit_issued=provisional_credit_eligible,
        provisional_credit_amount=disputed_amount if provisional_credit_eligible else None,
        is_fraud_category=is_fraud,
        pin_shared_voluntarily=pin_shared,
        submitted_at=today(world),
        status="OPEN",
    )
    insert_or_refuse(world, "debit_card_disputes", key, dispute)
    answer = [
        f"Dispute {key} of {transaction_id}, for {dollars(disputed_amount)}, is filed.",
        "Under Regulation E, provisional credit for that amount follows within 10 business days."
        if provisional_credit_eligible
        else "There is no provisional credit; the guidelines on provisional credit for debit cards say why.",
    ]
    if pin_shared:
        answer.append("Having shared the PIN may affect how much the customer is liable for.")
    if is_fraud and disputed_amount > 500 and not police_report_filed:
        answer.append("Advise the customer to report fraud of more than $500 to the police.")
    return " ".join(answer)


@discoverable("write", "user", blanks_allowed=True)
def submit_cash_back_dispute_0589(world: World, user_id: str, transaction_id: str) -> str:
    """Dispute the rewards that one credit card transaction earned.

    Args:
        user_id: The cardholder's user id.
        transaction_id: The transaction.
    """
    dispute = as_passed(locals())
    key = _dispute_id(user_id, transaction_id)
    dispute.update(dispute_id=key, submitted_at=today(world), status="SUBMITTED")
    if resolved := setting(world, "dispute_settings").get("auto_resolve_disputes"):
        dispute.update(status="RESOLVED", resolution="APPROVED")
    if not insert(world, "cash_back_disputes", key, dispute):
        return "The dispute awaits review, but this transaction may have been disputed before."
    note = " It was approved, but the rewards still have to be corrected." if resolved else " It awaits review."
    return f"Dispute {key} is {dispute['status']}.{note}"


@discoverable("read")
def get_user_dispute_history_7291(world: World, user_id: str) -> str:
    """List a customer's credit card disputes, open and settled.

    Args:
        user_id: The customer's user id.
    """
    return listing(world, "transaction_disputes", "user_id", user_id)


@discoverable("read")
def get_debit_dispute_status_7483(world: World, user_id: str) -> str:
    """List a customer's debit card disputes, open and settled.

    Args:
        user_id: The customer's user id.
    """
    return listing(world, "debit_card_disputes", "user_id", user_id)


@discoverable("read")
def get_atm_deposit_images_8473(world: World, transaction_id: str) -> str:
    """Fetch the images of a deposit made at one of the bank's own ATMs.

    Args:
        transaction_id: The deposit.
    """
    deposit = find(world, TRANSACTIONS, transaction_id, "transaction")
    check(deposit.get("type") == "atm_deposit", f"{transaction_id} is not an ATM deposit")
    name, place = bank(world)["name"].upper(), deposit.get("description", "").upper()
    check(name in place or name.replace("-", "") in place, "Images are kept only for the bank's own ATMs")
    return (
        f"There are no images of deposit {transaction_id} ({dollars(abs(deposit['amount']))} on {deposit['date']}, "
        f"{deposit['description']}). Either the ATM took none, or they were deleted after 90 days. "
        "A dispute will go by the customer's statement and the ATM's journal alone, and may take longer."
    )
