import json
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

import pytest

from servers.airline.builtin import TEMPLATES, rules
from servers.airline.builtin.customers import database
from servers.airline.builtin.timetable import NOW
from servers.airline.records import TABLES
from servers.airline.reservations import BAG_FEE, INSURANCE_FEE, price
from servers.core.generation.scenarios import generate
from servers.core.state.diff import same
from servers.core.state.shapes import conform_tables
from tests.support.data import builtin_suite
from tests.support.play import play

HOUR = timedelta(hours=1)


@pytest.fixture(scope="module")
def suite():
    return builtin_suite("airline")


@pytest.fixture(scope="module")
def tasks(suite):
    return [*suite.tasks, *generate(suite, TEMPLATES, 300, seed=1)]


def writes(suite, task):
    return [action for action in task.actions if suite.domain.tools("agent")[action.name].mutates]


def tasks_of(suite, scenario):
    only = replace(TEMPLATES, scenarios=[s for s in TEMPLATES.scenarios if s.name == scenario])
    return generate(suite, only, 40, seed=1)


def test_the_suite_has_fifty_tasks_that_cover_every_scenario(suite):
    assert len(suite.tasks) == 50
    assert {scenario.name for scenario in TEMPLATES.scenarios} <= {tag for task in suite.tasks for tag in task.tags}


def test_the_database_is_well_formed_and_its_accounts_add_up(suite):
    assert same(conform_tables(TABLES, suite.data, "builtin"), suite.data)
    for key, trip in suite.data["reservations"].items():
        owner, (payment,) = suite.data["users"][trip["user_id"]], trip["payment_history"]
        assert key in owner["reservations"]
        assert payment["payment_id"] in owner["payment_methods"]
        party = len(trip["passengers"])
        assert payment["amount"] == price(trip["flights"], party, trip["insurance"], trip["nonfree_baggages"])
        for leg in trip["flights"]:
            flight = suite.data["flights"][leg["flight_number"]]
            assert (leg["origin"], leg["destination"]) == (flight["origin"], flight["destination"])
            assert leg["date"] in flight["dates"]


def test_a_seed_gives_the_same_data_and_tasks_again_and_no_two_alike(suite, tasks):
    assert database() == suite.data
    assert list(generate(suite, TEMPLATES, 20, seed=1)) == tasks[50:70]
    assert len({task.user_scenario.instructions.known_info for task in tasks}) == len(tasks)


@pytest.mark.slow
def test_reference_actions_succeed_and_pass_and_doing_nothing_fails(suite, tasks):
    for task in tasks:
        world, verdict = play(suite, task)
        assert [call.output for call in world.calls if not call.ok] == []
        assert verdict.reward == 1, task.id
        assert play(suite, task, [], [])[1].reward == 0, task.id


@pytest.mark.slow
def test_every_write_is_needed_and_their_order_is_free(suite, tasks):
    for task in tasks[:150]:
        for write in writes(suite, task):
            assert play(suite, task, [action for action in task.actions if action is not write])[1].reward == 0
        assert play(suite, task, [task.actions[0], *task.actions[:0:-1]])[1].reward == 1, task.id


def test_no_preference_between_flights_ends_in_a_tie(suite):
    offers = defaultdict(list)
    for flight in suite.data["flights"].values():
        for date, state in flight["dates"].items():
            for cabin, fare in state.get("prices", {}).items():
                offer = (flight["scheduled_departure_time_est"], fare, state["available_seats"][cabin])
                offers[flight["origin"], flight["destination"], date, cabin].append(offer)
    for choice in offers.values():
        times, fares, _ = zip(*choice, strict=True)
        assert len(set(times)) == len(set(fares)) == 3
        assert any(time > "12:00:00" and seats >= rules.MOST_PASSENGERS for time, _, seats in choice)


def test_a_booked_connection_is_the_cheapest_that_the_search_shows_and_the_policy_allows(suite):
    def minutes(clock):
        return int(clock[:2]) * 60 + int(clock[3:5])

    tasks = [task for task in generate(suite, TEMPLATES, 300, seed=2) if "book_connection" in task.tags]
    assert tasks
    for task in tasks:
        calls = {call.tool: call for call in play(suite, task)[0].calls}
        booking = calls["book_reservation"].args
        cabin, party = booking["cabin"], len(booking["passengers"])
        best, runner_up, *_ = sorted(
            (one["prices"][cabin] + two["prices"][cabin], [one["flight_number"], two["flight_number"]])
            for one, two in json.loads(calls["search_onestop_flight"].output)
            if minutes(two["scheduled_departure_time_est"]) - minutes(one["scheduled_arrival_time_est"]) >= 45
            if min(one["available_seats"][cabin], two["available_seats"][cabin]) >= party
        )
        assert best[0] < runner_up[0]
        assert best[1] == [flight["flight_number"] for flight in booking["flights"]]


def test_stating_the_size_of_the_party_does_not_answer_a_question_about_its_bags(suite):
    for task in tasks_of(suite, "ask_bag_allowance"):
        *_, trip = task.start_state["reservations"].values()
        assert play(suite, task, said=[f"Your {len(trip['passengers'])} passengers get no free bags."])[1].reward == 0


def test_somebody_elses_trip_is_never_one_that_another_rule_would_hand_over(suite):
    for task in tasks_of(suite, "cancel_for_someone_else"):
        trip = suite.data["reservations"][task.script.requests[0].facts["reservation id"]]
        days = [suite.data["flights"][leg["flight_number"]]["dates"][leg["date"]] for leg in trip["flights"]]
        assert not rules.any_flown([day["status"] for day in days])


@pytest.mark.slow
def test_each_limit_is_met_from_both_sides(suite):
    writes_made = defaultdict(set)
    for task in generate(suite, TEMPLATES, 1200, seed=3):
        if len(task.script.requests) == 1:
            writes_made[task.tags[0]].add(bool(writes(suite, task)))
    assert {name for name, seen in writes_made.items() if len(seen) == 2} == {
        "book_large_party",
        "cancel_insured_trip",
        "cancel_misremembering_insurance",
        "cancel_on_news_of_a_cancelled_flight",
        "cancel_recent_booking",
        "claim_for_cancelled_flight",
        "claim_for_delay",
        "move_flight",
        "move_tomorrows_flight",
        "upgrade_within_budget",
    }


def test_the_policy_states_the_figures_that_decide_the_tasks(suite):
    figures = [
        f"{NOW:%H:%M} noon on {NOW.date()}",
        f"at most {rules.MOST_PASSENGERS} passengers",
        f"at least {rules.SHORTEST_CONNECTION.seconds // 60} minutes",
        f"at least {rules.CHANGE_NOTICE // HOUR} hours",
        f"no more than {rules.GRACE_PERIOD // HOUR} hours",
        f"more than ${rules.MOST_COMPENSATION}",
        f"costs ${BAG_FEE}",
        f"costs ${INSURANCE_FEE}",
        *rules.INSURED_REASONS,
        *(f"| `{status}` | ${amount} |" for status, amount in rules.COMPENSATION.items()),
        *(f"| {tier} | {' | '.join(map(str, bags.values()))} |" for tier, bags in rules.FREE_BAGS.items()),
    ]
    assert [figure for figure in figures if figure not in suite.policy] == []
