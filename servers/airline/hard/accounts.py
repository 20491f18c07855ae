"""A customer who books for several people, the trips in the account, and requests about all of them."""

from collections.abc import Sequence
from copy import deepcopy
from datetime import timedelta
from typing import Any

from servers.airline.builtin.customers import caller, held, hold, stranger
from servers.airline.builtin.timetable import check_status, flight_of, search_for, status_of
from servers.airline.builtin.wishes import account, look_up, wish
from servers.airline.hard import rules
from servers.airline.reservations import price
from servers.core.generation.scenarios import Caller, Draft, Request
from servers.core.state.store import Record
from servers.core.task import Action


def organiser(draft: Draft) -> Caller:
    """A customer with six saved passengers, and as yet no trips."""
    calling = caller(draft)
    del draft.records["reservations"][draft.customer["reservations"].pop()]
    for _ in range(3):
        draft.customer["saved_passengers"].append(stranger(draft))
    return calling


def travellers(draft: Draft) -> list[Record]:
    """The saved passengers, in a random order."""
    saved = draft.customer["saved_passengers"]
    return draft.rng.sample(saved, len(saved))


def trip_for(draft: Draft, people: Sequence[Record], cabin: str, *days: int, **details: Any) -> Record:
    """A reservation for these people. The `details` are those of `hold`, and by default it is uninsured."""
    trip = hold(draft, cabins=[cabin], days=days, party=len(people), **{"insured": False, **details})
    trip["passengers"] = [dict(person) for person in draft.rng.sample(people, len(people))]
    return trip


def other_trips(draft: Draft, people: Sequence[Record], count: int) -> None:
    """Trips in the next ten days that are not at issue."""
    for _ in range(count):
        trip_for(draft, draft.rng.sample(people, draft.rng.randint(1, 2)), draft.rng.choice(("economy", "business")))


def near_end_of_grace(draft: Draft, inside: bool) -> timedelta:
    """The age of a booking that is a little inside the customer's grace period, or a little outside."""
    return rules.grace_period(draft.customer) + (-1 if inside else 1) * timedelta(minutes=draft.rng.randint(20, 300))


def paid(trip: Record, fare: int | None = None, method: str | None = None) -> int:
    """Set the fare that was paid for each flight, or the method that paid. Returns the reservation's price."""
    for leg in trip["flights"]:
        leg["price"] = fare or leg["price"]
    total = price(trip["flights"], len(trip["passengers"]), trip["insurance"], trip["nonfree_baggages"])
    trip["payment_history"] = [{"payment_id": method or trip["payment_history"][0]["payment_id"], "amount": total}]
    return total


def already_cancelled(trip: Record) -> None:
    (payment,) = trip["payment_history"]
    trip.update(status="cancelled", payment_history=[payment, payment | {"amount": -payment["amount"]}])


def own_day(draft: Draft, leg: Record) -> Any:
    """The leg's day in the task's own copy of the flight, which may be edited. The draft's timetable shows the copy."""
    flight = draft.add("flights", leg["flight_number"], deepcopy(flight_of(draft, leg)))
    draft.base = {**draft.base, "flights": {**draft.base["flights"], leg["flight_number"]: flight}}
    return flight["dates"][leg["date"]]


def with_seats(draft: Draft, trip: Record, cabin: str) -> Record:
    """Make sure that the trip's flights have room for its party in another cabin."""
    if not rules.has_seats(draft, trip, cabin):
        for leg in trip["flights"]:
            own_day(draft, leg)["available_seats"][cabin] = draft.rng.randint(5, 9)
    return trip


def call_off(draft: Draft, leg: Record) -> None:
    """The airline cancels the flight."""
    on_sale = own_day(draft, leg)
    on_sale.clear()
    on_sale["status"] = "cancelled"


def leaving(draft: Draft, trip: Record, before_noon: bool) -> Record:
    """Put the trip's last leg on the route's morning flight, or on a later one."""
    leg = trip["flights"][-1]
    route = (leg["origin"], leg["destination"])
    flights = (
        flight for flight in draft.base["flights"].values() if (flight["origin"], flight["destination"]) == route
    )
    morning, *later = (flight["flight_number"] for flight in flights if leg["date"] in flight["dates"])
    leg["flight_number"] = morning if before_noon else draft.rng.choice(later)
    return trip


def flight_checks(draft: Draft, trips: Sequence[Record]) -> list[Action]:
    """The look-ups that show each flight's status or, if it is on sale, its time, seats and fares."""
    legs = (leg for trip in trips for leg in trip["flights"])
    return [search_for(leg) if status_of(draft, leg) == "available" else check_status(leg) for leg in legs]


def about_account(draft: Draft, say: str, outcome: Sequence[Action], solution: str, **details: Any) -> Request:
    """A request that takes a look at every reservation. The `details` are those of `wish`."""
    draft.rng.shuffle(draft.customer["reservations"])
    subject = account(draft)
    subject.lookups = [look_up(trip) for trip in held(draft)]
    subject.facts = {"reservation id": "not at hand, so please look through the profile"}
    request = wish(draft, subject, say, outcome=outcome, effort=5, **details)
    request.goal += " You cannot see the records, so rely on the agent to work out what meets your conditions."
    request.script.trusts_agent, request.solution = True, solution
    return request
