"""Each party's tools, in the order in which they are offered."""

from servers.core import transfer_to_human_agents
from servers.telecom import accounts, billing, lines
from servers.telecom.phone import checks, controls

OFFICIAL_AGENT_TOOLS = [
    accounts.get_customer_by_phone,
    accounts.get_customer_by_id,
    accounts.get_customer_by_name,
    accounts.get_details_by_id,
    lines.suspend_line,
    lines.resume_line,
    billing.get_bills_for_customer,
    billing.send_payment_request,
    lines.get_data_usage,
    lines.enable_roaming,
    lines.disable_roaming,
    transfer_to_human_agents,
    lines.refuel_data,
]
AGENT_TOOLS = [
    *OFFICIAL_AGENT_TOOLS,
    lines.list_plans,
    lines.change_plan,
    billing.extend_due_date,
    billing.apply_credit,
    billing.dispute_bill,
]
USER_TOOLS = [
    checks.check_status_bar,
    checks.check_network_status,
    checks.check_network_mode_preference,
    controls.set_network_mode_preference,
    checks.run_speed_test,
    controls.toggle_airplane_mode,
    checks.check_sim_status,
    controls.reseat_sim_card,
    controls.toggle_data,
    controls.toggle_roaming,
    checks.check_data_restriction_status,
    controls.toggle_data_saver_mode,
    checks.check_apn_settings,
    controls.set_apn_settings,
    controls.reset_apn_settings,
    checks.check_wifi_status,
    controls.toggle_wifi,
    checks.check_wifi_calling_status,
    controls.toggle_wifi_calling,
    checks.check_vpn_status,
    controls.connect_vpn,
    controls.disconnect_vpn,
    checks.check_installed_apps,
    checks.check_app_status,
    checks.check_app_permissions,
    controls.grant_app_permission,
    checks.can_send_mms,
    controls.reboot_device,
    checks.check_payment_request,
    controls.make_payment,
]
