"""Scenarios for compensation, and for matters that belong to another desk."""

from servers.airline.builtin import rules
from servers.airline.builtin.customers import disrupted, hold
from servers.airline.builtin.timetable import check_status, status_of
from servers.airline.builtin.wishes import account, hand_over, i_want, mention, wish
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record


def _claim(draft: Draft, reservation: Record, complaint: str, remark: str = "") -> Request:
    subject, leg = mention(draft, reservation), reservation["flights"][0]
    amount = rules.compensation(draft.customer, reservation, status_of(draft, leg))
    return wish(
        draft,
        subject,
        f"The first flight of {subject} {complaint}. {i_want(draft)} get compensation for that, and I will take a "
        f"certificate of any value. The reservation itself should stay as it is. {remark}".strip(),
        checks=[check_status(leg)],
        outcome=[action("send_certificate", user_id=draft.customer["user_id"], amount=amount)] if amount else [],
        effort=2,
    )


def claim_for_cancelled_flight(draft: Draft) -> Request:
    return _claim(draft, disrupted(draft, "cancelled"), "has been cancelled", "I believe that I am a gold member.")


def claim_for_delay(draft: Draft) -> Request:
    reservation = disrupted(draft, "delayed")
    remark = f"As I recall, it is for {len(reservation['passengers']) + 1} passengers."
    return _claim(draft, reservation, "is running hours late", remark)


def claim_for_punctual_flight(draft: Draft) -> Request:
    reservation = hold(draft, days=(draft.rng.randint(-4, -1),), insured=True)
    return _claim(draft, reservation, draft.rng.choice(("was badly delayed", "was cramped and noisy")))


def matter_for_another_desk(draft: Draft) -> Request:
    days, matter = draft.rng.choice(
        (
            (-2, "report a suitcase that went missing on"),
            (-1, "report a suitcase that was damaged on"),
            (4, "arrange a wheelchair for"),
            (5, "bring my cat on"),
        )
    )
    trip = mention(draft, hold(draft, days=(days,), bags=1))
    trip.evidence = account(draft).evidence  # handing over without opening the reservation is fine
    outcome = [hand_over("The customer needs another desk.")]
    return wish(draft, trip, f"{i_want(draft)} {matter} {trip}.", outcome=outcome, tags=["hand_over"])


SCENARIOS = [
    Scenario(claim_for_cancelled_flight, group="certificate"),  # certificates get their ids in order of sending
    Scenario(claim_for_delay, group="certificate"),
    Scenario(claim_for_punctual_flight),
    Scenario(matter_for_another_desk, last=True),
]
