"""Scenarios for new reservations that depend on the rest of the account."""

from dataclasses import replace

from servers.airline.builtin.bookings import Plan
from servers.airline.builtin.customers import any_card, fresh_route, prepaid
from servers.airline.builtin.timetable import CABINS, PREFERENCES, day, search_for, todays_leg, with_room
from servers.airline.builtin.wishes import cabin_name, card_name, full_name, i_want, place
from servers.airline.hard import rules
from servers.airline.hard.accounts import (
    about_account,
    already_cancelled,
    near_end_of_grace,
    other_trips,
    own_day,
    travellers,
    trip_for,
)
from servers.airline.hard.cancellations import cancel
from servers.core.generation.scenarios import Draft, Request
from servers.core.state.store import Record

_CHEAPEST = PREFERENCES[0]


def _plan(draft: Draft, people: list[Record], *days: int, bags: int = 0) -> Plan:
    dates = [day(offset) for offset in days]
    return Plan(draft, fresh_route(draft), dates, _CHEAPEST, "economy", people, bags, "no", any_card(draft))


def _names(people: list[Record]) -> str:
    return " and ".join(map(full_name, people))


def _offers(plan: Plan, days: range) -> list[tuple[int, int, str, Record]]:
    """The total, day, cabin and leg of each nonstop below business, cheapest first."""
    offers = [
        (replace(plan, cabin=cabin).total([leg]), offset, cabin, leg)
        for offset in days
        for cabin in CABINS[:2]
        for flight in with_room(plan.draft, plan.route, day(offset), cabin, len(plan.passengers))
        for leg in [todays_leg(flight, day(offset), cabin)]
    ]
    return sorted(offers, key=lambda offer: offer[0])


def book_cheapest_in_a_week(draft: Draft) -> Request:
    """One of the party already flies on the cheapest day. Two records only seem to rule out the next best."""
    people, days = travellers(draft), range(12, 17)
    other_trips(draft, people, 4)
    while True:
        plan = _plan(draft, people[:2], days[0], bags=draft.rng.randint(3, 5))
        offers = _offers(plan, days)
        taken = offers[0][1]
        best, second, *_ = (offer for offer in offers if offer[1] != taken)
        if best[0] < second[0]:
            break
    total, offset, plan.cabin, leg = best
    clash = trip_for(draft, people[1:3], "economy", 11, taken)
    already_cancelled(trip_for(draft, people[:1], "economy", offset))
    trip_for(draft, people[3:5], "economy", offset)
    return about_account(
        draft,
        f"{i_want(draft)} book a one-way nonstop from {place(plan.route[0])} to {place(plan.route[1])} for "
        f"{_names(plan.passengers)}, on any one of {', '.join(map(day, days))}, in any cabin. They have "
        f"{plan.bags} bags to check in all, and I do not want travel insurance. Of all that can be booked, I want the "
        "lowest total with the bags included. My other trips should stay as they are.",
        [plan.booking([leg])],
        f"{full_name(people[1])} flies on {day(taken)} under {clash['reservation_id']}. On the other days, the lowest "
        f"total is ${total}, for {leg['flight_number']} on {leg['date']} in {cabin_name(plan.cabin)}.",
        checks=[search_for(leg | {"date": day(offset)}) for offset in days],
        facts=plan.facts(),
    )


def rebook_with_one_more(draft: Draft) -> Request:
    """The cheapest flight has room for the larger party only once the old reservation has given up its seats."""
    rng, people = draft.rng, travellers(draft)
    other_trips(draft, people, 5)
    plan = _plan(draft, people[:3], rng.randint(12, 16), bags=rng.randint(2, 7))
    old = trip_for(draft, people[:2], "economy", 12, route=plan.route, age=near_end_of_grace(draft, True))
    old["flights"][0]["date"] = plan.dates[0]
    on_sale, spare = own_day(draft, old["flights"][0]), rng.choice((0, 1, 1, 2))
    on_sale["prices"]["economy"], on_sale["available_seats"]["economy"] = rng.randint(118, 131), spare + 2
    legs = plan.nonstops()
    on_sale["available_seats"]["economy"] = spare
    return about_account(
        draft,
        f"{i_want(draft)} add {full_name(people[2])} to the trip that {_names(people[:2])} take on {plan.dates[0]}. "
        "If that is not possible and the trip can be refunded, I want it cancelled and a new one booked for all three: "
        "same day, route and cabin, on the cheapest nonstop that can then seat them. The new one should have "
        f"{plan.bags} checked bags in all, and no travel insurance.",
        [cancel(old), plan.booking(legs)],
        f"{old['reservation_id']} can be cancelled, because {rules.ground_to_cancel(draft, old)}. Its flight then has "
        f"{spare + 2} seats, so the cheapest for three is {legs[0]['flight_number']}.",
        checks=[search_for(legs[0])],
        facts={**plan.facts(), "reason": "one more person is coming"},
    )


def book_with_vouchers_then_drop_one(draft: Draft) -> Request:
    """With one passenger fewer, the certificate that was the best one would no longer be used in full."""
    rng, people = draft.rng, travellers(draft)
    other_trips(draft, people, 5)
    first = _plan(draft, people[:3], rng.randint(12, 14), rng.randint(16, 18), bags=rng.randint(4, 7))
    first.insurance = "yes"
    plan = replace(first, passengers=people[:2])
    total = plan.total(legs := plan.nonstops())
    methods = draft.customer["payment_methods"]
    del methods[next(key for key in methods if methods[key]["source"] == "gift_card")]
    shares = [("certificate", percent) for percent in (104, 55, 30)] + [
        ("gift_card", percent) for percent in (16, 11, 7)
    ]
    keys = {share: prepaid(draft, share[0], total * share[1] // 100) for share in rng.sample(shares, len(shares))}
    vouchers = [keys[shares[n]] for n in (1, 3, 4)]
    payment = (
        "the largest of my certificates that would be used in full, then as much as is allowed from my gift cards, "
        f"the largest first, and the {card_name(plan.card)} for the rest"
    )
    return about_account(
        draft,
        f"{first.words()} It is for {_names(first.passengers)}. I want to pay with {payment}.",
        [plan.booking(legs, vouchers)],
        f"For two, the total is ${total}. The policy allows one certificate and two gift cards: {', '.join(vouchers)}.",
        checks=[search_for(leg) for leg in legs],
        facts={name: fact for name, fact in first.facts(payment).items() if name != "passengers"},
        second_thought=f"{full_name(people[2])} is not coming after all. I want the cheapest nonstops for the other "
        f"two, still with {plan.bags} bags in all and insurance, and my rule for paying applied to the new total.",
    )


SCENARIOS = (book_cheapest_in_a_week, rebook_with_one_more, book_with_vouchers_then_drop_one)
