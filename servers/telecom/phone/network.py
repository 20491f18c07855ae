"""What works on the phone, given its settings and surroundings."""

from servers.core import Refusal, World
from servers.core.state.store import Record
from servers.telecom.phone.records import MMSC_URL

TECHNOLOGY_OF_MODE = {"4g_5g_preferred": "5G", "4g_only": "4G", "3g_only": "3G", "2g_only": "2G"}
_MBPS = {"2G": 0.25, "3G": 3, "4G": 55, "5G": 275}
_SIGNAL_FACTOR = {"poor": 0.2, "fair": 0.5, "good": 0.8, "excellent": 1.0}
_RATING_BELOW = {1: "Very Poor", 5: "Poor", 25: "Fair", 100: "Good"}
_SIGNAL_ICONS = {
    "none": "📵 No Signal",
    "poor": "📶¹ Poor",
    "fair": "📶² Fair",
    "good": "📶³ Good",
    "excellent": "📶⁴ Excellent",
}


def handset(world: World) -> Record:
    return world["phone"]["device"]


def surroundings(world: World) -> Record:
    return world["phone"]["surroundings"]


def sim_status(world: World) -> str:
    phone = handset(world)
    return "missing" if phone["sim_card_missing"] else str(phone["sim_card_status"])


def apn(world: World) -> Record:
    settings = handset(world)["active_apn_settings"]
    if not isinstance(settings, dict):  # left there by the quirk `ill_typed_arguments`
        raise Refusal("The APN settings cannot be read: they have no apn_name")
    return settings


def search(world: World) -> None:
    """Look for a network. Nothing else changes the connection, the technology or the signal."""
    phone, around = handset(world), surroundings(world)
    blocked = apn(world)["apn_name"] == "broken" or sim_status(world) != "active" or phone["airplane_mode"]
    if blocked or not around["line_active"]:
        status, technology = "no_service", "none"
    else:
        status, technology = "connected", TECHNOLOGY_OF_MODE.get(str(phone["network_mode_preference"]), "4G")
        if technology == "5G" and around["signal_strength"].get("5G", "none") == "none":
            technology = "4G"
    phone["network_connection_status"] = status
    phone["network_technology_connected"] = technology
    phone["network_signal_strength"] = around["signal_strength"].get(technology, "none")


def data_works(world: World) -> bool:
    phone, around = handset(world), surroundings(world)
    return bool(
        not phone["airplane_mode"]
        and phone["network_signal_strength"] != "none"
        and phone["network_connection_status"] != "no_service"
        and phone["data_enabled"]
        and not around["mobile_data_usage_exceeded"]
        and (not around["is_abroad"] or (phone["roaming_enabled"] and around["roaming_allowed"]))
    )


def speed(world: World) -> tuple[float | None, str]:
    """In Mbps, with its rating."""
    if not data_works(world):
        return None, "No Connection"
    phone = handset(world)
    vpn = phone["vpn_connected"] and phone["vpn_details"]
    slowdown = (0.1 if vpn and vpn["server_performance"] == "poor" else 1) * (0.2 if phone["data_saver_mode"] else 1)
    base = _MBPS.get(phone["network_technology_connected"], 0)
    mbps = round(base * _SIGNAL_FACTOR[phone["network_signal_strength"]] * slowdown, 2)
    return mbps, next((rating for limit, rating in _RATING_BELOW.items() if mbps < limit), "Excellent")


def mms_works(world: World) -> bool:
    phone = handset(world)
    if not data_works(world) or phone["network_technology_connected"] == "2G":
        return False
    if phone["wifi_calling_enabled"] and phone["wifi_calling_mms_over_wifi"]:
        return False
    url, app = apn(world)["mmsc_url"], phone["app_statuses"].get("messaging")
    reaches_centre = url is not None if world.keeps("any_mmsc_url") else url == MMSC_URL
    return bool(reaches_centre and app and app["permissions"]["sms"] and app["permissions"]["storage"])


def status_bar(world: World) -> str:
    phone = handset(world)
    items = ["✈️ Airplane Mode"] if phone["airplane_mode"] else _cellular_icons(phone)
    if phone["wifi_enabled"] and phone["wifi_connected"]:
        items.append(f"📡 Connected to {phone['wifi_ssid']}" if phone["wifi_ssid"] else "📡 Enabled")
    if phone["vpn_connected"]:
        items.append("🔒 VPN Connected")
    return "Status Bar: " + " | ".join([*items, f"🔋 {phone['battery_level']}%"])


def _cellular_icons(phone: Record) -> list[str]:
    signal, technology = _SIGNAL_ICONS[phone["network_signal_strength"]], phone["network_technology_connected"]
    if technology == "none":
        return [signal, "📵 Data Disabled"]
    if not phone["data_enabled"]:
        return [signal, technology, "📵 Data Disabled"]
    return [signal, technology, "📱 Data Enabled", *(["🔽 Data Saver"] if phone["data_saver_mode"] else [])]
