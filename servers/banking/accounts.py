"""Checking and savings accounts: looking them up, opening them and closing them."""

from typing import Literal

from servers.banking.checks import check, one_of
from servers.banking.dates import age_in_days, parsed, today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest
from servers.banking.listings import as_text, listing
from servers.banking.money import add_to_balance, balance, dollars
from servers.banking.records import as_passed, find, insert_or_refuse, where
from servers.core import World
from servers.core.state.store import Record

AccountType = Literal["checking", "savings", "business_checking", "business_savings"]
TRANSACTIONS = "bank_account_transaction_history"
_EARLY_CLOSURE = (  # class, levels, fee, and the age in days from which closing is free
    ("checking", ("Light Blue", "Light Green", "Green Fee-Free"), 15, 30),
    ("checking", ("Blue", "Green"), 25, 60),
    ("checking", ("Evergreen",), 50, 90),
    ("checking", ("Bluest",), 100, 180),
    ("savings", ("Bronze",), 20, 60),
    ("savings", ("Silver", "Silver Plus"), 35, 90),
    ("savings", ("Gold", "Gold Plus", "Gold Years"), 75, 180),
    ("savings", ("Platinum", "Platinum Plus", "Diamond Elite"), 150, 270),
)


def find_account(world: World, account_id: str) -> Record:
    return find(world, "accounts", account_id, "account")


def is_active(account: Record) -> bool:
    return account.get("status") in ("OPEN", "ACTIVE")


def check_active(account: Record) -> None:
    check(is_active(account), f"Account {account.get('account_id')} is not active")


def check_class(account: Record, *classes: str) -> None:
    check(account.get("class", "").lower() in classes, f"{account.get('account_id')} is not a {classes[0]} account")


def transactions_of(world: World, account_id: str) -> dict[str, Record]:
    """Newest first. Those of one day stay in stored order, which tells a charge from its duplicate."""
    found = where(world, TRANSACTIONS, "account_id", account_id)
    return dict(sorted(found.items(), key=lambda entry: parsed(entry[1].get("date")), reverse=True))


def post(world: World, key: str, account_id: str, description: str, amount: float, kind: str) -> None:
    """Add a transaction of today to an account's history, unless its key is taken."""
    if key not in world[TRANSACTIONS]:
        world[TRANSACTIONS][key] = {
            "transaction_id": key,
            "account_id": account_id,
            "date": today(world),
            "description": description,
            "amount": amount,
            "type": kind,
            "status": "posted",
        }


@discoverable("read")
def get_all_user_accounts_by_user_id_3847(world: World, user_id: str) -> str:
    """List all of a customer's bank accounts and credit card accounts.

    Args:
        user_id: The customer's user id.
    """
    return "\n\n".join(listing(world, table, "user_id", user_id) for table in ("accounts", "credit_card_accounts"))


@discoverable("read")
def get_bank_account_transactions_9173(world: World, account_id: str) -> str:
    """List the transactions of a checking or savings account, newest first.

    Args:
        account_id: The account.
    """
    find_account(world, account_id)
    return as_text(TRANSACTIONS, transactions_of(world, account_id))


@discoverable("write")
def open_bank_account_4821(world: World, user_id: str, account_type: AccountType, account_class: str) -> str:
    """Open an empty bank account for a customer.

    Args:
        user_id: The customer's user id.
        account_type: The kind of account. 'checking' and 'savings' are the personal ones.
        account_class: The product's complete official name.
    """
    account = as_passed(locals())
    one_of(account_type, AccountType)
    check(_may_open(world, user_id, account_type), "The customer is not eligible for this account")
    key = digest("account", user_id, account_type, account_class, length=16)
    account.update(account_id=key, current_holdings="0.00", status="OPEN", date_opened=today(world))
    if not world.keeps("new_account_fields"):
        account |= {"class": account_type, "level": account_class}
    insert_or_refuse(world, "accounts", key, account, tell_id=True)
    return f"The new {account_class} has the id {key}. It is OPEN as of {today(world)}, with a balance of $0.00."


@discoverable("write")
def close_bank_account_7392(
    world: World, account_id: str, reason: str = "Customer requested closure", waive_early_closure_fee: bool = False
) -> str:
    """Close a checking or savings account. It must hold nothing but any early closure fee.

    Args:
        account_id: The account.
        reason: Why it is being closed.
        waive_early_closure_fee: True to charge no fee for closing a young account.
    """
    account = find_account(world, account_id)
    check(account.get("status") != "CLOSED", f"Account {account_id} is already closed")
    takes_fees = not world.keeps("closure_fee")  # tau2-bench never deducts one, and misses the class `saving`
    account_class = "savings" if takes_fees and account.get("class") == "saving" else account.get("class")
    fee = 0 if waive_early_closure_fee else _early_closure_fee(world, account, account_class)
    check(not fee or balance(account) >= fee, "This account cannot be closed at present")
    check(balance(account) == fee, f"The balance must be $0.00 first, and is {dollars(balance(account))}")
    if fee and takes_fees:
        add_to_balance(world, account, -fee)
    account.update(
        status="CLOSED",
        date_closed=today(world),
        closure_reason=reason,
        early_closure_fee_waived=waive_early_closure_fee,
    )
    product = ", ".join(account[field] for field in ("account_type", "account_class") if field in account)
    return (
        f"Account {account_id}{product and f' ({product})'} is CLOSED as of {today(world)}. Reason: {reason}. "
        f"Any early closure fee was {'waived' if waive_early_closure_fee else 'not waived'}."
    )


def _may_open(world: World, user_id: str, account_type: str) -> bool:
    accounts = where(world, "accounts", "user_id", user_id).values()

    def holds(*types: str, days: int | None = None) -> bool:
        held = (a for a in accounts if a.get("account_type", a.get("class")) in types and is_active(a))
        return any(days is None or age_in_days(world, account) >= days for account in held)

    match account_type:
        case "savings":
            return holds("checking", "personal_checking", days=14)
        case "business_checking":
            return holds("checking", "personal_checking") and all(a.get("status") != "CLOSED" for a in accounts)
        case "business_savings":
            return holds("business_checking", days=30) and all(balance(a) >= 0 for a in accounts)
    return True


def _early_closure_fee(world: World, account: Record, account_class: str | None) -> int:
    for fee_class, levels, fee, days in _EARLY_CLOSURE:
        if fee_class == account_class and account.get("level") in [f"{level} Account" for level in levels]:
            return fee if age_in_days(world, account) < days else 0
    return 0
