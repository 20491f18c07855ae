"""The steps with which a task places the user and breaks things. Neither party can call them."""

from datetime import timedelta

from servers.core import Refusal, World
from servers.core.tools import Function
from servers.telecom.accounts import bills_of, find, find_owned
from servers.telecom.billing import add_item, new_bill
from servers.telecom.lines import suspend_line
from servers.telecom.phone.controls import join_vpn, toggle_airplane_mode
from servers.telecom.phone.network import apn, handset, search, surroundings

SET_UP: list[Function] = []


def _step(function: Function) -> Function:
    SET_UP.append(function)
    return function


def _change_and_search(world: World, **settings: object) -> None:
    handset(world).update(settings)
    search(world)


def _toggle_airplane_mode_until(world: World, state: bool) -> None:
    toggle_airplane_mode.function(world)
    if handset(world)["airplane_mode"] != state:
        toggle_airplane_mode.function(world)


@_step
def set_user_info(world: World, name: str, phone_number: str) -> None:
    surroundings(world).update(name=name, phone_number=phone_number)


@_step
def set_user_location(world: World, abroad: bool) -> None:
    surroundings(world)["is_abroad"] = abroad


@_step
def simulate_network_search(world: World) -> None:
    search(world)


@_step
def turn_airplane_mode_on(world: World) -> None:
    _toggle_airplane_mode_until(world, True)


@_step
def turn_airplane_mode_off(world: World) -> None:
    _toggle_airplane_mode_until(world, False)


@_step
def turn_roaming_on(world: World) -> None:
    _change_and_search(world, roaming_enabled=True)


@_step
def turn_roaming_off(world: World) -> None:
    _change_and_search(world, roaming_enabled=False)


@_step
def turn_data_on(world: World) -> None:
    handset(world)["data_enabled"] = True


@_step
def turn_data_off(world: World) -> None:
    _change_and_search(world, data_enabled=False)


@_step
def turn_data_saver_mode_on(world: World) -> None:
    handset(world)["data_saver_mode"] = True


@_step
def turn_data_saver_mode_off(world: World) -> None:
    handset(world)["data_saver_mode"] = False


@_step
def unseat_sim_card(world: World) -> None:
    _change_and_search(world, sim_card_missing=True)


@_step
def lock_sim_card(world: World, mode: str) -> None:
    if mode not in ("pin", "puk"):
        raise Refusal(f"A SIM card is locked by 'pin' or 'puk', not by {mode!r}")
    _change_and_search(world, sim_card_status=f"locked_{mode}")


@_step
def break_apn_settings(world: World) -> None:
    apn(world)["apn_name"] = "broken"
    search(world)


@_step
def break_apn_mms_setting(world: World) -> None:
    apn(world)["mmsc_url"] = None


@_step
def set_wifi_calling(world: World, enabled: bool, mms_over_wifi: bool | None = None) -> None:
    handset(world)["wifi_calling_enabled"] = enabled
    if mms_over_wifi is not None:
        handset(world)["wifi_calling_mms_over_wifi"] = mms_over_wifi


@_step
def break_vpn(world: World) -> None:
    world["_vpn"]["profile"] = {"performance": "poor"}
    join_vpn(world)


@_step
def remove_app_permission(world: World, app_name: str, permission: str) -> None:
    app = handset(world)["app_statuses"].get(app_name)
    if app and permission.lower() in app["permissions"]:
        app["permissions"][permission.lower()] = False


@_step
def set_data_usage(world: World, customer_id: str, line_id: str, data_used_gb: float) -> None:
    find_owned(world, customer_id, "Line", line_id)["data_used_gb"] = data_used_gb


@_step
def suspend_line_for_overdue_bill(
    world: World, customer_id: str, line_id: str, new_bill_id: str, contract_ended: bool
) -> None:
    """Last month's bill was never paid. The phone notices at its next search."""
    line = suspend_line.function(world, customer_id, line_id, "overdue bill")["line"]
    customer, price = find(world, "Customer", customer_id), find(world, "Plan", line["plan_id"])["price_per_month"]
    if price <= 0:
        raise Refusal(f"The plan of line {line_id} costs nothing")
    if any(bills_of(world, customer, "Overdue")):
        raise Refusal(f"Customer {customer_id} already has an overdue bill")
    today = world.now.date()
    last_month = today.replace(day=1) - timedelta(days=1)
    bill = new_bill(new_bill_id, customer, last_month, last_month.replace(day=1), "Overdue")
    add_item(bill, f"Charge for line {line_id}", price, today)
    world["bills"][new_bill_id] = bill
    if contract_ended:
        line["contract_end_date"] = str(last_month)
