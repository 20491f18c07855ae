"""The search for the cheapest plan: which tickets, taken together, get everybody where they need to go."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from math import inf
from typing import NamedTuple

from servers.airline.hard.tickets import Desk, Ticket

# Weights that rank plans by cost, then by the number of new bookings, then by the number of changed names.
_DOLLAR, _BOOKING, _NAME = 1000, 40, 1
_REACH = 80 * _DOLLAR
"""The search gives up this far above what a plan would cost if no two tickets wanted the same seats."""


@dataclass(frozen=True)
class Plan:
    changes: Sequence[Ticket]
    """One for each held reservation."""
    bookings: Sequence[Ticket]
    """The dearest first."""
    certificates: Sequence[int]

    @property
    def tickets(self) -> list[Ticket]:
        return [*self.changes, *self.bookings]

    @property
    def from_certificates(self) -> list[int]:
        """For each booking. No other use of the certificates pays more than the largest on the dearest, and so on."""
        values = self.certificates[: len(self.bookings)]
        return [min(ticket.cost, value or 0) for ticket, value in zip_longest(self.bookings, values)]

    @property
    def cost(self) -> int:
        """Charges less refunds, on the credit card."""
        return sum(ticket.cost for ticket in self.tickets) - sum(self.from_certificates)


class _Choice(NamedTuple):
    """Some journeys, as an integer with one bit for each, and the tickets that cover them, by rising weight."""

    covers: int
    least: int
    tickets: list[Ticket]


class Search:
    """Branch and bound, with one step for each held reservation, one for each certificate, and then plain bookings."""

    def __init__(self, desk: Desk) -> None:
        self.held, self.certificates = desk.case.held, desk.case.certificates
        self.free = dict(desk.capacity)
        bits = {journey: 1 << n for n, journey in enumerate(desk.departures)}
        self.everybody = sum(bits.values())
        groups = [(sum(bits[journey] for journey in group.journeys), group) for group in desk.groups()]
        uses = [[(0, desk.unused(trip)), *((n, desk.tickets(x, trip)) for n, x in groups)] for trip in self.held]
        bookings = [(covers, desk.tickets(group)) for covers, group in groups]
        self.steps = [
            [_Choice(covers, self._weight(step, tickets[0]), tickets) for covers, tickets in options if tickets]
            for step, options in enumerate([*uses, *[bookings] * (len(self.certificates) + 1)])
        ]
        self.bounds: list[dict[int, float]] = [{} if step < len(uses) else {0: 0} for step in range(len(self.steps))]
        self.found: dict[frozenset[int], Plan] = {}
        self.best = self.limit = inf

    def only_best(self) -> Plan | None:
        """None if two plans tie for the best, or if there is no plan within reach."""
        self.limit = self._bound(0, self.everybody) + _REACH
        if self.limit < inf:
            self._extend([], self.everybody, 0)
        return next(iter(self.found.values())) if len(self.found) == 1 else None

    def _weight(self, step: int, ticket: Ticket) -> int:
        if ticket.held:
            return _DOLLAR * ticket.cost + _NAME * ticket.new_names
        certificate = self.certificates[step - len(self.held) :][:1]
        return _DOLLAR * max(0, ticket.cost - sum(certificate)) + _BOOKING

    def _choices(self, step: int, waiting: int) -> list[_Choice]:
        """The order of plain bookings does not matter, so each takes the first journey that is still waiting."""
        if step < len(self.steps) - 1:
            return [choice for choice in self.steps[step] if not choice.covers & ~waiting]
        first = waiting & -waiting
        return [choice for choice in self.steps[-1] if choice.covers & first and not choice.covers & ~waiting]

    def _bound(self, step: int, waiting: int) -> float:
        """The least that the rest can weigh, if no two tickets want the same seats."""
        following = min(step + 1, len(self.steps) - 1)
        known, least = self.bounds[following], inf
        for covers, weight, _ in self._choices(step, waiting):
            rest = waiting ^ covers
            least = min(least, weight + (known[rest] if rest in known else self._bound(following, rest)))
        self.bounds[step][waiting] = least
        return least

    def _extend(self, chosen: list[Ticket], waiting: int, spent: int) -> None:
        step, options = len(chosen), []
        if step >= len(self.held) and not waiting:
            self._keep(chosen, spent)
            return
        known = self.bounds[min(step + 1, len(self.steps) - 1)]
        for covers, least, tickets in self._choices(step, waiting):
            others = spent + known[waiting ^ covers]
            for ticket in tickets if others + least <= self.limit else ():
                if others + (weight := self._weight(step, ticket)) > self.limit:
                    break
                options.append((others + weight, weight, ticket, waiting ^ covers))
        for total, weight, ticket, rest in sorted(options, key=lambda option: option[0]):
            if total <= self.limit and all(self.free[seat] >= ticket.size for seat in ticket.seats):
                self._take_seats(ticket, ticket.size)
                self._extend([*chosen, ticket], rest, spent + weight)
                self._take_seats(ticket, -ticket.size)

    def _take_seats(self, ticket: Ticket, count: int) -> None:
        for seat in ticket.seats:
            self.free[seat] -= count

    def _keep(self, chosen: list[Ticket], weight: int) -> None:
        """After a tie, only a better plan is of interest."""
        if weight < self.best:
            self.best, self.found = weight, {}
        bookings = sorted(chosen[len(self.held) :], key=lambda ticket: -ticket.cost)
        self.found[frozenset(map(id, chosen))] = Plan(chosen[: len(self.held)], bookings, self.certificates)
        self.limit = weight - (len(self.found) > 1)
