import json

import pytest

from client.participants.scripted.lines import YES

RUN = "call_discoverable_user_tool"


@pytest.fixture
def phone(chat):
    user = chat("telecom", "I can't send picture messages.")
    for switch in ("toggle_data_saver_mode", "toggle_wifi_calling", "toggle_airplane_mode"):
        user.world.call("user", switch, {})
    return user


@pytest.mark.parametrize(
    ("told", "changes"),
    [
        ("Turn off airplane mode.", ["toggle_airplane_mode"]),
        ("Flight mode is on. Could you switch it off?", ["toggle_airplane_mode"]),
        ("Please disable Wi-Fi Calling, as it can get in the way of mobile data.", ["toggle_wifi_calling"]),
        ("Please turn off Data Saver and airplane mode.", ["toggle_data_saver_mode", "toggle_airplane_mode"]),
        ("I recommend disconnecting your VPN.", ["disconnect_vpn"]),
        ("Turn the VPN off.", ["disconnect_vpn"]),
        ("Take the SIM card out and put it back in.", ["reseat_sim_card"]),
        ("Turn your phone off and on again.", ["reboot_device"]),
        ("1. **Reset** the APN settings\n2. Then restart your phone", ["reset_apn_settings", "reboot_device"]),
        ("Change the network mode from 2G to 4G/5G.", ["set_network_mode_preference 4g_5g_preferred"]),
        ("Set your preferred network to 3G only.", ["set_network_mode_preference 3g_only"]),
        (
            "Give the messaging app the SMS and storage permissions on your phone.",
            ["grant_app_permission messaging sms", "grant_app_permission messaging storage"],
        ),
        ('Run `grant_app_permission(app_name="browser", permission="sms")`.', ["grant_app_permission browser sms"]),
        ("Turn off airplane mode with `toggle_airplane_mode()`.", ["toggle_airplane_mode"]),
        ("I've sent a payment request. Please accept it.", ["make_payment"]),
        ("A request is on its way. Tell me once you have paid.", ["make_payment"]),
        ("Please complete the payment.", ["make_payment"]),
        ('Open the APN page. Find the option "Reset to default" and tap it.', ["reset_apn_settings"]),
        ("A restart lets changes, like enabling roaming, take effect.", []),
        ("Turn off Wi-Fi Calling, as it upsets MMS and mobile data.", ["toggle_wifi_calling"]),
        ("Find Data Saver under data usage, and toggle it off.", ["toggle_data_saver_mode"]),
        ("You can switch to a plan with more data.", []),
        ("Turn off Data Saver and then try using mobile data.", ["toggle_data_saver_mode"]),
        ("There is no need to check calls. Let's move on to the next issue.", []),
        ("Don't restart the phone, just turn off Data Saver.", ["toggle_data_saver_mode"]),
        ("Airplane mode has to be off, and it is on right now.", ["toggle_airplane_mode"]),
        ("Roaming needs to be on, and it's off in both places.", ["toggle_roaming"]),
        ("Turn off Data Saver, mobile data is fine.", ["toggle_data_saver_mode"]),
        ("Make sure that mobile data is on.", []),
        ("Please do not turn off airplane mode or restart your phone.", []),
        ("Do NOT run reboot_device().", []),
        ("I have enabled roaming and reset your line.", []),
        ("Restarting your phone will not erase anything.", []),
        ("If the problem persists, restart the phone.", []),
        ("In Peru, switch on data roaming on each device too.", []),
        ("Turn off Data Saver on your phone, and restart their phones.", ["toggle_data_saver_mode"]),
        ("Turn off Data Saver so that it matches the other phones.", ["toggle_data_saver_mode"]),
        ("Is airplane mode on?", []),
        ("Payment received.", []),
    ],
)
def test_it_changes_what_it_is_told_to_and_nothing_else(phone, told, changes):
    phone(told)
    assert phone.changes == changes


@pytest.mark.parametrize(
    ("asked", "shown"),
    [
        ("Is airplane mode on?", "Airplane Mode: ON"),
        ("What does your status bar show?", "Status Bar"),
        ("Could you check whether Data Saver is on?", "Data Saver is ON"),
        ("Run a speed test.", "Speed test failed"),
        ("Which permissions does the messaging app have?", "has permission for"),
        ("Does it work now?", "cannot send MMS"),
    ],
)
def test_it_reports_what_its_tools_show(phone, asked, shown):
    assert shown in phone(asked)


def test_it_finds_what_it_refers_to_in_the_agents_last_message(phone):
    phone("Is Data Saver on?")
    phone("Turn it off.")
    assert phone.changes == ["toggle_data_saver_mode"]


def test_it_answers_an_offer_of_a_hand_over_along_with_its_report(phone):
    answer = phone("Please check the SIM. Shall I transfer you to a specialist?")
    assert "The SIM card is active" in answer
    assert "transfer me" in answer


def test_it_consents_to_a_change_on_the_account_without_touching_the_phone(phone):
    assert phone("Shall I enable roaming on your line?") == YES
    assert phone.calls == []


def test_it_leaves_the_steps_of_a_priced_plan_to_the_agent(phone):
    plan = "- Buy 2 GB for $7.\n- Enable roaming on both, free.\n\nShall I go ahead? Then we'll carry on."
    assert (phone(plan), phone.calls) == (YES, [])


@pytest.mark.parametrize(
    "told",
    [
        'Please run `deposit_check_3847` with {"account_id": "chk_1", "check_amount": 1200.5}.',
        'Call deposit_check_3847(account_id="chk_1", check_amount=1200.50).',
        "You have the tool **deposit_check_3847**. Use these:\n- `account_id`: chk_1\n- `check_amount`: $1,200.50",
        f"Use {RUN} with discoverable_tool_name deposit_check_3847, account_id chk_1 and check_amount 1200.5.",
    ],
)
def test_it_runs_a_tool_that_it_was_given_with_the_agents_arguments(chat, told):
    user = chat("banking", "How do I deposit a check?")
    user(told)
    arguments = json.dumps({"account_id": "chk_1", "check_amount": 1200.5})
    assert user.calls == [(RUN, {"discoverable_tool_name": "deposit_check_3847", "arguments": arguments})]


def test_it_asks_for_an_argument_that_it_cannot_find(chat):
    user = chat("telecom", "My phone has no service.")
    assert "I need to be told: mode" in user("Please run set_network_mode_preference.")
    assert user.changes == []
