"""Flights, users and reservations. Fields are in the order in which tools print them."""

from typing import Annotated, Any, Literal

from pydantic import Field, with_config
from typing_extensions import TypedDict

from servers.core import World, conform

Cabin = Literal["business", "economy", "basic_economy"]
FlightType = Literal["round_trip", "one_way"]
Insurance = Literal["yes", "no"]


class Available(TypedDict):
    status: Literal["available"]
    available_seats: dict[Cabin, int]
    prices: dict[Cabin, int]


class Expected(TypedDict):
    status: Literal["on time", "delayed"]
    estimated_departure_time_est: str
    estimated_arrival_time_est: str


class Flying(TypedDict):
    status: Literal["flying"]
    actual_departure_time_est: str
    estimated_arrival_time_est: str


class Landed(TypedDict):
    status: Literal["landed"]
    actual_departure_time_est: str
    actual_arrival_time_est: str


class Cancelled(TypedDict):
    status: Literal["cancelled"]


class Flight(TypedDict):
    flight_number: str
    origin: str
    destination: str
    scheduled_departure_time_est: str
    scheduled_arrival_time_est: str
    dates: dict[str, Annotated[Available | Expected | Flying | Landed | Cancelled, Field(discriminator="status")]]


class Offer(TypedDict):
    flight_number: str
    origin: str
    destination: str
    status: Literal["available"]
    scheduled_departure_time_est: str
    scheduled_arrival_time_est: str
    date: Annotated[str | None, Field(default=None)]
    available_seats: dict[Cabin, int]
    prices: dict[Cabin, int]


@with_config(extra="ignore")
class FlightInfo(TypedDict):
    flight_number: Annotated[str, Field(description="Such as 'HAT001'.")]
    date: Annotated[str, Field(description="The day of departure, as YYYY-MM-DD.")]


@with_config(extra="ignore")
class Passenger(TypedDict):
    first_name: str
    last_name: str
    dob: Annotated[str, Field(description="Date of birth, as YYYY-MM-DD.")]


@with_config(extra="ignore")
class Payment(TypedDict):
    payment_id: Annotated[str, Field(description="A method in the user's profile, such as 'credit_card_7815826'.")]
    amount: Annotated[int, Field(description="In dollars.")]


class CreditCard(TypedDict):
    source: Literal["credit_card"]
    id: str
    brand: str
    last_four: str


class Prepaid(TypedDict):
    source: Literal["gift_card", "certificate"]
    id: str
    amount: float


class Name(TypedDict):
    first_name: str
    last_name: str


class Address(TypedDict):
    address1: str
    address2: Annotated[str | None, Field(default=None)]
    city: str
    country: str
    state: str
    zip: str


class User(TypedDict):
    user_id: str
    name: Name
    address: Address
    email: str
    dob: str
    payment_methods: dict[str, Annotated[CreditCard | Prepaid, Field(discriminator="source")]]
    saved_passengers: list[Passenger]
    membership: Literal["gold", "silver", "regular"]
    reservations: list[str]


class Leg(TypedDict):
    flight_number: str
    origin: str
    destination: str
    date: str
    price: int


class Reservation(TypedDict):
    reservation_id: str
    user_id: str
    origin: str
    destination: str
    flight_type: FlightType
    cabin: Cabin
    flights: list[Leg]
    passengers: list[Passenger]
    payment_history: list[Payment]
    created_at: str
    total_baggages: int
    nonfree_baggages: int
    insurance: Insurance
    status: Annotated[Literal["cancelled"] | None, Field(default=None)]


TABLES = {"flights": Flight, "users": User, "reservations": Reservation}


def shaped(world: World, shape: type, value: Any) -> Any:
    """The value as a record of that shape. The original tau-bench checks and converts nothing."""
    return value if world.keeps("untyped_records") else conform(shape, value)


def each_shaped(world: World, shape: type, entries: Any) -> Any:
    """The objects of a list argument, shaped. Anything else is left to fail, or not, where it is used."""
    if entries and not isinstance(entries, list):
        return entries
    return [shaped(world, shape, entry) if isinstance(entry, dict) else entry for entry in entries]
