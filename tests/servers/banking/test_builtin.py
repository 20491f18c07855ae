import json
import re
from collections import Counter
from functools import cache
from random import Random

import pytest

from servers.banking.builtin import TEMPLATES, database
from servers.banking.builtin.library import documents
from servers.banking.money import amount_of, balance
from servers.core import World
from servers.core.generation.scenarios import Draft, generate
from tests.support.data import builtin_suite
from tests.support.play import play

WORKED_OUT = {"new_rewards_earned", "summary"}


@cache
def tasks():
    suite = builtin_suite("banking")
    return [*suite.tasks, *generate(suite, TEMPLATES, 2 * len(TEMPLATES.scenarios), seed=1)]


def passes(task, actions=None, said=None):
    return play(builtin_suite("banking"), task, actions, said)[1].reward == 1


def values_of(action):
    """The arguments of the tool that does the work, which may be inside a wrapper."""
    return json.loads(action.arguments["arguments"]) if "arguments" in action.arguments else action.arguments


def with_value(action, name, value):
    values = values_of(action) | {name: value}
    arguments = action.arguments | {"arguments": json.dumps(values)} if "arguments" in action.arguments else values
    return action.model_copy(update={"arguments": arguments})


def altered(value):
    if isinstance(value, bool):
        return not value
    return value[:-1] + ("2" if value.endswith("6") else "6") if isinstance(value, str) else value + 1


def test_the_default_suite_has_70_tasks_and_every_scenario():
    suite = builtin_suite("banking")
    assert len(suite.tasks) == 70
    assert {scenario.name for scenario in TEMPLATES.scenarios} <= {tag for task in suite.tasks for tag in task.tags}


@pytest.mark.slow
def test_reference_actions_succeed_and_pass_and_doing_nothing_fails():
    for task in tasks():
        world, verdict = play(builtin_suite("banking"), task)
        assert [call.output for call in world.calls if not call.ok] == [], task.tags
        assert verdict.reward == 1, verdict.failures
        assert not passes(task, [], [])


@pytest.mark.slow
def test_dropping_a_write_or_altering_one_of_its_arguments_fails():
    for task in tasks()[: len(TEMPLATES.scenarios)]:
        world, _ = play(builtin_suite("banking"), task)
        for index in (index for index, call in enumerate(world.calls) if call.changes):
            before, write, after = task.actions[:index], task.actions[index], task.actions[index + 1 :]
            assert not passes(task, before + after), write
            for name, value in values_of(write).items():
                if name != "summary" and write.name != "log_verification":
                    assert not passes(task, [*before, with_value(write, name, altered(value)), *after]), (write, name)


def test_every_name_id_and_date_can_be_learnt_from_the_user_the_required_documents_or_an_earlier_call():
    suite = builtin_suite("banking", variant="golden_retrieval")
    for task in tasks():
        world = World(suite, task)
        known = suite.policy_for(task) + task.user_scenario.model_dump_json()
        for action in task.actions:
            for name, value in (action.arguments | values_of(action)).items():
                if isinstance(value, str) and name not in {"arguments", *WORKED_OUT}:
                    assert value in known, (task.tags, name, value)
            known += world.call(action.party, action.name, action.arguments).output


def test_a_figure_to_tell_agrees_with_the_statement():
    for task in (task for task in tasks() if task.tags[0] == "closing_balance" and len(task.script.requests) == 1):
        world, _ = play(builtin_suite("banking"), task)
        assert f"Closing balance: ${task.criteria.communicate_info[0]}" in world.calls[-1].output
        assert not passes(task, said=["It was $1.00."])


@pytest.mark.slow
def test_the_order_in_which_requests_are_served_does_not_matter():
    suite = builtin_suite("banking")
    for seed in range(150):
        draft = Draft(Random(seed), suite.data, suite.now)
        first, second = draft.rng.sample(TEMPLATES.scenarios, 2)
        if first.clashes_with(second):
            continue
        TEMPLATES.caller(draft)
        one, other = first.build(draft).actions, second.build(draft).actions
        task = suite.tasks[0].model_copy(update={"start_state": draft.records})
        assert play(suite, task, one + other)[0].changes() == play(suite, task, other + one)[0].changes()


@pytest.mark.parametrize(
    "scenario", ["large_transfer", "deposit_check", "close_account", "overdraft_fee", "late_fee", "refer_a_friend"]
)
def test_a_scenario_with_a_limit_falls_on_both_sides_of_it(scenario):
    suite = builtin_suite("banking")
    build = next(s.build for s in TEMPLATES.scenarios if s.name == scenario)
    refused = set()
    for seed in range(30):
        draft = Draft(Random(seed), suite.data, suite.now)
        TEMPLATES.caller(draft)
        refused.add("refusal" in build(draft).tags)
    assert refused == {True, False}


def test_the_same_seed_gives_the_same_tasks_and_no_two_are_alike():
    again = generate(builtin_suite("banking"), TEMPLATES, 20, seed=1)
    assert [task.hash for task in again] == [task.hash for task in tasks()[70:90]]
    assert len({task.ticket for task in tasks()}) == len(tasks())


def test_each_balance_is_the_sum_of_its_history():
    data, totals = database(), Counter()
    for entry in data["bank_account_transaction_history"].values():
        totals[entry["account_id"]] += entry["amount"]
    for key, account in data["accounts"].items():
        assert amount_of(account["balance_brought_forward"]) + totals[key] == pytest.approx(balance(account))


def test_only_an_account_with_a_debit_card_has_card_transactions():
    data = database()
    entries = data["bank_account_transaction_history"].values()
    by_card = {entry["account_id"] for entry in entries if entry["type"].endswith(("purchase", "withdrawal"))}
    assert by_card
    assert by_card <= {card["account_id"] for card in data["debit_cards"].values()}


def test_a_late_fee_cannot_be_upheld_without_reading_the_payment_history():
    task = next(task for task in tasks() if task.tags[0] == "late_fee" and "refusal" in task.tags)
    assert not passes(task, [step for step in task.actions if "get_payment_history_6183" not in str(step.arguments)])


def test_a_partial_refund_of_zero_is_the_same_as_none():
    task, index = next(
        (task, index)
        for task in tasks()
        for index, step in enumerate(task.actions)
        if values_of(step).get("resolution_requested") == "full_refund"
    )
    actions = list(task.actions)
    actions[index] = with_value(actions[index], "partial_refund_amount", 0)
    assert passes(task, actions)


def test_documents_name_only_tools_that_exist():
    domain = builtin_suite("banking").domain
    named = set(re.findall(r"`(\w+_\d{4}|get_\w+)`", " ".join(document.content for document in documents())))
    assert named
    assert named <= {*domain.tools("agent"), *domain.tools("user")}


@pytest.mark.parametrize(
    ("query", "document"),
    [
        ("refund overdraft fee", "overdraft-fee-refunds"),
        ("raise credit limit request", "credit-limit-increases"),
        ("lost debit card replacement fees", "replacing-a-debit-card"),
    ],
)
def test_a_plain_search_finds_the_procedure(query, document):
    assert f"ID: {document}\n" in World(builtin_suite("banking")).call("agent", "KB_search", {"query": query}).output


def test_every_document_is_found_by_its_title():
    world = World(builtin_suite("banking"))
    for document in documents():
        assert f"ID: {document.id}\n" in world.call("agent", "KB_search", {"query": document.title}).output


def test_nothing_that_a_party_is_shown_names_the_official_bank():
    world = World(builtin_suite("banking"))
    shown = [f"{tool.text} {tool.schema}" for party in ("agent", "user") for tool in world.tools(party)]
    assert not re.search(r"\brho", " ".join([world.suite.policy, *shown]), re.IGNORECASE)
