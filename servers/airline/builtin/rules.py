"""The rules of policy.md as functions. Scenarios set up a case, and these decide it."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from servers.core.state.store import Record

MOST_PASSENGERS = 4
SHORTEST_CONNECTION = timedelta(minutes=45)
CHANGE_NOTICE = timedelta(hours=24)
GRACE_PERIOD = timedelta(hours=48)
INSURED_REASONS = ("illness", "a death in the family", "jury duty")
FREE_BAGS = {
    "regular": {"basic_economy": 0, "economy": 1, "business": 2},
    "silver": {"basic_economy": 1, "economy": 1, "business": 3},
    "gold": {"basic_economy": 1, "economy": 2, "business": 3},
}
COMPENSATION = {"cancelled": 120, "delayed": 45}
MOST_COMPENSATION = 300


def free_bags(user: Record, cabin: str, party: int) -> int:
    return FREE_BAGS[user["membership"]][cabin] * party


def paid_bags(user: Record, cabin: str, party: int, bags: int) -> int:
    return max(0, bags - free_bags(user, cabin, party))


def any_flown(statuses: Collection[str]) -> bool:
    return "flying" in statuses or "landed" in statuses


def may_cancel(reservation: Record, statuses: Sequence[str], reason: str, now: datetime) -> bool:
    return not any_flown(statuses) and (
        now - datetime.fromisoformat(reservation["created_at"]) <= GRACE_PERIOD
        or reservation["cabin"] == "business"
        or "cancelled" in statuses
        or (reservation["insurance"] == "yes" and reason in INSURED_REASONS)
    )


def may_swap(reservation: Record, departure: datetime, now: datetime) -> bool:
    return reservation["cabin"] != "basic_economy" and departure - now >= CHANGE_NOTICE


def settled_with(reservation: Record, difference: int, chosen: str) -> str:
    """The method that takes a fare difference."""
    return chosen if difference > 0 else reservation["payment_history"][0]["payment_id"]


def compensation(user: Record, reservation: Record, status: str) -> int:
    if user["membership"] == "regular" and reservation["insurance"] == "no":
        return 0
    return min(MOST_COMPENSATION, COMPENSATION.get(status, 0) * len(reservation["passengers"]))
