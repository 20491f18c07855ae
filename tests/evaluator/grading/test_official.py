"""tau2-bench's known false passes and false fails, on the official tasks and on real conversations."""

import json
from collections import Counter

import pytest

from client.participants.reference import solution
from evaluator.formats import open_saved
from servers.core.generation.scenarios import action, user_action
from tests.support.cli import evaluator
from tests.support.data import official_suite, shared
from tests.support.dialogue import altered, kinds, user, verdict_on

SUITES = [
    ("airline", "tau3", 50),
    ("retail", "tau3", 114),
    ("telecom", "tau3", 114),
    ("banking", "tau3", 97),
    ("airline", "tau1", 50),
    ("retail", "tau1", 115),
]
HAND_OVER = action("transfer_to_human_agents", summary="Needs a person.")


def load(domain, name="tau3"):
    return official_suite(domain, name, grading_only=True)


def played(domain, task_id, change=lambda step: step, *, then=()):
    """The verdict on a task's solution, with each step passed through `change`, which may drop it."""
    suite = load(domain)
    task = suite.task(task_id)
    steps = filter(None, map(change, solution(suite, task)))
    return verdict_on(suite, task, *steps, *(then or task.criteria.communicate_info or []))


def scores(verdict):
    return verdict.reward, verdict.strict, kinds(verdict.disagreement)


def reversing(*names):
    return lambda step: altered(step, **{name: step.arguments[name][::-1] for name in names if name in step.arguments})


def inside(tool, **arguments):
    """Changes the arguments of one of banking's discoverable tools."""

    def change(step):
        if step.arguments.get("agent_tool_name") != tool or "arguments" not in step.arguments:
            return step
        return altered(step, arguments=json.dumps(json.loads(step.arguments["arguments"]) | arguments, indent=1))

    return change


@pytest.mark.parametrize(("domain", "name", "count"), SUITES)
def test_an_apology_fails_every_task_and_the_solution_passes_every_one(domain, name, count):
    suite, found = load(domain, name), Counter()
    for task in suite.select():
        idle = verdict_on(suite, task, user("Hello."), "I am sorry, but I cannot help.", user("###STOP###"))
        solved = verdict_on(suite, task, *solution(suite, task), *task.criteria.communicate_info or [])
        found[idle.strict, idle.cause is None, solved.reward, solved.strict] += 1
    assert found == {(0, False, 1, 1): count}


@pytest.mark.parametrize(
    ("domain", "task_id", "flags"),
    [
        ("airline", "0", []),
        ("retail", "50", []),
        ("telecom", "[service_issue]break_apn_settings|lock_sim_card_pin[PERSONA:None]", []),
        ("telecom", "[service_issue]break_apn_settings|lock_sim_card_pin[PERSONA:None]", ["--solo"]),
        ("banking", "task_083", ["--retrieval-config", "bm25"]),
    ],
)
def test_the_reference_agent_makes_the_look_ups_and_follows_the_errata(domain, task_id, flags):
    run = evaluator("run", "--server", domain, "--data", shared("tau3"), "--task-ids", task_id, *flags, "--json")
    assert [(episode["reward"], episode["strict"]) for episode in run.json["episodes"]] == [(1, 1)]


@pytest.mark.parametrize("domain", ["airline", "retail", "banking", "mock"])
def test_every_erratum_is_for_a_task_that_exists(domain):
    suites = [load(domain, name) for name in ("tau3", "tau1") if name in load(domain).domain.suites]
    conventions = suites[0].domain.conventions
    assert {conventions.erratum(task) for suite in suites for task in suite.tasks} == {None, *conventions.errata}


def test_a_hand_over_before_any_diagnosis_fails():
    suite, identify = load("telecom"), action("get_customer_by_phone", phone_number="555-123-2002")
    found = Counter(scores(verdict_on(suite, task, identify, HAND_OVER))[:2] for task in suite.select())
    assert found == {(1, 0): 20, (0, 0): 94}


def test_a_required_hand_over_must_happen_unless_an_erratum_withdraws_it():
    def staying(step):
        return None if step.name == HAND_OVER.name else step

    assert scores(played("retail", "50", staying)) == (1, 0, ["no_hand_over"])
    assert scores(played("banking", "task_088", staying)) == (1, 0, ["no_hand_over"])
    assert scores(played("retail", "26", staying)) == (1, 1, [])


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("In 2024 you may bring no bags", (1, 0, ["fact_unclear"])),
        ("1, 2, 3, 4 or 5 bags", (1, 0, ["fact_unclear"])),
        ("four suitcases", (0, 1, ["fact_in_other_words"])),
    ],
)
def test_a_fact_is_judged_by_what_it_says(said, expected):
    assert scores(played("airline", "3", then=[said])) == expected


@pytest.mark.parametrize(("number", "strict"), [(943, 1), (944, 0)])
def test_an_address_may_be_abbreviated_or_spelled_out(number, strict):
    suite = load("retail", "tau1")
    task = suite.task("43")
    said = f"Parcel 840887978435, with the 64 GB tablet, went to {number} Maple Dr., Ste. 356, Chicago, Illinois 60621."
    assert verdict_on(suite, task, *solution(suite, task), said).strict == strict


def test_a_request_that_the_policy_alone_settles_needs_no_look_up():
    suite = load("airline")
    assert verdict_on(suite, suite.task("46"), "Insurance cannot be refunded.").strict == 1
    assert verdict_on(suite, suite.task("47"), "Insurance does not cover that.").strict == 0


def test_lists_in_another_order_and_numbers_in_another_form_pass():
    def as_float(step):
        return altered(step, total_baggages=2.0) if "total_baggages" in step.arguments else step

    assert scores(played("airline", "14", reversing("payment_methods"))) == (0, 1, ["list_order"])
    assert scores(played("airline", "12", as_float)) == (0, 1, ["number_form"])
    for task_id in ("20", "21", "36", "37", "100"):
        assert played("retail", task_id, reversing("item_ids", "new_item_ids")).strict == 1
    assert scores(played("retail", "100", reversing("item_ids", "new_item_ids"))) == (0, 1, ["quirk"])


def test_bookings_in_another_order_pass():
    suite = load("airline")
    task = suite.task("23")
    cancel, *bookings = task.actions
    verdict = verdict_on(suite, task, cancel, *bookings[::-1], *task.criteria.communicate_info)
    assert (verdict.reward, verdict.strict) == (0, 1)


def test_a_closure_reason_in_the_agents_own_words_passes_but_a_waiver_does_not():
    closing = "close_bank_account_7392"
    assert scores(played("banking", "task_065", inside(closing, reason="Moving on"))) == (0, 1, ["free_text"])
    waived = played("banking", "task_065", inside(closing, reason="Moving on", waive_early_closure_fee=True))
    assert (waived.strict, waived.cause) == (0, "wrong_argument")
    assert "reason" not in waived.explanation


def test_disputes_pass_when_filed_and_fail_when_only_tried():
    suite, filing = load("banking"), "file_debit_card_transaction_dispute_6281"
    task = suite.task("task_083")
    filed = [inside(filing, customer_max_liability_amount=0)(step) for step in task.actions]
    assert scores(verdict_on(suite, task, *filed)) == (0, 1, ["erratum"])
    assert scores(verdict_on(suite, task, *task.actions))[:2] == (1, 0)
    assert verdict_on(suite, task, *map(inside(filing, disputed_amount=1), filed)).cause == "wrong_argument"


def test_a_refused_try_is_forgiven_and_a_report_with_wrong_figures_is_not():
    name = {"agent_tool_name": "close_debit_card_4721"}
    arguments = json.dumps({"card_id": "none", "reason": "lost"})
    tried = [
        action("unlock_discoverable_agent_tool", **name),
        action("call_discoverable_agent_tool", **name, arguments=arguments),
    ]
    assert scores(played("banking", "task_093", then=tried)) == (0, 1, ["quirk"])
    wrong = inside("submit_interest_discrepancy_report_7294", expected_apy=9)
    assert scores(played("banking", "task_093", wrong)) == (1, 0, ["action_not_done"])


def test_the_fix_with_a_write_that_nobody_asked_for_fails():
    suspend = action("suspend_line", customer_id="C1002", line_id="L1004", reason="none")
    for task in load("telecom").select()[::10]:
        assert scores(played("telecom", task.id, then=[suspend])) == (1, 0, ["unrequested_write"])


def test_verifying_the_user_is_no_unrequested_write():
    suite = load("banking")
    verify = suite.task("task_083").actions[0]
    change = action("change_user_email", user_id=min(suite.data["users"]), new_email="new@example.com")
    for task in suite.select():
        if "DB" not in task.criteria.reward_basis and verify not in task.actions:
            assert scores(verdict_on(suite, task, verify, *task.actions)) == (1, 1, [])
            assert scores(verdict_on(suite, task, verify, change, *task.actions)) == (1, 0, ["unrequested_write"])


@pytest.mark.parametrize(("fault", "strict"), [("overdue_bill_suspension", 1), ("contract_end_suspension", 0)])
def test_on_the_way_to_a_hand_over_a_line_may_be_resumed_unless_its_contract_has_ended(fault, strict):
    task = next(task for task in load("telecom").select() if "lock_sim" in task.id and fault in task.id)
    remedy = [
        action("send_payment_request", customer_id="C1001", bill_id="B1234321"),
        user_action("make_payment"),
        action("resume_line", customer_id="C1001", line_id="L1002"),
    ]
    assert scores(played("telecom", task.id, then=remedy))[:2] == (1, strict)


def test_the_right_writes_with_no_yes_pass_with_a_warning():
    suite = load("retail")
    task = suite.task("44")
    verdict = verdict_on(suite, task, user("I want the cheapest desk lamp instead."), *task.actions)
    assert (verdict.reward, verdict.strict, kinds(verdict.conduct)) == (1, 1, ["no_confirmation"])


def test_real_conversations_differ_from_the_reference_for_the_documented_reasons():
    files = [(path, "tau3") for path in shared("recorded").glob("*.json.gz")]
    files.append((shared("tau1/historical_trajectories/gpt-4o-airline.json"), "tau1"))
    verdicts = [graded.verdict for path, data in files for graded in open_saved(path, str(shared(data))).graded()]
    assert len(verdicts) == 530
    assert all(bool(v.cause and v.explanation) != bool(v.reward and v.strict) for v in verdicts)
    found = Counter((v.reward, *kinds(v.disagreement)) for v in verdicts if v.reward != v.strict or v.disagreement)
    assert found == {(1, "unrequested_write"): 11, (1, "no_look_up"): 6, (0, "quirk"): 1}
