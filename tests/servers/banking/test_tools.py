import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from servers.banking import DOMAIN
from servers.banking.official import QUIRKS

CARD = {"credit_card_account_id": "cc", "user_id": "ada"}
NEW_CARD = {"last_4_digits": "4410", "expiration_date": "05/28", "cvv": "318", "pin": "2719"}
TRANSFER = {"source_account_id": "chk", "destination_account_id": "sav", "amount": 250}
ORDER = {"account_id": "bare", "user_id": "ada", "shipping_address": "1 Mill Way"}
ORDER |= {"delivery_option": "RUSH", "delivery_fee": 30, "card_design": "CLASSIC", "design_fee": 0}
CREDIT_DISPUTE = {
    **dict.fromkeys(("card_last_4_digits", "full_name", "phone", "email", "address"), "x"),
    **dict.fromkeys(("purchase_date", "issue_noticed_date"), "12/01/2024"),
    "transaction_id": "c1",
    "user_id": "ada",
    "card_action": "keep_active",
    "contacted_merchant": True,
    "dispute_reason": "incorrect_amount",
    "resolution_requested": "partial_refund",
    "partial_refund_amount": 12,
    "eligible_for_provisional_credit": False,
}
DEBIT_DISPUTE = {
    **dict.fromkeys(("card_in_possession", "contacted_merchant", "police_report_filed"), False),
    **dict.fromkeys(("written_statement_provided", "provisional_credit_eligible"), True),
    **dict.fromkeys(("transaction_date", "discovery_date"), "11/20/2024"),
    "transaction_id": "t1",
    "account_id": "chk",
    "card_id": "live",
    "user_id": "ada",
    "disputed_amount": 640,
    "dispute_category": "card_present_fraud",
    "transaction_type": "pin_purchase",
    "pin_compromised": "no",
    "customer_max_liability_amount": 50,
    "card_action": "keep_active",
}
VERIFIED = dict.fromkeys(("name", "user_id", "address", "email", "phone_number", "date_of_birth", "time_verified"), "x")

# fmt: off
WRITES = {  # arguments, then a table and a field of it that takes this value
    "change_user_email": ({"user_id": "ada", "new_email": "a@example.org"}, "users", "email", "a@example.org"),
    "log_verification": (VERIFIED, "verification_history", "time_verified", "x"),
    "transfer_to_human_agents": ({"summary": "Stuck"}, "hand_overs", "reason", "other"),
    "request_human_agent_transfer": ({}, "human_transfer_requests", "request_number", 1),
    "example_agent_tool_0000": ({}, "agent_discoverable_tools", "status", "CALLED"),
    "submit_referral": ({"user_id": "ada", "account_type": "X"}, "referrals", "referred_account_type", "X"),
    "get_referral_link": ({"user_id": "ada", "card_name": "X"}, "referrals", "referrer_id", "ada"),
    "apply_for_credit_card": (
        {"card_type": "EcoCard", "customer_name": "Ada", "annual_income": "9"},
        "credit_card_applications", "annual_income", 9.0),
    "submit_transaction": (
        {"user_id": "ada", "credit_card_type": "EcoCard", "merchant_name": "M", "amount": 10.5, "category": "Green"},
        "credit_card_transaction_history", "rewards_earned", "52 points"),
    "update_transaction_rewards_3847": (
        {"transaction_id": "c1", "new_rewards_earned": "7 points"},
        "credit_card_transaction_history", "rewards_earned", "7 points"),
    "order_replacement_credit_card_7291": (
        CARD | {"shipping_address": "x", "reason": "lost"}, "credit_card_accounts", "status", "CLOSED"),
    "apply_statement_credit_8472": (
        CARD | {"amount": 5, "reason": "other"}, "credit_card_transaction_history", "transaction_amount", "-$5.00"),
    "apply_credit_card_account_flag_6147": (
        CARD | {"flag_type": "other", "expiration_date": "01/01/2026", "reason": "other"},
        "credit_card_account_flags", "effective_date", "01/01/2025"),
    "log_credit_card_closure_reason_4521": (
        CARD | {"closure_reason": "annual_fee"}, "credit_card_closure_reasons", "closure_reason", "annual_fee"),
    "close_credit_card_account_7834": (CARD, "credit_card_accounts", "closed_by", "ada"),
    "pay_credit_card_from_checking_9182": (
        CARD | {"checking_account_id": "chk", "amount": 50}, "credit_card_accounts", "current_balance", "$100.00"),
    "submit_credit_limit_increase_request_7392": (
        CARD | {"requested_increase_amount": 500}, "credit_limit_increase_requests", "status", "PENDING"),
    "approve_credit_limit_increase_5847": (
        CARD | {"new_credit_limit": 2500}, "credit_card_accounts", "credit_limit", "$2500.00"),
    "deny_credit_limit_increase_5848": (
        CARD | {"denial_reason": "other"}, "credit_limit_increase_requests", "status", "DENIED"),
    "open_bank_account_4821": (
        {"user_id": "ada", "account_type": "savings", "account_class": "X"}, "accounts", "account_class", "X"),
    "close_bank_account_7392": ({"account_id": "young"}, "accounts", "status", "CLOSED"),
    "transfer_funds_between_bank_accounts_7291": (TRANSFER, "accounts", "current_holdings", "550.00"),
    "deposit_check_3847": ({"account_id": "sav", "check_amount": 1}, "accounts", "current_holdings", "301.00"),
    "apply_checking_account_credit_5829": (
        {"account_id": "chk", "amount": 3, "credit_type": "fee_refund"},
        "bank_account_transaction_history", "description", "FEE REFUND - CUSTOMER SERVICE"),
    "apply_savings_account_credit_6831": (
        {"account_id": "sav", "amount": 3, "credit_type": "fee_refund"}, "accounts", "current_holdings", "303.00"),
    "submit_interest_discrepancy_report_7294": (
        {"account_id": "sav", "user_id": "ada", "expected_apy": 2, "actual_apy": 1, "amount_difference": 0.25},
        "interest_discrepancy_reports", "amount_difference", 0.25),
    "order_statement_copy_5117": (
        {"account_id": "chk", "month": "11/2024", "delivery": "mail", "fee": 6},
        "accounts", "current_holdings", "994.00"),
    "order_debit_card_5739": (ORDER, "debit_cards", "expiration_date", "01/31/2029"),
    "activate_debit_card_8291": (NEW_CARD | {"card_id": "first_card"}, "debit_cards", "status", "DEACTIVATED"),
    "activate_debit_card_8292": (
        NEW_CARD | {"card_id": "lost"}, "debit_cards", "deactivation_reason", "Replacement card activated (lost)"),
    "activate_debit_card_8293": (NEW_CARD | {"card_id": "expired"}, "debit_cards", "status", "GRACE_PERIOD"),
    "freeze_debit_card_3892": ({"card_id": "live"}, "debit_cards", "frozen_date", "01/01/2025"),
    "unfreeze_debit_card_3893": ({"card_id": "iced"}, "debit_cards", "unfrozen_date", "01/01/2025"),
    "close_debit_card_4721": ({"card_id": "live", "reason": "lost"}, "debit_cards", "closure_reason", "lost"),
    "set_debit_card_recurring_block_7382": (
        {"card_id": "live", "block_recurring": True}, "debit_cards", "recurring_blocked", True),
    "clear_debit_card_fraud_alert_4892": (
        {"card_id": "live", "reason": "velocity_clear"}, "debit_cards", "velocity_blocked", False),
    "reset_debit_card_pin_6284": (
        {"card_id": "live", "last_4_digits": "4410", "new_pin": "7890"}, "debit_cards", "pin_attempts_remaining", 3),
    "change_debit_card_pin_6285": (
        {"card_id": "live", "current_pin": "2719", "new_pin": "5080"}, "debit_cards", "pin_last_changed", "01/01/2025"),
    "request_temporary_debit_card_limit_increase_8374": (
        {"card_id": "live", "limit_type": "atm", "new_limit": 750}, "debit_cards", "original_atm_limit", 500),
    "file_credit_card_transaction_dispute_4829": (CREDIT_DISPUTE, "transaction_disputes", "partial_refund_amount", 12),
    "file_debit_card_transaction_dispute_6281": (
        DEBIT_DISPUTE, "debit_card_disputes", "provisional_credit_amount", 640),
    "submit_cash_back_dispute_0589": (
        {"user_id": "ada", "transaction_id": "c1"}, "cash_back_disputes", "status", "SUBMITTED"),
}
READS = {  # arguments, a write to make first, and part of the answer
    "get_current_time": ({}, None, "2025-01-01 12:00:00 EST"),
    "get_user_information_by_id": ({"user_id": "ada"}, None, "email: ada@example.com"),
    "get_user_information_by_name": ({"customer_name": 'Ada "Lin" Holm'}, None, "user_id: ada"),
    "get_user_information_by_email": ({"email": "ADA@example.com"}, None, "No records"),
    "get_referrals_by_user": ({"user_id": "ada"}, "submit_referral", "NO_PROGRESS"),
    "get_credit_card_accounts_by_user": ({"user_id": "ada"}, None, "$150.00"),
    "get_credit_card_transactions_by_user": ({"user_id": "ada"}, None, "Record c1"),
    "get_card_last_4_digits": ({"credit_card_account_id": "cc"}, None, "digits are"),
    "get_all_user_accounts_by_user_id_3847": ({"user_id": "ada"}, None, "credit_card_accounts: 1"),
    "get_bank_account_transactions_9173": ({"account_id": "chk"}, None, "history: 3\n\nRecord t2"),
    "get_account_statement_5102": (
        {"account_id": "chk", "month": "12/2024"}, None, "Opening balance: $960.00\nClosing balance: $1000.00"),
    "get_atm_deposit_images_8473": ({"transaction_id": "t3"}, None, "$100.00 on 12/31/2024"),
    "get_debit_cards_by_account_id_7823": ({"account_id": "chk"}, None, '"card_number_last_4": "4410"'),
    "get_payment_history_6183": ({"credit_card_account_id": "cc", "months": 1}, None, "top: 1.\n- 01/01/2024"),
    "get_pending_replacement_orders_5765": (
        {"credit_card_account_id": "cc"}, "order_replacement_credit_card_7291", "ORDERED"),
    "get_closure_reason_history_8293": (
        {"credit_card_account_id": "cc"}, "log_credit_card_closure_reason_4521", "annual_fee"),
    "get_credit_limit_increase_history_4829": (
        {"credit_card_account_id": "cc"}, "deny_credit_limit_increase_5848", "DENIED"),
    "get_user_dispute_history_7291": ({"user_id": "ada"}, "file_credit_card_transaction_dispute_4829", "SUBMITTED"),
    "get_debit_dispute_status_7483": ({"user_id": "ada"}, "file_debit_card_transaction_dispute_6281", "OPEN"),
    "list_discoverable_agent_tools": ({}, "freeze_debit_card_3892", "freeze_debit_card_3892"),
    "list_discoverable_user_tools": ({}, "deposit_check_3847", "deposit_check_3847"),
    "initial_transfer_to_human_agent_0218": ({}, None, "busy"),
    "initial_transfer_to_human_agent_1822": ({}, None, "too early"),
    "emergency_credit_bureau_incident_transfer_1114": ({}, None, "transfer_to_human_agents"),
}
# fmt: on
ARGUMENTS = {tool: row[0] for tool, row in (WRITES | READS).items()}


def run(desk, tool, **changed):
    return desk(tool, **ARGUMENTS[tool] | changed)


def test_the_tables_above_leave_out_only_the_four_wrappers():
    left_out = {*DOMAIN.tools("agent"), *DOMAIN.tools("user")} - set(ARGUMENTS)
    assert sorted(name.split("_")[0] for name in left_out) == ["call", "call", "give", "unlock"]


@pytest.mark.parametrize("tool", WRITES)
def test_a_write_leaves_its_mark(desk, tool):
    _, table, field, value = WRITES[tool]
    assert value not in desk.values(table, field)
    assert run(desk, tool).ok
    assert value in desk.values(table, field)


@pytest.mark.parametrize("tool", READS)
def test_a_read_answers_and_changes_nothing(desk, tool):
    _, earlier, answer = READS[tool]
    if earlier:
        run(desk, earlier)
    call = run(desk, tool)
    assert answer in call.output
    assert not call.changes


@pytest.mark.parametrize(
    ("tool", "changed", "why"),
    [
        ("transfer_funds_between_bank_accounts_7291", {"amount": 1000.01}, "holds $1000.00"),
        ("transfer_funds_between_bank_accounts_7291", {"amount": -1}, "not above zero"),
        ("transfer_funds_between_bank_accounts_7291", {"amount": float("nan")}, "finite"),
        ("transfer_funds_between_bank_accounts_7291", {"source_account_id": ""}, "must not be empty"),
        ("pay_credit_card_from_checking_9182", {"amount": 151}, "$150.00"),
        ("pay_credit_card_from_checking_9182", {"user_id": "bob"}, "does not belong"),
        ("close_bank_account_7392", {"account_id": "sav"}, "$300.00"),
        ("open_bank_account_4821", {"account_type": "business_savings"}, "not eligible"),
        ("order_debit_card_5739", {"account_id": "chk"}, "already has an active card"),
        ("activate_debit_card_8291", {"card_id": "lost"}, "activate_debit_card_8292"),
        ("activate_debit_card_8291", {"pin": "6543"}, "run of digits"),
        ("close_debit_card_4721", {"card_id": "iced"}, "FROZEN"),
        ("change_debit_card_pin_6285", {"current_pin": "2710"}, "not the current PIN"),
        ("request_temporary_debit_card_limit_increase_8374", {"new_limit": 751}, "$750"),
        ("get_account_statement_5102", {"month": "01/2025"}, "has not ended"),
        ("get_account_statement_5102", {"month": "10/2024"}, "starts in 11/2024"),
        ("order_statement_copy_5117", {"month": "November"}, "MM/YYYY"),
        ("deposit_check_3847", {"account_id": "nowhere"}, "no account"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(desk, tool, changed, why):
    call = run(desk, tool, **changed)
    assert call.error
    assert why in call.output
    assert not call.changes


def test_a_tool_runs_only_once_it_is_unlocked_or_given(desk):
    call = desk("call_discoverable_agent_tool", agent_tool_name="example_agent_tool_0000")
    assert "locked" in call.output
    arguments = json.dumps(ARGUMENTS["get_referral_link"])
    call = desk("call_discoverable_user_tool", discoverable_tool_name="get_referral_link", arguments=arguments)
    assert "not given" in call.output
    assert desk("unlock_discoverable_agent_tool", agent_tool_name="get_referral_link").error
    assert desk.world.changes() == {}


def test_unlocking_tells_each_parameter_with_its_type_and_choices(desk):
    manual = desk("unlock_discoverable_agent_tool", agent_tool_name="order_debit_card_5739").output
    assert "One of: STANDARD, EXPEDITED, RUSH." in manual
    assert "- excess_replacement_fee (number, optional)" in manual


@pytest.mark.parametrize("text", ["", "{", "[]", "null", '{"a": 1}', "[" * 100_000, "[" * 40 + "]" * 40], ids=len)
def test_arguments_that_are_not_a_fitting_object_are_refused(desk, text):
    name = {"agent_tool_name": "example_agent_tool_0000"}
    desk("unlock_discoverable_agent_tool", **name)
    assert desk("call_discoverable_agent_tool", **name, arguments=text).error


@pytest.mark.parametrize("number", ["1e999", "9" * 400, "NaN"], ids=len)
def test_a_number_that_could_not_be_saved_is_refused(desk, number):
    name = {"agent_tool_name": "example_agent_tool_0000"}
    desk("unlock_discoverable_agent_tool", **name)
    assert "not finite" in desk("call_discoverable_agent_tool", **name, arguments=f'{{"a": {number}}}').output


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8), st.lists, max_leaves=3
)


@pytest.mark.parametrize("official", [False, True])
@given(value=JSON)
def test_no_value_crashes_a_tool(open_desk, official, value):
    desk = open_desk(official)
    for index, (tool, arguments) in enumerate(ARGUMENTS.items()):
        if arguments:
            name = list(arguments)[(index + len(str(value))) % len(arguments)]
            call = run(desk, tool, **{name: value})
            assert call.ok or call.output.startswith("Error: ")


def test_a_card_id_that_is_not_text_is_an_ordinary_logged_refusal_on_the_official_suite(open_desk):
    desk = open_desk(official=True)
    assert run(desk, "apply_statement_credit_8472", credit_card_account_id=["cc"]).refused
    assert desk.values("agent_discoverable_tools", "tool_name") == ["apply_statement_credit_8472"]


def refused_freeze_is_logged(desk):
    run(desk, "freeze_debit_card_3892", card_id="iced")
    return bool(desk.values("agent_discoverable_tools", "tool_name"))


def after(first, then):
    return lambda desk: run(desk, first).ok and then(desk)


def order_after_a_transfer_is_refused(desk):
    run(desk, "transfer_funds_between_bank_accounts_7291", destination_account_id="bare")
    return not run(desk, "order_debit_card_5739").ok


def successor_of_a_damaged_card_is_a_first_card(desk):
    run(desk, "close_debit_card_4721", reason="damaged")
    run(desk, "order_debit_card_5739", account_id="chk")
    return desk.values("debit_cards", "issue_reason")[-1] == "first_card"


def approved_request_stays_pending(desk):
    run(desk, "submit_credit_limit_increase_request_7392")
    run(desk, "approve_credit_limit_increase_5847")
    return desk.values("credit_limit_increase_requests", "status") != ["APPROVED"]


# fmt: off
SYMPTOMS = {
    "give_omits_parameters": lambda desk: (
        "check_amount" not in desk("give_discoverable_user_tool", discoverable_tool_name="deposit_check_3847").output
    ),
    "unlock_tells_answer": lambda desk: (
        "busy" in desk("unlock_discoverable_agent_tool", agent_tool_name="initial_transfer_to_human_agent_0218").output
    ),
    "approval_not_recorded": approved_request_stays_pending,
    "card_secrets_unchecked": lambda desk: run(desk, "activate_debit_card_8291", cvv="000").ok,
    "closure_fee": after(
        "close_bank_account_7392", lambda desk: "25.00" in desk.values("accounts", "current_holdings")),
    "compulsory_reads": lambda desk: bool(run(desk, "get_card_last_4_digits").changes),
    "direct_call": lambda desk: desk.world.call("agent", "freeze_debit_card_3892", {"card_id": "live"}).ok,
    "dollar_balance": order_after_a_transfer_is_refused,
    "id_collision": after("apply_statement_credit_8472", lambda desk: not run(desk, "apply_statement_credit_8472").ok),
    "interest_report_dropped": after(
        "submit_interest_discrepancy_report_7294", lambda desk: not desk.world["interest_discrepancy_reports"].all()),
    "issue_reason": successor_of_a_damaged_card_is_a_first_card,
    "limit_checks_miss": after(
        "close_credit_card_account_7834", lambda desk: run(desk, "approve_credit_limit_increase_5847").ok),
    "new_account_fields": after("open_bank_account_4821", lambda desk: None in desk.values("accounts", "class")),
    "quote_in_lookup": lambda desk: not run(desk, "get_user_information_by_name").ok,
    "refused_call_logged": refused_freeze_is_logged,
    "text_date_sort": lambda desk: "12/01/2023" in run(desk, "get_payment_history_6183").output,
    "transfer_not_graded": lambda desk: not run(desk, "transfer_to_human_agents").changes,
    "unflagged_refusals": lambda desk: not run(desk, "freeze_debit_card_3892", card_id="iced").error,
    "write_then_crash": lambda desk: run(
        desk, "file_credit_card_transaction_dispute_4829", partial_refund_amount="12").error,
}
# fmt: on


@pytest.mark.parametrize("quirk", [quirk for quirk in QUIRKS if quirk != "k_capped"])  # tested with the searches
def test_a_quirk_shows_until_it_alone_is_switched_off(open_desk, quirk):
    assert SYMPTOMS[quirk](open_desk(official=True))
    assert not SYMPTOMS[quirk](open_desk(official=True, but=[quirk]))
