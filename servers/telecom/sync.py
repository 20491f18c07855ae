"""Keeps the phone's surroundings in step with the carrier's records. It runs after every call, so it copies little."""

from servers.core import World
from servers.telecom.accounts import bills_of, find, line_numbered, owner_of


def sync(world: World) -> None:
    around = world["phone"]["surroundings"]
    number = around["phone_number"]
    if number is None:
        return
    line = line_numbered(world, number)
    around["line_active"] = line is not None and line["status"] == "Active"
    if line is None:
        return
    allowance = find(world, "Plan", line["plan_id"])["data_limit_gb"] + line["data_refueling_gb"]
    around["mobile_data_usage_exceeded"] = line["data_used_gb"] >= allowance
    around["roaming_allowed"] = line["roaming_enabled"]

    if (request := around["payment_request"]) and request["paid"]:
        find(world, "Bill", request["bill_id"])["status"] = "Paid"
        around["payment_request"] = None
    if around["payment_request"] is None:
        customer = owner_of(world, number, line)
        if bill := customer and next(bills_of(world, customer, "Awaiting Payment"), None):
            around["payment_request"] = {"bill_id": bill["bill_id"], "amount_due": bill["total_due"], "paid": False}
