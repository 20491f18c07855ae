"""The agent's tools, in the order in which tau2-bench offers them."""

from servers.airline import flights, reservations, users
from servers.core import calculate, transfer_to_human_agents

AGENT_TOOLS = [
    reservations.book_reservation,
    calculate,
    reservations.cancel_reservation,
    reservations.get_reservation_details,
    users.get_user_details,
    flights.list_all_airports,
    flights.search_direct_flight,
    flights.search_onestop_flight,
    users.send_certificate,
    transfer_to_human_agents,
    reservations.update_reservation_baggages,
    reservations.update_reservation_flights,
    reservations.update_reservation_passengers,
    flights.get_flight_status,
]
