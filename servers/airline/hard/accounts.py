"""Draws a case: who needs to fly, today's fares and seats, and the reservations that were made for an earlier plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from random import Random

from servers.airline.builtin import rules
from servers.airline.builtin.customers import caller, reservation, reservation_id, stranger
from servers.airline.builtin.timetable import CABINS, HUBS, NOW, ROUTES, day, leg_on, route_of
from servers.airline.hard.case import ADULT_AGE, Case, Journey, Party
from servers.airline.hard.insights import Insight
from servers.core.generation.people import digits
from servers.core.generation.scenarios import Caller, Draft
from servers.core.state.store import Record

_SEATS = (0, 1, 2, 2, 3, 4, 4, 5, 7)
_WINDOWS = (slice(1, 2), slice(2, 3), slice(3, 4), slice(1, 3), slice(1, 3), slice(2, 4), slice(2, 4), slice(1, 4))
"""The days that a party can fly on, of a route's four. Only the earlier plan used the first."""


@dataclass(frozen=True)
class Setting:
    """The shape of a scenario's cases."""

    sizes: Sequence[int]
    """Of the parties that have an adult. The last one is the family, if there is a small child."""
    booked: int
    """How many of them have a reservation."""
    traps: Sequence[Insight]
    """The best plan must take all of these. Some bring one more reservation, whose passengers stay at home."""
    certificates: int = 0
    origins: int = 1
    round_trips: bool = False
    teenagers: int = 0
    """How many more parties there are of one teenager."""


def organiser(draft: Draft) -> Caller:
    """A customer with one credit card and as yet no trips, whose membership is below one traveller's."""
    calling, user = caller(draft), draft.customer
    del draft.records["reservations"][user["reservations"].pop()]
    user["payment_methods"] = dict([next(iter(user["payment_methods"].items()))])
    user.update(saved_passengers=[], membership=draft.rng.choice(("regular", "regular", "silver")))
    return calling


class Drawing:
    """Draws cases of one setting, which share their people, routes and days."""

    def __init__(self, draft: Draft, setting: Setting) -> None:
        self.draft, self.setting, self.rng = draft, setting, draft.rng
        start, hub = self.rng.randint(4, 7), self.rng.choice(HUBS)
        self.routes = self.rng.sample([route for route in ROUTES if route[1] == hub], setting.origins)
        self.days = {route: [day(start + n) for n in range(4)] for route in self.routes}
        if setting.round_trips:
            self.days |= {route[::-1]: [day(start + 6 + n) for n in range(4)] for route in self.routes}
        self.flights = [flight for flight in draft.base["flights"].values() if route_of(flight) in self.days]
        self.adults = [self._household(size) for size in setting.sizes]
        self.minors = [self._household(1) for _ in range(setting.teenagers)]
        for n, (teenager,) in enumerate(self.minors):  # the first one comes of age on the middle day
            teenager["dob"] = f"{NOW.year - ADULT_AGE + n}{day(start + 2 + 40 * n)[4:]}"
        self.dropouts = [self._household(self.rng.randint(1, 2)) for _ in range(3)]
        if Insight.UNTOLD_GEAR in setting.traps:
            self.adults[-1][-1]["dob"] = day(-self.rng.randint(750, 1200))
        self.with_gold, with_none = self.rng.sample(self.adults, 2)
        self.members = [self._profile(self.with_gold[0], "gold"), self._profile(with_none[0], "regular")]
        self.rng.shuffle(self.members)

    def case(self) -> Case:
        rng, setting, traps = self.rng, self.setting, self.setting.traps
        flights = {flight["flight_number"]: self._repriced(flight) for flight in self.flights}
        case = Case(self.draft.customer, flights, members=self.members)
        case.certificates = sorted(rng.sample(range(105, 400, 10), setting.certificates), reverse=True)
        case.parties = [self._party(people, n) for n, people in enumerate(self.adults + self.minors)]
        # A member's own reservation would have been priced with their allowance, and so give the membership away.
        plain = [n for n, people in enumerate(self.adults) if people is not self.with_gold]
        for count, n in enumerate(rng.sample(plain, setting.booked)):
            if count == 0 and Insight.KEPT_BAGS in traps:
                self._hold_with_free_bags(case, n)
            else:
                party = case.parties[n]
                self._hold(case, party.people, party, rng.choices(CABINS, (2, 6, 1))[0], rng.choice((0, party.bags)))
        basic, called_off, insured = self.dropouts
        spare = self._hold_for_dropouts(case, basic, "basic_economy")
        if Insight.REFUND_BY_UPGRADE in traps:
            self._let_fares_fall(case, spare)
        if Insight.UNSEEN_CANCELLATION in traps:
            self._call_off(case, self._hold_for_dropouts(case, called_off, rng.choice(CABINS[:2])))
        self._hold_for_dropouts(case, insured, rng.choice(CABINS[:2]), insured=True)
        case.tells_excuse = Insight.UNTOLD_REASON not in traps
        case.excused = (rng.choice((basic, insured)) if case.tells_excuse else insured)[-1]
        case.excuse = rng.choice(("is ill", "has jury duty"))
        rng.shuffle(case.parties)
        rng.shuffle(case.held)
        return case

    def _profile(self, person: Record, membership: str) -> Record:
        name = {part: person[part] for part in ("first_name", "last_name")}
        stem = "_".join(name.values()).lower()
        key = self.draft.new_key("users", lambda: f"{stem}_{digits(self.rng, 4)}")
        own = {"user_id": key, "name": name, "email": f"{key}@example.com", "dob": person["dob"]}
        empty: Record = {"payment_methods": {}, "saved_passengers": [], "reservations": []}
        neighbour = self.rng.choice(list(self.draft.base["users"].values()))
        return self.draft.add("users", key, neighbour | own | empty | {"membership": membership})

    def _household(self, size: int) -> list[Record]:
        saved = self.draft.customer["saved_passengers"]
        for n in range(size):
            saved.append(stranger(self.draft) | ({"last_name": saved[-1]["last_name"]} if n else {}))
        return [*saved[-size:]]

    def _repriced(self, flight: Record) -> Record:
        """A copy whose cabins are close enough in price for bags and seats to decide between them."""
        dates = dict(flight["dates"])
        for on in self.days[route_of(flight)]:
            seats = dict(zip(CABINS, self.rng.choices(_SEATS, k=len(CABINS)), strict=True))
            dates[on] = {"status": "available", "available_seats": seats, "prices": _fares(self.rng)}
        return flight | {"dates": dates}

    def _party(self, people: list[Record], position: int) -> Party:
        rng, route, journeys = self.rng, self.routes[position % len(self.routes)], []
        for way in (route, route[::-1])[: 1 + self.setting.round_trips]:
            dates = self.days[way][rng.choice(_WINDOWS)]
            half = rng.choice((None, None, None, "after noon", "before noon" if len(dates) > 1 else None))
            journeys.append(Journey(way, dates, half))
        bags = sum(rng.choices((0, 1, 1, 2, 2, 3), k=len(people)))
        has_child = Insight.UNTOLD_GEAR in self.setting.traps and people is self.adults[-1]
        if has_child or people is self.with_gold:
            bags = rng.randint(len(people), 2 * len(people))
        gear = rng.choice(("stroller", "child car seat")) if has_child else None
        return Party(people, journeys, bags, rng.choices(CABINS, (7, 4, 1))[0], gear)

    def _hold(
        self, case: Case, people: list[Record], like: Party, cabin: str, bags: int, insured: bool = False
    ) -> Record:
        """A reservation on the routes of the party `like`. Unless it must be insured, it may be a recent booking."""
        rng, routes = self.rng, [way.route for way in like.journeys]
        legs = [leg_on(rng.choice(case.flights_on(r)), rng.choice(self.days[r]), _fares(rng)[cabin]) for r in routes]
        age = timedelta(days=rng.randint(5, 40), minutes=rng.randrange(1440))
        if not insured and rng.random() < 0.3:
            age = rules.GRACE_PERIOD + timedelta(minutes=rng.choice((-1, -1, 1)) * rng.randint(20, 400))
        insurance = "yes" if insured or rng.random() < 0.3 else "no"
        case.held.append(reservation(self.draft, reservation_id(self.draft), cabin, legs, people, bags, insurance, age))
        return case.held[-1]

    def _hold_with_free_bags(self, case: Case, position: int) -> None:
        """The party could fly in a lower cabin than its own, whose allowance it uses in full."""
        party = case.parties[position]
        cabin = "business" if case.customer["membership"] == "silver" or self.rng.random() < 0.3 else "economy"
        bags = rules.free_bags(case.customer, cabin, len(party.people))
        case.parties[position] = replace(party, bags=bags, lowest_cabin=CABINS[0])
        self._hold(case, party.people, party, cabin, bags)

    def _hold_for_dropouts(self, case: Case, people: list[Record], cabin: str, insured: bool = False) -> Record:
        case.dropouts.append(people)
        bags = self.rng.randint(0, 2 * len(people))
        return self._hold(case, people, self.rng.choice(case.parties), cabin, bags, insured)

    def _let_fares_fall(self, case: Case, trip: Record) -> None:
        """Economy now costs less than was paid for basic economy, which is sold out."""
        for leg in trip["flights"]:
            on_sale, economy = case.day_of(leg), leg["price"] - self.rng.randint(4, 20)
            on_sale["prices"].update(basic_economy=economy - self.rng.randint(18, 30), economy=economy)
            on_sale["available_seats"].update(basic_economy=0, economy=len(trip["passengers"]))

    def _call_off(self, case: Case, trip: Record) -> None:
        """The airline cancels a flight on a day that nobody needs, so no search for a party shows that it is gone."""
        leg = self.rng.choice(trip["flights"])
        leg["date"] = self.days[route_of(leg)][0]
        case.flights[leg["flight_number"]]["dates"][leg["date"]] = {"status": "cancelled"}


def _fares(rng: Random) -> dict[str, int]:
    basic = 115 + int(100 * rng.random())
    economy = basic + 18 + int(78 * rng.random())
    return dict(zip(CABINS, (basic, economy, economy + 45 + int(175 * rng.random())), strict=True))
