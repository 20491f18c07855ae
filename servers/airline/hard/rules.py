"""The rules of this folder's policy.md as functions. Scenarios set up an account, and these decide it."""

from datetime import date, datetime, timedelta

from servers.airline.builtin import rules
from servers.airline.builtin.customers import held
from servers.airline.builtin.timetable import day, flight_of, moment, status_of
from servers.core.generation.scenarios import Draft
from servers.core.state.store import Record

GOLD_GRACE_PERIOD = timedelta(hours=72)
BASIC_ECONOMY_FROM = day(7)
ADULT_AGE = 18


def trips(draft: Draft) -> list[Record]:
    """The customer's reservations that are not cancelled, by the date of the first flight."""
    return sorted((trip for trip in held(draft) if trip["status"] != "cancelled"), key=start_of)


def upcoming(draft: Draft) -> list[Record]:
    return [trip for trip in trips(draft) if not rules.any_flown(statuses(draft, trip))]


def start_of(trip: Record) -> str:
    return str(trip["flights"][0]["date"])


def statuses(draft: Draft, trip: Record) -> list[str]:
    return [status_of(draft, leg) for leg in trip["flights"]]


def grace_period(user: Record) -> timedelta:
    return GOLD_GRACE_PERIOD if user["membership"] == "gold" else rules.GRACE_PERIOD


def ground_to_cancel(draft: Draft, trip: Record, excused: Record | None = None) -> str | None:
    """Of a trip that has not begun. `excused` is whoever is ill or has jury duty."""
    first = trip["flights"][0]
    recent = draft.now - datetime.fromisoformat(trip["created_at"]) <= grace_period(draft.customer)
    notice = moment(flight_of(draft, first), first["date"]) - draft.now
    grounds = {
        "it is a recent booking": recent and (trip["cabin"] != "basic_economy" or first["date"] >= BASIC_ECONOMY_FROM),
        "it is in business, with a day's notice": trip["cabin"] == "business" and notice >= rules.CHANGE_NOTICE,
        "the airline cancelled one of its flights": "cancelled" in statuses(draft, trip),
        "its insurance covers that passenger": trip["insurance"] == "yes" and excused in trip["passengers"],
    }
    return next((ground for ground, holds in grounds.items() if holds), None)


def busy_days(draft: Draft, people: list[Record]) -> set[str]:
    """The days on which any of these people fly."""
    theirs = (trip for trip in trips(draft) if any(person in trip["passengers"] for person in people))
    return {leg["date"] for trip in theirs for leg in trip["flights"]}


def has_adult(people: list[Record], on: str) -> bool:
    today = date.fromisoformat(on)
    return any(person["dob"] <= str(today.replace(year=today.year - ADULT_AGE)) for person in people)


def has_seats(draft: Draft, trip: Record, cabin: str) -> bool:
    days = (flight_of(draft, leg)["dates"][leg["date"]] for leg in trip["flights"])
    return all(on_sale["available_seats"][cabin] >= len(trip["passengers"]) for on_sale in days)


def compensation(draft: Draft, trip: Record) -> int:
    counted = (status for status in statuses(draft, trip) if (status, trip["cabin"]) != ("delayed", "basic_economy"))
    return max((rules.compensation(draft.customer, trip, status) for status in counted), default=0)
