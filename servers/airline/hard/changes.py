"""Scenarios for one change to many reservations, which the rules allow on only some of them."""

from servers.airline.builtin.changes import paying_by, update_flights
from servers.airline.builtin.customers import any_card, stranger
from servers.airline.builtin.rules import may_swap
from servers.airline.builtin.timetable import PREFERENCES, day, flight_of, moment, preferred, search_for
from servers.airline.builtin.wishes import full_name, i_want
from servers.airline.hard import rules
from servers.airline.hard.accounts import about_account, already_cancelled, leaving, travellers, trip_for
from servers.core.generation.scenarios import Draft, Request, action


def move_everyone_flying_tomorrow(draft: Draft) -> Request:
    rng, people, card = draft.rng, travellers(draft), any_card(draft)
    first, preference = rng.randint(4, 10), rng.choice(PREFERENCES)
    tomorrows = [
        leaving(draft, trip_for(draft, people[:2], "economy", 1), before_noon=False),
        leaving(draft, trip_for(draft, people[2:3], "economy", -3, 1), before_noon=False),
        leaving(draft, trip_for(draft, people[3:4], "business", 1), before_noon=True),
        leaving(draft, trip_for(draft, people[4:5], "basic_economy", 1), before_noon=False),
        leaving(draft, trip_for(draft, people[5:], "business", 1), before_noon=rng.random() < 0.3),
    ]
    trip_for(draft, people[1:2], "economy", 3, first)
    trip_for(draft, [people[0], people[4]], "economy", first + 1, first + 4)
    already_cancelled(trip_for(draft, people[2:3], "economy", first))
    trip_for(draft, [people[rng.choice((3, 5))]], "economy", first)
    dates = [day(first + later) for later in range(4)]
    checks, outcome, notes = [], [], []
    for trip in tomorrows:
        *kept, old = trip["flights"]
        checks.append(search_for(old))
        if not may_swap(trip, moment(flight_of(draft, old), old["date"]), draft.now):
            why = "is in basic economy" if trip["cabin"] == "basic_economy" else "leaves within 24 hours"
            notes.append(f"{trip['reservation_id']} {why}, so it stays.")
            continue
        date = next(date for date in dates if date not in rules.busy_days(draft, trip["passengers"]))
        route = (old["origin"], old["destination"])
        new = preferred(draft, route, date, trip["cabin"], len(trip["passengers"]), preference)
        checks.append(search_for(new))
        outcome.append(update_flights(trip, trip["cabin"], [*kept, new], card))
        notes.append(f"The first day on which no passenger of {trip['reservation_id']} already flies is {date}.")
    return about_account(
        draft,
        f"{i_want(draft)} move every flight in my account that leaves on {day(1)}, each to the first of these days "
        f"that is allowed for it: {', '.join(dates)}. The cabins stay. Of the flights that can be booked, I want "
        f"{preference.words}. Any flight that cannot be moved should stay as it is.",
        outcome,
        " ".join(notes),
        checks=checks,
        facts=paying_by(card),
    )


def replace_a_traveller_everywhere(draft: Draft) -> Request:
    """The newcomer turns 18 between two trips, and the one who drops out has a namesake."""
    rng, (leaver, *others) = draft.rng, travellers(draft)
    birthday = rng.randint(7, 10)
    newcomer = stranger(draft) | {"dob": f"{draft.now.year - rules.ADULT_AGE}{day(birthday)[4:]}"}
    child = stranger(draft) | {"dob": f"{rng.randint(2011, 2018)}-02-17"}
    namesake = leaver | {"dob": f"{int(leaver['dob'][:4]) - 23}-10-05"}
    trip_for(draft, [leaver], "business", birthday - 1, birthday + 1)
    trip_for(draft, [leaver], "economy", birthday + rng.choice((0, 2)))
    trip_for(draft, [leaver, child], "economy", 2)
    trip_for(draft, [leaver, child], "basic_economy", 14, 16)
    trip_for(draft, [leaver, others[0]], "basic_economy", 4)
    trip_for(draft, [leaver, others[1]], "economy", -2, 3)
    trip_for(draft, [namesake, others[2]], "economy", 13)
    trip_for(draft, others[3:], "business", 5, 12)
    already_cancelled(trip_for(draft, [leaver, others[2]], "economy", 17))
    outcome, notes = [], [f"The newcomer turns 18 on {day(birthday)}. The one born {namesake['dob']} is someone else."]
    for trip in rules.upcoming(draft):
        if leaver in trip["passengers"]:
            key, party = trip["reservation_id"], [newcomer if one == leaver else one for one in trip["passengers"]]
            if rules.has_adult(party, rules.start_of(trip)):
                outcome.append(action("update_reservation_passengers", reservation_id=key, passengers=party))
            else:
                notes.append(f"{key} would be left without an adult.")
    new = f"{full_name(newcomer)}, born {newcomer['dob']}"
    return about_account(
        draft,
        f"{full_name(leaver)}, born {leaver['dob']}, can no longer travel. {i_want(draft)} put {new}, in that "
        "person's place on every trip that has not begun, wherever that is allowed. The rest should stay as it is.",
        outcome,
        " ".join(notes),
        facts={"new passenger": new},
    )


SCENARIOS = (move_everyone_flying_tomorrow, replace_a_traveller_everywhere)
