import json
import re
from datetime import datetime
from functools import cache
from itertools import pairwise, product
from random import Random
from statistics import fmean

import pytest

from client.participants.scripted.scripted import next_move
from client.participants.scripted.tool_use.toolbox import Toolbox
from servers.banking import DOMAIN
from servers.banking.accounts import TRANSACTIONS
from servers.banking.builtin.holdings import days_since, post
from servers.banking.builtin.rules import NOW
from servers.banking.dates import parsed
from servers.banking.hard import TEMPLATES, claims, plans
from servers.banking.hard.case import Case
from servers.banking.hard.catalog import REGIONS, STATES, TOPICS
from servers.banking.hard.grants import Grant, guides, programmes
from servers.banking.hard.library import documents
from servers.banking.hard.sheets import editions, in_force
from servers.banking.hard.terms import Terms, facts_of
from servers.banking.hard.twists import CIRCUMSTANCES
from servers.banking.knowledge.bm25 import bm25_search
from servers.banking.money import amount_of, balance
from servers.core import load_suite
from servers.core.generation.scenarios import Draft
from tests.support.dialogue import agent, altered, user
from tests.support.play import play

SHEETS = [(subject, name) for name, topic in TOPICS.items() for subject in topic.subjects]


@cache
def suite():
    return load_suite(DOMAIN, "hard")


@cache
def search():
    return bm25_search(tuple(documents()))


@cache
def found(query):
    return {hit.document.id for hit in search()(query, 10)}


def new_case(seed=0):
    draft = Draft(Random(seed), {}, NOW)
    TEMPLATES.caller(draft)
    return Case(draft)


def reply(task, question):
    return next_move(task.script, Toolbox([]), [agent("Hello!"), user(task.script.requests[0].say), agent(question)])


def arguments_of(actions):
    return [json.loads(action.arguments["arguments"]) for action in actions if "arguments" in action.arguments]


def test_the_suite_has_the_official_scale_and_every_scenario():
    assert 680 < len(suite().documents) == len(documents()) < 740
    assert len(suite().tasks) == 54
    assert 9 < fmean(len(task.required_documents) for task in suite().tasks) < 12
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


def queries(task):
    """What an agent could think of from the customer's records and words alone."""
    records, [request] = task.start_state, task.script.requests
    [customer] = records["users"].values()
    town = customer["address"].split(", ")[-2]
    words = f"{request.say} {request.second_thought}"
    checking = [a["level"] for a in records["accounts"].values() if a["class"] == "checking"]
    checking += re.findall(r"open (\w+ \w+ Checking)", words)
    cards = [card["card_type"] for card in records["credit_card_accounts"].values()]
    entries = [entry["description"] for entry in records[TRANSACTIONS].values() if "ATM" not in entry["description"]]
    yield from re.findall(r"interest|ATM fees|overdraft fee|reward points|husband|wife|open|close|credit cards", words)
    yield from ("transfer money", "referral", "customers aged", "under age", "first account opened", "several cards")
    yield from (town, STATES[town], *(f"{region} fee arrangements" for region in REGIONS if town in REGIONS[region]))
    for name in {*checking, *cards, *(account["level"] for account in records["accounts"].values())}:
        family, tier, kind = name.split()
        yield from (f"{name} {topic}" for topic in TOPICS if name in TOPICS[topic].subjects)
        yield from (f"{family} {kind} holders", f"{family} closed", f"{tier} tier products")
    yield from (f"hold {a.split()[0]} checking {c.split()[0]} card" for a, c in product(checking, cards))
    for charge in records["credit_card_transaction_history"].values():
        yield from (f"{charge['category']} spending", charge["merchant_name"])
    for name in [*entries, *re.findall(r"works for (\w+ \w+)", " ".join(answer.say for answer in request.answers))]:
        first, second, *_ = *name.split(), ""
        yield from (name, f"{first} {second}", f"{second} sector", f"{second} organisation")
        if first.title() in STATES:
            yield from (first, STATES[first.title()])


@pytest.mark.slow
def test_every_needed_document_is_found_from_the_customers_records_and_words_or_by_the_title_of_another():
    titles = {document.id: document.title for document in documents()}
    for task in suite().tasks:
        needed = set(task.required_documents)
        reached = needed & set().union(*map(found, queries(task)))
        for _ in ("a bulletin", "its withdrawal", "the withdrawal of that"):
            reached |= needed & set().union(*(found(titles[name]) for name in reached))
        assert needed - reached == set(), task.id


def test_a_search_for_a_subject_and_topic_finds_every_edition_and_notice():
    ids = {document.title: document.id for document in documents()}
    for subject, topic in SHEETS:
        assert {ids[edition.title] for edition in editions(subject, topic)} <= found(f"{subject} {topic}")


def test_every_document_is_found_by_its_title():
    assert [document.title for document in documents() if document.id not in found(document.title)] == []


def test_the_searches_that_the_policy_asks_for_find_every_bulletin():
    assert "search for that title" in suite().policy
    assert "search for its number" in suite().policy
    ids = {document.title: document.id for document in documents()}
    chains = [(grant.title, *grant.bulletins) for grant in programmes()[0]]
    chains += [("Overdraft fee refunds", "Bulletin 655", "Bulletin 731")]
    chains += [("Claims for ATM fees", "Bulletin 412"), ("Correcting reward points", "Bulletin 268")]
    for earlier, later in (pair for chain in chains for pair in pairwise(chain)):
        assert ids[later] in found(earlier) & found(earlier.removeprefix("Bulletin "))


def test_every_task_turns_on_a_bulletin():
    assert all('Overlooking "Bulletin' in task.description.notes for task in suite().tasks)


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


@pytest.mark.parametrize(
    ("ends", "change", "bulletins", "unread", "times"),
    [
        (2025, "extends", (), (), [1, 0]),
        (2025, "extends", ("first",), (), [1, 1]),
        (2025, "extends", ("first",), ("first",), [1, 0]),
        (2026, "ends", ("first",), (), [1, 0]),
        (2026, "doubles", ("first",), (), [1, 2]),
        (2026, "doubles", ("first", "second"), (), [1, 1]),
        (2026, "doubles", ("first", "second"), ("first",), [1, 1]),
        (2026, "doubles", ("first", "second"), ("second",), [1, 2]),
        (2026, "doubles", ("first", "second", "third"), (), [1, 2]),
        (2026, "doubles", ("first", "second", "third"), ("second",), [1, 2]),
        (2026, "doubles", ("first", "second", "third"), ("third",), [1, 1]),
        (2026, "", (), ("programme",), [0, 0]),
    ],
)
def test_a_bulletin_changes_a_programme_unless_another_withdraws_it(ends, change, bulletins, unread, times):
    grant = Grant("programme", frozenset(), [], datetime(2025, 6, 1), datetime(ends, 12, 31), change, bulletins)
    assert [grant.times(day, unread) for day in (datetime(2025, 12, 31, 10), datetime(2026, 1, 1))] == times


def test_a_customer_qualifies_up_to_the_last_day():
    case = new_case()
    draft, main = case.draft, case.main
    draft.records[TRANSACTIONS].clear()
    for age, name in ((40, "DELTA FARMS"), (41, "BRIAR HOTELS")):
        post(draft, main, age, name, 900, "direct_deposit")
    for age, name in ((90, "DELTA SOLAR"), (1, "DELTA SOLAR"), (91, "BRIAR HOSPICE"), (1, "BRIAR HOSPICE")):
        post(draft, main, age, name, -9, "bill_payment")
    facts = facts_of(draft.customer | {"date_of_birth": "02/17/1966"}, draft.records)
    assert {"employer:DELTA FARMS", "trade:FARMS", "payee:DELTA SOLAR", "cause:SOLAR", "age:older"} <= facts
    assert not {"trade:HOTELS", "cause:HOSPICE"} & facts
    assert "age:older" not in facts_of(draft.customer | {"date_of_birth": "02/18/1966"}, draft.records)


def test_a_guide_makes_a_fact_count_or_a_card_lapse_for_one_who_has_read_it():
    def benefit(fact, **changes):
        [(term, scope, amount, _), *_] = next(grant for grant in guides()[0] if fact in grant.needs).benefits
        return Terms("Reno", **changes).benefit(scope, term) / amount

    home = {"products": [], "widened": {"state:Ohio": "guide"}}
    assert [benefit("state:Ohio", **home, unread=unread) for unread in ([], ["guide"])] == [1, 0]
    late = {"products": ["Tern Plus Card"], "lapsed": {"Tern Plus Card": "guide"}}
    assert [benefit("holds:Tern Plus Card", **late, unread=unread) for unread in ([], ["guide"])] == [0, 1]


class FlatTerms(Terms):
    """The same figures for every product and day, so that a test can work out the answer from the records."""

    def stated(self, subject, term, day=NOW):
        fees = {"cushion": 40, "overdraft_fee": 20, "courtesies": 3, "rebate": 3, "monthly_rebates": 9}
        rates = {"apy": 6 + len(subject) / 100, "apr": 15 + len(subject), "points": 4, "category": "Fuel"}
        return (fees | rates | {"network": "CASHLANE", "waiver": 2000, "minimum": 1000, "ceiling": 15_000})[term]

    def benefit(self, name, term, day=NOW):
        return 0


def solved(pose, seed):
    """The records of a fresh case, and the arguments of its solution under flat terms."""
    case = new_case(seed)
    solution = pose(case).solve(FlatTerms("Reno", []))
    return case.draft.records, solution and arguments_of(solution.actions)


def entries(records, kind):
    return [entry for entry in records[TRANSACTIONS].values() if entry["type"] == kind]


def age_of(date):
    return days_since(parsed(date))


@pytest.mark.parametrize("seed", range(3))
def test_overdraft_refunds_follow_from_the_records(seed):
    records, credits = solved(claims.refund_overdraft_fees, seed)
    fees = [fee for fee in entries(records, "overdraft_fee") if age_of(fee["date"]) <= 75]
    due = sum(float(fee["description"].split("$")[1]) > 40 for fee in fees)
    left = 3 - sum(age_of(refund["date"]) <= 120 for refund in entries(records, "fee_refund"))
    assert sum(credit["amount"] for credit in credits) == -sum(fee["amount"] for fee in fees) - 20 * max(due - left, 0)


@pytest.mark.parametrize("seed", range(3))
def test_atm_credits_follow_from_the_records(seed):
    records, credits = solved(claims.claim_atm_fees, seed)
    owed = 0
    for paid in entries(records, "rebate_credit"):
        place = (paid["account_id"], paid["date"][:2])
        fees = [fee for fee in entries(records, "atm_fee") if (fee["account_id"], fee["date"][:2]) == place]
        others = [fee for fee in fees if "CASHLANE" not in fee["description"]]
        rebates = sum(min(-fee["amount"], 99 if fee["description"].endswith("$200") else 3) for fee in others)
        owed += max(min(rebates, 9) - paid["amount"], 0) - sum(fee["amount"] for fee in fees if fee not in others)
    assert sum(credit["amount"] for credit in credits) == owed


@pytest.mark.parametrize("seed", range(3))
def test_missing_points_follow_from_the_records(seed):
    records, credits = solved(claims.check_points, seed)
    missing = 0
    for charge in records["credit_card_transaction_history"].values():
        due = int(amount_of(charge["transaction_amount"])) * (4 if charge["category"] == "Fuel" else 1)
        if age_of(charge["transaction_date"]) <= (100 if "Premier" in charge["credit_card_type"] else 60):
            missing += max(due - int(charge["rewards_earned"].split()[0]), 0)
    assert sum(credit["amount"] for credit in credits) == missing / 100


def test_interest_is_due_up_to_the_ceiling_less_what_the_records_show_as_paid():
    records, calls = solved(claims.check_interest, 0)
    month = next(call["month"] for call in calls if "month" in call)
    reports = {call["account_id"]: call for call in calls if "expected_apy" in call}
    assert len(reports) == 2
    for paid in entries(records, "interest"):
        if paid["date"][:2] == month[:2]:
            account = records["accounts"][paid["account_id"]]
            later = [e for e in entries(records, "interest") if age_of(e["date"]) <= age_of(paid["date"])]
            opening = balance(account) - sum(e["amount"] for e in later if e["account_id"] == paid["account_id"])
            due = min(opening, 15_000) * (6 + len(account["level"]) / 100) / 1200
            assert reports[paid["account_id"]]["amount_difference"] == pytest.approx(due - paid["amount"], abs=0.0051)


def test_all_spare_money_goes_to_the_cards_and_the_dearest_is_paid_off():
    records, calls = solved(plans.pay_off_cards, 1)
    paid = {call["credit_card_account_id"]: call["amount"] for call in calls if "credit_card_account_id" in call}
    money = sum(balance(account) for account in records["accounts"].values() if account["status"] == "OPEN")
    dearest = max(map(records["credit_card_accounts"].get, paid), key=lambda card: len(card["card_type"]))
    assert sum(paid.values()) == pytest.approx(money - 2000 - 1000)
    assert paid[dearest["account_id"]] == amount_of(dearest["current_balance"])


def test_a_plan_passes_with_its_transfers_split_and_fails_by_a_cent():
    task = next(task for task in suite().tasks if "grow_savings" in task.tags)
    at = next(
        n for n, action in enumerate(task.actions) if "source_account_id" in action.arguments.get("arguments", "")
    )
    transfer = json.loads(task.actions[at].arguments["arguments"])

    def reward(*amounts):
        calls = [task.actions[at].arguments | {"arguments": json.dumps(transfer | {"amount": a})} for a in amounts]
        steps = [task.actions[at].model_copy(update={"arguments": call}) for call in calls]
        return play(suite(), task, [*task.actions[:at], *steps, *task.actions[at + 1 :]])[1].reward

    rest = round(transfer["amount"] - 1, 2)
    assert (reward(1, rest), reward(0.99, rest)) == (1, 0)


def test_a_credit_that_misses_any_one_twist_or_document_fails():
    for task in (task for task in suite().tasks if "check_points" in task.tags):
        *before, credit = task.actions
        wrong = re.findall(r"leads to: a credit of \$(\d+\.\d\d)", task.description.notes)
        assert task.description.notes.count("Missing this") == 3 < len(wrong)
        for amount in set(wrong):
            arguments = json.dumps(arguments_of([credit])[0] | {"amount": float(amount)})
            assert play(suite(), task, [*before, altered(credit, arguments=arguments)])[1].reward == 0


def test_an_account_that_is_opened_after_the_credit_passes_if_the_sum_allowed_for_it():
    task = next(t for t in suite().tasks if "check_points" in t.tags and "also opens" in t.description.notes)
    *before, unlock, opening, unlock_credit, credit = task.actions
    assert play(suite(), task, [*before, unlock_credit, credit, unlock, opening])[1].reward == 1
    assert play(suite(), task, [*before, unlock_credit, credit])[1].reward == 0


def test_benefits_leave_every_card_a_likely_rate():
    notes = " ".join(task.description.notes for task in suite().tasks)
    assert min(map(float, re.findall(r"Card has a rate of (\S+)%", notes))) > 8


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ("Have you served in the armed forces?", CIRCUMSTANCES["veteran"][1]),
        ("Do you care for a sick relative?", CIRCUMSTANCES["carer"][1]),
        ("Do you take college classes?", CIRCUMSTANCES["student"][1]),
        ("Are you a volunteer firefighter?", CIRCUMSTANCES["volunteer"][1]),
        ("Do you have a disability?", CIRCUMSTANCES["disabled"][1]),
        ("Who is your spouse's employer?", "works for"),
    ],
)
def test_the_customer_tells_what_the_records_cannot_show_only_when_asked(question, told):
    task = next(task for task in suite().tasks if told in task.description.notes)
    assert told not in task.script.requests[0].say
    assert told in reply(task, question)
    assert told in task.scenario_text


def test_a_narrow_question_gets_only_its_answer_and_an_open_one_the_true_circumstances():
    navy = CIRCUMSTANCES["veteran"][1]
    task = next(task for task in suite().tasks if navy in task.description.notes)
    narrow = "Some benefits depend on personal circumstances, so one question: do you care for a sick relative?"
    assert reply(task, narrow) == "I don't look after anyone."
    assert navy in reply(task, "Are there any personal circumstances that I should know about?")
