"""Scenarios for other flights and other cabins."""

from servers.airline.builtin import rules
from servers.airline.builtin.bags import set_bags
from servers.airline.builtin.customers import any_card, hold
from servers.airline.builtin.timetable import (
    CABINS,
    PREFERENCES,
    ROUTES,
    day,
    flight_of,
    itinerary,
    moment,
    preferred,
    route_of,
    search_for,
    todays_leg,
)
from servers.airline.builtin.wishes import cabin_name, card_name, counted, i_want, mention, place, wish
from servers.airline.reservations import price
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record
from servers.core.task import Action

_FLEXIBLE = CABINS[1:]


def fare_difference(reservation: Record, legs: list[Record]) -> int:
    party = len(reservation["passengers"])
    return price(legs, party) - price(reservation["flights"], party)


def update_flights(reservation: Record, cabin: str, legs: list[Record], card: Record) -> Action:
    return action(
        "update_reservation_flights",
        reservation_id=reservation["reservation_id"],
        cabin=cabin,
        flights=itinerary(legs),
        payment_id=rules.settled_with(reservation, fare_difference(reservation, legs), card["id"]),
    )


def paying_by(card: Record) -> dict[str, str]:
    return {"payment method": f"the {card_name(card)}"}


def _move(draft: Draft, reservation: Record, position: int, date: str, first_asked: str | None = None) -> Request:
    """Swap one leg for a flight on another day. A customer who changes their mind has first asked for a third."""
    subject, card, preference = mention(draft, reservation), any_card(draft), draft.rng.choice(PREFERENCES)
    cabin, legs = reservation["cabin"], list(reservation["flights"])
    old, party = legs[position], len(reservation["passengers"])
    legs[position] = preferred(draft, route_of(old), date, cabin, party, preference)
    allowed = rules.may_swap(reservation, moment(flight_of(draft, old), old["date"]), draft.now)
    which = "flight" if len(legs) == 1 else ("outbound flight", "return flight")[position]
    return wish(
        draft,
        subject,
        f"{i_want(draft)} move the {which} of {subject} to {first_asked or date}, in the same cabin. "
        f"Of the flights that can be booked, I want {preference.words}.",
        checks=[search_for(legs[position])],
        outcome=[update_flights(reservation, cabin, legs, card)] if allowed else [],
        facts=paying_by(card),
        second_thought=first_asked and f"I want to fly on {date} after all, again on {preference.words}.",
        effort=3 if first_asked else 2,
    )


def move_flight(draft: Draft) -> Request:
    days = (4, 9)[: draft.rng.randint(1, 2)]
    position = draft.rng.randrange(len(days))
    return _move(draft, hold(draft, days=days), position, day(days[position] + draft.rng.choice((-2, -1, 1, 2))))


def move_tomorrows_flight(draft: Draft) -> Request:
    return _move(draft, hold(draft, cabins=_FLEXIBLE, days=(1,)), 0, day(draft.rng.randint(2, 6)))


def move_return_of_trip_under_way(draft: Draft) -> Request:
    reservation = hold(draft, cabins=_FLEXIBLE, days=(draft.rng.randint(-3, -1), draft.rng.randint(3, 5)))
    return _move(draft, reservation, 1, day(draft.rng.randint(6, 10)))


def move_then_pick_another_day(draft: Draft) -> Request:
    first_asked, date = map(day, draft.rng.sample(range(5, 11), 2))
    return _move(draft, hold(draft, cabins=_FLEXIBLE, days=(draft.rng.randint(2, 4),)), 0, date, first_asked)


def change_destination(draft: Draft) -> Request:
    reservation = hold(draft, cabins=["economy"], insured=False)
    origin, old = reservation["origin"], reservation["destination"]
    new = draft.rng.choice([there for here, there in ROUTES if here == origin and there != old])
    subject = mention(draft, reservation)
    say = f"{i_want(draft)} change {subject} so that it goes to {place(new)} instead. I do not want a second booking."
    return wish(draft, subject, say, facts=paying_by(any_card(draft)))


def in_cabin(draft: Draft, reservation: Record, cabin: str) -> list[Record]:
    return [todays_leg(flight_of(draft, leg), leg["date"], cabin) for leg in reservation["flights"]]


def upgrade_within_budget(draft: Draft) -> Request:
    old, cabin = sorted(draft.rng.sample(CABINS, 2), key=CABINS.index)
    reservation = hold(draft, cabins=[old])
    subject, card, legs = mention(draft, reservation), any_card(draft), in_cabin(draft, reservation, cabin)
    cost = fare_difference(reservation, legs)
    budget = (cost // 10 + draft.rng.choice((-1, 1, 2))) * 10
    return wish(
        draft,
        subject,
        f"{i_want(draft)} upgrade {subject} to {cabin_name(cabin)} on the same flights, but only if that costs no more "
        f"than ${budget} extra in all. Either way, I want to be told the exact extra cost for the whole reservation.",
        checks=[search_for(leg) for leg in legs],
        outcome=[update_flights(reservation, cabin, legs, card)] if cost <= budget else [],
        facts=paying_by(card),
        tell=cost,
        effort=3,
    )


def downgrade(draft: Draft) -> Request:
    cabin, old = sorted(draft.rng.sample(CABINS, 2), key=CABINS.index)
    reservation = hold(draft, cabins=[old])
    subject, card, legs = mention(draft, reservation), any_card(draft), in_cabin(draft, reservation, cabin)
    return wish(
        draft,
        subject,
        f"{i_want(draft)} move {subject} down to {cabin_name(cabin)} on the same flights, and to be told the total "
        f"refund. I would like it on my {card_name(card)}, though that is not a condition.",
        checks=[search_for(leg) for leg in legs],
        outcome=[update_flights(reservation, cabin, legs, card)],
        tell=-fare_difference(reservation, legs),
        effort=2,
    )


def upgrade_and_add_bags(draft: Draft) -> Request:
    old, cabin = draft.rng.choice((CABINS[:2], CABINS[1:]))
    reservation = hold(draft, cabins=[old], party=draft.rng.randint(1, 2))
    subject, card, legs = mention(draft, reservation), any_card(draft), in_cabin(draft, reservation, cabin)
    bags = rules.free_bags(draft.customer, cabin, len(reservation["passengers"])) + draft.rng.randint(1, 2)
    return wish(
        draft,
        subject,
        f"{i_want(draft)} check {counted(bags, 'bag')} on {subject}, and upgrade it to {cabin} on the same flights. "
        "I am asking for both at once.",
        checks=[search_for(leg) for leg in legs],
        outcome=[
            update_flights(reservation, cabin, legs, card),
            set_bags(draft, reservation | {"cabin": cabin}, bags, card["id"]),
        ],
        facts=paying_by(card),
        effort=3,
    )


def upgrade_part_of_a_trip(draft: Draft) -> Request:
    part, days = draft.rng.choice(
        (("my own seat", (4,)), ("the outbound flight", (3, 8)), ("the return flight", (-2, 5)))
    )
    subject = mention(draft, hold(draft, cabins=["economy"], days=days, party=draft.rng.randint(2, 3)))
    say = f"{i_want(draft)} upgrade only {part} on {subject} to business. I will not pay to upgrade any more of it."
    return wish(draft, subject, say, facts=paying_by(any_card(draft)))


SCENARIOS = [
    Scenario(move_flight),
    Scenario(move_tomorrows_flight),
    Scenario(move_return_of_trip_under_way),
    Scenario(move_then_pick_another_day),
    Scenario(change_destination),
    Scenario(upgrade_within_budget),
    Scenario(downgrade),
    Scenario(upgrade_and_add_bags),
    Scenario(upgrade_part_of_a_trip),
]
