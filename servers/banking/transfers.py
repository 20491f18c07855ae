"""Moving money: transfers, card payments, check deposits, and the bank's own credits."""

from typing import Literal

from servers.banking.accounts import TRANSACTIONS, check_active, check_class, find_account, post
from servers.banking.checks import check, number, one_of, positive
from servers.banking.credit_cards import find_credit_card
from servers.banking.dates import today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest, free_id
from servers.banking.money import add_to_balance, amount_of, balance, dollars
from servers.banking.records import check_owner, find, insert
from servers.core import World
from servers.core.state.store import Record

CheckingCredit = Literal["rebate_credit", "fee_refund"]
SavingsCredit = Literal["interest_correction", "fee_refund", "goodwill_credit"]


@discoverable("write")
def transfer_funds_between_bank_accounts_7291(
    world: World, source_account_id: str, destination_account_id: str, amount: float
) -> str:
    """Move money from one bank account to another.

    Args:
        source_account_id: The account to take it from.
        destination_account_id: The account to put it in.
        amount: In dollars, above zero.
    """
    amount = positive(amount)
    check(source_account_id != destination_account_id, "The two accounts must differ")
    source, destination = find_account(world, source_account_id), find_account(world, destination_account_id)
    check_active(source)
    check_active(destination)
    _check_covers(source, amount)
    add_to_balance(world, source, -amount, dollar_sign=True)
    add_to_balance(world, destination, amount, dollar_sign=True)
    return (
        f"Moved {dollars(amount)}. {source_account_id} now holds {dollars(balance(source))}, "
        f"and {destination_account_id} {dollars(balance(destination))}."
    )


@discoverable("write")
def pay_credit_card_from_checking_9182(
    world: World, user_id: str, checking_account_id: str, credit_card_account_id: str, amount: float
) -> str:
    """Pay some or all of a credit card's balance from the customer's checking account.

    Args:
        user_id: The customer, who must hold both.
        checking_account_id: The account to pay from.
        credit_card_account_id: The card to pay.
        amount: In dollars, above zero and no more than is owed.
    """
    amount = positive(amount)
    account = find_account(world, checking_account_id)
    check_owner(account, user_id, "account")
    check(account.get("class") == "checking", f"{checking_account_id} is not a checking account")
    _check_covers(account, amount)
    card = find_credit_card(world, credit_card_account_id)
    check_owner(card, user_id, "card")
    owed = amount_of(card.get("current_balance", 0))
    check(amount <= owed, f"That is more than the card's balance of {dollars(owed)}")
    card["current_balance"] = dollars(owed - amount)
    add_to_balance(world, account, -amount)
    return (
        f"Paid {dollars(amount)}, with immediate effect. The account now holds {dollars(balance(account))}, "
        f"and the card's balance is {card['current_balance']}."
    )


@discoverable("write", "user", blanks_allowed=True)
def deposit_check_3847(world: World, account_id: str, check_amount: float) -> str:
    """Deposit a check by taking a picture of it.

    Args:
        account_id: The account to put it in.
        check_amount: The amount on the check, in dollars.
    """
    amount = positive(check_amount)
    account = find_account(world, account_id)
    check_active(account)
    added = add_to_balance(world, account, amount, dollar_sign=True)
    return (
        f"Deposited {dollars(amount)}. Account {account_id} went {added}. "
        "Its deposit policy says when the money can be spent."
    )


@discoverable("write")
def apply_checking_account_credit_5829(
    world: World, account_id: str, amount: float, credit_type: CheckingCredit
) -> str:
    """Credit a checking account.

    Args:
        account_id: The account.
        amount: In dollars, above zero.
        credit_type: 'rebate_credit' makes up for a rebate that was missed; 'fee_refund' gives back a fee.
    """
    amount = positive(amount)
    one_of(credit_type, CheckingCredit)
    check_class(find_account(world, account_id), "checking")
    return _credit(world, "checking_credit", account_id, amount, credit_type, dollar_sign=True)


@discoverable("write")
def apply_savings_account_credit_6831(world: World, account_id: str, amount: float, credit_type: SavingsCredit) -> str:
    """Credit a savings account.

    Args:
        account_id: The account.
        amount: In dollars, above zero.
        credit_type: What the credit is for.
    """
    amount = positive(amount)
    one_of(credit_type, SavingsCredit)
    check_class(find_account(world, account_id), "savings", "saving")
    return _credit(world, "savings_credit", account_id, amount, credit_type, dollar_sign=False)


@discoverable("write")
def submit_interest_discrepancy_report_7294(
    world: World, account_id: str, user_id: str, expected_apy: float, actual_apy: float, amount_difference: float
) -> str:
    """Ask the back office to look into a savings account that earned the wrong interest. This moves no money.

    Args:
        account_id: The account.
        user_id: Its holder.
        expected_apy: The yield that was due, as a percentage such as 2.775.
        actual_apy: The yield that was paid, as a percentage.
        amount_difference: The interest that is missing, in dollars.
    """
    expected, actual, difference = number(expected_apy), number(actual_apy), number(amount_difference)
    account, holder = find_account(world, account_id), find(world, "users", user_id, "user")
    key = "IDR_" + digest("interest_report", account_id, user_id, expected, actual, today(world), length=16)
    if not world.keeps("interest_report_dropped"):
        report = {
            "report_id": key,
            "account_id": account_id,
            "user_id": user_id,
            "expected_apy": expected,
            "actual_apy": actual,
            "amount_difference": round(difference, 2),
            "submitted_at": today(world),
            "status": "PENDING_REVIEW",
        }
        insert(world, "interest_discrepancy_reports", key, report)
    return (
        f"Report {key} on the {account.get('level', 'account')} of {holder.get('name', user_id)} is PENDING_REVIEW. "
        f"The yield is off by {round(expected - actual, 4)}%, and the interest by {dollars(difference)}. "
        "The back office will look into it, and see that the right yield is paid from now on."
    )


def _check_covers(account: Record, amount: float) -> None:
    check(balance(account) >= amount, f"Insufficient funds: the account holds {dollars(balance(account))}")


def _credit(world: World, prefix: str, account_id: str, amount: float, kind: str, *, dollar_sign: bool) -> str:
    account = find_account(world, account_id)
    check_active(account)
    key = free_id(world, TRANSACTIONS, "txn_" + digest(prefix, account_id, kind, amount, today(world), length=16))
    post(world, key, account_id, f"{kind.replace('_', ' ').upper()} - CUSTOMER SERVICE", amount, kind)
    added = add_to_balance(world, account, amount, dollar_sign=dollar_sign)
    return f"Credited {dollars(amount)} as transaction {key}. The account went {added}."
