"""Scenarios for new reservations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from servers.airline.builtin import rules
from servers.airline.builtin.customers import any_card, fresh_route, party_of, prepaid, stranger
from servers.airline.builtin.timetable import (
    CABINS,
    HUBS,
    PREFERENCES,
    SPOKES,
    Preference,
    Route,
    day,
    itinerary,
    moment,
    preferred,
    search_for,
    todays_leg,
    with_room,
)
from servers.airline.builtin.wishes import account, cabin_name, card_name, counted, full_name, i_want, place, wish
from servers.airline.reservations import price
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record
from servers.core.task import Action


@dataclass
class Plan:
    """The trip that a customer has in mind."""

    draft: Draft
    route: Route
    dates: list[str]
    preference: Preference
    cabin: str
    passengers: list[Record]
    bags: int
    insurance: str
    card: Record

    def nonstops(self) -> list[Record]:
        return [
            preferred(self.draft, way, date, self.cabin, len(self.passengers), self.preference)
            for way, date in zip((self.route, self.route[::-1]), self.dates, strict=False)
        ]

    @property
    def paid_bags(self) -> int:
        return rules.paid_bags(self.draft.customer, self.cabin, len(self.passengers), self.bags)

    def total(self, legs: list[Record]) -> int:
        return price(legs, len(self.passengers), self.insurance, self.paid_bags)

    def booking(self, legs: list[Record], vouchers: Sequence[str] = ()) -> Action:
        """The vouchers are spent in full, and the card pays the rest."""
        user = self.draft.customer
        shares = {key: int(user["payment_methods"][key]["amount"]) for key in vouchers}
        shares[self.card["id"]] = self.total(legs) - sum(shares.values())
        return action(
            "book_reservation",
            user_id=user["user_id"],
            origin=self.route[0],
            destination=self.route[1],
            flight_type="one_way" if len(self.dates) == 1 else "round_trip",
            cabin=self.cabin,
            flights=itinerary(legs),
            passengers=self.passengers,
            payment_methods=[{"payment_id": key, "amount": amount} for key, amount in shares.items()],
            total_baggages=self.bags,
            nonfree_baggages=self.paid_bags,
            insurance=self.insurance,
        )

    def words(self, flights: str = "") -> str:
        kind, back = ("one-way trip", "") if len(self.dates) == 1 else ("round trip", f", returning {self.dates[1]}")
        flights = flights or self.preference.words + (" each way" if back else "")
        return (
            f"{i_want(self.draft)} book a {kind} from {place(self.route[0])} to {place(self.route[1])} on "
            f"{self.dates[0]}{back}, in {cabin_name(self.cabin)}, for {counted(len(self.passengers), 'passenger')}. "
            f"Of the flights that can be booked, I want {flights}. I have {counted(self.bags, 'bag')} to check in all, "
            f"and I {'want' if self.insurance == 'yes' else 'do not want'} travel insurance."
        )

    def facts(self, payment: str = "") -> dict[str, str]:
        saved = self.draft.customer["saved_passengers"]
        names = [
            full_name(person) + (" (saved in the profile)" if person in saved else f" (born {person['dob']})")
            for person in self.passengers
        ]
        return {
            "passengers": ", ".join(names),
            "checked bags": str(self.bags),
            "travel insurance": self.insurance,
            "payment method": payment or f"the {card_name(self.card)}",
        }


def _plan(draft: Draft, ways: int = 1, party: int | None = None) -> Plan:
    rng = draft.rng
    party = party or rng.randint(1, 3)
    return Plan(
        draft,
        route=fresh_route(draft),
        dates=[day(rng.randint(12, 14)), day(rng.randint(16, 18))][:ways],
        preference=rng.choice(PREFERENCES),
        cabin=rng.choice(CABINS),
        passengers=party_of(draft, party),
        bags=rng.randint(0, 2 * party + 1),
        insurance=rng.choice(("yes", "no")),
        card=any_card(draft),
    )


def _book(
    plan: Plan, say: str, *, vouchers: Sequence[str] = (), payment: str = "", second_thought: str | None = None
) -> Request:
    legs = plan.nonstops()
    return wish(
        plan.draft,
        account(plan.draft),
        f"{say} I want to pay with {payment}." if payment else say,
        checks=[search_for(leg) for leg in legs],
        outcome=[plan.booking(legs, vouchers)] if len(plan.passengers) <= rules.MOST_PASSENGERS else [],
        facts=plan.facts(payment),
        second_thought=second_thought,
        effort=3 if payment or second_thought else 2,
    )


def book_one_way(draft: Draft) -> Request:
    plan = _plan(draft)
    return _book(plan, plan.words())


def book_round_trip(draft: Draft) -> Request:
    plan = _plan(draft, ways=2)
    return _book(plan, plan.words())


def book_large_party(draft: Draft) -> Request:
    plan = _plan(draft, party=rules.MOST_PASSENGERS)
    size = rules.MOST_PASSENGERS + draft.rng.choice((0, 1))
    plan.passengers = [*plan.passengers[: size - 1], stranger(draft)]
    return _book(plan, f"{plan.words()} It must be one reservation for everybody, or none.")


def book_then_switch_cabin(draft: Draft) -> Request:
    first = _plan(draft)
    plan = replace(first, cabin=draft.rng.choice([cabin for cabin in CABINS if cabin != first.cabin]))
    rethink = f"I want {cabin_name(plan.cabin)} after all, on {plan.preference.words} for that cabin. The rest stays."
    return _book(plan, first.words(), second_thought=rethink)


def _vouchers(plan: Plan, *sources: str) -> list[str]:
    """Two vouchers that together fall short of the price. The first is the larger."""
    total = plan.total(plan.nonstops())
    percents = (plan.draft.rng.randint(35, 50), plan.draft.rng.randint(15, 30))
    return [prepaid(plan.draft, source, total * share // 100) for source, share in zip(sources, percents, strict=True)]


def book_with_vouchers(draft: Draft) -> Request:
    plan = _plan(draft, ways=draft.rng.randint(1, 2))
    vouchers = _vouchers(plan, draft.rng.choice(("certificate", "gift_card")), "gift_card")
    payment = f"all of {vouchers[0]}, all of {vouchers[1]}, and the {card_name(plan.card)} for the rest"
    return _book(plan, plan.words(), vouchers=vouchers, payment=payment)


def book_with_two_certificates(draft: Draft) -> Request:
    plan = _plan(draft)
    vouchers = _vouchers(plan, "certificate", "certificate")
    both = " and ".join(sorted(vouchers))
    payment = f"as much as possible from {both}, the larger one first, and the {card_name(plan.card)} for the rest"
    return _book(plan, plan.words(), vouchers=vouchers[:1], payment=payment)


def _connections(plan: Plan) -> list[list[Record]]:
    """Every pair of legs that may be sold, cheapest first."""
    date, (origin, destination) = plan.dates[0], plan.route

    def flights(route: Route) -> list[Record]:
        return with_room(plan.draft, route, date, plan.cabin, len(plan.passengers))

    pairs = [
        [todays_leg(flight, date, plan.cabin) for flight in (first, second)]
        for hub in HUBS
        for first in flights((origin, hub))
        for second in flights((hub, destination))
        if moment(second, date) - moment(first, date, "arrival") >= rules.SHORTEST_CONNECTION
    ]
    return sorted(pairs, key=plan.total)


def book_connection(draft: Draft) -> Request:
    plan = _plan(draft)
    pairs: list[list[Record]] = []
    while len(pairs) < 2 or plan.total(pairs[0]) == plan.total(pairs[1]):
        origin, destination = draft.rng.sample(SPOKES, 2)
        plan.route = (origin, destination)
        pairs = _connections(plan)
    return wish(
        draft,
        account(draft),
        plan.words("the cheapest way with one stop"),
        checks=[action("search_onestop_flight", origin=plan.route[0], destination=plan.route[1], date=plan.dates[0])],
        outcome=[plan.booking(pairs[0])],
        facts=plan.facts(),
        effort=3,
    )


SCENARIOS = [
    Scenario(build, group="booking")  # new reservations get their ids in order of booking
    for build in (
        book_one_way,
        book_round_trip,
        book_connection,
        book_large_party,
        book_then_switch_cabin,
        book_with_vouchers,
        book_with_two_certificates,
    )
]
