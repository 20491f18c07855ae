"""The calls that carry a plan out, in an order that has the seats for each."""

from collections.abc import Iterator, Sequence

from servers.airline.builtin.timetable import check_status, route_of
from servers.airline.builtin.wishes import look_up
from servers.airline.hard.case import Case
from servers.airline.hard.plans import Plan
from servers.airline.hard.tickets import Desk, Ticket
from servers.core.generation.scenarios import action
from servers.core.state.store import Record
from servers.core.task import Action


def look_ups(case: Case) -> list[Action]:
    """Each record, the fares of every day that matters, and the status of any flight that is not on sale."""
    legs = [leg for trip in case.held for leg in trip["flights"]]
    days = {(route_of(leg), leg["date"]) for leg in legs}
    days |= {(way.route, on) for party in case.parties for way in party.journeys for on in way.dates}
    return [
        *(action("get_user_details", user_id=member["user_id"]) for member in case.members),
        *map(look_up, case.held),
        *(action("search_direct_flight", origin=r[0], destination=r[1], date=on) for r, on in sorted(days)),
        *(check_status(leg) for leg in legs if case.day_of(leg)["status"] != "available"),
    ]


def in_order(desk: Desk, plan: Plan) -> list[Ticket] | None:
    """The changes, each after those that free its seats. None if some are left waiting for each other's."""
    free, waiting, done = dict(desk.for_sale), sorted(plan.changes, key=lambda ticket: bool(ticket.seats)), []
    while ticket := next((x for x in waiting if all(free[seat] >= x.size for seat in x.new_seats)), None):
        for seat in free.keys() & ticket.old_seats:
            free[seat] += ticket.size
        for seat in ticket.seats:
            free[seat] -= ticket.size
        waiting.remove(ticket)
        done.append(ticket)
    return None if waiting else done


def writes(case: Case, plan: Plan, changes: Sequence[Ticket]) -> Iterator[Action]:
    card, methods = case.card["id"], case.customer["payment_methods"]
    ids = {method["amount"]: key for key, method in methods.items() if key != card}
    yield from (call for ticket in changes if ticket.held for call in _change(ticket, ticket.held, card))
    for n, (ticket, covered) in enumerate(zip(plan.bookings, plan.from_certificates, strict=True)):
        shares = {ids[plan.certificates[n]]: covered} if covered else {}
        yield _booking(case, ticket, shares | {card: ticket.cost - covered})


def _itinerary(ticket: Ticket) -> Record:
    flights = [{"flight_number": number, "date": on} for number, on, _ in ticket.seats]
    return {"cabin": ticket.cabin, "flights": flights}


def _change(ticket: Ticket, held: Record, card: str) -> Iterator[Action]:
    key, group = held["reservation_id"], ticket.group
    if not ticket.seats:
        yield action("cancel_reservation", reservation_id=key)
    if ticket.new_seats:
        yield action("update_reservation_flights", reservation_id=key, **_itinerary(ticket), payment_id=card)
    if group and ticket.new_names:
        yield action("update_reservation_passengers", reservation_id=key, passengers=group.people)
    if group and group.bags > held["total_baggages"]:
        counts = {"total_baggages": group.bags, "nonfree_baggages": held["nonfree_baggages"] + ticket.bags_charged}
        yield action("update_reservation_baggages", reservation_id=key, **counts, payment_id=card)


def _booking(case: Case, ticket: Ticket, shares: dict[str, int]) -> Action:
    assert ticket.group
    origin, destination = ticket.group.routes[0]
    return action(
        "book_reservation",
        user_id=case.customer["user_id"],
        origin=origin,
        destination=destination,
        flight_type="one_way" if len(ticket.seats) == 1 else "round_trip",
        **_itinerary(ticket),
        passengers=ticket.group.people,
        payment_methods=[{"payment_id": key, "amount": amount} for key, amount in shares.items() if amount],
        total_baggages=ticket.group.bags,
        nonfree_baggages=ticket.bags_charged,
        insurance="no",
    )
