"""Monthly statements, worked out from an account's history. The official suite has no such tools."""

from datetime import datetime
from typing import Literal

from servers.banking.accounts import TRANSACTIONS, check_active, find_account, post, transactions_of
from servers.banking.checks import check
from servers.banking.dates import parsed, today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest
from servers.banking.listings import as_text
from servers.banking.money import add_to_balance, amount_of, balance, dollars
from servers.banking.records import as_passed, insert_or_refuse
from servers.core import World
from servers.core.state.store import Record


@discoverable("read")
def get_account_statement_5102(world: World, account_id: str, month: str) -> str:
    """Get a bank account's statement for a month that has ended: its balances and transactions.

    Args:
        account_id: The account.
        month: As MM/YYYY.
    """
    account = find_account(world, account_id)
    start = _start_of_statement(world, account, month)
    history = transactions_of(world, account_id)
    earlier = sum(entry["amount"] for entry in history.values() if parsed(entry["date"]) < start)
    entries = {key: entry for key, entry in history.items() if parsed(entry["date"]).replace(day=1) == start}
    opening = amount_of(account["balance_brought_forward"]) + earlier
    closing = opening + sum(entry["amount"] for entry in entries.values())
    return (
        f"Statement of {account_id} for {month}\n"
        f"Opening balance: {dollars(opening)}\nClosing balance: {dollars(closing)}\n\n{as_text(TRANSACTIONS, entries)}"
    )


@discoverable("write")
def order_statement_copy_5117(
    world: World, account_id: str, month: str, delivery: Literal["email", "mail"], fee: float
) -> str:
    """Send the customer a copy of one statement, at the email or postal address on record.

    Args:
        account_id: The account.
        month: As MM/YYYY.
        delivery: How to send it.
        fee: In dollars, taken from the account. 0 if the copy is free.
    """
    order = as_passed(locals())
    account = find_account(world, account_id)
    _start_of_statement(world, account, month)
    check_active(account)
    check(0 <= fee <= max(balance(account), 0), f"The fee must be between $0.00 and {dollars(balance(account))}")
    key = "copy_" + digest("statement_copy", account_id, month, delivery)
    insert_or_refuse(world, "statement_copy_orders", key, order | {"order_id": key, "order_date": today(world)})
    if fee:
        add_to_balance(world, account, -fee)
        post(world, f"btxn_{key}", account_id, f"STATEMENT COPY {month}", -fee, "statement_fee")
    return f"Order {key}: the statement for {month} goes out by {delivery}, for a fee of {dollars(fee)}."


def _start_of_statement(world: World, account: Record, month: str) -> datetime:
    start = parsed(month.replace("/", "/01/"))
    check(month == f"{start:%m/%Y}", "Write the month as MM/YYYY")
    first = parsed(account.get("history_starts", today(world)))
    check(start >= first.replace(day=1), f"The account's history starts in {first:%m/%Y}")
    check((start.year, start.month) < (world.now.year, world.now.month), f"The month {month} has not ended")
    return start
