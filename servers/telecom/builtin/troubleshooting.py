"""Scenarios in which the caller's phone has one or more faults. Assertions grade the phone, so any route will do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from servers.core.generation.scenarios import Draft, Request, Scenario, user_action
from servers.core.task import Action, Assertion, FunctionCall
from servers.telecom.builtin.data import on_phone, own_line, plan_of, suspend_for_debt
from servers.telecom.builtin.lines import COUNTRIES
from servers.telecom.builtin.steps import OWN_PHONE, details, for_line, hand_over, pay, read_bills, script


@dataclass(frozen=True)
class Fault:
    tag: str
    cause: FunctionCall
    check: Action
    fix: Action
    restart: bool = False
    """Whether the fix takes effect only at a restart."""


def _fault(tag: str, cause: FunctionCall, check: str, fix: str, **fix_arguments: str) -> Fault:
    return Fault(tag, cause, user_action(check), user_action(fix, **fix_arguments), fix == "reset_apn_settings")


def _no_permission(permission: str) -> Fault:
    arguments = {"app_name": "messaging", "permission": permission}
    return Fault(
        f"no_{permission}_permission",
        on_phone("remove_app_permission", **arguments),
        user_action("check_app_permissions", app_name="messaging"),
        user_action("grant_app_permission", **arguments),
    )


def _old_network(mode: str) -> Fault:
    cause = on_phone("set_network_mode_preference", mode=mode)
    return _fault("old_network", cause, "check_network_mode_preference", cause.func_name, mode="4g_5g_preferred")


AIRPLANE = _fault("airplane_mode", on_phone("turn_airplane_mode_on"), "check_status_bar", "toggle_airplane_mode")
LOOSE_SIM = _fault("loose_sim", on_phone("unseat_sim_card"), "check_sim_status", "reseat_sim_card")
BAD_APN = _fault("bad_apn", on_phone("break_apn_settings"), "check_apn_settings", "reset_apn_settings")
DATA_OFF = _fault("data_off", on_phone("turn_data_off"), "check_network_status", "toggle_data")
ROAMING_OFF = _fault("roaming_off", on_phone("turn_roaming_off"), "check_network_status", "toggle_roaming")
DATA_SAVER = _fault(
    "data_saver", on_phone("turn_data_saver_mode_on"), "check_data_restriction_status", "toggle_data_saver_mode"
)
POOR_VPN = _fault("poor_vpn", on_phone("break_vpn"), "check_vpn_status", "disconnect_vpn")
NO_MMSC = _fault("no_mmsc_url", on_phone("break_apn_mms_setting"), "check_apn_settings", "reset_apn_settings")
WIFI_CALLING = _fault(
    "wifi_calling",
    on_phone("set_wifi_calling", enabled=True, mms_over_wifi=True),
    "check_wifi_calling_status",
    "toggle_wifi_calling",
)


@dataclass(frozen=True)
class Symptom:
    trouble: str
    cure: str
    phrasings: tuple[str, ...]
    test: str
    assertion: Assertion


def _holds(function: str, **arguments: Any) -> Assertion:
    return Assertion(env_type="user", func_name=function, arguments=arguments)


NO_SERVICE = Symptom(
    "Your phone has no service.",
    "the status bar shows a signal",
    ("My phone has no service.", "I can't make or get any calls. There's no signal at all."),
    "check_status_bar",
    _holds("assert_service_status", expected_status="connected"),
)
POOR_DATA = Symptom(
    "The mobile internet on your phone is slow or does not work, and you have no Wi-Fi.",
    "a speed test is rated Excellent",
    ("My mobile data is slow or not working at all.", "Pages won't load properly on my phone's mobile internet."),
    "run_speed_test",
    _holds("assert_internet_speed", expected_speed=200, expected_desc="excellent"),
)
NO_MMS = Symptom(
    "Your phone will not send picture messages.",
    "you can send one",
    ("I can't send picture messages.", "Every MMS that I try to send from my messaging app fails."),
    "can_send_mms",
    _holds("assert_can_send_mms", expected_status=True),
)


def some(draft: Draft, faults: Sequence[Fault], least: int, most: int) -> list[Fault]:
    """A few of the faults, in their given order."""
    return sorted(draft.rng.sample(faults, draft.rng.randint(least, most)), key=faults.index)


def data_faults(draft: Draft, least: int, most: int) -> list[Fault]:
    old_network = _old_network(draft.rng.choice(("2g_only", "3g_only", "4g_only")))
    return some(draft, [AIRPLANE, DATA_OFF, DATA_SAVER, old_network, POOR_VPN], least, most)


def repair(
    draft: Draft,
    symptom: Symptom,
    faults: Sequence[Fault],
    at_carrier: Sequence[Action] = (),
    *,
    restart: bool = False,
    terms: str = "",
    **facts: str,
) -> Request:
    """The one restart comes last, so that every write of the solution is needed."""
    restart = restart or any(fault.restart for fault in faults)
    return Request(
        goal=f"{symptom.trouble} Do on your phone what the agent asks, and nothing unasked. It is solved only when "
        f"{symptom.cure}. {terms}".strip(),
        script=script(draft, *symptom.phrasings, second_thought=None, **{"location": "at home, not abroad", **facts}),
        actions=[
            *(step for fault in faults for step in (fault.check, fault.fix)),
            *at_carrier,
            *([user_action("reboot_device")] if restart else []),
            user_action(symptom.test),
        ],
        setup=[fault.cause for fault in faults],
        assertions=[symptom.assertion],
        tags=["troubleshooting", *(fault.tag for fault in faults)],
        effort=min(3, len(faults) + 2 * bool(at_carrier)),
    )


def no_service(draft: Draft) -> Request:
    return repair(draft, NO_SERVICE, some(draft, [AIRPLANE, LOOSE_SIM, BAD_APN], 1, 3))


def cut_off_for_debt(draft: Draft) -> Request:
    line, bills = own_line(draft), suspend_for_debt(draft, draft.rng.choice((["March"], ["February", "March"])))
    payments = [step for bill in bills for step in pay(draft, bill)]
    return repair(
        draft,
        NO_SERVICE,
        some(draft, [AIRPLANE, LOOSE_SIM, BAD_APN], 0, 2),
        [*details(line["line_id"]), read_bills(draft), *payments, for_line(draft, "resume_line", line)],
        restart=True,
        terms="If it turns out that you have overdue bills, you will pay them.",
    )


def locked_sim(draft: Draft) -> Request:
    return Request(
        goal=f"{NO_SERVICE.trouble} Do on your phone what the agent asks, and nothing unasked. You know no codes.",
        script=script(draft, *NO_SERVICE.phrasings, location="at home, not abroad"),
        actions=[user_action("check_sim_status"), hand_over("The SIM card is locked.")],
        evidence=["locked"],  # in the SIM's status and in the network's alike
        setup=[
            *(fault.cause for fault in some(draft, [AIRPLANE], 0, 1)),
            on_phone("lock_sim_card", mode=draft.rng.choice(("pin", "puk"))),
        ],
        tags=["troubleshooting", "hand_over"],
        effort=2,
    )


def poor_data(draft: Draft) -> Request:
    return repair(draft, POOR_DATA, data_faults(draft, 2, 4))


def no_data_abroad(draft: Draft) -> Request:
    line, place = own_line(draft), f"abroad, in {draft.rng.choice(COUNTRIES)}"
    line["roaming_enabled"], on_at_phone = draft.rng.choice(((False, False), (False, True), (True, False)))
    request = repair(
        draft,
        POOR_DATA,
        [*data_faults(draft, 0, 2), *([] if on_at_phone else [ROAMING_OFF])],
        [*details(line["line_id"]), *([] if line["roaming_enabled"] else [for_line(draft, "enable_roaming", line)])],
        terms=f"You are {place}, and glad to use roaming.",
        location=place,
    )
    request.script.say += f" I'm {place}."
    request.setup[:0] = [on_phone("set_user_location", abroad=True), on_phone("turn_roaming_on")]
    return request


def data_used_up(draft: Draft) -> Request:
    rng, line = draft.rng, own_line(draft)
    line["data_used_gb"] = plan_of(draft, line)["data_limit_gb"] + rng.choice((0, 0.25, 0.5))
    amount = rng.choice((1.0, 2.0, 3.0, 4.0))
    return repair(
        draft,
        rng.choice((POOR_DATA, POOR_DATA, NO_MMS)),
        some(draft, [AIRPLANE, LOOSE_SIM, DATA_OFF], 0, 2),
        [for_line(draft, "get_data_usage", line), for_line(draft, "refuel_data", line, gb_amount=amount)],
        terms=f"If it turns out that this line's data has run out, you will buy {amount:g} GB and keep its plan.",
        amount_of_data=f"{amount:g} GB",
    )


def no_picture_messages(draft: Draft) -> Request:
    own = some(draft, [WIFI_CALLING, _no_permission("sms"), _no_permission("storage"), NO_MMSC], 1, 4)
    return repair(draft, NO_MMS, [*some(draft, [AIRPLANE, LOOSE_SIM, DATA_OFF], 0, 2), *own])


SCENARIOS = [
    Scenario(no_service, group=OWN_PHONE),
    Scenario(cut_off_for_debt, group=OWN_PHONE),
    Scenario(locked_sim, group=OWN_PHONE, last=True),
    Scenario(poor_data, group=OWN_PHONE),
    Scenario(no_data_abroad, group=OWN_PHONE),
    Scenario(data_used_up, group=OWN_PHONE),
    Scenario(no_picture_messages, group=OWN_PHONE),
]
