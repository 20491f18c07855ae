"""Scenarios that turn on the grounds for cancelling, and on what the airline owes for its own flights."""

from copy import deepcopy

from servers.airline.builtin.changes import paying_by, update_flights
from servers.airline.builtin.customers import any_card, disrupted, fresh_route
from servers.airline.builtin.timetable import PREFERENCES, check_status, day, preferred, search_for
from servers.airline.builtin.wishes import full_name, i_want, place
from servers.airline.hard import rules
from servers.airline.hard.accounts import (
    about_account,
    already_cancelled,
    call_off,
    flight_checks,
    leaving,
    near_end_of_grace,
    other_trips,
    paid,
    travellers,
    trip_for,
    with_seats,
)
from servers.airline.hard.budgets import change_cabin
from servers.core.generation.scenarios import Draft, Request, action
from servers.core.state.store import Record
from servers.core.task import Action


def cancel(trip: Record) -> Action:
    return action("cancel_reservation", reservation_id=trip["reservation_id"])


def cancel_all_that_can_be_refunded(draft: Draft) -> Request:
    rng, (ill, *well) = draft.rng, travellers(draft)
    trip_for(draft, [ill, well[0]], "economy", 4, 8, insured=True)
    trip_for(draft, well[1:3], "economy", 5, 9, insured=True)
    trip_for(draft, [ill], "economy", 10)
    trip_for(draft, [well[4]], "business", -2, 3)
    for inside in (True, False):
        trip_for(draft, [well[3]], "economy", 11 + inside, age=near_end_of_grace(draft, inside))
        trip_for(draft, [well[4]], "basic_economy", 6 + inside, age=near_end_of_grace(draft, True))
        leaving(draft, trip_for(draft, [well[inside]], "business", 1), before_noon=not inside)
    call_off(draft, trip_for(draft, [well[2]], "basic_economy", 13, 16)["flights"][rng.randrange(2)])
    trips = rules.upcoming(draft)
    grounds = [(trip, rules.ground_to_cancel(draft, trip, ill)) for trip in trips]
    reason = f"{full_name(ill)} {rng.choice(('is ill', 'has jury duty'))}"
    return about_account(
        draft,
        f"{reason}, so our plans are off. {i_want(draft)} cancel every trip in my account that has not begun and can "
        "be refunded, whoever is on it. The others should stay as they are. I believe that they are all insured.",
        [cancel(trip) for trip, ground in grounds if ground],
        " ".join(
            f"{trip['reservation_id']}: {ground or 'no ground for cancelling holds'}." for trip, ground in grounds
        ),
        checks=flight_checks(draft, trips),
        facts={"reason": reason},
    )


def _twin(draft: Draft, trip: Record, recent: bool, extra: int) -> Record:
    """Another reservation of the same people on the same flights, whose fares were `extra` dollars higher."""
    twin = trip_for(draft, trip["passengers"], trip["cabin"], age=near_end_of_grace(draft, recent))
    twin.update({name: deepcopy(trip[name]) for name in ("origin", "destination", "flights")})
    for leg in twin["flights"]:
        leg["price"] += extra
    paid(twin)
    return twin


def cancel_duplicates(draft: Draft) -> Request:
    rng, people = draft.rng, travellers(draft)
    cases = [("economy", 8, True, True), ("economy", 3, True, False), ("basic_economy", rng.choice((6, 7)), True, True)]
    due, notes = [], []
    for n, (cabin, start, cheaper_is_recent, dearer_is_recent) in enumerate(cases):
        days = (start, start + 4)
        cheaper = trip_for(
            draft, people[2 * n : 2 * n + 2], cabin, *days, age=near_end_of_grace(draft, cheaper_is_recent)
        )
        dearer = _twin(draft, cheaper, dearer_is_recent, rng.randint(3, 20))
        due += [trip for trip in (dearer, cheaper) if rules.ground_to_cancel(draft, trip)][:1]
        notes.append(f"{dearer['reservation_id']} is a dearer duplicate of {cheaper['reservation_id']}.")
    for differs in ("person", "return"):
        trip = trip_for(draft, rng.sample(people, 2), "economy", *((13, 14) if differs == "person" else (15, 17)))
        alike = _twin(draft, trip, True, rng.randint(3, 20))
        if differs == "person":
            alike["passengers"][0]["dob"] = f"{int(alike['passengers'][0]['dob'][:4]) - 24}-03-09"
        else:
            alike["flights"][1]["date"] = day(18)
        notes.append(f"{alike['reservation_id']} differs from {trip['reservation_id']} in one {differs}.")
    return about_account(
        draft,
        "I booked some trips twice by mistake, I think four of them. Wherever two reservations have exactly the same "
        f"people on exactly the same flights and dates, {i_want(draft)} cancel the one that cost more. If that one "
        "cannot be refunded, I want the other one cancelled, and if neither can, both stay.",
        [cancel(trip) for trip in due],
        " ".join([*notes, f"By the grounds for cancelling, {', '.join(trip['reservation_id'] for trip in due)} go."]),
        checks=flight_checks(draft, rules.upcoming(draft)),
        facts={"reason": "booking twice by mistake"},
    )


def cancel_or_else(draft: Draft) -> Request:
    """Three wishes in order of preference, about one of three trips on a route."""
    rng, (one, two, ill, *rest), route = draft.rng, travellers(draft), fresh_route(draft)
    card, date, age = any_card(draft), day(rng.randint(12, 14)), near_end_of_grace(draft, rng.random() < 0.2)
    trip = with_seats(
        draft, trip_for(draft, [one, two], "economy", 5, route=route, insured=True, age=age), "basic_economy"
    )
    trip_for(draft, [one, ill], "economy", 3, route=route, insured=True)
    trip_for(draft, [two, ill], "business", 8, route=route)
    other_trips(draft, rest, 4)
    trip_for(draft, [two if rng.random() < 0.4 else ill], "economy", 10)["flights"][0]["date"] = date
    leg, each = preferred(draft, route, date, "economy", 2, PREFERENCES[0]), rng.randint(12, 18)
    paid(trip, fare=leg["price"] - each)
    limit = 2 * each + rng.choice((-5, 0, 5))
    if ground := rules.ground_to_cancel(draft, trip, ill):
        outcome, why = cancel(trip), f"can be cancelled, because {ground}"
    elif 2 * each <= limit and date not in rules.busy_days(draft, [one, two]):
        outcome, why = update_flights(trip, "economy", [leg], card), f"cannot be cancelled, and moves for ${2 * each}"
    else:
        obstacle = f"moving costs ${2 * each}" if 2 * each > limit else f"{full_name(two)} already flies on {date}"
        outcome, why = change_cabin(draft, trip, "basic_economy", card), f"cannot be cancelled, and {obstacle}"
    reason = f"{full_name(ill)} is ill"
    return about_account(
        draft,
        f"{reason}. {i_want(draft)} cancel the trip that {full_name(one)} and {full_name(two)} take together to "
        f"{place(route[1])}. I believe that I booked it yesterday. If it cannot be refunded, I want it moved to the "
        f"cheapest nonstop with room on {date}, in the same cabin, if that is allowed and costs at most ${limit} extra "
        "in all. Failing that too, I want it to keep its flight and go down to basic economy.",
        [outcome],
        f"The trip is {trip['reservation_id']}, and the person who is ill is not on it. It {why}.",
        checks=[*flight_checks(draft, [trip]), search_for(leg)],
        facts={"reason": reason, **paying_by(card)},
    )


def claim_for_every_trip(draft: Draft) -> Request:
    rng, people = draft.rng, travellers(draft)
    draft.customer["membership"] = rng.choice(("regular", "regular", "silver"))
    for party, insured, legs in ((3, True, [1]), (1, True, [0, 1]), (2, False, [0]), (2, True, [])):
        trip = trip_for(draft, rng.sample(people, party), "economy", rng.randint(2, 6), 9 + party, insured=insured)
        for position in legs:
            call_off(draft, trip["flights"][position])
    for cabin in ("basic_economy", "economy"):
        late = disrupted(draft, "delayed")
        late.update(cabin=cabin, insurance="yes", passengers=rng.sample(people, len(late["passengers"])))
        paid(late, fare=rng.randint(70, 110) + 90 * (cabin == "economy"))
    refunded = trip_for(draft, people[:2], "economy", 7, insured=True)
    call_off(draft, refunded["flights"][0])
    already_cancelled(refunded)
    trips = rules.trips(draft)
    amounts = {trip["reservation_id"]: rules.compensation(draft, trip) for trip in trips}
    return about_account(
        draft,
        f"Several flights in my account are cancelled or delayed, I think three. {i_want(draft)} get all the "
        "compensation that is due for any of my trips, and I will take a certificate of any value. I believe that I am "
        "a gold member. The reservations should stay as they are.",
        [action("send_certificate", user_id=draft.customer["user_id"], amount=sum(amounts.values()))],
        f"The customer's membership is {draft.customer['membership']}, and {refunded['reservation_id']} is cancelled. "
        + " ".join(f"{key} earns ${amount}." for key, amount in amounts.items()),
        checks=[check_status(leg) for trip in trips for leg in trip["flights"]],
    )


SCENARIOS = (cancel_all_that_can_be_refunded, cancel_duplicates, cancel_or_else, claim_for_every_trip)
