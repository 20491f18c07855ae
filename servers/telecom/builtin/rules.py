"""The rules of policy.md, from which scenarios work out the right outcome."""

from datetime import date, datetime, timedelta

from servers.core.state.store import Record

NOW = datetime(2025, 6, 10, 10)
TODAY = NOW.date()
HOLDING_FEE = 5.0


def days_ago(days: int) -> str:
    return str(TODAY - timedelta(days=days))


def _age(day: str) -> int:
    return (TODAY - date.fromisoformat(day)).days


def is_open(plan: Record) -> bool:
    return "Legacy" not in plan["name"]


def may_change_plan(line: Record, old: Record, new: Record) -> bool:
    changed, contract_end = line["last_plan_change_date"], line["contract_end_date"]
    in_contract = contract_end is not None and _age(contract_end) <= 0
    return (
        (changed is None or _age(changed) >= 30)
        and is_open(new)
        and new["data_limit_gb"] >= line["data_used_gb"]
        and not (in_contract and new["price_per_month"] < old["price_per_month"])
    )


def refuel_allowed(line: Record, wanted: float) -> float:
    """How many of the gigabytes wanted the line can have."""
    return float(min(wanted, 5 - line["data_refueling_gb"]))


def data_remaining(line: Record, plan: Record) -> float:
    return float(round(plan["data_limit_gb"] + line["data_refueling_gb"] - line["data_used_gb"], 2))


def may_roam(plan: Record) -> bool:
    return bool(plan["price_per_month"] >= 30)


def suspended_too_long(line: Record) -> bool:
    return _age(line["suspension_start_date"]) > 90


def is_payable(bill: Record) -> bool:
    return bill["status"] in ("Issued", "Overdue")


def extension_allowed(customer: Record, wanted: int) -> int:
    """How many of the days wanted the customer can have."""
    last = customer["last_extension_date"]
    return min(wanted, 10) if last is None or _age(last) >= 180 else 0


def may_contest(first: Record, second: Record) -> bool:
    """Whether two items of a bill are a doubled charge that is recent enough to put right."""
    return first == second and _age(first["date"]) <= 60


def needs_dispute(item: Record) -> bool:
    return bool(item["amount"] > 40)


def may_waive(customer: Record, fee: float) -> bool:
    return bool(customer["goodwill_credit_used_this_year"] + fee <= 30)
