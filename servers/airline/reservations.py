"""Booking, changing and cancelling. These tools leave the policy to the agent, and check little more than the money."""

from collections.abc import Sequence
from typing import Any

from servers.airline.flights import flight_day, leg, new_leg
from servers.airline.records import (
    Cabin,
    FlightInfo,
    FlightType,
    Insurance,
    Passenger,
    Payment,
    Reservation,
    each_shaped,
    shaped,
)
from servers.airline.users import charge, find_user, free_id, pay
from servers.core import Refusal, World, tool
from servers.core.state.store import Record

BAG_FEE = 50
INSURANCE_FEE = 30
_RESERVATION_IDS = ("HATHAT", "HATHAU", "HATHAV")


@tool("read")
def get_reservation_details(world: World, reservation_id: str) -> Record:
    """Look up a reservation.

    Args:
        reservation_id: Such as 'ZFA04Y'.
    """
    return _find(world, reservation_id)


@tool("write")
def book_reservation(
    world: World,
    user_id: str,
    origin: str,
    destination: str,
    flight_type: FlightType,
    cabin: Cabin,
    flights: list[FlightInfo | Record],
    passengers: list[Passenger | Record],
    payment_methods: list[Payment | Record],
    total_baggages: int,
    nonfree_baggages: int,
    insurance: Insurance,
) -> Record:
    """Make a new reservation and take payment for it.

    Args:
        user_id: Who is booking, such as 'sara_doe_496'.
        origin: Three-letter IATA code of the airport where the trip starts, such as 'SEA'.
        destination: Three-letter IATA code of the airport that the trip goes to, such as 'BOS'.
        flight_type: 'one_way' or 'round_trip'.
        cabin: 'basic_economy', 'economy' or 'business'.
        flights: Every flight of the trip, each with its number and date.
        passengers: Everyone who travels, each with first name, last name and date of birth.
        payment_methods: The methods to pay with, each with its id and the dollars to take from it.
        total_baggages: How many bags are checked in all.
        nonfree_baggages: How many of those bags are paid for.
        insurance: Whether travel insurance is bought: 'yes' or 'no'.
    """
    wanted = each_shaped(world, FlightInfo, flights)
    passengers = each_shaped(world, Passenger, passengers)
    payments = each_shaped(world, Payment, payment_methods)
    user = find_user(world, user_id)
    fields = {
        "reservation_id": _new_id(world),
        "user_id": user_id,
        "origin": origin,
        "destination": destination,
        "flight_type": flight_type,
        "cabin": cabin,
        "flights": [],
        "passengers": passengers,
        "payment_history": payments,
        "created_at": world.now.isoformat(),
        "total_baggages": total_baggages,
        "nonfree_baggages": nonfree_baggages,
        "insurance": insurance,
    }
    reservation: Record = shaped(world, Reservation, fields)
    reservation["flights"] = [new_leg(world, flight, cabin, len(passengers)) for flight in wanted]
    _check_sense(world, reservation)
    pay(world, user, payments, price(reservation["flights"], len(passengers), insurance, nonfree_baggages))
    if not world.keeps("seats_not_taken"):
        for flight in wanted:
            flight_day(world, flight["flight_number"], flight["date"])["available_seats"][cabin] -= len(passengers)
    world["reservations"][reservation["reservation_id"]] = reservation
    user["reservations"].append(reservation["reservation_id"])
    return reservation


@tool("write")
def cancel_reservation(world: World, reservation_id: str) -> Record:
    """Cancel a reservation, with all of its flights and passengers.

    Args:
        reservation_id: Such as 'ZFA04Y'.
    """
    reservation = _find_open(world, reservation_id)
    history = reservation["payment_history"]
    history += [{"payment_id": payment["payment_id"], "amount": -payment["amount"]} for payment in history]
    reservation["status"] = "cancelled"
    return reservation


@tool("write")
def update_reservation_flights(
    world: World, reservation_id: str, cabin: Cabin, flights: list[FlightInfo | Record], payment_id: str
) -> Record:
    """Change the flights or the cabin of a reservation.

    Args:
        reservation_id: Such as 'ZFA04Y'.
        cabin: The cabin after the change.
        flights: The complete itinerary after the change. List the flights that stay as well as the new ones.
        payment_id: A method in the user's profile, such as 'credit_card_7815826' or 'gift_card_7815826'.
    """
    wanted = each_shaped(world, FlightInfo, flights)
    reservation = _find_open(world, reservation_id)
    party = len(reservation["passengers"])
    legs = [_kept_leg(world, reservation, flight, cabin) or new_leg(world, flight, cabin, party) for flight in wanted]
    charge(world, reservation, payment_id, price(legs, party) - price(reservation["flights"], party))
    reservation["flights"] = legs
    if not world.keeps("cabin_not_stored"):
        reservation["cabin"] = cabin
    _check_sense(world, reservation)
    return reservation


@tool("write")
def update_reservation_baggages(
    world: World, reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
) -> Record:
    """Set the number of checked bags on a reservation.

    Args:
        reservation_id: Such as 'ZFA04Y'.
        total_baggages: The new total of bags, counting those already there.
        nonfree_baggages: The new total of paid bags, counting those already paid for.
        payment_id: A method in the user's profile, such as 'credit_card_7815826' or 'gift_card_7815826'.
    """
    reservation = _find_open(world, reservation_id)
    charge(world, reservation, payment_id, BAG_FEE * max(0, nonfree_baggages - reservation["nonfree_baggages"]))
    reservation.update(total_baggages=total_baggages, nonfree_baggages=nonfree_baggages)
    _check_sense(world, reservation)
    return reservation


@tool("write")
def update_reservation_passengers(world: World, reservation_id: str, passengers: list[Passenger | Record]) -> Record:
    """Replace the passenger details on a reservation.

    Args:
        reservation_id: Such as 'ZFA04Y'.
        passengers: Everyone who travels, each with first name, last name and date of birth.
    """
    passengers = each_shaped(world, Passenger, passengers)
    reservation = _find_open(world, reservation_id)
    if len(passengers) != len(reservation["passengers"]):
        raise Refusal("Number of passengers does not match")
    reservation["passengers"] = passengers
    return reservation


def price(legs: Sequence[Record], party: int, insurance: str = "no", paid_bags: int = 0) -> int:
    each: int = sum(flight["price"] for flight in legs) + (INSURANCE_FEE if insurance == "yes" else 0)
    return party * each + BAG_FEE * paid_bags


def _find(world: World, reservation_id: str) -> Record:
    return world["reservations"].require(reservation_id, f"Reservation {reservation_id} not found")


def _find_open(world: World, reservation_id: str) -> Record:
    reservation = _find(world, reservation_id)
    if not world.keeps("cancelled_stays_open") and reservation["status"] == "cancelled":
        raise Refusal(f"Reservation {reservation_id} is cancelled")
    return reservation


def _new_id(world: World) -> str:
    key = free_id(world, world["reservations"], _RESERVATION_IDS, "{}")
    if key is None and not world.keeps("fourth_id_unrefused"):
        raise Refusal("Too many reservations")
    return key or _RESERVATION_IDS[-1]


def _kept_leg(world: World, reservation: Record, wanted: Record, cabin: str) -> Any:
    """A flight that stays, in the same cabin, keeps the price that was paid for it."""
    for held in reservation["flights"] if cabin == reservation["cabin"] else []:
        if (held["flight_number"], held["date"]) == (wanted["flight_number"], wanted["date"]):
            return leg(world, wanted, held, held["price"])
    return None


def _check_sense(world: World, reservation: Record) -> None:
    """Refuse a reservation that could not exist under any policy."""
    if world.keeps("unchecked_reservation"):
        return
    flights = [(flight["flight_number"], flight["date"]) for flight in reservation["flights"]]
    if not flights or not reservation["passengers"]:
        raise Refusal("A reservation needs at least one flight and one passenger")
    if len(set(flights)) < len(flights):
        raise Refusal("A flight is listed twice")
    if not 0 <= reservation["nonfree_baggages"] <= reservation["total_baggages"]:
        raise Refusal("The number of paid bags must be between zero and the number of all bags")
