"""What a task can demand of the final state. They read the phone as it stands, and start no network search."""

from servers.core import Refusal, World
from servers.core.tools import Function
from servers.telecom.accounts import find_owned
from servers.telecom.phone.network import data_works, handset, mms_works, speed, surroundings


def assert_service_status(world: World, expected_status: str) -> bool:
    return bool(handset(world)["network_connection_status"] == expected_status)


def assert_mobile_data_status(world: World, expected_status: bool) -> bool:
    return data_works(world) == expected_status


def assert_internet_speed(world: World, expected_speed: float, expected_desc: str | None = None) -> bool:
    mbps, rating = speed(world)
    return (mbps or 0) >= expected_speed and (expected_desc is None or rating.lower() == expected_desc.lower())


def assert_internet_not_excellent(world: World) -> bool:
    return speed(world)[1] != "Excellent"


def assert_can_send_mms(world: World, expected_status: bool) -> bool:
    return mms_works(world) == expected_status


def assert_airplane_mode_status(world: World, expected_status: bool) -> bool:
    return bool(handset(world)["airplane_mode"] == expected_status)


def assert_mobile_roaming_status(world: World, expected_status: bool) -> bool:
    return bool(handset(world)["roaming_enabled"] == expected_status)


def assert_mobile_data_saver_mode_status(world: World, expected_status: bool) -> bool:
    return bool(handset(world)["data_saver_mode"] == expected_status)


def assert_mobile_data_usage_exceeded(world: World, expected_status: bool) -> bool:
    return bool(surroundings(world)["mobile_data_usage_exceeded"] == expected_status)


def assert_data_refueling_amount(world: World, customer_id: str, line_id: str, expected_amount: float) -> bool:
    return bool(abs(find_owned(world, customer_id, "Line", line_id)["data_refueling_gb"] - expected_amount) < 1e-6)


def assert_line_status(world: World, customer_id: str, line_id: str, expected_status: str) -> bool:
    return bool(find_owned(world, customer_id, "Line", line_id)["status"] == expected_status)


def assert_no_overdue_bill(world: World, overdue_bill_id: str) -> bool:
    return overdue_bill_id not in world["bills"] or world["bills"][overdue_bill_id]["status"] == "Paid"


def assert_overdue_bill_exists(world: World, customer_id: str, overdue_bill_id: str) -> bool:
    """Never false: as in tau2-bench, it is true or it fails."""
    if find_owned(world, customer_id, "Bill", overdue_bill_id)["status"] != "Overdue":
        raise Refusal(f"Bill {overdue_bill_id} is not overdue")
    return True


ASSERTIONS: list[Function] = [
    assert_service_status,
    assert_mobile_data_status,
    assert_internet_speed,
    assert_internet_not_excellent,
    assert_can_send_mms,
    assert_airplane_mode_status,
    assert_mobile_roaming_status,
    assert_mobile_data_saver_mode_status,
    assert_mobile_data_usage_exceeded,
    assert_data_refueling_amount,
    assert_line_status,
    assert_no_overdue_bill,
    assert_overdue_bill_exists,
]
