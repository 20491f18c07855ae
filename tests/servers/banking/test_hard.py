import re
from datetime import datetime
from functools import cache
from statistics import fmean

import pytest

from servers.banking import DOMAIN
from servers.banking.hard import TEMPLATES
from servers.banking.hard.catalog import REGIONS, TOPICS
from servers.banking.hard.library import documents
from servers.banking.hard.sheets import editions, in_force
from servers.banking.knowledge.bm25 import bm25_search
from servers.core import load_suite
from tests.support.play import play

SHEETS = [(subject, name) for name, topic in TOPICS.items() for subject in topic.subjects]


@cache
def suite():
    return load_suite(DOMAIN, "hard")


def found(query):
    return {hit.document.id for hit in bm25_search(tuple(documents()))(query, 10)}


def test_the_suite_has_the_official_scale_and_every_scenario():
    assert 680 < len(suite().documents) == len(documents()) < 740
    assert len(suite().tasks) == 60
    assert 9 < fmean(len(task.required_documents) for task in suite().tasks) < 11
    assert {scenario.name for scenario in TEMPLATES.scenarios} <= {tag for task in suite().tasks for tag in task.tags}


@pytest.mark.slow
def test_the_solution_passes_and_only_verifying_the_customer_fails():
    for task in suite().tasks:
        world, verdict = play(suite(), task)
        assert [call.output for call in world.calls if not call.ok] == [], task.tags
        assert verdict.reward == 1, verdict.failures
        assert play(suite(), task, task.actions[:3])[1].reward == 0


def test_the_needed_documents_name_every_tool_that_the_solution_uses():
    for task in suite().tasks:
        known = suite().policy + "".join(suite().documents[name] for name in task.required_documents)
        for tool in {action.arguments.get("agent_tool_name") for action in task.actions} - {None}:
            assert tool in known, task.tags


def test_a_search_for_a_subject_and_topic_finds_every_edition_and_notice():
    ids = {document.title: document.id for document in documents()}
    for subject, topic in SHEETS:
        assert {ids[edition.title] for edition in editions(subject, topic)} <= found(f"{subject} {topic}")


@pytest.mark.parametrize(
    ("query", "document"),
    [
        ("savings interest too low correction", "interest-corrections"),
        ("savings rate bonus", "how-a-savings-rate-is-made-up"),
        ("open a savings account", "opening-a-savings-account"),
        ("transfer money between accounts", "transfers"),
        ("close checking account", "closing-a-bank-account"),
        ("claim ATM fees refund", "claims-for-atm-fees"),
        ("overdraft fee refund", "overdraft-fee-refunds"),
        ("replace stolen debit card", "replacing-a-debit-card"),
        ("pay credit card from checking", "paying-a-credit-card"),
        ("pending transactions", "pending-transactions-and-available-money"),
        ("raise credit limit", "credit-limit-increases"),
        ("replace damaged credit card", "replacing-a-credit-card"),
        ("close credit card", "closing-a-credit-card"),
        ("retention waivers", "retention-waivers"),
        ("missing reward points", "correcting-reward-points"),
        ("file credit card dispute", "credit-card-disputes"),
        ("which region is a state in", "regions-and-their-states"),
        ("relationship level", "relationship-levels"),
    ],
)
def test_a_plain_query_finds_the_procedure(query, document):
    assert document in found(query) & found(f"desk procedure {query}")


def test_a_search_for_the_customers_words_finds_few_of_the_needed_documents():
    shares = [fmean(map(found(t.script.requests[0].say).__contains__, t.required_documents)) for t in suite().tasks]
    assert fmean(shares) < 0.4
    assert max(shares) < 1


def test_the_dates_and_regions_that_the_documents_state_pick_the_edition_that_the_tasks_use():
    def applies(text, region, day):
        first, *last = (datetime.strptime(date, "%m/%d/%Y") for date in re.findall(r"\d\d/\d\d/\d{4}", text))
        return first <= day <= min(last, default=day) and ("Notice" not in text or region in text)

    days = [datetime(2025, 11, 30), datetime(2025, 12, 1), datetime(2026, 1, 31), datetime(2026, 3, 1)]
    for subject, topic in SHEETS:
        for region, day in zip(REGIONS, days, strict=False):
            texts = [edition.text for edition in editions(subject, topic) if applies(edition.text, region, day)]
            [text] = [text for text in texts if "Notice" in text] or texts
            assert in_force(subject, topic, region, day).text == text


def test_replacing_the_card_first_blocks_its_increase():
    task = next(task for task in suite().tasks if "replace_and_raise_limit" in task.tags)
    world, verdict = play(suite(), task, [*task.actions[:5], *task.actions[-2:], *task.actions[5:-2]])
    assert "cannot be approved" in world.calls[-1].output
    assert verdict.reward == 0
