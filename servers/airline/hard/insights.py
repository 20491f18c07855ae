"""What an agent must see to find a plan, and the notes that show a plan's working."""

from collections.abc import Iterator
from enum import StrEnum

from servers.airline.builtin.rules import free_bags
from servers.airline.builtin.timetable import CABINS
from servers.airline.builtin.wishes import cabin_name, counted
from servers.airline.hard.case import FLIGHT_CANCELLED, INSURED, Case, Party, comes_of_age
from servers.airline.hard.plans import Plan
from servers.airline.hard.tickets import Desk, Group, Ticket


class Insight(StrEnum):
    """Each value is what the notes say of a ticket that takes it."""

    KEPT_BAGS = "It is tempting to charge for bags here, but those already recorded stay free in a lower cabin."
    REFUND_BY_UPGRADE = "An upgrade looks like a cost, but today's fare is below the one that was paid."
    UNSEEN_CANCELLATION = "It looks non-refundable until the status of its own flight is checked."
    UNTOLD_REASON = "It looks non-refundable until the customer is asked why its passengers are not coming."
    UNTOLD_MEMBER = "A passenger's own gold membership makes bags free. The customer gives the user id when asked."
    UNTOLD_GEAR = "A passenger is a small child, and the customer says when asked that one piece is not a bag."
    SALVAGE = "It is tempting to leave it alone, but a change of cabin needs no ground."
    HANDOVER = "Other travellers can take its places for free."
    SHARED_ALLOWANCE = "Parties who share a reservation also share its free bags."
    FREED_SEATS = "The flight looks full until the customer's own seats are given back."
    GIVING_WAY = "It has a cheaper choice, but the seats for that save more on another reservation."
    ONE_WAY_EACH = "The other way of this round trip is on another reservation."
    ESCORT = "A passenger is under 18, and needs an adult on the reservation."


def insights(desk: Desk, ticket: Ticket) -> Iterator[Insight]:
    case, held, group = desk.case, ticket.held, ticket.group
    if held and not ticket.seats:
        if (ground := case.ground_to_cancel(held)) == FLIGHT_CANCELLED:
            yield Insight.UNSEEN_CANCELLATION
        elif ground == INSURED and not case.tells_excuse:
            yield Insight.UNTOLD_REASON
        return
    signs = {Insight.FREED_SEATS: any(desk.for_sale[seat] < ticket.size for seat in ticket.new_seats)}
    if held:
        signs[Insight.REFUND_BY_UPGRADE] = CABINS.index(ticket.cabin) > CABINS.index(held["cabin"]) and ticket.cost < 0
        signs[Insight.SALVAGE] = bool(ticket.new_seats and not group)
        signs[Insight.HANDOVER] = bool(ticket.new_names)
    if group:
        parties = [party for party in case.parties if party.people[0] in group.people]
        signs |= _bag_signs(case, ticket, group, parties)
        signs[Insight.GIVING_WAY] = ticket.cost > desk.tickets(group, held)[0].cost
        signs[Insight.ONE_WAY_EACH] = any(len(party.journeys) > len(group.routes) for party in parties)
        signs[Insight.ESCORT] = any(min(map(comes_of_age, x.people)) > ticket.seats[0][1] for x in parties)
    yield from (insight for insight, seen in signs.items() if seen)


def _bag_signs(case: Case, ticket: Ticket, group: Group, parties: list[Party]) -> dict[Insight, bool]:
    recorded, paid = (ticket.held["total_baggages"], ticket.held["nonfree_baggages"]) if ticket.held else (0, 0)
    free, customers_own = (
        case.free_bags(group.people, ticket.cabin),
        free_bags(case.customer, ticket.cabin, ticket.size),
    )
    apart = sum(max(0, party.bags - case.free_bags(party.people, ticket.cabin)) for party in parties)
    return {
        Insight.KEPT_BAGS: free + paid < group.bags <= recorded,
        Insight.UNTOLD_MEMBER: free > customers_own and group.bags > max(recorded, customers_own + paid),
        Insight.UNTOLD_GEAR: any(party.gear for party in parties) and group.bags >= max(recorded, free + paid),
        Insight.SHARED_ALLOWANCE: not ticket.held and apart > ticket.bags_charged,
    }


def working(desk: Desk, plan: Plan) -> str:
    """The plan, ticket by ticket, with the mistake that each invites."""
    notes = [note for ticket in plan.tickets for note in (_described(desk, ticket), *insights(desk, ticket))]
    if covered := [f"${amount}" for amount in plan.from_certificates if amount]:
        notes.append(f"Certificates pay {' and '.join(covered)} of the bookings, in that order.")
    return " ".join([*notes, f"The card's net is {_dollars(plan.cost)}, and no other plan does as well."])


def _described(desk: Desk, ticket: Ticket) -> str:
    name = "A new booking"
    if ticket.held:
        name, ground = ticket.held["reservation_id"], desk.case.ground_to_cancel(ticket.held)
        if not ticket.seats:
            return f"{name} is cancelled, because {ground}: {_dollars(ticket.cost)}."
        name += ", which could be cancelled," if ground else ", which cannot be cancelled,"
    people = " and ".join(person["first_name"] for person in ticket.group.people) if ticket.group else "nobody"
    flights = " and ".join(f"{number} on {on}" for number, on, _ in ticket.seats)
    bags = f", paying for {counted(ticket.bags_charged, 'bag')}" * bool(ticket.bags_charged)
    return f"{name} takes {people} on {flights} in {cabin_name(ticket.cabin)}{bags}: {_dollars(ticket.cost)}."


def _dollars(amount: int) -> str:
    return f"{'-' * (amount < 0)}${abs(amount)}"
