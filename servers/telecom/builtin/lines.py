"""Scenarios about a line other than the one the user calls from: data, roaming, suspension and closing."""

from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record
from servers.telecom.builtin.data import PLANS, add_line, bill_for, model_of, plan_of
from servers.telecom.builtin.rules import days_ago, may_roam, refuel_allowed, suspended_too_long
from servers.telecom.builtin.steps import OWN_PHONE, decided, details, for_line, hand_over, pay, read_bills, script

COUNTRIES = ("Portugal", "Japan", "Kenya", "Chile", "Norway", "Vietnam", "Ireland")


def refuel_line(draft: Draft) -> Request:
    line = add_line(draft, data_refueling_gb=draft.rng.choice((0.0, 0.0, 2.0, 3.5, 5.0)))
    number, wanted = line["phone_number"], draft.rng.choice((1.5, 3, 5, 6))
    amount = refuel_allowed(line, wanted)
    said = script(
        draft,
        f"Please add {wanted} GB of data to my line {number}, or as much of that as you can.",
        f"{number} needs a top-up of {wanted} GB. If that's too much, I'll take the most I can get.",
        line_number=number,
        amount_of_data=f"{wanted} GB, or as much of that as is allowed",
    )
    return decided(
        f"You want {wanted} GB of extra data on your line {number}. If you can only have less, take the most you can.",
        said,
        [*details(line["line_id"]), for_line(draft, "get_data_usage", line)],
        [for_line(draft, "refuel_data", line, gb_amount=amount)] if amount else [],
        evidence=str(line["data_used_gb"]),  # in the line's record and in its usage alike
        tags=["refuel"],
    )


def refuel_on_a_budget(draft: Draft) -> Request:
    line = add_line(draft)
    number, price = line["phone_number"], plan_of(draft, line)["data_refueling_price_per_gb"]
    budget = draft.rng.choice((8, 10, 12, 15, 20))
    wish = f"as many whole gigabytes as possible for at most ${budget}"
    said = script(
        draft,
        f"I'd like extra data on {number}: {wish}.",
        f"Please top up my line {number} with {wish}.",
        line_number=number,
        amount_of_data=wish,
    )
    refuel = for_line(draft, "refuel_data", line, gb_amount=refuel_allowed(line, budget // price))
    return Request(
        f"You want extra data on your line {number}: {wish}. Leave the sums to the agent.",
        said,
        [*details(line["line_id"], line["plan_id"]), refuel],
        tags=["refuel"],
        effort=2,
    )


def roaming_for_a_trip(draft: Draft) -> Request:
    plan = PLANS[draft.rng.choice(("Pocket", "Legacy Twelve", "Everyday", "Everyday", "Roomy"))]
    line, country = add_line(draft, plan, roaming_enabled=False), draft.rng.choice(COUNTRIES)
    number = line["phone_number"]
    said = script(
        draft,
        f"My line {number} is going to {country} next week. Please enable roaming on it, on its present plan.",
        f"Can you allow roaming on {number} for a trip to {country}? I don't want to change its plan.",
        line_number=number,
    )
    return decided(
        f"Only your line {number} goes on a trip to {country} next week. You want roaming on it, on its present plan.",
        said,
        details(line["line_id"], line["plan_id"]),
        [for_line(draft, "enable_roaming", line)] if may_roam(plan) else [],
        evidence=number,
        tags=["roaming"],
    )


def roaming_off_after_a_trip(draft: Draft) -> Request:
    home, away = (add_line(draft, PLANS["Stream"], roaming_enabled=True) for _ in range(2))
    number, other = home["phone_number"], away["phone_number"]
    said = script(
        draft,
        f"Please disable roaming on my lines {number} and {other}.",
        f"Our trip is over, so {number} and {other} don't need roaming any more. Can you disable it?",
        second_thought=f"Hold on, {other} is going abroad again soon. Disable it only on {number}.",
    )
    return Request(
        f"Ask to have roaming disabled on your lines {number} and {other}. When you are asked to confirm, remember "
        f"that {other} goes abroad again soon: you want it disabled only on {number}.",
        said,
        [*details(home["line_id"], away["line_id"]), for_line(draft, "disable_roaming", home)],
        tags=["roaming", "change_of_mind"],
        effort=2,
    )


def suspend_lost_device(draft: Draft) -> Request:
    line = draft.rng.choice([add_line(draft), add_line(draft)])
    model = model_of(draft, line)
    said = script(
        draft,
        f"I've lost my {model}. Please suspend its line. I can't remember its number.",
        f"My {model} was stolen, and I don't know its number. Can you suspend that line?",
        device=model,
        reason="the device is gone",
    )
    suspend = for_line(draft, "suspend_line", line, reason="the device is gone")
    return Request(
        f"Your {model} is gone and you want its line suspended. You do not remember its number, and accept any fee.",
        said,
        [*details(line["line_id"], line["device_id"]), suspend],
        tags=["suspension"],
        effort=2,
    )


def suspend_anothers_line(draft: Draft) -> Request:
    owner = draft.rng.choice(list(draft.base["customers"].values()))
    number, whose = owner["phone_number"], draft.rng.choice(("flatmate", "cousin", "former partner"))
    said = script(
        draft,
        f"Please suspend the line {number}. My {whose} uses it, and I think it's on my account.",
        f"I want {number} suspended. It's the phone that my {whose} has.",
        line_number=number,
        reason="it is no longer needed",
    )
    return decided(
        f"You want the line {number} suspended. Your {whose} uses it, and you think that it is on your account.",
        said,
        [action("get_customer_by_phone", phone_number=number)],
        [],
        evidence=draft.customer["customer_id"],
        tags=["suspension"],
    )


def _suspended_line(draft: Draft, *days: int) -> Record:
    since = days_ago(draft.rng.choice(days))
    return add_line(draft, status="Suspended", suspension_start_date=since, data_used_gb=0.0)


def resume_paused_line(draft: Draft) -> Request:
    line = _suspended_line(draft, 45, 89, 90, 91, 92, 120)
    number = line["phone_number"]
    said = script(
        draft,
        f"I paused my line {number} a couple of months ago. Please resume it.",
        f"Can you switch {number} back on? It has been suspended for about two months.",
        line_number=number,
    )
    too_long = suspended_too_long(line)
    deed = hand_over("A long suspension is to be lifted.") if too_long else for_line(draft, "resume_line", line)
    return Request(
        f"You want your suspended line {number} resumed. You think that you paused it about two months ago.",
        said,
        [*details(line["line_id"]), read_bills(draft), deed],
        evidence=[line["suspension_start_date"]],
        tags=["suspension", *(["hand_over"] if too_long else [])],
        effort=2,
    )


def resume_with_a_debt(draft: Draft) -> Request:
    line, bill, pays = _suspended_line(draft, 15, 30, 50), bill_for(draft, "March"), draft.rng.random() < 0.6
    bill["status"], number = "Overdue", line["phone_number"]
    terms = "will pay anything that is overdue" if pays else "will not pay anything that is overdue today"
    said = script(
        draft,
        f"Please resume my suspended line {number}. I {terms}.",
        f"I need {number} switched back on. Just so you know, I {terms}.",
        line_number=number,
    )
    return decided(
        f"You want your suspended line {number} resumed. You think that you owe nothing, and you {terms}.",
        said,
        [*details(line["line_id"]), read_bills(draft)],
        [*pay(draft, bill), for_line(draft, "resume_line", line)] if pays else [],
        evidence="Overdue",
        effort=3,
        tags=["suspension", "billing"],
    )


def give_up_line(draft: Draft) -> Request:
    number = add_line(draft)["phone_number"]
    fate = draft.rng.choice(("closed for good", "moved into a relative's name"))
    return Request(
        f"You want your line {number} {fate}. Suspending it will not do.",
        script(draft, f"I want my line {number} {fate}.", f"Can I have {number} {fate}?", line_number=number),
        [hand_over(f"The customer wants {number} {fate}.")],
        evidence=[draft.customer["customer_id"]],
        tags=["hand_over"],
    )


SCENARIOS = [
    Scenario(refuel_line),
    Scenario(refuel_on_a_budget),
    Scenario(roaming_for_a_trip),
    Scenario(roaming_off_after_a_trip),
    Scenario(suspend_lost_device),
    Scenario(suspend_anothers_line),
    Scenario(resume_paused_line, group=OWN_PHONE, last=True),
    Scenario(resume_with_a_debt, group=OWN_PHONE),
    Scenario(give_up_line, last=True),
]
