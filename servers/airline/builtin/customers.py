"""Customers and the reservations they hold, for the database and for each task."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random

from servers.airline.builtin import rules
from servers.airline.builtin.timetable import (
    CABINS,
    NOW,
    ROUTES,
    Route,
    day,
    fare,
    leg_on,
    new_flight,
    operated,
    route_of,
    timetable,
    with_room,
)
from servers.airline.reservations import price
from servers.core.generation.people import digits, new_person
from servers.core.generation.scenarios import Caller, Draft, action
from servers.core.state.store import Database, Record

_CUSTOMERS = 200
_ID_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


def database() -> Database:
    rng = Random("airline")
    draft = Draft(rng, {"flights": timetable(rng)}, NOW)
    for _ in range(_CUSTOMERS):
        caller(draft)
        hold(draft, days=rng.choice(((-3, -1), (-2, 9), (1,), (4,))))
        if rng.random() < 0.1:
            disrupted(draft, rng.choice(("cancelled", "delayed")))
    return {**draft.records, "flights": {**draft.base["flights"], **draft.records["flights"]}}


def caller(draft: Draft) -> Caller:
    """A customer with two credit cards, a gift card, three saved passengers and one trip that is not at issue."""
    rng, person = draft.rng, new_person(draft.rng)
    user_id = draft.new_key("users", lambda: f"{person.first_name}_{person.last_name}_{digits(rng, 4)}".lower())
    home = person.address
    user: Record = {
        "user_id": user_id,
        "name": {"first_name": person.first_name, "last_name": person.last_name},
        "address": {
            "address1": home.street,
            "address2": None,
            "city": home.city,
            "country": "USA",
            "state": home.state,
            "zip": home.zip,
        },
        "email": person.email,
        "dob": str(person.born),
        "payment_methods": {},
        "saved_passengers": [],
        "membership": rng.choice(("regular", "regular", "silver", "gold")),
        "reservations": [],
    }
    draft.customer = draft.add("users", user_id, user)
    for brand in rng.sample(("visa", "mastercard", "amex"), 2):
        _add_method(draft, "credit_card", brand=brand, last_four=digits(rng, 4))
    prepaid(draft, "gift_card", rng.randrange(10, 200))
    for _ in range(rules.MOST_PASSENGERS - 1):
        user["saved_passengers"].append(stranger(draft))
    hold(draft)
    facts = {"name": person.full_name, "user id": user_id, "date of birth": user["dob"]}
    return Caller(facts, [action("get_user_details", user_id=user_id)])


def prepaid(draft: Draft, source: str, amount: int) -> str:
    """The id of a new gift card or certificate."""
    return _add_method(draft, source, amount=float(amount))


def _add_method(draft: Draft, source: str, **fields: object) -> str:
    methods = draft.customer["payment_methods"]
    while (key := f"{source}_{digits(draft.rng, 7)}") in methods:
        pass
    methods[key] = {"source": source, "id": key, **fields}
    return key


def any_card(draft: Draft) -> Record:
    cards: list[Record] = [m for m in draft.customer["payment_methods"].values() if m["source"] == "credit_card"]
    return draft.rng.choice(cards)


def party_of(draft: Draft, size: int) -> list[Record]:
    """The customer, then some of their saved passengers."""
    user = draft.customer
    return [user["name"] | {"dob": user["dob"]}, *map(dict, draft.rng.sample(user["saved_passengers"], size - 1))]


def stranger(draft: Draft) -> Record:
    """A passenger who shares no first name with anyone in the profile."""
    taken = [known["first_name"] for known in (draft.customer["name"], *draft.customer["saved_passengers"])]
    while (person := new_person(draft.rng)).first_name in taken:
        pass
    return {"first_name": person.first_name, "last_name": person.last_name, "dob": str(person.born)}


def held(draft: Draft) -> list[Record]:
    return [draft.records["reservations"][key] for key in draft.customer["reservations"]]


def fresh_route(draft: Draft) -> Route:
    """A route that the customer holds no trip on, either way, so that naming it names one reservation."""
    flown = [{trip["origin"], trip["destination"]} for trip in held(draft)]
    while set(route := draft.rng.choice(ROUTES)) in flown:
        pass
    return route


def hold(
    draft: Draft,
    *,
    cabins: Sequence[str] = CABINS,
    days: Sequence[int] = (),
    route: Route | None = None,
    party: int | None = None,
    insured: bool | None = None,
    bags: int = 0,
    age: timedelta | None = None,
) -> Record:
    """Give the customer a reservation, leaving to chance what is not specified.

    `days` count from today: one for a one-way trip, two for a round trip. By default they end well before the days of
    new bookings, whose seats would otherwise depend on the order in which requests are served.
    """
    rng, user = draft.rng, draft.customer
    cabin, route, party = rng.choice(cabins), route or fresh_route(draft), party or rng.randint(1, 3)
    days = days or (rng.randint(3, 5), rng.randint(8, 10))[: rng.randint(1, 2)]
    insurance = "yes" if (rng.random() < 0.4 if insured is None else insured) else "no"
    age = age or timedelta(days=rng.randint(5, 40), seconds=rng.randrange(86_400))
    legs = [
        leg_on(rng.choice(with_room(draft, way, date, cabin, rules.MOST_PASSENGERS)), date, fare(rng, cabin))
        for way, date in zip((route, route[::-1]), map(day, days), strict=False)
    ]
    user["reservations"].append(key := reservation_id(draft))
    booked = reservation(draft, key, cabin, legs, party_of(draft, party), bags, insurance, age)
    return draft.add("reservations", key, booked)


def reservation_id(draft: Draft) -> str:
    return draft.new_key("reservations", lambda: "".join(draft.rng.choices(_ID_LETTERS, k=6)))


def reservation(
    draft: Draft,
    key: str,
    cabin: str,
    legs: list[Record],
    people: list[Record],
    bags: int,
    insurance: str,
    age: timedelta,
) -> Record:
    """The record of a reservation that the customer paid for with a credit card."""
    paid_bags = rules.paid_bags(draft.customer, cabin, len(people), bags)
    total = price(legs, len(people), insurance, paid_bags)
    return {
        "reservation_id": key,
        "user_id": draft.customer["user_id"],
        "origin": legs[0]["origin"],
        "destination": legs[0]["destination"],
        "flight_type": "one_way" if len(legs) == 1 else "round_trip",
        "cabin": cabin,
        "flights": legs,
        "passengers": [dict(person) for person in people],
        "payment_history": [{"payment_id": any_card(draft)["id"], "amount": total}],
        "created_at": (NOW - age).isoformat(),
        "total_baggages": bags,
        "nonfree_baggages": paid_bags,
        "insurance": insurance,
        "status": None,
    }


def disrupted(draft: Draft, status: str) -> Record:
    """A reservation that starts with a `delayed` or `cancelled` flight: an extra one, which nobody else is on."""
    rng = draft.rng
    reservation = hold(draft, cabins=CABINS[:2], party=rng.randint(1, 4))
    leg = reservation["flights"][0]
    if status == "delayed":
        leg["date"] = day(0)
    leg["flight_number"] = number = draft.new_key("flights", lambda: f"HAT{rng.randrange(500, 1000)}")
    flight = new_flight(number, route_of(leg), rng.randrange(11 * 60, 16 * 60, 15), 150)
    late = timedelta(minutes=rng.randrange(90, 300, 5))
    flight["dates"][leg["date"]] = operated(flight, leg["date"], late) if status == "delayed" else {"status": status}
    draft.add("flights", number, flight)
    return reservation
