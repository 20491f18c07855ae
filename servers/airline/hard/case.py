"""What a customer needs, and all in the account and the timetable that bears on it."""

from dataclasses import dataclass, field
from datetime import datetime

from servers.airline.builtin import rules
from servers.airline.builtin.timetable import CABINS, NOW, Route, day, route_of
from servers.core.state.store import Record

BASIC_ECONOMY_FROM = day(7)
ADULT_AGE = 18
FLIGHT_CANCELLED = "the airline cancelled one of its flights"
INSURED = "its insurance covers the reason"


@dataclass(frozen=True, eq=False)
class Journey:
    """One way of a party's trip."""

    route: Route
    dates: list[str]
    half: str | None = None
    """`before noon` or `after noon`, if the time of departure matters."""

    def allows(self, flight: Record) -> bool:
        return self.half in (None, "before noon" if flight["scheduled_departure_time_est"] < "12" else "after noon")


@dataclass(frozen=True, eq=False)
class Party:
    """People who must be on one reservation. They have one journey, or one out and one back."""

    people: list[Record]
    journeys: list[Journey]
    bags: int = 0
    lowest_cabin: str = CABINS[0]
    gear: str | None = None
    """One more piece to check, which is not a bag."""


@dataclass
class Case:
    customer: Record
    flights: dict[str, Record]
    parties: list[Party] = field(default_factory=list)
    held: list[Record] = field(default_factory=list)
    """The reservations. None has begun, and all were paid with the customer's one credit card."""
    certificates: list[int] = field(default_factory=list)
    """The values of those in the profile, the largest first."""
    members: list[Record] = field(default_factory=list)
    """The profiles of travellers who have their own."""
    dropouts: list[list[Record]] = field(default_factory=list)
    """For each reservation whose passengers stay at home."""
    excused: Record = field(default_factory=dict)
    """The one of them who has a reason that insurance would cover."""
    excuse: str = ""
    tells_excuse: bool = True
    """Whether it is in the customer's first message."""

    @property
    def card(self) -> Record:
        methods: dict[str, Record] = self.customer["payment_methods"]
        return next(method for method in methods.values() if method["source"] == "credit_card")

    @property
    def disrupted(self) -> list[Record]:
        """The reservations with a flight that the airline has cancelled."""
        return [x for x in self.held if any(self.day_of(leg)["status"] == "cancelled" for leg in x["flights"])]

    def flights_on(self, route: Route) -> list[Record]:
        return [flight for flight in self.flights.values() if route_of(flight) == route]

    def day_of(self, leg: Record) -> Record:
        """The status of the leg's flight on its day, with seats and fares if it is on sale."""
        on_the_day: Record = self.flights[leg["flight_number"]]["dates"][leg["date"]]
        return on_the_day

    def free_bags(self, people: list[Record], cabin: str) -> int:
        aboard = [member for member in self.members if member["name"] | {"dob": member["dob"]} in people]
        return max(rules.free_bags(user, cabin, len(people)) for user in (self.customer, *aboard))

    def ground_to_cancel(self, trip: Record) -> str | None:
        recent = NOW - datetime.fromisoformat(trip["created_at"]) <= rules.GRACE_PERIOD
        too_soon = trip["cabin"] == "basic_economy" and trip["flights"][0]["date"] < BASIC_ECONOMY_FROM
        grounds = {
            "it is a recent booking": recent and not too_soon,
            "it is in business": trip["cabin"] == "business",
            FLIGHT_CANCELLED: trip in self.disrupted,
            INSURED: trip["insurance"] == "yes" and self.excused in trip["passengers"],
        }
        return next((ground for ground, holds in grounds.items() if holds), None)


def comes_of_age(person: Record) -> str:
    return f"{int(person['dob'][:4]) + ADULT_AGE}{person['dob'][4:]}"
