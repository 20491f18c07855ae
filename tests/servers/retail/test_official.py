from dataclasses import replace

import pytest

from servers.core import World
from tests.support.conformance import check_cases, check_tools
from tests.support.data import official_suite
from tests.support.play import play


@pytest.fixture
def tau3():
    return official_suite("retail")


@pytest.fixture
def tau1():
    return official_suite("retail", "tau1")


def passing(suite, **played):
    return [task.id for task in suite.tasks if play(suite, task, **played)[1].reward]


def failed_writes(suite):
    return {
        task.id: call.output
        for task in suite.tasks
        for call in play(suite, task)[0].calls
        if call.error and suite.domain.tools("agent")[call.tool].mutates
    }


def with_pairs_reversed(task):
    def reverse(action):
        lists = {name: value[::-1] for name, value in action.arguments.items() if isinstance(value, list)}
        return action.model_copy(update={"arguments": action.arguments | lists})

    return [reverse(action) for action in task.actions]


def failing_with_pairs_reversed(suite):
    return [task.id for task in suite.tasks if not play(suite, task, with_pairs_reversed(task))[1].reward]


@pytest.mark.anyio
async def test_every_conformance_case_holds_through_mcp(tau3):
    await check_cases("retail", tau3)


def test_tools_are_the_references(tau3):
    check_tools("retail", tau3)


def test_reference_actions_pass_every_task(tau3, tau1):
    assert (len(passing(tau3)), len(tau3.tasks)) == (114, 114)
    assert (len(passing(tau1)), len(tau1.tasks)) == (115, 115)


def test_the_splits_are_the_official_ones(tau3):
    assert [len(tau3.select(split)) for split in ("base", "train", "test")] == [114, 74, 40]


def test_doing_nothing_passes_as_often_as_in_the_references(tau3, tau1):
    assert " ".join(passing(tau3, actions=[], said=[])) == "10 12 24 25 50 57 62 65 67 68 105"
    assert len(passing(tau1, actions=[], said=[])) == 7


def test_the_same_reference_writes_fail_as_in_the_references(tau3, tau1):
    assert list(failed_writes(tau3)) == ["64", "105"]
    wrong_method = "Error: payment method should be either the original payment method or a gift card"
    assert failed_writes(tau1) == {
        "12": wrong_method,
        "13": wrong_method,
        "64": "Error: non-delivered order cannot be exchanged",
        "106": "Error: insufficient gift card balance to pay for the price difference",
    }


def test_the_order_of_pairs_matters_only_while_the_last_variant_wins(tau3, tau1):
    assert failing_with_pairs_reversed(tau3) == ["20", "21", "36", "37", "100"]
    assert failing_with_pairs_reversed(replace(tau3, quirks=tau3.quirks - {"last_variant_wins"})) == []
    assert failing_with_pairs_reversed(tau1) == []


def test_tau1_can_think_but_cannot_look_up_an_item(tau1):
    world = World(tau1)
    assert len(world.tools("agent")) == 16
    assert world.call("agent", "think", {"thought": "Hm."}).output == ""
    assert world.call("agent", "get_item_details", {"item_id": "1"}).output == "Error: Unknown action get_item_details"


def test_tau1_words_refusals_about_items_in_its_own_way(tau1):
    exchange = next(a for a in tau1.task("0").actions if a.name == "exchange_delivered_order_items")

    def refusal(**arguments):
        return World(tau1).call("agent", exchange.name, exchange.arguments | arguments).output

    assert refusal(item_ids=["1"]) == "Error: 1 not found"
    assert refusal(new_item_ids=[]) == "Error: the number of items to be exchanged should match"
    assert refusal(new_item_ids=["1", "2"]) == "Error: new item 1 not found or available"


def test_tau1_needs_the_address_changed_before_the_items(tau1):
    def items_first(task):
        return sorted(task.actions, key=lambda action: action.name != "modify_pending_order_items")

    failing = [task.id for task in tau1.tasks if not play(tau1, task, items_first(task))[1].reward]
    assert " ".join(failing) == "41 42 71 72 78 97 98 102 103 104 105 110 112 113"
