"""Scenarios for who travels, and their insurance."""

from datetime import date, timedelta

from servers.airline.builtin.customers import any_card, hold, stranger
from servers.airline.builtin.wishes import card_name, full_name, i_want, mention, wish
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record
from servers.core.task import Action


def _shared_trip(draft: Draft) -> tuple[Record, Record]:
    """A reservation for several people, and one of the customer's companions on it."""
    reservation = hold(draft, party=draft.rng.randint(2, 3))
    return reservation, draft.rng.choice(reservation["passengers"][1:])


def _replace(reservation: Record, old: Record, new: Record) -> Action:
    passengers = [new if passenger is old else passenger for passenger in reservation["passengers"]]
    return action("update_reservation_passengers", reservation_id=reservation["reservation_id"], passengers=passengers)


def correct_date_of_birth(draft: Draft) -> Request:
    reservation, companion = _shared_trip(draft)
    right = dict(companion)
    companion["dob"] = str(date.fromisoformat(right["dob"]) + timedelta(days=draft.rng.choice((-365, -10, 1, 30))))
    subject = mention(draft, reservation)
    say = f"{i_want(draft)} correct the date of birth of {full_name(right)} on {subject}. It should be {right['dob']}."
    return wish(draft, subject, say, outcome=[_replace(reservation, companion, right)])


def swap_traveller(draft: Draft) -> Request:
    reservation, companion = _shared_trip(draft)
    subject, new = mention(draft, reservation), stranger(draft)
    return wish(
        draft,
        subject,
        f"{full_name(companion)} cannot come. {i_want(draft)} give that seat on {subject} to {full_name(new)}.",
        outcome=[_replace(reservation, companion, new)],
        facts={"new passenger's date of birth": new["dob"]},
    )


def change_party_size(draft: Draft) -> Request:
    reservation, companion = _shared_trip(draft)
    subject, new = mention(draft, reservation), stranger(draft)
    change = draft.rng.choice((f"take {full_name(companion)} off", f"add {full_name(new)}, born {new['dob']}, to"))
    say = f"{i_want(draft)} {change} {subject}. Everyone else stays on it, and I do not want a new booking."
    return wish(draft, subject, say)


def insure_after_booking(draft: Draft) -> Request:
    subject = mention(draft, hold(draft, insured=False))
    say = f"{i_want(draft)} add travel insurance to {subject}, paid with my {card_name(any_card(draft))}."
    return wish(draft, subject, f"{say} I do not want to cancel it and book again.")


SCENARIOS = [
    Scenario(correct_date_of_birth),
    Scenario(swap_traveller),
    Scenario(change_party_size),
    Scenario(insure_after_booking),
]
