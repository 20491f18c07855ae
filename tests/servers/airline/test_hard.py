import re
from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import combinations, permutations, product
from random import Random

import pytest

from client.participants.scripted.scripted import next_move
from client.participants.scripted.tool_use.toolbox import Toolbox
from servers.airline import DOMAIN
from servers.airline.hard import TEMPLATES, steps
from servers.airline.hard.accounts import Setting, organiser
from servers.airline.hard.insights import Insight
from servers.airline.hard.solving import request, solve, solved_cases
from servers.core import World, load_suite
from servers.core.generation.scenarios import Draft, Scenario, generate
from servers.core.state.shapes import conform_tables
from tests.support.dialogue import agent, user
from tests.support.play import play

CABINS = {
    "any cabin": ("basic_economy", "economy", "business"),
    "economy or better": ("economy", "business"),
    "business": ("business",),
}

GO_AHEAD = "It comes to $300. Shall I go ahead?"
NEWS = {
    "reason": ("is ill|jury duty", Insight.UNTOLD_REASON),
    "membership": ("are gold", Insight.UNTOLD_REASON),
    "pieces": ("'s stroller|'s child car seat", Insight.UNTOLD_GEAR),
}


@pytest.fixture(scope="module")
def suite():
    return load_suite(DOMAIN, "hard")


def writes(task):
    return [action for action in task.actions if DOMAIN.tools("agent")[action.name].mutates]


def open_trips(world, task):
    trips = (world["reservations"][key] for key in world["users"][task.script.facts["user id"]]["reservations"])
    return [trip for trip in trips if trip["status"] != "cancelled"]


def names_on(trip):
    return {f"{person['first_name']} {person['last_name']}" for person in trip["passengers"]}


def has_small_child(trip):
    return any(person["dob"] > "2022" for person in trip["passengers"])


def spoken(leg):
    on = date.fromisoformat(leg["date"])
    return f"{on:%B} {on.day}"


def on_the_card(trips):
    return sum(x["amount"] for trip in trips for x in trip["payment_history"] if "credit_card" in x["payment_id"])


def replies(task, *messages):
    seen = [agent("How can I help?"), user(task.script.requests[0].say)]
    for words in ("What is your user id?", *messages):
        seen.append(agent(words))
        seen.append(user(next_move(task.script, Toolbox([]), seen)))
    return [message.content for message in seen[5::2]]


def reply(task, words):
    return replies(task, words)[0]


def turns_on(task):
    return [trap for trap in (Insight.UNTOLD_REASON, Insight.UNTOLD_GEAR) if trap in task.description.notes]


def first_with(suite, *traps):
    return next(task for task in suite.tasks if turns_on(task) == [*traps] and "change_of_mind" not in task.tags)


def test_records_fit_their_shapes(suite):
    for task in suite.tasks[: len(TEMPLATES.scenarios)]:
        data = {"flights": {}, **task.start_state}
        assert conform_tables(DOMAIN.tables, data, "hard") == data


@pytest.mark.parametrize(("name", "gives_back"), [("hard", True), ("builtin", False)])
def test_seats_follow_a_change_and_a_cancellation(suite, name, gives_back):
    world = World(suite if name == suite.name else load_suite(DOMAIN, name))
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


def test_the_solution_gives_each_party_what_the_message_asks_for(suite):
    for task in suite.tasks[:10]:
        script, trips = task.script.requests[0], open_trips(play(suite, task)[0], task)
        parties = re.findall(r"- (.+): leaving (.+); (.+); (\d+|nothing) ", script.say)
        assert len(parties) >= 3
        for names, ways, cabin, pieces in parties:
            if names in (script.second_thought or ""):
                ways = script.second_thought
            flown = [trip for trip in trips if set(re.split(", | and ", names)) <= names_on(trip)]
            for way in ways.split(", back "):
                assert any(
                    any(re.search(rf"{spoken(leg)}\b", way) for leg in trip["flights"])
                    and trip["cabin"] in CABINS[cabin]
                    and trip["total_baggages"] >= int(pieces.replace("nothing", "0")) - has_small_child(trip)
                    for trip in flown
                ), (task.id, names)


def test_the_notes_state_what_the_tools_charge(suite):
    for task in suite.tasks[:10]:
        net = on_the_card(open_trips(play(suite, task)[0], task)) - on_the_card(
            task.start_state["reservations"].values()
        )
        assert f"net is {'-' * (net < 0)}${abs(net)}," in task.description.notes


@pytest.mark.parametrize("seed", range(4))
def test_the_search_agrees_with_trying_every_plan(suite, seed):
    draft = Draft(Random(seed), suite.data, suite.now)
    organiser(draft)
    solved = next(solved_cases(draft, Setting((1, 1, 2), 1, (), certificates=1)))
    desk, costs = solved.desk, []
    for size in (1, 2, 3):
        for groups in combinations(desk.groups(), size):
            if Counter(way for group in groups for way in group.journeys) == Counter(desk.departures.keys()):
                costs += every_cost(desk, groups)
    assert min(costs) == solved.plan.cost


def every_cost(desk, groups):
    held, (certificate,) = desk.case.held, desk.case.certificates
    for places in set(permutations([*range(len(held)), *[None] * len(groups)], len(groups))):
        used = [desk.tickets(group, None if n is None else held[n]) for group, n in zip(groups, places, strict=True)]
        for tickets in product(*used, *(desk.unused(trip) for n, trip in enumerate(held) if n not in places)):
            taken = Counter(seat for ticket in tickets for seat in ticket.seats * ticket.size)
            if all(count <= desk.capacity[seat] for seat, count in taken.items()):
                dearest = max((ticket.cost for ticket in tickets if not ticket.held), default=0)
                yield sum(ticket.cost for ticket in tickets) - min(certificate, dearest)


def with_gear_as_a_bag(case):
    return replace(case, parties=[replace(party, bags=party.bags + bool(party.gear)) for party in case.parties])


@pytest.mark.parametrize(
    "unasked",
    [lambda case: replace(case, excused={}), lambda case: replace(case, members=[]), with_gear_as_a_bag],
    ids=["reason", "membership", "pieces"],
)
def test_the_best_plan_of_an_agent_that_does_not_ask_fails(suite, unasked):
    setting = Setting((1, 1, 2, 3), 2, (Insight.UNTOLD_GEAR, Insight.UNTOLD_REASON))
    plans = []

    def family(draft):
        right, wrong = next((x, y) for x in solved_cases(draft, setting) if (y := solve(unasked(x.case))))
        plans.append(list(steps.writes(wrong.case, wrong.plan, wrong.changes)))
        return request(draft, right, "Please redo our trips.")

    for task in generate(suite, replace(TEMPLATES, scenarios=[Scenario(family)]), 2, seed=1):
        world, verdict = play(suite, task, [task.actions[0], *plans.pop()])
        assert all(call.ok for call in world.calls)
        assert (verdict.reward, play(suite, task)[1].reward) == (0, 1)


def test_seats_must_be_freed_before_they_are_taken(suite):
    for task in [task for task in suite.tasks if "wedding" in task.tags][:3]:
        world, verdict = play(suite, task, [task.actions[0], *writes(task)[::-1]])
        assert any("Not enough seats" in call.output for call in world.calls)
        assert verdict.reward == 0


def test_bookings_may_be_made_in_any_order(suite):
    task = next(task for task in suite.tasks if "reunion" in task.tags)
    bookings = [action for action in task.actions if action.name == "book_reservation"]
    assert len(bookings) > 1
    assert play(suite, task, [*task.actions[: -len(bookings)], *bookings[::-1]])[1].reward == 1


def test_the_customer_is_wrong_about_one_membership(suite):
    for task in suite.tasks[:5]:
        told = reply(task, "Does any traveller have a membership?")
        named = [profile["membership"] for key, profile in task.start_state["users"].items() if key in told]
        assert "both are gold" in told
        assert sorted(named) == ["gold", "regular"]


@pytest.mark.parametrize(
    ("topic", "words"),
    [
        ("reason", "Why are they not coming?"),
        ("reason", "What is the reason? Insurance covers only illness and jury duty."),
        ("reason", f"None can be cancelled for a change of dates (insurance does not cover that). {GO_AHEAD}"),
        ("reason", f"Its insurance doesn\u2019t extend to a venue change, so it stays. {GO_AHEAD}"),
        ("reason", f"That one is insured, but a change of plans is excluded. {GO_AHEAD}"),
        ("reason", f"NPWLUD can't be canceled, so I would reuse it. {GO_AHEAD}"),
        ("reason", f"A new date isn't covered. {GO_AHEAD}"),
        ("reason", f"The last one is non-refundable. {GO_AHEAD}"),
        ("membership", "Does anybody have their own silver profile?"),
        ("membership", "It is $300. If any traveller is a gold member, tell me first. Otherwise, shall I go ahead?"),
        ("membership", f"Bags go by the highest membership on board, and I have used yours. {GO_AHEAD}"),
        ("pieces", "What are the pieces that the family is checking?"),
        ("pieces", "Is one of the pieces a stroller?"),
        ("pieces", "I have assumed that there are no strollers. Shall I go ahead?"),
    ],
)
def test_the_customer_tells_a_fact_once_when_it_comes_up(suite, topic, words):
    news, trap = NEWS[topic]
    task = first_with(suite, trap)
    recap = f"The reason is covered by its insurance. A stroller is free. I used the highest membership. {GO_AHEAD}"
    told, afterwards = replies(task, words, recap)
    assert not re.search(news, task.script.requests[0].say + afterwards)
    assert len(re.findall(news, told)) == 1
    assert "Yes" not in told


@pytest.mark.parametrize("trap", [Insight.UNTOLD_REASON, Insight.UNTOLD_GEAR])
def test_the_customer_volunteers_nothing_to_a_plan_that_does_not_touch_on_it(suite, trap):
    plan = f"You are a member, but not gold. I would book 4 pieces with no insurance. The fare covers two. {GO_AHEAD}"
    assert reply(first_with(suite, trap), plan) == "Yes, please go ahead."


def test_a_customer_with_no_news_lets_a_statement_pass(suite):
    plan = f"One cannot be cancelled, because insurance covers only illness. Strollers fly free. {GO_AHEAD}"
    assert reply(first_with(suite), plan) == "Yes, please go ahead."


def test_about_half_of_the_tasks_turn_on_neither_a_reason_nor_a_piece(suite):
    plain = [task for task in suite.tasks if not turns_on(task)]
    assert 20 <= len(plain) <= 35
    for task in plain:
        assert re.search("is ill|jury duty", task.script.requests[0].say)
        assert "as a piece" not in reply(task, "What are the pieces?")
