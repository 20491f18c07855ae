from dataclasses import replace

import pytest

from servers.airline import DOMAIN
from servers.airline.hard import TEMPLATES
from servers.core import World, load_suite
from servers.core.generation.scenarios import generate
from servers.core.state.shapes import conform_tables
from tests.support.play import play


@pytest.fixture(scope="module")
def suite():
    return load_suite(DOMAIN, "hard")


def tasks_of(suite, scenario, count=6):
    only = replace(TEMPLATES, scenarios=[s for s in TEMPLATES.scenarios if s.name == scenario])
    return list(generate(suite, only, count, seed=1))


def writes(task):
    return [action for action in task.actions if DOMAIN.tools("agent")[action.name].mutates]


def booked(task, action):
    return task.start_state["reservations"][action.arguments["reservation_id"]]


def test_records_fit_their_shapes(suite):
    for task in suite.tasks[: len(TEMPLATES.scenarios)]:
        data = {"flights": {}, **task.start_state}
        assert conform_tables(DOMAIN.tables, data, "hard") == data


@pytest.mark.parametrize(("name", "gives_back"), [("hard", True), ("builtin", False)])
def test_seats_follow_a_change_and_a_cancellation(name, gives_back):
    world = World(load_suite(DOMAIN, name))
    trips = (trip for _, trip in world["reservations"].scan())
    trip = next(t for t in trips if t["cabin"] == "economy" and t["flights"][0]["date"] > "2026-06-26")
    key, leg, party = trip["reservation_id"], trip["flights"][0], len(trip["passengers"])

    def seats():
        left = world["flights"][leg["flight_number"]]["dates"][leg["date"]]["available_seats"]
        return left["economy"], left["business"]

    (economy, business), moved = seats(), party * gives_back
    flights = [{"flight_number": leg["flight_number"], "date": leg["date"]}]
    change = {"cabin": "business", "flights": flights, "payment_id": trip["payment_history"][0]["payment_id"]}
    assert world.call("agent", "update_reservation_flights", {"reservation_id": key, **change}).ok
    assert seats() == (economy + moved, business - moved)
    assert world.call("agent", "cancel_reservation", {"reservation_id": key}).ok
    assert not world.call("agent", "cancel_reservation", {"reservation_id": key}).ok
    assert seats() == (economy + moved, business)


@pytest.mark.parametrize("scenario", ["fund_upgrade_by_downgrade", "rebook_with_one_more"])
def test_the_order_of_the_steps_matters(suite, scenario):
    verdicts = [play(suite, task, [task.actions[0], *writes(task)[::-1]])[1] for task in tasks_of(suite, scenario)]
    assert "missing_write" in {verdict.cause for verdict in verdicts}


def test_only_the_trips_with_a_ground_are_cancelled(suite):
    for task in tasks_of(suite, "cancel_all_that_can_be_refunded"):
        gone = sorted(
            (trip["cabin"], trip["flights"][0]["date"][5:]) for trip in (booked(task, w) for w in writes(task))
        )
        assert gone == [
            ("basic_economy", "07-01"),
            ("basic_economy", "07-07"),
            ("business", "06-25"),
            ("economy", "06-28"),
            ("economy", "07-06"),
        ]


def test_a_newcomer_replaces_a_traveller_only_where_an_adult_remains(suite):
    for task in tasks_of(suite, "replace_a_traveller_everywhere"):
        changed = sorted((trip["cabin"], len(trip["passengers"])) for trip in (booked(task, w) for w in writes(task)))
        assert changed == [("basic_economy", 2), ("basic_economy", 2), ("economy", 1)]


def test_the_limit_on_compensation_is_for_each_reservation(suite):
    for task in tasks_of(suite, "claim_for_every_trip"):
        (user,) = task.start_state["users"].values()
        delay = writes(task)[0].arguments["amount"] - 300 - 120 - 240 * (user["membership"] == "silver")
        assert delay in (45, 90, 135, 180)
