"""Large accounts: many lines, and bills with many items."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from servers.core.generation.scenarios import Draft
from servers.core.state.store import Record
from servers.telecom.billing import add_item
from servers.telecom.builtin.data import MONTHS, PLANS, add_line, bill_for
from servers.telecom.builtin.rules import TODAY, days_ago

ISSUED = list(MONTHS)[:-1]
"""The months whose bills are no longer drafts."""
_EXTRAS = ("Directory enquiries", "Premium texts", "Cloud storage", "Film rental", "Game pass", "Voicemail to text")

Case = tuple[str, dict[str, Any]]
"""A line to add: the name of its plan, and the fields that put it on one side of a rule."""


def case(plan: str, used: float, **fields: Any) -> Case:
    """Unless its fields say otherwise, the line is out of contract and does not roam."""
    return plan, {"data_used_gb": float(used), "contract_end_date": None, "roaming_enabled": False, **fields}


def paused(since: str) -> dict[str, str]:
    return {"status": "Suspended", "suspension_start_date": since}


def add_lines(draft: Draft, cases: Iterable[Case]) -> list[Record]:
    """Give the lines in their cases' order. The account lists them in another, and its devices all differ in age."""
    added = [add_line(draft, PLANS[plan], **fields) for plan, fields in cases]
    own, *others = draft.customer["line_ids"]
    draft.customer["line_ids"] = [own, *draft.rng.sample(others, len(others))]
    for line, age in zip(lines(draft), draft.rng.sample(range(500, 800), len(others) + 1), strict=True):
        device_of(draft, line)["activation_date"] = f"{days_ago(age)} 14:00:00"
    return added


def lines(draft: Draft) -> list[Record]:
    return [draft.records["lines"][key] for key in draft.customer["line_ids"]]


def bills(draft: Draft) -> list[Record]:
    return [bill_for(draft, month) for month in MONTHS]


def device_of(draft: Draft, line: Record) -> Record:
    return draft.records["devices"][line["device_id"]]


def day_in(month: str, day: int) -> date:
    return TODAY.replace(month=MONTHS[month], day=day)


def charge(draft: Draft, month: str, day: int, what: str, amount: float, line: Record | None = None) -> Record:
    """Put an item on a month's bill, which stays in the order of its dates, and give the item."""
    bill = bill_for(draft, month)
    add_item(bill, f"{what}, line {line['line_id']}" if line else what, amount, day_in(month, day))
    item: Record = bill["line_items"][-1]
    bill["line_items"].sort(key=lambda other: other["date"])
    return item


def add_extras(draft: Draft) -> None:
    """Ordinary purchases on every issued bill. Each has a day to itself, so none is doubled."""
    rng, active = draft.rng, [line for line in lines(draft) if line["status"] == "Active"]
    for month in ISSUED:
        for day in rng.sample(range(2, 29), rng.randint(5, 8)):
            charge(draft, month, day, rng.choice(_EXTRAS), rng.randrange(6, 60) / 4, rng.choice(active))


def items_of(bill: Record, line: Record) -> list[Record]:
    """The line's monthly charge comes first."""
    return [item for item in bill["line_items"] if item["description"].endswith(line["line_id"])]


def rebill(draft: Draft, line: Record, months: Iterable[str], price: float) -> None:
    """Make these months' bills charge this price for the line's plan."""
    for month in months:
        bill = bill_for(draft, month)
        item = items_of(bill, line)[0]
        bill["total_due"] += price - item["amount"]
        item.update(description=f"Monthly plan, line {line['line_id']}", amount=price)
