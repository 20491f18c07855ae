"""A hub-and-spoke timetable, built so that a traveller's preference always has exactly one answer.

Each route has three flights a day. Their times differ, their fares differ, and at most one of them is short of seats.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import combinations
from random import Random
from typing import Any

from servers.airline.builtin.rules import MOST_PASSENGERS
from servers.airline.flights import AIRPORTS
from servers.core.generation.scenarios import Draft, action
from servers.core.state.store import Record
from servers.core.task import Action

Route = tuple[str, str]

NOW = datetime(2026, 6, 24, 12)
HUBS = ("ORD", "DFW", "DEN", "ATL")
SPOKES = tuple(code for code in AIRPORTS if code not in HUBS)
_LINKS = [*combinations(HUBS, 2), *((spoke, HUBS[(n + k) % 4]) for n, spoke in enumerate(SPOKES) for k in (0, 1))]
ROUTES: list[Route] = [*_LINKS, *((there, here) for here, there in _LINKS)]

_DAYS = range(-4, 19)
_WAVES = ((6 * 60, 12 * 60), (12 * 60 + 15, 16 * 60), (16 * 60 + 30, 20 * 60))
"""Minutes after midnight between which each of a route's flights leaves."""
_FARES = {"basic_economy": (60, 112), "economy": (132, 260), "business": (380, 800)}
CABINS = tuple(_FARES)


@dataclass(frozen=True)
class Preference:
    words: str
    rank: Callable[[datetime, int], Any]
    """Of a flight's departure time and fare. The lowest wins."""


PREFERENCES = (
    Preference("the cheapest nonstop", lambda time, fare: fare),
    Preference("the earliest nonstop", lambda time, fare: time),
    Preference("the latest nonstop", lambda time, fare: NOW - time),
    Preference("the cheapest nonstop that leaves after noon", lambda time, fare: (time.hour < 12, fare)),
)


def day(offset: int) -> str:
    """The date that many days from today."""
    return str(NOW.date() + timedelta(days=offset))


def moment(flight: Record, date: str, event: str = "departure") -> datetime:
    return datetime.fromisoformat(f"{date}T{flight[f'scheduled_{event}_time_est']}")


def fare(rng: Random, cabin: str, wave: int = len(_WAVES)) -> int:
    """Each wave has its own remainder by four, and so by default has a fare paid earlier. No two of them are equal."""
    return rng.randrange(*_FARES[cabin], 4) + wave


def timetable(rng: Random) -> dict[str, Record]:
    flights: dict[str, Record] = {}
    for route in ROUTES:
        minutes = rng.randrange(75, 226, 5)
        nearly_full = [rng.randrange(len(_WAVES) + 1) for _ in _DAYS]
        for wave, window in enumerate(_WAVES):
            flight = new_flight(f"HAT{len(flights) + 101}", route, rng.randrange(*window, 15), minutes)
            for offset, full in zip(_DAYS, nearly_full, strict=True):
                date = day(offset)
                flight["dates"][date] = _on_sale(rng, wave, full == wave) if offset > 0 else operated(flight, date)
            flights[flight["flight_number"]] = flight
    return flights


def new_flight(number: str, route: Route, leaves: int, minutes: int) -> Record:
    departure, arrival = (f"{time // 60:02}:{time % 60:02}:00" for time in (leaves, leaves + minutes))
    return {
        "flight_number": number,
        "origin": route[0],
        "destination": route[1],
        "scheduled_departure_time_est": departure,
        "scheduled_arrival_time_est": arrival,
        "dates": {},
    }


def operated(flight: Record, date: str, late: timedelta = timedelta()) -> Record:
    """A flight's day, today or earlier."""
    leaves, lands = moment(flight, date) + late, moment(flight, date, "arrival") + late
    waiting = "delayed" if late else "on time"
    return {
        "status": "landed" if lands <= NOW else "flying" if leaves <= NOW else waiting,
        f"{'actual' if leaves <= NOW else 'estimated'}_departure_time_est": leaves.isoformat(),
        f"{'actual' if lands <= NOW else 'estimated'}_arrival_time_est": lands.isoformat(),
    }


def _on_sale(rng: Random, wave: int, nearly_full: bool) -> Record:
    seats = (0, 3) if nearly_full else (MOST_PASSENGERS + 1, 20)
    return {
        "status": "available",
        "available_seats": {cabin: rng.randrange(*seats) for cabin in CABINS},
        "prices": {cabin: fare(rng, cabin, wave) for cabin in CABINS},
    }


def flight_of(draft: Draft, leg: Record) -> Record:
    number = leg["flight_number"]
    return draft.base["flights"].get(number) or draft.records["flights"][number]


def status_of(draft: Draft, leg: Record) -> str:
    return str(flight_of(draft, leg)["dates"][leg["date"]]["status"])


def route_of(leg: Record) -> Route:
    return leg["origin"], leg["destination"]


def leg_on(flight: Record, date: str, price: int) -> Record:
    return {name: flight[name] for name in ("flight_number", "origin", "destination")} | {"date": date, "price": price}


def todays_leg(flight: Record, date: str, cabin: str) -> Record:
    return leg_on(flight, date, flight["dates"][date]["prices"][cabin])


def with_room(draft: Draft, route: Route, date: str, cabin: str, party: int) -> list[Record]:
    """The route's flights that can seat the party, or that have already landed."""

    def has_room(state: Record) -> bool:
        return state.get("status") == "landed" or state.get("available_seats", {}).get(cabin, 0) >= party

    return [
        flight
        for flight in draft.base["flights"].values()
        if flight["origin"] == route[0]
        and flight["destination"] == route[1]
        and has_room(flight["dates"].get(date, {}))
    ]


def preferred(draft: Draft, route: Route, date: str, cabin: str, party: int, preference: Preference) -> Record:
    """The leg that a traveller with this preference takes."""

    def rank(flight: Record) -> Any:
        return preference.rank(moment(flight, date), flight["dates"][date]["prices"][cabin])

    return todays_leg(min(with_room(draft, route, date, cabin, party), key=rank), date, cabin)


def search_for(leg: Record) -> Action:
    return action("search_direct_flight", origin=leg["origin"], destination=leg["destination"], date=leg["date"])


def check_status(leg: Record) -> Action:
    return action("get_flight_status", flight_number=leg["flight_number"], date=leg["date"])


def itinerary(legs: list[Record]) -> list[Record]:
    """Legs as the tools take them."""
    return [{"flight_number": leg["flight_number"], "date": leg["date"]} for leg in legs]
