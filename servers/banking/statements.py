"""Monthly statements. The official suite has no such tools."""

from typing import Literal

from servers.banking.accounts import TRANSACTIONS, check_active, find_account, post, transactions_of
from servers.banking.checks import check, one_of
from servers.banking.dates import parsed, today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest
from servers.banking.listings import as_text
from servers.banking.money import add_to_balance, balance, dollars
from servers.banking.records import as_passed, insert_or_refuse, where
from servers.core import World
from servers.core.store import Record

Delivery = Literal["email", "mail"]


@discoverable("read")
def get_account_statement_5102(world: World, account_id: str, month: str) -> str:
    """Get a bank account's statement for a month that has ended: its balances, totals and transactions.

    Args:
        account_id: The account.
        month: As MM/YYYY.
    """
    statement = _statement(world, account_id, month)
    transactions = transactions_of(world, account_id)
    of_month = {key: entry for key, entry in transactions.items() if f"{parsed(entry['date']):%m/%Y}" == month}
    return f"{as_text('account_statements', statement)}\n\n{as_text(TRANSACTIONS, of_month)}"


@discoverable("write")
def order_statement_copy_5117(world: World, account_id: str, month: str, delivery: Delivery, fee: float) -> str:
    """Send the customer a copy of one statement, at the email or postal address on record.

    Args:
        account_id: The account.
        month: As MM/YYYY.
        delivery: How to send it.
        fee: In dollars, taken from the account. 0 if the copy is free.
    """
    order = as_passed(locals())
    one_of(delivery, Delivery)
    _statement(world, account_id, month)
    account = find_account(world, account_id)
    check_active(account)
    check(0 <= fee <= max(balance(account), 0), f"The fee must be between $0.00 and {dollars(balance(account))}")
    key = "copy_" + digest("statement_copy", account_id, month, delivery)
    insert_or_refuse(world, "statement_copy_orders", key, order | {"order_id": key, "order_date": today(world)})
    if fee:
        add_to_balance(world, account, -fee)
        post(world, f"btxn_{key}", account_id, f"STATEMENT COPY {month}", -fee, "statement_fee")
    return f"Order {key}: the statement for {month} goes out by {delivery}, for a fee of {dollars(fee)}."


def _statement(world: World, account_id: str, month: str) -> dict[str, Record]:
    find_account(world, account_id)
    statements = where(world, "account_statements", "account_id", account_id)
    months = ", ".join(statement["month"] for statement in statements.values()) or "none"
    found = {key: statement for key, statement in statements.items() if statement["month"] == month}
    check(found, f"Account {account_id} has no statement for {month}; months on file: {months}")
    return found
