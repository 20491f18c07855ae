"""Each tool on a three-flight database, as the built-in suite has it and with the official suites' quirks."""

import json
from datetime import datetime

import pytest

from servers.airline import DOMAIN
from servers.airline.official import QUIRKS, TAU1_QUIRKS
from servers.core import Suite, World

DAY, NEXT_DAY = "2030-01-31", "2030-02-01"
ANN = {"first_name": "Ann", "last_name": "Oak", "dob": "1980-01-02"}
BEN = {"first_name": "Ben", "last_name": "Oak", "dob": "1982-03-04"}


def flight(number, origin, destination, leaves, lands, fare):
    def on_sale(extra):
        prices = {"economy": fare + extra, "business": 3 * fare + extra}
        return {"status": "available", "available_seats": {"economy": 9, "business": 2}, "prices": prices}

    return {
        "flight_number": number,
        "origin": origin,
        "destination": destination,
        "scheduled_departure_time_est": leaves,
        "scheduled_arrival_time_est": lands,
        "dates": {"2030-01-30": {"status": "cancelled"}, DAY: on_sale(0), NEXT_DAY: on_sale(5)},
    }


def on(*numbers, date=DAY):
    return [{"flight_number": number, "date": date} for number in numbers]


def paying(**amounts):
    return [{"payment_id": key, "amount": amount} for key, amount in amounts.items()]


DATA = {
    "flights": {
        "F1": flight("F1", "SEA", "DEN", "08:00:00", "11:00:00", 100),
        "F2": flight("F2", "SEA", "DEN", "23:00:00", "02:00:00+1", 60),
        "F3": flight("F3", "DEN", "BOS", "11:00:00", "15:00:00", 150),
    },
    "users": {
        "ann": {
            "user_id": "ann",
            "payment_methods": {
                "card": {"source": "credit_card", "id": "card"},
                "gift": {"source": "gift_card", "id": "gift", "amount": 120.0},
                "cert": {"source": "certificate", "id": "cert", "amount": 90.0},
            },
            "reservations": ["R1"],
        }
    },
    "reservations": {
        "R1": {
            "reservation_id": "R1",
            "user_id": "ann",
            "cabin": "economy",
            "flights": [{"flight_number": "F1", "origin": "SEA", "destination": "DEN", "date": DAY, "price": 80}],
            "passengers": [ANN, BEN],
            "payment_history": paying(card=160),
            "total_baggages": 1,
            "nonfree_baggages": 0,
            "status": None,
        }
    },
}
BOOKING = {
    "user_id": "ann",
    "origin": "SEA",
    "destination": "DEN",
    "flight_type": "one_way",
    "cabin": "economy",
    "flights": on("F1"),
    "passengers": [ANN, BEN],
    "payment_methods": paying(card=310),
    "total_baggages": 3,
    "nonfree_baggages": 1,
    "insurance": "yes",
}
CHANGE = {"reservation_id": "R1", "cabin": "economy", "flights": on("F2"), "payment_id": "card"}
BAGS = {"reservation_id": "R1", "total_baggages": 3, "nonfree_baggages": 2, "payment_id": "gift"}


def open_world(quirks=()):
    return World(Suite(DOMAIN, DATA, "", [], quirks=frozenset(quirks), now=datetime(2030, 1, 29, 9)))


@pytest.fixture
def world():
    return open_world()


def ask(world, tool, **arguments):
    call = world.call("agent", tool, arguments)
    assert call.ok, call.output
    return json.loads(call.output) if call.output.startswith(("{", "[")) else call.output


def test_look_ups_give_the_records(world):
    assert ask(world, "get_user_details", user_id="ann") == DATA["users"]["ann"]
    assert ask(world, "get_reservation_details", reservation_id="R1") == DATA["reservations"]["R1"]
    assert ask(world, "get_flight_status", flight_number="F1", date="2030-01-30") == "cancelled"
    assert {"iata": "DEN", "city": "Denver"} in ask(world, "list_all_airports")
    assert world.changes() == {}


def test_a_direct_search_lists_only_flights_on_sale(world):
    offers = ask(world, "search_direct_flight", origin="SEA", destination="DEN", date=DAY)
    assert [(offer["flight_number"], offer["prices"]["economy"]) for offer in offers] == [("F1", 100), ("F2", 60)]
    assert ask(world, "search_direct_flight", origin="SEA", destination="DEN", date="2030-01-30") == []
    assert ask(world, "search_direct_flight", origin="SEA", destination="DEN", date="soon") == []


def test_an_overnight_connection_goes_on_in_the_next_month_at_that_days_price(world):
    pairs = ask(world, "search_onestop_flight", origin="SEA", destination="BOS", date=DAY)
    found = [(first["flight_number"], second["date"], second["prices"]["economy"]) for first, second in pairs]
    assert found == [("F1", DAY, 150), ("F2", NEXT_DAY, 155)]


def test_a_booking_takes_seats_debits_gift_cards_and_uses_up_certificates(world):
    booked = ask(world, "book_reservation", **BOOKING | {"payment_methods": paying(cert=10, gift=100, card=200)})
    user = world["users"]["ann"]
    assert booked == world["reservations"][user["reservations"][1]]
    assert (booked["created_at"], booked["flights"][0]["price"]) == ("2030-01-29T09:00:00", 100)
    assert {key: method.get("amount") for key, method in user["payment_methods"].items()} == {"card": None, "gift": 20}
    assert world["flights"]["F1"]["dates"][DAY]["available_seats"] == {"economy": 7, "business": 2}


def test_only_the_official_suites_run_out_of_ids():
    ours, tau3, tau1 = worlds = [open_world(quirks) for quirks in ((), QUIRKS, TAU1_QUIRKS)]
    for world in worlds * 4:
        world.call("agent", "book_reservation", BOOKING)
        world.call("agent", "send_certificate", {"user_id": "ann", "amount": 5})
    assert (len(ours["reservations"]), len(ours["users"]["ann"]["payment_methods"])) == (5, 7)
    assert [call.output for call in tau3.calls[-2:]] == ["Error: Too many reservations", "Error: Too many certificates"]
    assert tau1["users"]["ann"]["reservations"] == ["R1", "HATHAT", "HATHAU", "HATHAV", "HATHAV"]
    assert tau1.calls[-1].output == "null"


def test_a_flight_that_stays_keeps_its_fare_and_a_new_cabin_reprices_it(world):
    longer = ask(world, "update_reservation_flights", **CHANGE | {"flights": on("F1", "F3")})
    assert ([leg["price"] for leg in longer["flights"]], longer["payment_history"]) == ([80, 150], paying(card=460))
    finer = ask(world, "update_reservation_flights", **CHANGE | {"flights": on("F1"), "cabin": "business"})
    assert (finer["cabin"], finer["payment_history"]) == ("business", paying(card=600))


def test_a_lower_fare_is_refunded_to_the_method_named(world):
    changed = ask(world, "update_reservation_flights", **CHANGE | {"payment_id": "gift"})
    assert changed["payment_history"] == paying(card=160, gift=-40)
    assert world["users"]["ann"]["payment_methods"]["gift"]["amount"] == 160


@pytest.mark.parametrize(("quirks", "alike"), [((), True), (QUIRKS, False)])
def test_a_change_in_two_steps_ends_like_one_step_except_on_official_suites(quirks, alike):
    once, twice = open_world(quirks), open_world(quirks)
    ask(twice, "update_reservation_baggages", **BAGS | {"nonfree_baggages": 1})
    for world in (once, twice):
        assert ask(world, "update_reservation_baggages", **BAGS)["total_baggages"] == 3
        assert world["users"]["ann"]["payment_methods"]["gift"]["amount"] == 20
    assert (once.changes() == twice.changes()) == alike


def test_passengers_are_replaced(world):
    assert (
        ask(world, "update_reservation_passengers", reservation_id="R1", passengers=[BEN, ANN])["passengers"][0] == BEN
    )


def test_official_suites_store_passengers_that_are_not_a_list_as_they_came():
    world, name = open_world([*QUIRKS, "loose_arguments"]), {"first_name": "Ann", "last_name": "Oak"}
    assert ask(world, "update_reservation_passengers", reservation_id="R1", passengers=name)["passengers"] == name


def test_cancelling_refunds_every_payment_and_closes_the_reservation(world):
    cancelled = ask(world, "cancel_reservation", reservation_id="R1")
    assert (cancelled["status"], cancelled["payment_history"]) == ("cancelled", paying(card=160) + paying(card=-160))
    for tool, arguments in (("cancel_reservation", {"reservation_id": "R1"}), ("update_reservation_flights", CHANGE)):
        assert world.call("agent", tool, arguments).output == "Error: Reservation R1 is cancelled"


def test_a_certificate_joins_the_profile(world):
    said = ask(world, "send_certificate", user_id="ann", amount=45)
    *_, method = world["users"]["ann"]["payment_methods"].values()
    assert (method["source"], method["amount"]) == ("certificate", 45)
    assert said == f"Certificate {method['id']} added to user ann with amount 45."


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("get_user_details", {"user_id": "ANN"}, "User ANN not found"),
        ("cancel_reservation", {"reservation_id": "R2"}, "Reservation R2 not found"),
        ("get_flight_status", {"flight_number": "F9", "date": DAY}, "Flight F9 not found"),
        ("get_flight_status", {"flight_number": "F1", "date": "x"}, "Flight F1 not found on date x"),
        ("send_certificate", {"user_id": "ann", "amount": -5}, "more than zero"),
        ("send_certificate", {"user_id": "ann", "amount": 10**400}, "Invalid value"),
        ("book_reservation", BOOKING | {"flights": on("F1", date="2030-01-30")}, "not available on date"),
        ("book_reservation", BOOKING | {"cabin": "business", "passengers": [ANN] * 3}, "Not enough seats"),
        ("book_reservation", BOOKING | {"flights": on("F1", "F1")}, "flight is listed twice"),
        ("book_reservation", BOOKING | {"passengers": []}, "at least one"),
        ("book_reservation", BOOKING | {"passengers": [{"first_name": "Ann"}]}, "last_name"),
        ("book_reservation", BOOKING | {"payment_methods": paying(card=300)}, "total price is 310, but paid 300"),
        ("book_reservation", BOOKING | {"payment_methods": paying(gift=310)}, "Not enough balance"),
        ("book_reservation", BOOKING | {"payment_methods": paying(cash=310)}, "Payment method cash not found"),
        ("book_reservation", BOOKING | {"payment_methods": paying(gift=-10, card=320)}, "more than zero"),
        ("book_reservation", BOOKING | {"payment_methods": paying(cert=5) * 2}, "method is listed twice"),
        ("update_reservation_flights", CHANGE | {"payment_id": "cert"}, "Certificate cannot be used"),
        ("update_reservation_flights", CHANGE | {"payment_id": "cash"}, "Payment method not found"),
        ("update_reservation_flights", CHANGE | {"flights": [], "payment_id": "gift"}, "at least one"),
        ("update_reservation_baggages", BAGS | {"nonfree_baggages": 3}, "Gift card balance is not enough"),
        ("update_reservation_baggages", BAGS | {"total_baggages": 1}, "number of paid bags"),
        ("update_reservation_passengers", {"reservation_id": "R1", "passengers": [ANN]}, "does not match"),
    ],
)
def test_a_refused_call_says_why_and_changes_nothing(world, tool, arguments, message):
    call = world.call("agent", tool, arguments)
    assert call.error
    assert message in call.output
    assert world.changes() == {}
