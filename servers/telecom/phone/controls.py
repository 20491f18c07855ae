"""What the user can change on the phone. A request that the phone declines is an ordinary answer, not an error."""

from typing import Any

from servers.core import Refusal, World, conform, tool
from servers.telecom.phone.checks import on_off
from servers.telecom.phone.network import TECHNOLOGY_OF_MODE, apn, handset, search, status_bar, surroundings
from servers.telecom.phone.records import PERMISSIONS, APNSettings, NetworkModePreference, default_apn

_NO_WIFI = {"wifi_connected": False, "wifi_ssid": None, "wifi_signal_strength": "none"}
_NO_VPN = {"vpn_connected": False, "vpn_details": None}


def _shown(world: World, text: str) -> str:
    return f"{text}\n{status_bar(world)}"


def _after_search(world: World, text: str) -> str:
    search(world)
    return _shown(world, text)


def _flip(world: World, switch: str, label: str) -> str:
    phone = handset(world)
    phone[switch] = not phone[switch]
    return f"{label} is now {on_off(phone[switch])}."


def _refuse_misfit(world: World, setting: str, value: object, problem: str) -> None:
    """tau2-bench stores a value of the wrong type, and searches with it, before it fails."""
    if world.keeps("ill_typed_arguments"):
        handset(world)[setting] = value
        search(world)
    raise Refusal(problem)


@tool("write")
def toggle_airplane_mode(world: World) -> str:
    """Turn airplane mode (flight mode) on or off. While it is on, the phone has no connection at all."""
    phone, text = handset(world), _flip(world, "airplane_mode", "Airplane Mode")
    if phone["airplane_mode"]:
        phone.update(_NO_VPN)
    if phone["airplane_mode"] or phone["wifi_enabled"]:
        phone.update(_NO_WIFI)
    return _after_search(world, text)


@tool("write")
def toggle_data(world: World) -> str:
    """Turn mobile data (cellular data) on or off."""
    return _after_search(world, _flip(world, "data_enabled", "Mobile Data"))


@tool("write")
def toggle_roaming(world: World) -> str:
    """Turn data roaming on or off. It lets the phone use networks abroad."""
    return _after_search(world, _flip(world, "roaming_enabled", "Data Roaming"))


@tool("write")
def toggle_data_saver_mode(world: World) -> str:
    """Turn Data Saver mode on or off. It uses less data, but slows the connection."""
    return _shown(world, _flip(world, "data_saver_mode", "Data Saver Mode"))


@tool("write")
def toggle_wifi(world: World) -> str:
    """Turn Wi-Fi on or off."""
    phone = handset(world)
    if phone["airplane_mode"]:
        return _shown(world, "Cannot switch Wi-Fi while airplane mode is ON.")
    if phone["wifi_enabled"]:
        phone.update(_NO_WIFI)
    return _shown(world, _flip(world, "wifi_enabled", "Wi-Fi"))


@tool("write")
def toggle_wifi_calling(world: World) -> str:
    """Turn Wi-Fi Calling on or off."""
    return _shown(world, _flip(world, "wifi_calling_enabled", "Wi-Fi Calling"))


@tool("write")
def set_network_mode_preference(world: World, mode: NetworkModePreference | str) -> str:
    """Set or change the preferred network mode, to use 2G, 3G, 4G or 5G.

    Args:
        mode: '4g_5g_preferred', '4g_only', '3g_only' or '2g_only'.
    """
    if not isinstance(mode, str | None):
        _refuse_misfit(world, "network_mode_preference", mode, "mode must be a string")
    if mode not in TECHNOLOGY_OF_MODE:
        return _shown(world, f"Failed: {mode!r} is not a network mode. Choose from {', '.join(TECHNOLOGY_OF_MODE)}.")
    handset(world)["network_mode_preference"] = mode
    return _after_search(world, f"Preferred Network Mode set to: {mode}")


@tool("write")
def reseat_sim_card(world: World) -> str:
    """Reseat the SIM card: remove it from the phone and insert it again."""
    handset(world)["sim_card_missing"] = False
    return _after_search(world, "SIM card re-seated successfully.")


@tool("write")
def set_apn_settings(world: World, apn_settings: APNSettings | dict[str, Any]) -> str:
    """Enter new APN settings by hand.

    Args:
        apn_settings: The values to enter. A field that is left out takes its default.
    """
    if not isinstance(apn_settings, dict):
        _refuse_misfit(world, "active_apn_settings", apn_settings, "apn_settings must be an object")
    handset(world)["active_apn_settings"] = conform(APNSettings, apn_settings)
    return _after_search(world, f"APN settings set to: {apn(world)['apn_name']}")


@tool("write")
def reset_apn_settings(world: World) -> str:
    """Reset the APN settings to their defaults. This takes effect when the phone next starts."""
    apn(world)["reset_at_reboot"] = True
    return _after_search(world, "APN settings will reset at reboot.")


@tool("write")
def reboot_device(world: World) -> str:
    """Restart (reboot) the phone."""
    text = "Restarting network services..."
    if apn(world)["reset_at_reboot"]:
        handset(world)["active_apn_settings"] = default_apn()
        text = f"Resetting APN settings...\n{text}"
    return _after_search(world, text)


def join_vpn(world: World) -> None:
    """Connect with this episode's profile, which is sound unless the task has spoiled it."""
    performance = world["_vpn"]["profile"]["performance"] if "profile" in world["_vpn"] else "excellent"
    details = {"server_address": "192.168.1.1", "protocol": "OpenVPN", "server_performance": performance}
    handset(world).update(vpn_connected=True, vpn_details=details)


@tool("write")
def connect_vpn(world: World) -> str:
    """Connect to the VPN: turn it on."""
    if handset(world)["vpn_connected"]:
        return "VPN already connected."
    join_vpn(world)
    return _shown(world, "VPN connected successfully.")


@tool("write")
def disconnect_vpn(world: World) -> str:
    """Disconnect from the VPN: turn it off."""
    if not handset(world)["vpn_connected"]:
        return _shown(world, "No active VPN connection to disconnect.")
    handset(world).update(_NO_VPN)
    return _shown(world, "VPN disconnected successfully.")


@tool("write")
def grant_app_permission(world: World, app_name: str, permission: str) -> str:
    """Grant (allow) an app a permission.

    Args:
        app_name: The app, as the list of installed apps names it, such as 'messaging'.
        permission: 'sms', 'storage', 'phone' or 'network'.
    """
    app, permission = handset(world)["app_statuses"].get(app_name), permission.lower()
    if app is None:
        return _shown(world, f"Error. App '{app_name}' not found. Cannot grant permission.")
    if permission not in PERMISSIONS:
        return _shown(world, f"Error. App '{app_name}' can have {', '.join(PERMISSIONS)}, but not '{permission}'.")
    app["permissions"][permission] = True
    return _shown(world, f"Success. Permission '{permission}' granted to app '{app_name}'.")


@tool("write")
def make_payment(world: World) -> str:
    """Pay the bill: accept the payment request that was sent to the phone."""
    request = surroundings(world)["payment_request"]
    if request is None:
        return "You do not have a payment request."
    request["paid"] = True
    return f"Paid {request['amount_due']} USD for bill {request['bill_id']}."
