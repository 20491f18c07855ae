import json
from dataclasses import replace

import pytest

from servers.banking import DOMAIN
from servers.banking.debit_cards import pin_digest
from servers.banking.official import QUIRKS
from servers.banking.records import TABLES
from servers.core import Suite, World
from servers.core.suites.official import tau3


def account(key, kind, level, holdings, opened="01/01/2024"):
    fields = {"class": kind, "level": level, "current_holdings": holdings, "date_opened": opened, "status": "OPEN"}
    history = {"history_starts": "11/01/2024", "balance_brought_forward": "1000.00"}
    return {"account_id": key, "user_id": "ada", **fields, **history}


def debit_card(key, status, **more):
    fields = {"last_4_digits": "4410", "cvv": "318", "expiration_date": "05/31/2028", "issue_date": "01/01/2024"}
    return {"card_id": key, "account_id": "chk", "user_id": "ada", "status": status, **fields, **more}


def entry(key, date, amount, kind="pin_purchase", description="SHOP"):
    fields = {"date": date, "amount": amount, "type": kind, "description": description}
    return {"transaction_id": key, "account_id": "chk", **fields}


def keyed(*records):
    return {next(iter(record.values())): record for record in records}


DATA = {
    **{table: {} for table in TABLES},
    "users": keyed({"user_id": "ada", "name": 'Ada "Lin" Holm', "email": "ada@example.com"}),
    "accounts": keyed(
        account("chk", "checking", "Blue Account", "1,000.00"),
        account("bare", "checking", "Blue Account", "500.00"),
        account("young", "checking", "Blue Account", "25.00", opened="12/20/2024"),
        account("sav", "saving", "Gold Account", "300.00"),
    ),
    "bank_account_transaction_history": keyed(
        entry("t1", "11/20/2024", -40.0),
        entry("t2", "12/31/2024", -60.0),
        entry("t3", "12/31/2024", 100.0, "atm_deposit", "RHO-BANK ATM"),
    ),
    "debit_cards": keyed(
        debit_card("live", "ACTIVE", velocity_blocked=True, pin_digest=pin_digest("live", "2719")),
        debit_card("iced", "FROZEN"),
        *(debit_card(reason, "PENDING", issue_reason=reason) for reason in ("first_card", "lost", "expired")),
    ),
    "credit_card_accounts": keyed(
        {"account_id": "cc", "user_id": "ada", "credit_limit": "$2,000.00", "current_balance": "$150.00"}
    ),
    "credit_card_transaction_history": keyed({"transaction_id": "c1", "user_id": "ada", "rewards_earned": "1 points"}),
    "payment_history": {
        date: {"credit_card_account_id": "cc", "payment_date": date, "amount": "$20.00", "status": status}
        for date, status in (("12/01/2023", "LATE"), ("01/01/2024", "ON_TIME"))
    },
}


class Desk:
    """A small bank on January 1, 2025, whose tools are run by name, through a wrapper where they need one."""

    def __init__(self, quirks):
        self.world = World(replace(Suite(DOMAIN, DATA, "", []), quirks=frozenset(quirks)))

    def __call__(self, tool, /, **arguments):
        party = "agent" if tool in DOMAIN.tools("agent") else "user"
        if DOMAIN.tools(party)[tool].listed:
            return self.world.call(party, tool, arguments)
        named = {"agent_tool_name" if party == "agent" else "discoverable_tool_name": tool}
        self.world.call("agent", f"{'unlock' if party == 'agent' else 'give'}_discoverable_{party}_tool", named)
        return self.world.call(party, f"call_discoverable_{party}_tool", named | {"arguments": json.dumps(arguments)})

    def values(self, table, field):
        return [record.get(field) for record in self.world[table]]


@pytest.fixture(scope="session")
def open_desk():
    """With no quirk, or with all of the official suite's but those named."""
    return lambda official=False, but=(): Desk({*QUIRKS, *tau3.QUIRKS} - set(but) if official else ())


@pytest.fixture
def desk(open_desk):
    return open_desk()
