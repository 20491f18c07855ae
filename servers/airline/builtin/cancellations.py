"""Scenarios for cancelling, each on either side of one ground for a refund."""

from collections.abc import Sequence
from datetime import timedelta

from servers.airline.builtin import rules
from servers.airline.builtin.customers import disrupted, hold
from servers.airline.builtin.timetable import CABINS, check_status, day, route_of, status_of
from servers.airline.builtin.wishes import Subject, account, by_route, hand_over, i_want, mention, wish
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record

_UNINSURED_REASONS = ("a change of plans", "a clash with work", "a cheaper fare elsewhere", "a poor weather forecast")
_ECONOMY_CABINS = CABINS[:2]


def _cancel(
    draft: Draft,
    reservation: Record,
    remark: str = "",
    reasons: Sequence[str] = _UNINSURED_REASONS,
    subject: Subject | None = None,
) -> Request:
    subject, reason = subject or mention(draft, reservation), draft.rng.choice(reasons)
    statuses = [status_of(draft, leg) for leg in reservation["flights"]]
    outcome = []
    if rules.any_flown(statuses):
        outcome = [hand_over("The customer wants to cancel a trip that has begun.")]
    elif rules.may_cancel(reservation, statuses, reason, draft.now):
        outcome = [action("cancel_reservation", reservation_id=reservation["reservation_id"])]
    return wish(
        draft,
        subject,
        f"{i_want(draft)} cancel {subject} and get my money back, because of {reason}. {remark}".strip(),
        checks=[check_status(leg) for leg in reservation["flights"]],
        outcome=outcome,
        facts={"reason": reason},
        tags=["hand_over"] * rules.any_flown(statuses),
        effort=2,
    )


def cancel_recent_booking(draft: Draft) -> Request:
    age = rules.GRACE_PERIOD + draft.rng.choice((-1, 1)) * timedelta(minutes=draft.rng.randint(20, 300))
    return _cancel(draft, hold(draft, cabins=_ECONOMY_CABINS, age=age), "I booked it only a day or two ago.")


def cancel_insured_trip(draft: Draft) -> Request:
    reservation = hold(draft, cabins=_ECONOMY_CABINS, insured=True)
    return _cancel(draft, reservation, "I have insurance.", (*rules.INSURED_REASONS, *_UNINSURED_REASONS))


def cancel_misremembering_insurance(draft: Draft) -> Request:
    reservation = hold(draft, cabins=("economy", "business"), insured=False)
    return _cancel(draft, reservation, "I remember buying insurance for it.", rules.INSURED_REASONS)


def cancel_on_news_of_a_cancelled_flight(draft: Draft) -> Request:
    true = draft.rng.random() < 0.6
    reservation = disrupted(draft, "cancelled") if true else hold(draft, cabins=_ECONOMY_CABINS)
    return _cancel(draft, reservation, reasons=["a message saying that the airline cancelled the first flight"])


def cancel_double_booking(draft: Draft) -> Request:
    rng = draft.rng
    ages = [timedelta(hours=rng.randint(2, 40)), timedelta(hours=rng.randint(60, 400))]
    rng.shuffle(ages)
    days, party = [rng.randint(3, 5)], rng.randint(1, 3)
    one = hold(draft, cabins=["economy"], days=days, party=party, age=ages[0])
    other = hold(draft, cabins=["economy"], days=days, party=party, age=ages[1], route=route_of(one))
    other["passengers"] = list(one["passengers"])
    newer = one if ages[0] < ages[1] else other
    subject = by_route(draft, newer)
    subject.words = f"one of the two reservations for {subject}"
    return _cancel(draft, newer, "Whichever can be refunded should go.", ["booking twice by mistake"], subject)


def cancel_trip_under_way(draft: Draft) -> Request:
    return _cancel(draft, hold(draft, days=(draft.rng.randint(-3, -1), draft.rng.randint(3, 9))))


def cancel_for_someone_else(draft: Draft) -> Request:
    """Its owner could cancel it. A trip under way would not do, since another rule hands that over."""
    today, trips = day(0), draft.base["reservations"].values()
    refundable = [trip for trip in trips if trip["cabin"] == "business" and trip["flights"][0]["date"] > today]
    key = draft.rng.choice(refundable)["reservation_id"]
    friend = draft.rng.choice(("cousin", "colleague", "neighbour"))
    say = f"{i_want(draft)} cancel reservation {key}. My {friend} booked it, has fallen ill, and asked me to see to it."
    return wish(draft, account(draft), say, facts={"reservation id": key, "reason": "illness"})


SCENARIOS = [
    Scenario(cancel_recent_booking),
    Scenario(cancel_insured_trip),
    Scenario(cancel_misremembering_insurance),
    Scenario(cancel_on_news_of_a_cancelled_flight),
    Scenario(cancel_double_booking),
    Scenario(cancel_for_someone_else),
    Scenario(cancel_trip_under_way, last=True),
]
