import json

import pytest

from servers.core import Task, World
from servers.core.errors import InputError


def ask(world, tool, **args):
    call = world.call("agent", tool, args)
    assert call.ok, call.output
    return json.loads(call.output) if call.output[0] in "[{" else call.output


def test_a_customer_is_found_by_id_name_or_the_number_of_any_line(world):
    customer = next(c for c in world.suite.data["customers"].values() if len(c["line_ids"]) > 1)
    number = ask(world, "get_details_by_id", id=customer["line_ids"][1])["phone_number"]
    name, dob = customer["full_name"].upper(), customer["date_of_birth"]
    assert ask(world, "get_customer_by_phone", phone_number=number) == customer
    assert ask(world, "get_customer_by_id", customer_id=customer["customer_id"]) == customer
    assert ask(world, "get_customer_by_name", full_name=name, dob=dob) == [customer]
    assert ask(world, "get_customer_by_name", full_name=name, dob="1900-01-01") == []


def test_bills_come_newest_first(world, customer):
    bills = ask(world, "get_bills_for_customer", customer_id=customer["customer_id"], limit=2)
    assert [bill["period_start"] for bill in bills] == ["2025-06-01", "2025-05-01"]


def test_a_suspended_line_cannot_be_refuelled_until_it_is_resumed(world, line):
    assert ask(world, "suspend_line", **line, reason="lost")["line"]["suspension_start_date"] == "2025-06-10"
    assert world.call("agent", "refuel_data", {**line, "gb_amount": 1}).output == "Error: Line must be active to refuel"
    ask(world, "resume_line", **line)
    assert world.changes() == {}


def test_roaming_on_the_line_reaches_the_phone(world, line):
    ask(world, "disable_roaming", **line)
    assert ask(world, "disable_roaming", **line) == "Roaming was already disabled"
    assert ask(world, "enable_roaming", **line) == "Roaming enabled successfully"
    assert world["phone"]["surroundings"]["roaming_allowed"]


def test_refuelling_is_charged_to_the_draft_bill_at_the_plans_price(world, customer, line):
    ask(world, "change_plan", **line, plan_id=ask(world, "list_plans")[0]["plan_id"])
    assert world["lines"][line["line_id"]]["last_plan_change_date"] == "2025-06-10"
    assert ask(world, "refuel_data", **line, gb_amount="1.5")["charge"] == 12
    usage = ask(world, "get_data_usage", **line)
    assert (usage["data_limit_gb"], usage["data_refueling_gb"], usage["cycle_end_date"]) == (2, 1.5, "2025-06-30")
    assert world["bills"][customer["bill_ids"][-1]]["line_items"][-1]["amount"] == 12


def test_a_charge_with_no_draft_bill_opens_the_same_one_on_every_replay(world, customer, line):
    ask(world, "send_payment_request", customer_id=customer["customer_id"], bill_id=customer["bill_ids"][-1])
    replay = world.fork()
    for each in (world, replay):
        ask(each, "refuel_data", **line, gb_amount=1)
    bill = world["bills"][world["customers"][customer["customer_id"]]["bill_ids"][-1]]
    assert (bill["period_start"], bill["due_date"], bill["status"]) == ("2025-07-01", "2025-07-15", "Draft")
    assert world.changes() == replay.changes()


def test_a_payment_request_reaches_the_phone_and_paying_it_settles_the_bill(world, customer):
    bill = {"customer_id": customer["customer_id"], "bill_id": customer["bill_ids"][-1]}
    assert "not have a payment request" in world.call("user", "make_payment").output
    ask(world, "send_payment_request", **bill)
    assert "already awaiting payment" in world.call("agent", "send_payment_request", bill).output
    assert bill["bill_id"] in world.call("user", "check_payment_request").output
    world.call("user", "make_payment")
    assert world["bills"][bill["bill_id"]]["status"] == "Paid"
    assert "No payment request" in world.call("user", "check_payment_request").output


def test_only_goodwill_credit_counts_toward_the_yearly_total(world, customer):
    key, draft = customer["customer_id"], customer["bill_ids"][-1]
    ask(world, "apply_credit", customer_id=key, amount=4, kind="goodwill")
    ask(world, "apply_credit", customer_id=key, amount=6, kind="correction")
    assert world["customers"][key]["goodwill_credit_used_this_year"] == 4
    assert world["bills"][draft]["total_due"] == world.suite.data["bills"][draft]["total_due"] - 10


def test_a_bill_can_be_extended_and_disputed_once(world, customer):
    bill = {"customer_id": customer["customer_id"], "bill_id": customer["bill_ids"][-2]}
    assert ask(world, "extend_due_date", **bill, days=20)["due_date"] == "2025-07-05"
    assert world["customers"][customer["customer_id"]]["last_extension_date"] == "2025-06-10"
    assert ask(world, "dispute_bill", **bill)["status"] == "Disputed"
    assert world.call("agent", "dispute_bill", bill).error


@pytest.mark.parametrize(
    ("tool", "args", "message"),
    [
        ("get_customer_by_phone", {"phone_number": "555"}, "Customer with phone number 555 not found"),
        ("get_details_by_id", {"id": ""}, "Unknown ID format or type"),
        ("get_details_by_id", {"id": "D1"}, "Device with ID D1 not found"),
        ("enable_roaming", {"line_id": "L1"}, "Line L1 not found for customer"),
        ("resume_line", {}, "Line must be suspended to resume"),
        ("refuel_data", {"gb_amount": 0}, "Refuel amount must be positive"),
        ("change_plan", {"plan_id": "P1"}, "Plan with ID P1 not found"),
        ("apply_credit", {"amount": -1, "kind": "goodwill"}, "Credit amount must be positive"),
        ("extend_due_date", {"bill_id": "B1", "days": 10**9}, "Invalid argument days"),
        ("send_payment_request", {"bill_id": "B1"}, "Bill B1 not found for customer"),
    ],
)
def test_a_refused_call_says_why_and_changes_nothing(world, line, tool, args, message):
    own = {name: value for name, value in line.items() if name in world.tool("agent", tool).parameters}
    call = world.call("agent", tool, own | args)
    assert call.error
    assert message in call.output
    assert world.changes() == {}


def test_a_tasks_data_may_be_laid_out_as_in_the_official_files(world, line):
    data = {
        "agent_data": {"lines": [{"line_id": line["line_id"], "data_used_gb": 500}]},
        "user_data": {"device": {"battery_level": 7}, "surroundings": {"is_abroad": True}},
    }
    task = Task(id="t", user_scenario={"instructions": ""}, initial_state={"initialization_data": data})
    phone = World(world.suite, task)["phone"]
    assert phone["device"]["battery_level"] == 7
    assert phone["surroundings"]["is_abroad"]
    assert phone["surroundings"]["mobile_data_usage_exceeded"]


def test_a_task_whose_line_has_an_unknown_plan_is_refused_by_name(world, line):
    data = {"agent_data": {"lines": [{"line_id": line["line_id"], "plan_id": "P0"}]}}
    task = Task(id="t", user_scenario={"instructions": ""}, initial_state={"initialization_data": data})
    with pytest.raises(InputError, match="Plan with ID P0 not found"):
        World(world.suite, task)
