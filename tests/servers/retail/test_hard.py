from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from servers.core import load_suite
from servers.core.generation.scenarios import Draft, generate
from servers.core.state.shapes import conform_tables
from servers.retail import DOMAIN
from servers.retail.builtin.catalogue import in_stock
from servers.retail.builtin.customers import caller, line_of, new_order
from servers.retail.builtin.rules import NOW, total
from servers.retail.hard import TEMPLATES, rules
from tests.support.play import play


@pytest.fixture(scope="module")
def suite():
    return load_suite(DOMAIN, "hard")


@pytest.fixture
def draft(suite):
    draft = Draft(Random(1), suite.data, NOW)
    caller(draft)
    draft.customer["orders"].clear()
    return draft


def line(draft, name, **changes):
    (product,) = (product for product in draft.base["products"].values() if product["name"] == name)
    return line_of(product, in_stock(product)[0]) | changes


def tasks_of(suite, scenario, count):
    only = replace(TEMPLATES, scenarios=[s for s in TEMPLATES.scenarios if s.name == scenario])
    return list(generate(suite, only, count, seed=1))


def writes(task):
    return [action for action in task.actions if DOMAIN.tools("agent")[action.name].mutates]


def test_no_reference_action_is_refused(suite):
    for task in suite.tasks:
        assert [call.output for call in play(suite, task)[0].calls if call.error] == [], task.id


def test_records_fit_their_shapes_and_their_payments(suite):
    for task in suite.tasks:
        data = {"products": {}, **task.start_state}
        assert conform_tables(DOMAIN.tables, data, "hard") == data
        for order in data["orders"].values():
            paid = sum(e["amount"] * (-1 if e["transaction_type"] == "refund" else 1) for e in order["payment_history"])
            paid -= order["exchange_price_difference"] or 0
            assert round(paid, 2) == (0 if order["status"] == "cancelled" else total(order["items"]))


def test_the_customer_knows_no_ids_and_is_addressed_in_the_second_person(suite):
    for task in suite.tasks:
        assert "#W" not in task.scenario_text + task.script.model_dump_json()
        assert not {"I", "my", "My", "me"} & set(task.user_scenario.instructions.reason_for_call.split()), task.id


def test_the_policy_states_the_limits_that_scenarios_use(suite):
    limits = (f"${rules.REGULAR_SPEND:,}", f"has {rules.REGULAR_DAYS} days", f"has {rules.BATTERY_DAYS} days")
    for text in (*limits, f"{rules.CLEARANCE_SHARE:.0%}", str(NOW.date())):
        assert text in suite.policy


@pytest.mark.parametrize(
    ("name", "days", "spent", "allowed"),
    [
        ("Vase", 30, 2499.99, True),
        ("Vase", 31, 2499.99, False),
        ("Vase", 45, 2500, True),
        ("Vase", 46, 2500, False),
        ("Travel Fan", 14, 2500, True),
        ("Travel Fan", 15, 2500, False),
    ],
)
def test_the_time_for_a_return_depends_on_the_item_and_the_customer(draft, name, days, spent, allowed):
    order = new_order(draft, "delivered", [line(draft, name)])
    order["delivered_on"] = str(NOW.date() - timedelta(days=days))
    new_order(draft, "delivered", [line(draft, "Quilt", price=spent - total(order["items"]))])
    new_order(draft, "processed")
    assert bool(rules.returnable(draft, order, order["items"])) == allowed


def test_a_set_goes_back_whole_and_a_clearance_piece_holds_it_back(draft):
    quilt = line(draft, "Quilt")
    sheet = line(draft, "Fitted Sheet", options=quilt["options"])
    order = new_order(draft, "delivered", [quilt, sheet])
    assert rules.returnable(draft, order, [quilt, sheet]) == [quilt, sheet]
    assert rules.returnable(draft, order, [quilt]) == []
    order = new_order(draft, "delivered", [quilt, sheet | {"price": round(sheet["price"] * 0.69, 2)}])
    assert rules.returnable(draft, order, order["items"]) == []


@pytest.mark.parametrize("scenario", ["move_with_furniture", "swaps_on_one_gift_card", "rethink_before_locking"])
def test_the_order_of_the_steps_matters(suite, scenario):
    for task in tasks_of(suite, scenario, 3):
        reads = [action for action in task.actions if action not in writes(task)]
        assert play(suite, task, reads + writes(task)[::-1])[1].reward == 0, task.id


@pytest.mark.parametrize(
    ("scenario", "tool"),
    [
        ("one_more_return", "transfer_to_human_agents"),
        ("return_against_exchange", "return_delivered_order_items"),
        ("move_with_furniture", "cancel_pending_order"),
        ("rethink_before_locking", "modify_pending_order_address"),
    ],
)
def test_a_scenario_falls_on_both_sides_of_its_limit(suite, scenario, tool):
    tasks = tasks_of(suite, scenario, 12)
    assert {any(action.name == tool for action in task.actions) for task in tasks} == {True, False}
