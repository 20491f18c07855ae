"""What the user can look at on the phone. None of it changes anything."""

from servers.core import World, tool
from servers.telecom.phone.network import apn, handset, mms_works, sim_status, speed, status_bar, surroundings

_SIM_REPORTS = {
    "active": "The SIM card is active and works.",
    "missing": "No SIM card is detected.",
    "locked_pin": "The SIM card is locked and asks for its PIN.",
    "locked_puk": "The SIM card is locked and asks for its PUK.",
}
_FIT_FOR = {
    "Very Poor": "That is very slow: even simple web pages may hardly load.",
    "Poor": "That is slow: web pages may lag, and streaming is hard.",
    "Fair": "That will do for the web and for some streaming in standard definition.",
    "Good": "That is enough for most things, HD streaming among them.",
    "Excellent": "That is very fast.",
}


def on_off(state: bool) -> str:
    return "ON" if state else "OFF"


def _yes_no(state: bool) -> str:
    return "Yes" if state else "No"


@tool("read")
def check_status_bar(world: World) -> str:
    """Look at the icons in the status bar at the top of the screen: signal bars, network type, data and battery."""
    return status_bar(world)


@tool("read")
def check_network_status(world: World) -> str:
    """Check the network status: the cellular connection, and whether airplane mode, mobile data and roaming are on."""
    phone = handset(world)
    rows = {
        "Airplane Mode": on_off(phone["airplane_mode"]),
        "SIM Card Status": sim_status(world),
        "Cellular Connection": phone["network_connection_status"],
        "Cellular Signal": phone["network_signal_strength"],
        "Cellular Network Type": phone["network_technology_connected"],
        "Mobile Data Enabled": _yes_no(phone["data_enabled"]),
        "Data Roaming Enabled": _yes_no(phone["roaming_enabled"]),
        "Wi-Fi Radio": on_off(phone["wifi_enabled"]),
        "Wi-Fi Connected": _yes_no(phone["wifi_connected"]),
    }
    if phone["wifi_connected"]:
        rows["Connected Wi-Fi Network"] = phone["wifi_ssid"]
    return "\n".join(f"{label}: {value}" for label, value in rows.items())


@tool("read")
def check_network_mode_preference(world: World) -> str:
    """Check the preferred network mode: whether the phone is set to use 2G, 3G, 4G or 5G."""
    return f"Network Mode Preference: {handset(world)['network_mode_preference']}"


@tool("read")
def run_speed_test(world: World) -> str:
    """Run a speed test, to see whether the internet works and how fast it is."""
    mbps, rating = speed(world)
    if mbps is None:
        return f"Speed test failed: {rating}."
    result = f"Speed Test Result: {mbps:.2f} Mbps ({rating})."
    return f"{result} {_FIT_FOR[rating]}" if world.keeps("speed_test_remark") else result


@tool("read")
def check_sim_status(world: World) -> str:
    """Check the SIM card: whether it is active, missing or locked."""
    return _SIM_REPORTS[sim_status(world)]


@tool("read")
def check_data_restriction_status(world: World) -> str:
    """Check whether Data Saver is on and restricting data."""
    return "Data Saver is ON, which limits data use." if handset(world)["data_saver_mode"] else "Data Saver is OFF."


@tool("read")
def check_apn_settings(world: World) -> str:
    """Check the APN (access point name) settings, including the MMSC URL."""
    settings = apn(world)
    url = settings["mmsc_url"] or "Not Set"
    advice = "As a rule, technical settings like these should be left alone."
    return f"Current APN Name: {settings['apn_name']}\nMMSC URL (for picture messages): {url}\n{advice}"


@tool("read")
def check_wifi_status(world: World) -> str:
    """Check whether Wi-Fi is on, and whether it is connected."""
    phone = handset(world)
    if not phone["wifi_enabled"]:
        return "Wi-Fi is OFF."
    if not phone["wifi_connected"]:
        return "Wi-Fi is ON, but not connected."
    return f"Wi-Fi is ON and has joined {phone['wifi_ssid']}, with {phone['wifi_signal_strength']} signal."


@tool("read")
def check_wifi_calling_status(world: World) -> str:
    """Check whether Wi-Fi Calling is on."""
    return f"Wi-Fi Calling is {on_off(handset(world)['wifi_calling_enabled'])}."


@tool("read")
def check_vpn_status(world: World) -> str:
    """Check whether a VPN is connected, and how well it performs."""
    phone = handset(world)
    if not phone["vpn_connected"]:
        return "The VPN is ON, but not connected." if phone["vpn_enabled_setting"] else "The VPN is OFF."
    details = (f"\n{name.replace('_', ' ')}: {value}" for name, value in (phone["vpn_details"] or {}).items())
    return "The VPN is ON and connected." + "".join(details)


@tool("read")
def check_installed_apps(world: World) -> str:
    """List the apps that are installed."""
    return f"Installed apps: {', '.join(handset(world)['app_statuses'])}."


@tool("read")
def check_app_status(world: World, app_name: str) -> str:
    """Check the status of an app.

    Args:
        app_name: The app, as the list of installed apps names it, such as 'messaging'.
    """
    granted = _granted(world, app_name)
    if granted is None:
        return f"App '{app_name}' not found on this phone."
    heading = " - Permissions Granted:" if granted else " - Permissions: None granted."
    return "\n".join([f"Status for App: {app_name}", heading, *(f"   - {name}" for name in granted)])


@tool("read")
def check_app_permissions(world: World, app_name: str) -> str:
    """Check which permissions an app has.

    Args:
        app_name: The app, as the list of installed apps names it, such as 'messaging'.
    """
    granted = _granted(world, app_name)
    if granted is None:
        return f"App '{app_name}' not found on this phone."
    if not granted:
        return f"App '{app_name}' has no permissions."
    return f"App '{app_name}' has permission for: {', '.join(granted)}."


def _granted(world: World, app_name: str) -> list[str] | None:
    app = handset(world)["app_statuses"].get(app_name)
    return [name for name, granted in app["permissions"].items() if granted] if app else None


@tool("read")
def can_send_mms(world: World) -> str:
    """Try sending a picture message (MMS), to test whether photos go through."""
    return f"The messaging app {'can' if mms_works(world) else 'cannot'} send MMS."


@tool("read")
def check_payment_request(world: World) -> str:
    """Check whether a payment request has arrived, and for which bill and amount."""
    if request := surroundings(world)["payment_request"]:
        return f"Bill {request['bill_id']} is waiting to be paid: {request['amount_due']} USD."
    return "No payment request has arrived."
