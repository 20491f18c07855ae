"""Airports, the timetable and the seats on sale."""

from collections.abc import Iterator, Mapping
from datetime import date as Date
from datetime import timedelta
from typing import Any

from servers.airline.records import Leg, Offer, shaped
from servers.core import Refusal, World, tool
from servers.core.state.store import Record

AIRPORTS = {
    "SFO": "San Francisco",
    "JFK": "New York",
    "LAX": "Los Angeles",
    "ORD": "Chicago",
    "DFW": "Dallas",
    "DEN": "Denver",
    "SEA": "Seattle",
    "ATL": "Atlanta",
    "MIA": "Miami",
    "BOS": "Boston",
    "PHX": "Phoenix",
    "IAH": "Houston",
    "LAS": "Las Vegas",
    "MCO": "Orlando",
    "EWR": "Newark",
    "CLT": "Charlotte",
    "MSP": "Minneapolis",
    "DTW": "Detroit",
    "PHL": "Philadelphia",
    "LGA": "LaGuardia",
}


@tool("read")
def list_all_airports(world: World) -> list[dict[str, str]] | dict[str, str]:
    """List the airports served, each with its IATA code and city."""
    if world.keeps("airports_by_code"):
        return AIRPORTS
    return [{"iata": code, "city": city} for code, city in AIRPORTS.items()]


@tool("read")
def get_flight_status(world: World, flight_number: str, date: str) -> str:
    """Look up a flight's status on one day.

    Args:
        flight_number: Such as 'HAT001'.
        date: The day of departure, as YYYY-MM-DD.
    """
    return str(flight_day(world, flight_number, date)["status"])


@tool("read")
def search_direct_flight(world: World, origin: str, destination: str, date: str) -> list[Offer]:
    """Find nonstop flights from one airport to another on a given day.

    Args:
        origin: Three-letter IATA code of the airport to leave from, such as 'SEA'.
        destination: Three-letter IATA code of the airport to fly to, such as 'BOS'.
        date: The day of departure, as YYYY-MM-DD.
    """
    return [_offer(world, flight, date) for flight in _on_sale(world, origin, destination, date)]


@tool("read")
def search_onestop_flight(world: World, origin: str, destination: str, date: str) -> list[list[Offer]]:
    """Find pairs of connecting flights from one airport to another, setting out on a given day.

    Args:
        origin: Three-letter IATA code of the airport to leave from, such as 'SEA'.
        destination: Three-letter IATA code of the airport to end at, such as 'BOS'.
        date: The day of the first departure, as YYYY-MM-DD.
    """
    pairs = []
    for first in _on_sale(world, origin, None, date):
        arrival = first["scheduled_arrival_time_est"]
        onward = _day_after(world, date) if "+1" in arrival else date
        shown = date if world.keeps("overnight_shows_first_day") else onward
        pairs += [
            [_offer(world, first, date) | {"date": date}, _offer(world, second, shown) | {"date": onward}]
            for second in _on_sale(world, first["destination"], destination, onward)
            if second["scheduled_departure_time_est"] >= arrival
        ]
    return pairs


def flight_day(world: World, number: str, date: str) -> Any:
    flight = world["flights"].require(number, f"Flight {number} not found")
    if date not in flight["dates"]:
        raise Refusal(f"Flight {number} not found on date {date}")
    return flight["dates"][date]


def new_leg(world: World, wanted: Record, cabin: str, seats: int) -> Any:
    """A leg at today's price, if that many seats are on sale."""
    number, date = wanted["flight_number"], wanted["date"]
    day = flight_day(world, number, date)
    if day["status"] != "available":
        raise Refusal(f"Flight {number} not available on date {date}")
    if day["available_seats"][cabin] < seats:
        raise Refusal(f"Not enough seats on flight {number}")
    return leg(world, wanted, world["flights"][number], day["prices"][cabin])


def leg(world: World, wanted: Record, route: Mapping[str, Any], price: int) -> Any:
    return shaped(world, Leg, wanted | {"price": price, "origin": route["origin"], "destination": route["destination"]})


def _on_sale(world: World, origin: str | None, destination: str | None, date: str) -> Iterator[Record]:
    """None matches any airport."""
    for _, flight in world["flights"].scan():
        on_route = origin in (None, flight["origin"]) and destination in (None, flight["destination"])
        if on_route and flight["dates"].get(date, {}).get("status") == "available":
            yield flight


def _offer(world: World, flight: Record, date: str) -> Any:
    timetable = {name: value for name, value in flight.items() if name != "dates"}
    return shaped(world, Offer, timetable | flight["dates"][date])


def _day_after(world: World, date: str) -> str:
    if world.keeps("always_may"):
        return f"2024-05-{int(date[-2:]) + 1}"
    return str(Date.fromisoformat(date) + timedelta(days=1))
