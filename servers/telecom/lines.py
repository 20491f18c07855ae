"""What the carrier can do to a line: suspension, roaming, data and plans."""

from servers.core import Refusal, World, tool
from servers.core.state.store import Record
from servers.telecom.accounts import find, find_owned
from servers.telecom.billing import add_to_next_bill, month_end


@tool("write")
def suspend_line(world: World, customer_id: str, line_id: str, reason: str) -> Record:
    """Suspend an active line from today. Keeping a suspended line costs $5 a month.

    Args:
        customer_id: Whose line it is.
        line_id: The line.
        reason: Why, in your own words.
    """
    line = find_owned(world, customer_id, "Line", line_id)
    if line["status"] != "Active":
        raise Refusal("Line must be active to suspend")
    line.update(status="Suspended", suspension_start_date=str(world.now.date()))
    return {"message": "Line suspended successfully. $5/month holding fee will apply.", "line": line}


@tool("write")
def resume_line(world: World, customer_id: str, line_id: str) -> Record:
    """Make a line active that is suspended, or still waiting for activation.

    Args:
        customer_id: Whose line it is.
        line_id: The line.
    """
    line = find_owned(world, customer_id, "Line", line_id)
    if line["status"] not in ("Suspended", "Pending Activation"):
        raise Refusal("Line must be suspended to resume")
    line.update(status="Active", suspension_start_date=None)
    return {"message": "Line resumed successfully", "line": line}


@tool("write")
def enable_roaming(world: World, customer_id: str, line_id: str) -> str:
    """Allow a line to roam abroad. The phone has a roaming switch of its own, which this leaves alone.

    Args:
        customer_id: Whose line it is.
        line_id: The line.
    """
    return _set_roaming(find_owned(world, customer_id, "Line", line_id), True)


@tool("write")
def disable_roaming(world: World, customer_id: str, line_id: str) -> str:
    """Stop a line from roaming abroad.

    Args:
        customer_id: Whose line it is.
        line_id: The line.
    """
    return _set_roaming(find_owned(world, customer_id, "Line", line_id), False)


def _set_roaming(line: Record, enabled: bool) -> str:
    state = "enabled" if enabled else "disabled"
    if line["roaming_enabled"] == enabled:
        return f"Roaming was already {state}"
    line["roaming_enabled"] = enabled
    return f"Roaming {state} successfully"


@tool("read")
def get_data_usage(world: World, customer_id: str, line_id: str) -> Record:
    """Show a line's data in this billing cycle: used, included in the plan, and added by refuelling.

    Args:
        customer_id: Whose line it is.
        line_id: The line.
    """
    line = find_owned(world, customer_id, "Line", line_id)
    return _summary(
        world,
        line_id=line_id,
        data_used_gb=line["data_used_gb"],
        data_limit_gb=find(world, "Plan", line["plan_id"])["data_limit_gb"],
        data_refueling_gb=line["data_refueling_gb"],
        cycle_end_date=str(month_end(world.now.date())),
    )


@tool("write")
def refuel_data(world: World, customer_id: str, line_id: str, gb_amount: float) -> Record:
    """Add data to an active line for this cycle. It is charged to the next bill, at the plan's price per GB.

    Args:
        customer_id: Whose line it is.
        line_id: The line.
        gb_amount: How many gigabytes to add.
    """
    line = find_owned(world, customer_id, "Line", line_id)
    if gb_amount <= 0:
        raise Refusal("Refuel amount must be positive")
    if line["status"] != "Active" and not world.keeps("refuel_inactive_line"):
        raise Refusal("Line must be active to refuel")
    price = find(world, "Plan", line["plan_id"])["data_refueling_price_per_gb"]
    charge = gb_amount * price
    line["data_refueling_gb"] += gb_amount
    add_to_next_bill(world, customer_id, f"Data refueling: {gb_amount} GB at ${price}/GB", charge)
    return _summary(
        world,
        message=f"Successfully added {gb_amount} GB of data for line {line_id} for ${charge:.2f}",
        new_data_refueling_gb=line["data_refueling_gb"],
        charge=charge,
    )


def _summary(world: World, **fields: str | float) -> Record:
    return {name: str(value) for name, value in fields.items()} if world.keeps("numbers_as_strings") else fields


@tool("read")
def list_plans(world: World) -> list[Record]:
    """List every plan, with its data allowance and prices."""
    return [plan for _, plan in world["plans"].scan()]


@tool("write")
def change_plan(world: World, customer_id: str, line_id: str, plan_id: str) -> Record:
    """Move a line to another plan. The new allowance applies at once, and the new price from next month.

    Args:
        customer_id: Whose line it is.
        line_id: The line.
        plan_id: The new plan.
    """
    line, plan = find_owned(world, customer_id, "Line", line_id), find(world, "Plan", plan_id)
    if line["plan_id"] == plan_id:
        raise Refusal(f"Line {line_id} is already on {plan['name']}")
    line.update(plan_id=plan_id, last_plan_change_date=str(world.now.date()))
    return line
