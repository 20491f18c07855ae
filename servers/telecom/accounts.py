"""Finding customers and their records."""

from collections.abc import Iterator

from servers.core import Refusal, World, tool
from servers.core.state.store import Record

_KINDS = {"L": "Line", "D": "Device", "B": "Bill", "C": "Customer", "P": "Plan"}


def find(world: World, kind: str, key: str) -> Record:
    return world[f"{kind.lower()}s"].require(key, f"{kind} with ID {key} not found")


def find_owned(world: World, customer_id: str, kind: str, key: str) -> Record:
    """A `Line` or a `Bill` of this customer."""
    if key not in find(world, "Customer", customer_id)[f"{kind.lower()}_ids"]:
        raise Refusal(f"{kind} {key} not found for customer {customer_id}")
    return find(world, kind, key)


def bills_of(world: World, customer: Record, status: str | None = None) -> Iterator[Record]:
    """In the account's order, and not to be edited."""
    bills = map(world.store.overlay("bills").peek, customer["bill_ids"])
    return (bill for bill in bills if bill and status in (None, bill["status"]))


def line_numbered(world: World, phone_number: str) -> Record | None:
    """Not to be edited."""
    return next((line for _, line in world["lines"].scan() if line["phone_number"] == phone_number), None)


def owner_of(world: World, phone_number: str, line: Record | None) -> Record | None:
    """The first customer who has this number as their own, or has its line. Not to be edited."""
    for _, customer in world["customers"].scan():
        if customer["phone_number"] == phone_number or (line and line["line_id"] in customer["line_ids"]):
            return customer
    return None


@tool("read")
def get_customer_by_phone(world: World, phone_number: str) -> Record:
    """Look up a customer by their contact number, or by the number of any of their lines.

    Args:
        phone_number: Written as on the account, such as '555-123-4567'.
    """
    if customer := owner_of(world, phone_number, line_numbered(world, phone_number)):
        return customer
    raise Refusal(f"Customer with phone number {phone_number} not found")


@tool("read")
def get_customer_by_id(world: World, customer_id: str) -> Record:
    """Look up a customer by id. The record lists the ids of their lines and bills.

    Args:
        customer_id: It starts with 'C'.
    """
    return find(world, "Customer", customer_id)


@tool("read")
def get_customer_by_name(world: World, full_name: str, dob: str) -> list[Record]:
    """List the customers who have this name and date of birth.

    Args:
        full_name: First and last name.
        dob: Date of birth, as YYYY-MM-DD.
    """
    return [
        customer
        for _, customer in world["customers"].scan()
        if customer["full_name"].lower() == full_name.lower() and customer["date_of_birth"] == dob
    ]


@tool("read")
def get_details_by_id(world: World, id: str) -> Record:
    """Read the record of a customer, line, device, bill or plan.

    Args:
        id: The record's id. Its first letter (C, L, D, B or P) tells which kind it is.
    """
    if id[:1] not in _KINDS:
        raise Refusal(f"Unknown ID format or type: {id}")
    return find(world, _KINDS[id[0]], id)
