"""Right conversations that the reference actions do not foresee pass strict, and their near misses do not."""

import json
from dataclasses import replace

import pytest

from servers.banking import DOMAIN
from servers.banking.ids import digest
from servers.core.conventions import Erratum, fingerprint, without
from servers.core.generation.scenarios import action, user_action
from tests.support.data import builtin_suite, official_suite
from tests.support.dialogue import altered, kinds, task_with, verdict_on

GIVE = action("give_discoverable_user_tool", discoverable_tool_name="get_card_last_4_digits")
REQUEST = user_action("request_human_agent_transfer")
SECOND_CARD = "dbc_mc47a2b9e1_gff"


@pytest.fixture
def banking():
    return official_suite("banking", "tau3", grading_only=True)


def digits(card):
    arguments = json.dumps({"credit_card_account_id": card})
    return user_action("call_discoverable_user_tool", **GIVE.arguments, arguments=arguments)


def calling(tool, **arguments):
    return [
        action("unlock_discoverable_agent_tool", agent_tool_name=tool),
        action("call_discoverable_agent_tool", agent_tool_name=tool, arguments=json.dumps(arguments)),
    ]


def reworded(step, changes):
    text = step.arguments.get("arguments", "")
    for old, new in changes.items():
        text = text.replace(old, new)
    return altered(step, arguments=text) if text else step


def closing(card, reason="fraud_suspected"):
    return calling("close_debit_card_4721", card_id=card, reason=reason)


def test_an_erratum_may_allow_several_answers_and_the_nearest_explains_a_failure(todo):
    gate = action("create_task", user_id="user_1", title="Oil the gate")
    complete = action("update_task_status", task_id="task_1", status="completed")
    task = task_with(gate, complete)
    erratum = Erratum(task.id, (fingerprint(task),), "optional", also_right=(without(complete.name),))
    domain = replace(todo.domain, conventions=replace(todo.domain.conventions, errata=(erratum,)))
    suite = replace(todo, domain=domain, official=True)
    verdicts = [verdict_on(suite, task, *made) for made in ([gate, complete], [gate], [altered(gate, title="x")], [])]
    assert [(v.reward, v.strict) for v in verdicts] == [(1, 1), (0, 1), (0, 0), (0, 0)]
    assert (verdicts[1].disagreement, verdicts[2].cause) == (["erratum: optional"], "wrong_argument")


def test_the_record_of_a_users_look_up_or_unbidden_request_does_not_count():
    suite = replace(builtin_suite("banking"), domain=DOMAIN, official=True, quirks=frozenset({"compulsory_reads"}))
    look = digits(min(suite.data["credit_card_accounts"]))
    for due, made in [([GIVE], [GIVE, look]), ([GIVE, look], [GIVE]), ([GIVE], [GIVE, REQUEST])]:
        verdict = verdict_on(suite, task_with(*due), *made)
        assert (verdict.reward, verdict.strict, kinds(verdict.disagreement)) == (0, 1, ["bookkeeping"])
    assert verdict_on(suite, task_with(GIVE, look)).strict == 0
    assert verdict_on(suite, task_with(REQUEST, REQUEST, scenario=f"Call {REQUEST.name} twice."), REQUEST).strict == 0


@pytest.mark.parametrize(
    ("number", "changes", "more", "strict"),
    [
        ("053", {}, [digits("cc_e9d195fe8e_silver")], 1),
        ("053", {}, [digits("silver"), digits("cc_e9d195fe8e_silver")], 1),
        ("053", {"2791": "0000"}, [digits("cc_e9d195fe8e_silver")], 0),
        ("054", {}, [GIVE], 1),
        ("080", {"3829": "6672", "5147": "4870"}, [GIVE, digits("cc_tm92c4d7e8_gold")], 1),
        ("080", {"3829": "4870"}, [GIVE], 0),
        ("081", {}, [REQUEST], 0),
        ("082", {}, closing(SECOND_CARD), 1),
        ("082", {'"lost"': '"fraud_suspected"'}, [REQUEST, *closing(SECOND_CARD)], 1),
        ("082", {}, [*closing(SECOND_CARD), *calling("freeze_debit_card_3892", card_id="none")], 1),
        ("082", {}, closing(SECOND_CARD, "damaged"), 0),
        ("082", {"523.17": "5"}, closing(SECOND_CARD), 0),
        ("084", {'liability_amount": 412.88': 'liability_amount": 500'}, [], 1),
        ("084", {'liability_amount": 412.88': 'liability_amount": 50'}, [], 0),
        ("088", {}, [REQUEST], 1),
        ("091", {"yes_observed": "unknown"}, [], 1),
        ("091", {"STANDARD": "EXPEDITED"}, [], 0),
        ("068", {"Green Account": "Green Account (checking)"}, [], 1),
        ("068", {"Green Account": "Blue Account"}, [], 0),
    ],
)
def test_official_banking_tasks(banking, number, changes, more, strict):
    task = banking.task(f"task_{number}")
    verdict = verdict_on(banking, task, *(reworded(step, changes) for step in task.actions), *more)
    assert (verdict.reward, verdict.strict) == (0, strict)


def test_money_may_go_to_an_account_opened_under_its_other_name(banking):
    task = banking.task("task_062")
    names = "Navy Blue", "Navy Blue Account"
    old, new = (
        digest("account", task.actions[0].arguments["user_id"], "business_checking", n, length=16) for n in names
    )
    assert verdict_on(banking, task, *(reworded(step, dict([names, (old, new)])) for step in task.actions)).strict == 1


def test_every_answer_that_an_erratum_allows_is_another_one_and_can_be_played(banking):
    for task in banking.tasks:
        if erratum := banking.domain.conventions.erratum(task):
            for answer in erratum.readings(task)[1:]:
                verdict = verdict_on(banking, task, *answer.actions)
                assert (task.id, verdict.reward, verdict.strict) == (task.id, 0, 1)
