"""Scenarios in which several wishes compete for the same money."""

from servers.airline.builtin.bags import set_bags
from servers.airline.builtin.changes import fare_difference, in_cabin, paying_by, update_flights
from servers.airline.builtin.customers import any_card, prepaid
from servers.airline.builtin.rules import free_bags, paid_bags
from servers.airline.builtin.timetable import CABINS
from servers.airline.builtin.wishes import card_name, full_name, i_want, place
from servers.airline.hard import rules
from servers.airline.hard.accounts import (
    about_account,
    already_cancelled,
    flight_checks,
    other_trips,
    own_day,
    paid,
    travellers,
    trip_for,
    with_seats,
)
from servers.airline.reservations import BAG_FEE
from servers.core.generation.scenarios import Draft, Request
from servers.core.state.store import Record
from servers.core.task import Action


def change_cabin(draft: Draft, trip: Record, cabin: str, method: Record) -> Action:
    return update_flights(trip, cabin, in_cabin(draft, trip, cabin), method)


def _upgrade_cost(draft: Draft, trip: Record) -> int:
    return fare_difference(trip, in_cabin(draft, trip, "business"))


def _bag_cost(draft: Draft, trip: Record, cabin: str, bags: int) -> int:
    due: int = paid_bags(draft.customer, cabin, len(trip["passengers"]), bags) - trip["nonfree_baggages"]
    return BAG_FEE * due


def upgrade_as_many_as_possible(draft: Draft) -> Request:
    rng, people, card = draft.rng, travellers(draft), any_card(draft)
    trip_for(draft, people[:1], "economy", -2, 4)
    trip_for(draft, people[1:2], "basic_economy", 6)
    already_cancelled(trip_for(draft, people[2:3], "economy", 7))
    full = trip_for(draft, people[3:5], "economy", 2)
    on_sale = own_day(draft, full["flights"][0])
    on_sale["available_seats"]["business"], on_sale["prices"]["business"] = 1, 380
    costs: dict[int, Record] = {}
    while len(costs) < 6:
        trip = with_seats(draft, trip_for(draft, rng.sample(people, rng.randint(1, 2)), "economy"), "business")
        while _upgrade_cost(draft, trip) in costs:
            paid(trip, fare=trip["flights"][0]["price"] - 1)
        costs[_upgrade_cost(draft, trip)] = trip
    *chosen, too_much = sorted(costs)[: rng.randint(3, 4)]
    budget = sum(chosen) + too_much - rng.randint(1, 30)
    return about_account(
        draft,
        f"I have ${budget} in all for upgrades. {i_want(draft)} upgrade as many of my economy reservations to business "
        "as that allows, on the same flights, leaving out those in basic economy. If there are several ways to upgrade "
        "that many, I want the cheapest. I also want to be told the total cost.",
        [change_cabin(draft, costs[cost], "business", card) for cost in chosen],
        f"{full['reservation_id']} lacks a seat in business. Of the others that have not begun, "
        + ", ".join(f"{costs[cost]['reservation_id']} costs ${cost}" for cost in sorted(costs))
        + f". The first {len(chosen)} fit the budget.",
        checks=flight_checks(draft, [full, *costs.values()]),
        facts=paying_by(card),
        tell=sum(chosen),
    )


def fund_upgrade_by_downgrade(draft: Draft) -> Request:
    """Only a refund that lands on the gift card helps, and it must come first."""
    rng, people = draft.rng, travellers(draft)
    wanted = with_seats(draft, trip_for(draft, people[:1], "economy", 12, 16), "business")
    short = 2 * rng.randint(75, 115)
    gift, other = prepaid(draft, "gift_card", _upgrade_cost(draft, wanted) - short), prepaid(draft, "gift_card", 40)
    cases = [(gift, 2, 20), (gift, 1, -6), (gift, 1, 34), (other, 1, 8), (any_card(draft)["id"], 1, 2), (gift, 2, 180)]
    donors = []
    for method, party, spare in cases:
        trip = with_seats(draft, trip_for(draft, rng.sample(people, party), "business", rng.randint(2, 10)), "economy")
        paid(trip, fare=in_cabin(draft, trip, "economy")[0]["price"] + (short + spare) // party, method=method)
        donors.append(trip)
    method = draft.customer["payment_methods"][gift]
    return about_account(
        draft,
        f"{i_want(draft)} upgrade the trip from {place(wanted['origin'])} to {place(wanted['destination'])} to "
        f"business on the same flights, paid only from {gift}. I believe that it holds enough. If it does not, I want "
        "one of my business reservations moved down to economy on the same flight: of those that would make the "
        "upgrade possible, the one with the smallest total refund. Nothing should be cancelled.",
        [change_cabin(draft, donors[0], "economy", method), change_cabin(draft, wanted, "business", method)],
        f"The gift card is ${short} short, and a refund goes to the method that paid. Of the reservations that it paid "
        f"for, {donors[0]['reservation_id']} has the smallest refund that is enough, ${short + 20}. That comes first.",
        checks=flight_checks(draft, [wanted, *donors]),
        facts={"payment method": gift},
    )


def bags_on_every_trip(draft: Draft) -> Request:
    rng, (packer, *others), card = draft.rng, travellers(draft), any_card(draft)
    draft.customer["membership"] = rng.choice(("regular", "silver"))
    days = rng.sample(range(2, 16), 9)
    for start, spare in zip(days, (0, 1, 0, 1, rng.choice((-1, 2))), strict=False):
        party, cabin = [packer, *rng.sample(others, rng.randint(0, 2))], rng.choice(CABINS)
        trip_for(draft, party, cabin, start, bags=max(0, free_bags(draft.customer, cabin, len(party)) - spare))
    already_cancelled(trip_for(draft, [packer], "economy", days[5]))
    trip_for(draft, [packer], "economy", -3, days[6])
    for start in days[7:]:
        trip_for(draft, rng.sample(others, 2), "economy", start)
    trips = [trip for trip in rules.upcoming(draft) if packer in trip["passengers"]]
    costs = [_bag_cost(draft, trip, trip["cabin"], trip["total_baggages"] + 2) for trip in trips]
    left = costs[0] + rng.choice((70, 120, 170))
    gift, outcome, notes = prepaid(draft, "gift_card", left), [], []
    for trip, cost in zip(trips, costs, strict=True):
        method = gift if cost <= left else card["id"]
        left -= cost if method == gift else 0
        outcome.append(set_bags(draft, trip, trip["total_baggages"] + 2, method))
        notes.append(f"{trip['reservation_id']} costs ${cost}, on {method}.")
    payment = f"{gift} whenever what is left on it covers that trip's charge, and otherwise the {card_name(card)}"
    return about_account(
        draft,
        f"{i_want(draft)} add two more checked bags to every trip that {full_name(packer)} is on and that has not "
        f"begun. Taking the trips in order of departure, I want to use {payment}. I believe that I am a gold member, "
        "but I want the bags whatever they cost. I also want to be told the total cost.",
        outcome,
        " ".join([f"The customer's membership is {draft.customer['membership']}.", *notes]),
        facts={"payment method": payment},
        tell=sum(costs),
    )


def upgrade_and_bags_on_one_budget(draft: Draft) -> Request:
    """The upgrade makes some of the bags free, so both together cost less than the sum of the two."""
    rng, (one, two, *rest), card = draft.rng, travellers(draft), any_card(draft)
    already_cancelled(trip_for(draft, [one, two], "economy", 2, 4))
    trip_for(draft, [one, rest[0]], "economy", 3, 5)
    trip = with_seats(draft, trip_for(draft, [one, two], "economy", 6, 9, bags=1), "business")
    trip_for(draft, [one, two], "economy", 11, 14)
    other_trips(draft, rest, 4)
    bags = free_bags(draft.customer, "business", 2) + rng.randint(1, 2)
    both = _upgrade_cost(draft, trip) + _bag_cost(draft, trip, "business", bags)
    budget = both + rng.choice((-20, 0, 15, 40))
    fits = both <= budget
    upgrade = [change_cabin(draft, trip, "business", card)] if fits else []
    return about_account(
        draft,
        f"{i_want(draft)} do two things on the next trip that {full_name(one)} and {full_name(two)} take together: "
        f"have {bags - 2} checked bags in all, and upgrade it to business on the same flights. I can spend at most "
        f"${budget} in all. If that does not cover both, I want only the bags.",
        [*upgrade, set_bags(draft, trip | {"cabin": "business"} if fits else trip, bags, card["id"])],
        f"The trip is {trip['reservation_id']}. With {bags} bags and the allowance of business, both cost ${both}.",
        checks=flight_checks(draft, [trip]),
        facts=paying_by(card),
        second_thought=f"I need {bags} checked bags in all after all. My limit of ${budget} still holds, and if it "
        "does not cover both, I still want only the bags.",
    )


SCENARIOS = (upgrade_as_many_as_possible, fund_upgrade_by_downgrade, bags_on_every_trip, upgrade_and_bags_on_one_budget)
