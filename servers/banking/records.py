"""The bank's tables, which the agent and the user share. Records are free-form objects."""

from typing import Any

from servers.banking.checks import check
from servers.core import World
from servers.core.state.store import Record

TABLES = dict.fromkeys(
    (
        "users",
        "verification_history",
        "referrals",
        "accounts",
        "bank_account_transaction_history",
        "statement_copy_orders",
        "interest_discrepancy_reports",
        "debit_cards",
        "debit_card_orders",
        "debit_card_disputes",
        "credit_card_accounts",
        "credit_card_account_flags",
        "credit_card_applications",
        "credit_card_closure_reasons",
        "credit_card_orders",
        "credit_card_transaction_history",
        "credit_limit_increase_requests",
        "payment_history",
        "transaction_disputes",
        "cash_back_disputes",
        "hand_overs",
        "human_transfer_requests",
        "agent_discoverable_tools",
        "user_discoverable_tools",
        "user_discoverable_tool_calls",
        "task_config",
    ),
    Record,
)
_OFFICIAL_BANK = {"name": "Rho-Bank", "site": "rhobank.com"}


def as_tables(tables: dict[str, Any]) -> dict[str, Any]:
    """The official files keep each table's records under `data`."""
    return {name: table.get("data", table) if isinstance(table, dict) else table for name, table in tables.items()}


def setting(world: World, name: str) -> Record:
    return world["task_config"].get(doc_id=name) or {}


def bank(world: World) -> Record:
    """The bank's `name` and `site`."""
    return setting(world, "bank") or _OFFICIAL_BANK


def find(world: World, table: str, key: str, what: str) -> Record:
    """The record, to read or edit. Without one, the call is refused."""
    check(key in world[table], f"There is no {what} with the id {key}")
    return world[table][key]


def where(world: World, table: str, field: str, value: object) -> dict[str, Record]:
    """The matching records by key, in stored order. They are not to be edited."""
    return {key: record for key, record in world[table].scan() if record.get(field) == value}


def check_owner(record: Record, user_id: str, what: str) -> None:
    check(record.get("user_id") == user_id, f"This {what} does not belong to user {user_id}")


def insert(world: World, table: str, key: str, record: Record) -> bool:
    """Add the record unless its key is taken, and say whether it was added."""
    if is_new := key not in world[table]:
        world[table][key] = record
    return is_new


def insert_or_refuse(world: World, table: str, key: str, record: Record, *, tell_id: bool = False) -> None:
    what = f"The id {key}" if tell_id else "This"
    check(insert(world, table, key, record), f"{what} is already on record, so nothing was added")


def as_passed(local_names: dict[str, Any]) -> Record:
    """A tool's arguments, for a record that keeps them all. Call it with `locals()` on the tool's first line."""
    return {name: value for name, value in local_names.items() if name != "world"}
