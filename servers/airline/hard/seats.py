"""Seat counts that follow cancellations and changes. In the other suites, only a new booking changes them."""

from dataclasses import replace
from functools import wraps
from typing import Any

from servers.airline.flights import flight_day
from servers.airline.reservations import cancel_reservation, get_reservation_details, update_reservation_flights
from servers.core import World
from servers.core.state.store import Record
from servers.core.tools import Tool


def returning_seats(tool: Tool) -> Tool:
    if tool not in (cancel_reservation, update_reservation_flights):
        return tool

    @wraps(tool.function)
    def function(world: World, reservation_id: str, **arguments: Any) -> Record:
        before = dict(get_reservation_details.function(world, reservation_id))
        after: Record = tool.function(world, reservation_id, **arguments)
        _add_seats(world, before, len(before["passengers"]))
        if after["status"] != "cancelled":
            _add_seats(world, after, -len(after["passengers"]))
        return after

    return replace(tool, function=function)


def _add_seats(world: World, reservation: Record, count: int) -> None:
    for leg in reservation["flights"]:
        day = flight_day(world, leg["flight_number"], leg["date"])
        if day["status"] == "available":
            day["available_seats"][reservation["cabin"]] += count
