"""The two records of the `phone` table. Their defaults are a phone on which everything works."""

from typing import Annotated, Any, Literal

from pydantic import Field, with_config
from typing_extensions import TypeAliasType, TypedDict

from servers.core import conform

MMSC_URL = "http://mms.carrier.com/mms/wapenc"
PERMISSIONS = ("sms", "storage", "phone", "network")

# Named types, since the tools' schemas refer to them by name.
APNNames = TypeAliasType("APNNames", Literal["internet", "broken"])
NetworkModePreference = TypeAliasType(
    "NetworkModePreference", Literal["4g_5g_preferred", "4g_only", "3g_only", "2g_only"]
)
Signal = Literal["none", "poor", "fair", "good", "excellent"]
Off = Annotated[bool, Field(default=False)]
On = Annotated[bool, Field(default=True)]
Unset = Annotated[str | None, Field(default=None)]


@with_config(extra="forbid")
class APNSettings(TypedDict):
    apn_name: Annotated[APNNames, Field(default="internet")]
    reset_at_reboot: Off
    mms_apn: Annotated[str | None, Field(default="mms")]
    mmsc_url: Annotated[str | None, Field(default=MMSC_URL)]
    mms_proxy: Unset
    mms_port: Annotated[int | None, Field(default=None)]


class Vpn(TypedDict):
    server_address: str
    protocol: str
    server_performance: Literal["unknown", "poor", "fair", "good", "excellent"]


class Permissions(TypedDict):
    sms: Off
    storage: Off
    phone: Off
    network: Off


class App(TypedDict):
    app_name: str
    permissions: Permissions


def default_apn() -> APNSettings:
    return conform(APNSettings, {})


def _default_apps() -> dict[str, App]:
    granted = {"messaging": ("sms", "storage", "phone"), "browser": ("storage", "network")}
    return {
        app: App(app_name=app, permissions=conform(Permissions, dict.fromkeys(names, True)))
        for app, names in granted.items()
    }


@with_config(extra="forbid")
class Handset(TypedDict):
    sim_card_status: Annotated[Literal["active", "missing", "locked_pin", "locked_puk"], Field(default="active")]
    sim_card_missing: Off
    airplane_mode: Off
    network_signal_strength: Annotated[Signal, Field(default="good")]
    network_technology_connected: Annotated[Literal["none", "2G", "3G", "4G", "5G"], Field(default="5G")]
    network_connection_status: Annotated[
        Literal["connected", "searching", "no_service", "emergency_only"], Field(default="connected")
    ]
    battery_level: Annotated[int, Field(default=80)]
    data_enabled: On
    roaming_enabled: Off
    network_mode_preference: Annotated[NetworkModePreference, Field(default="4g_5g_preferred")]
    active_apn_settings: Annotated[APNSettings, Field(default_factory=default_apn)]
    wifi_enabled: Off
    wifi_connected: Off
    wifi_ssid: Unset
    wifi_signal_strength: Annotated[Signal, Field(default="none")]
    wifi_calling_enabled: Off
    wifi_calling_mms_over_wifi: Off
    data_saver_mode: Off
    vpn_enabled_setting: Off
    vpn_connected: Off
    vpn_details: Annotated[Vpn | None, Field(default=None)]
    app_statuses: Annotated[dict[str, App], Field(default_factory=_default_apps)]


class PaymentRequest(TypedDict):
    bill_id: str
    amount_due: float
    paid: Off


@with_config(extra="forbid")
class Surroundings(TypedDict):
    name: Unset
    phone_number: Unset
    is_abroad: Off
    roaming_allowed: Off
    signal_strength: Annotated[
        dict[str, Signal], Field(default={"2G": "poor", "3G": "fair", "4G": "good", "5G": "excellent"})
    ]
    mobile_data_usage_exceeded: Off
    line_active: On
    payment_request: Annotated[PaymentRequest | None, Field(default=None)]


def new_phone(**surroundings: object) -> dict[str, Any]:
    """The `phone` table of a phone that works."""
    return {"device": conform(Handset, {}), "surroundings": conform(Surroundings, surroundings)}
