"""The rules of policy.md, from which scenarios work out their outcomes. Those about money are the tools' own."""

from datetime import date, datetime

from servers.core.state.store import Record

NOW = datetime(2025, 6, 16, 10)
RETURN_DAYS = 30
EXCHANGE_DAYS = 45
APPROVAL_LIMIT = 600


def total(lines: list[Record]) -> float:
    return float(round(sum(line["price"] for line in lines), 2))


def can_amend(order: Record) -> bool:
    return bool(order["status"] == "pending")


def can_return(order: Record, line: Record) -> bool:
    return _can_send_back(order, line, RETURN_DAYS)


def can_exchange(order: Record, line: Record) -> bool:
    return _can_send_back(order, line, EXCHANGE_DAYS)


def needs_approval(returned: list[Record]) -> bool:
    return total(returned) > APPROVAL_LIMIT


def _can_send_back(order: Record, line: Record, days: int) -> bool:
    if order["status"] != "delivered" or line["final_sale"]:
        return False
    return (NOW.date() - date.fromisoformat(order["delivered_on"])).days <= days
