"""Bills: reading them, charging to them and collecting them."""

from calendar import monthrange
from datetime import date, timedelta
from typing import Annotated, Literal

from pydantic import Field

from servers.core import Refusal, World, tool
from servers.core.state.store import Record
from servers.telecom.accounts import bills_of, find, find_owned


def month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def new_bill(bill_id: str, customer: Record, month: date, issued: date, status: str) -> Record:
    """An empty bill for a calendar month, due two weeks after it is issued. Its id joins the customer's."""
    customer["bill_ids"].append(bill_id)
    return {
        "bill_id": bill_id,
        "customer_id": customer["customer_id"],
        "period_start": str(month.replace(day=1)),
        "period_end": str(month_end(month)),
        "issue_date": str(issued),
        "total_due": 0.0,
        "due_date": str(issued + timedelta(days=14)),
        "line_items": [],
        "status": status,
    }


def add_item(bill: Record, description: str, amount: float, day: date) -> None:
    item_type = "Credit" if amount < 0 else "Charge"
    bill["line_items"].append({"description": description, "amount": amount, "date": str(day), "item_type": item_type})
    bill["total_due"] += amount


def add_to_next_bill(world: World, customer_id: str, description: str, amount: float) -> None:
    """Put an item on the customer's draft bill, opening one for next month if there is none."""
    customer, today = find(world, "Customer", customer_id), world.now.date()
    draft = next(bills_of(world, customer, "Draft"), None)
    if draft is None:
        first = month_end(today) + timedelta(days=1)
        draft = new_bill(f"B{world.new_id('bill')}", customer, first, first, "Draft")
        world["bills"][draft["bill_id"]] = draft
    add_item(world["bills"][draft["bill_id"]], description, amount, today)


@tool("read")
def get_bills_for_customer(world: World, customer_id: str, limit: int = 12) -> list[Record]:
    """List a customer's bills with their items, newest first.

    Args:
        customer_id: Whose bills.
        limit: The most bills to list.
    """
    bills = bills_of(world, find(world, "Customer", customer_id))
    return sorted(bills, key=lambda bill: bill["issue_date"], reverse=True)[:limit]


@tool("write")
def send_payment_request(world: World, customer_id: str, bill_id: str) -> str:
    """Send a request to pay a bill to the customer's phone. The bill is 'Awaiting Payment' until they pay it there.

    Only one request can be open for a customer. Nothing checks that the bill is unpaid, so check that first.

    Args:
        customer_id: Who is to pay.
        bill_id: One of their bills.
    """
    if any(bills_of(world, find(world, "Customer", customer_id), "Awaiting Payment")):
        raise Refusal("A bill is already awaiting payment for this customer")
    find_owned(world, customer_id, "Bill", bill_id)["status"] = "Awaiting Payment"
    return f"Payment request sent to the customer for bill {bill_id}"


@tool("write")
def extend_due_date(world: World, customer_id: str, bill_id: str, days: Annotated[int, Field(ge=1, le=365)]) -> Record:
    """Give a customer more time to pay a bill, and note the extension on the account.

    Args:
        customer_id: Whose bill it is.
        bill_id: The bill.
        days: How many days to add to its due date.
    """
    bill = find_owned(world, customer_id, "Bill", bill_id)
    bill["due_date"] = str(date.fromisoformat(bill["due_date"]) + timedelta(days=days))
    find(world, "Customer", customer_id)["last_extension_date"] = str(world.now.date())
    return bill


@tool("write")
def apply_credit(world: World, customer_id: str, amount: float, kind: Literal["correction", "goodwill"]) -> str:
    """Take an amount off the customer's next bill.

    Args:
        customer_id: Who gets the credit.
        amount: In dollars, above zero.
        kind: 'correction' gives back a charge made in error. 'goodwill' counts toward the customer's yearly total.
    """
    customer = find(world, "Customer", customer_id)
    if amount <= 0:
        raise Refusal("Credit amount must be positive")
    if kind == "goodwill":
        customer["goodwill_credit_used_this_year"] += amount
    add_to_next_bill(world, customer_id, f"Credit: {kind}", -amount)
    return f"A credit of ${amount:.2f} will appear on the next bill"


@tool("write")
def dispute_bill(world: World, customer_id: str, bill_id: str) -> Record:
    """Mark a bill as 'Disputed', so that the billing team reviews it.

    Args:
        customer_id: Whose bill it is.
        bill_id: The bill.
    """
    bill = find_owned(world, customer_id, "Bill", bill_id)
    if bill["status"] in ("Draft", "Awaiting Payment", "Disputed"):
        raise Refusal(f"A bill with the status {bill['status']} cannot be disputed")
    bill["status"] = "Disputed"
    return bill
