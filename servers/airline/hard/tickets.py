"""Everything that the rules allow to be done with one reservation, held or new."""

from collections.abc import Iterator, Sequence
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from servers.airline.builtin.rules import MOST_PASSENGERS
from servers.airline.builtin.timetable import CABINS, Route, route_of
from servers.airline.hard.case import Case, Journey, comes_of_age
from servers.airline.reservations import BAG_FEE
from servers.core.state.store import Record

Departure = tuple[str, str]
"""A flight number and a date."""
Seat = tuple[str, str, str]
"""A flight number, a date and a cabin."""


class Group(NamedTuple):
    """One party, or several that could share a reservation, for one way of their trips or for both."""

    journeys: list[Journey]
    people: list[Record]
    routes: list[Route]
    departures: list[set[Departure]]
    """For each route, those that suit everybody."""
    bags: int
    cabins: Sequence[str]

    def joined(self, other: "Group") -> "Group | None":
        if self.routes != other.routes or len(self.people) + len(other.people) > MOST_PASSENGERS:
            return None
        shared = [ours & theirs for ours, theirs in zip(self.departures, other.departures, strict=True)]
        journeys, people = self.journeys + other.journeys, self.people + other.people
        cabins = min(self.cabins, other.cabins, key=len)
        return Group(journeys, people, self.routes, shared, self.bags + other.bags, cabins) if all(shared) else None


class Ticket(NamedTuple):
    """How one reservation ends."""

    cost: int
    """The price of a new reservation, or what the changes to a held one cost. A refund is negative."""
    held: Record | None
    group: Group | None
    """Who flies on it, if anybody."""
    seats: tuple[Seat, ...]
    """One for each flight. A cancelled reservation has none."""
    size: int
    bags_charged: int = 0

    @property
    def cabin(self) -> str:
        return self.seats[0][2]

    @property
    def old_seats(self) -> set[Seat]:
        return set(seats_of(self.held) if self.held else ())

    @property
    def new_seats(self) -> set[Seat]:
        return set(self.seats) - self.old_seats

    @property
    def new_names(self) -> int:
        """How many passengers of a held reservation are replaced."""
        return sum(one not in self.held["passengers"] for one in self.group.people) if self.held and self.group else 0


def seats_of(trip: Record) -> tuple[Seat, ...]:
    return tuple((leg["flight_number"], leg["date"], trip["cabin"]) for leg in trip["flights"])


class Desk:
    """Lists the tickets of a case. Each list has the cheapest first."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.departures = {
            way: {(f["flight_number"], on) for f in case.flights_on(way.route) if way.allows(f) for on in way.dates}
            for party in case.parties
            for way in party.journeys
        }
        self.fares: dict[Seat, int] = {}
        self.for_sale: dict[Seat, int] = {}
        booked = {seat[:2] for trip in case.held for seat in seats_of(trip)}
        for number, on in booked.union(*self.departures.values()):
            on_sale = case.flights[number]["dates"][on]
            for cabin, fare in on_sale.get("prices", {}).items():
                self.fares[number, on, cabin] = fare
                self.for_sale[number, on, cabin] = on_sale["available_seats"][cabin]
        self.capacity = dict(self.for_sale)
        """The seats for sale, and those that the customer holds."""
        for trip in case.held:
            for seat in self.for_sale.keys() & seats_of(trip):
                self.capacity[seat] += len(trip["passengers"])

    def groups(self) -> list[Group]:
        groups: list[Group] = []
        for party in self.case.parties:
            cabins = CABINS[CABINS.index(party.lowest_cabin) :]
            for ways in dict.fromkeys([*zip(party.journeys), tuple(party.journeys)]):
                routes, departures = [way.route for way in ways], [self.departures[way] for way in ways]
                alone = Group([*ways], party.people, routes, departures, party.bags, cabins)
                groups += [alone, *filter(None, (group.joined(alone) for group in groups))]
        return groups

    def tickets(self, group: Group, held: Record | None = None) -> list[Ticket]:
        """The ways to fly a group on a held reservation, or on a new one."""
        size, found = len(group.people), []
        if held and (size != len(held["passengers"]) or group.routes != list(map(route_of, held["flights"]))):
            return []
        adult_from = min(map(comes_of_age, group.people))
        ways = [{(number, on) for number, on in group.departures[0] if on >= adult_from}, *group.departures[1:]]
        if held and held["cabin"] == "basic_economy":
            ways = [way & {seat[:2]} for way, seat in zip(ways, seats_of(held), strict=True)]
        for cabin in group.cabins if all(ways) else ():
            bags = max(0, group.bags - self.case.free_bags(group.people, cabin))
            if held:
                bags = max(0, bags - held["nonfree_baggages"]) if group.bags > held["total_baggages"] else 0
            priced = self._priced(ways, cabin, size, held)
            found += [Ticket(fares + BAG_FEE * bags, held, group, seats, size, bags) for seats, fares in priced]
        return sorted(found, key=attrgetter("cost", "seats"))

    def unused(self, held: Record) -> list[Ticket]:
        """A reservation that nobody flies on is cancelled if it can be. If not, only its cabin may change."""
        size, ways = len(held["passengers"]), [{seat[:2]} for seat in seats_of(held)]
        if self.case.ground_to_cancel(held):
            return [Ticket(-held["payment_history"][0]["amount"], held, None, (), size)]
        priced = (offer for cabin in CABINS for offer in self._priced(ways, cabin, size, held))
        return sorted((Ticket(fares, held, None, seats, size) for seats, fares in priced), key=attrgetter("cost"))

    def _priced(
        self, ways: list[set[Departure]], cabin: str, size: int, held: Record | None
    ) -> Iterator[tuple[tuple[Seat, ...], int]]:
        """Each itinerary that could seat the passengers, with what its fares add to those already paid."""
        paid = {(x["flight_number"], x["date"], held["cabin"]): x["price"] for x in held["flights"]} if held else {}
        wanted = ([(number, on, cabin) for number, on in way] for way in ways)
        for seats in product(*([seat for seat in way if self.capacity.get(seat, 0) >= size] for way in wanted)):
            yield seats, size * (sum(paid.get(seat) or self.fares[seat] for seat in seats) - sum(paid.values()))
