import pytest

from servers.core import Refusal
from servers.telecom.builtin.data import on_phone


def do(world, tool, **args):
    call = world.call("user", tool, args)
    assert call.ok, call.output
    return call.output


def run(world, function, **args):
    return world.invoke(on_phone(function, **args))


@pytest.mark.parametrize(
    ("change", "check", "before", "after"),
    [
        ("toggle_airplane_mode", "check_status_bar", "📶³ Good | 5G | 📱 Data Enabled | 🔋 80%", "Airplane Mode | 🔋"),
        ("toggle_data", "run_speed_test", "220.00 Mbps (Excellent)", "No Connection"),
        ("toggle_roaming", "check_network_status", "Roaming Enabled: No", "Roaming Enabled: Yes"),
        ("toggle_data_saver_mode", "check_data_restriction_status", "OFF", "ON"),
        ("toggle_wifi", "check_wifi_status", "OFF", "ON, but not connected"),
        ("toggle_wifi_calling", "check_wifi_calling_status", "OFF", "ON"),
        ("connect_vpn", "check_vpn_status", "OFF", "excellent"),
    ],
)
def test_a_change_shows_in_its_check(world, change, check, before, after):
    assert before in do(world, check)
    do(world, change)
    assert after in do(world, check)


@pytest.mark.parametrize(
    ("mode", "speeds"),
    [
        ("2g_only", ["0.05", "0.01", "0.00"]),
        ("3g_only", ["1.50", "0.15", "0.03"]),
        ("4g_only", ["44.00", "4.40", "0.88"]),
        ("4g_5g_preferred", ["275.00", "27.50", "5.50"]),
    ],
)
def test_speed_falls_with_the_network_a_poor_vpn_and_data_saver(world, mode, speeds):
    do(world, "set_network_mode_preference", mode=mode)
    assert mode in do(world, "check_network_mode_preference")
    for slowdown, mbps in zip(("turn_data_on", "break_vpn", "turn_data_saver_mode_on"), speeds, strict=True):
        run(world, slowdown)
        assert f" {mbps} Mbps" in do(world, "run_speed_test")


def test_a_poor_vpn_stays_poor_in_its_own_episode_only(world):
    other = world.fork()
    run(world, "break_vpn")
    do(world, "disconnect_vpn")
    for each in (world, other):
        do(each, "connect_vpn")
    assert [run(each, "assert_internet_not_excellent") for each in (world, other)] == [True, False]


def test_reseating_finds_a_loose_sim_but_leaves_a_lock(world):
    run(world, "unseat_sim_card")
    run(world, "lock_sim_card", mode="puk")
    assert "No SIM" in do(world, "check_sim_status")
    assert "No Signal" in do(world, "reseat_sim_card")
    assert "PUK" in do(world, "check_sim_status")


def test_an_apn_reset_takes_effect_at_the_restart(world):
    run(world, "break_apn_settings")
    assert "No Signal" in do(world, "reset_apn_settings")
    assert "Excellent" in do(world, "reboot_device")
    assert "Name: internet" in do(world, "check_apn_settings")


@pytest.mark.parametrize("url", [None, "", "http://mms.example.com"])
def test_mms_needs_the_carriers_own_url(world, url):
    do(world, "set_apn_settings", apn_settings={"mmsc_url": url})
    assert "cannot send" in do(world, "can_send_mms")
    do(world, "set_apn_settings", apn_settings={})
    assert "can send" in do(world, "can_send_mms")


def test_permissions_are_listed_removed_and_granted(world):
    assert "messaging, browser" in do(world, "check_installed_apps")
    for permission in ("storage", "network"):
        run(world, "remove_app_permission", app_name="browser", permission=permission)
    assert "None granted" in do(world, "check_app_status", app_name="browser")
    do(world, "grant_app_permission", app_name="browser", permission="SMS")
    assert do(world, "check_app_permissions", app_name="browser") == "App 'browser' has permission for: sms."


@pytest.mark.parametrize(
    ("tool", "args", "error"),
    [
        ("set_network_mode_preference", {"mode": "6g"}, False),
        ("set_network_mode_preference", {"mode": 4}, True),
        ("set_apn_settings", {"apn_settings": "internet"}, True),
        ("set_apn_settings", {"apn_settings": {"mcc": "310"}}, True),
        ("grant_app_permission", {"app_name": "maps", "permission": "sms"}, False),
        ("grant_app_permission", {"app_name": "browser", "permission": "camera"}, False),
    ],
)
def test_a_bad_request_changes_nothing(world, tool, args, error):
    assert world.call("user", tool, args).error is error
    assert world.changes() == {}


@pytest.mark.parametrize(
    ("switch", "assertion"),
    [
        ("airplane_mode", "assert_airplane_mode_status"),
        ("roaming", "assert_mobile_roaming_status"),
        ("data_saver_mode", "assert_mobile_data_saver_mode_status"),
    ],
)
def test_set_up_steps_set_a_switch_whatever_it_was(world, switch, assertion):
    for state in ("off", "on", "on", "off"):
        run(world, f"turn_{switch}_{state}")
        assert run(world, assertion, expected_status=state == "on")
        assert not run(world, assertion, expected_status=state != "on")


def test_data_stops_at_the_allowance(world, line):
    run(world, "set_data_usage", **line, data_used_gb=120.0)
    assert run(world, "assert_mobile_data_usage_exceeded", expected_status=True)
    assert run(world, "assert_mobile_data_status", expected_status=False)


def test_the_phone_notices_a_suspension_at_its_next_search(world, line):
    debt = {"customer_id": line["customer_id"], "overdue_bill_id": "B1"}
    with pytest.raises(Refusal):
        run(world, "assert_overdue_bill_exists", **debt)
    run(world, "suspend_line_for_overdue_bill", **line, new_bill_id="B1", contract_ended=True)
    assert run(world, "assert_overdue_bill_exists", **debt)
    assert not run(world, "assert_no_overdue_bill", overdue_bill_id="B1")
    assert run(world, "assert_line_status", **line, expected_status="Suspended")
    assert run(world, "assert_service_status", expected_status="connected")
    run(world, "simulate_network_search")
    assert run(world, "assert_service_status", expected_status="no_service")
