"""Generated customers, with their lines, devices and bills.

Every amount of money is a multiple of 0.25, so a bill's total is exact whatever the order of its items.
"""

from datetime import date, timedelta
from functools import cache
from random import Random
from typing import Any

from servers.core.generation.people import digits, new_person
from servers.core.generation.scenarios import Caller, Draft, action
from servers.core.state.store import Database, Record
from servers.core.task import FunctionCall
from servers.telecom.billing import add_item, month_end, new_bill
from servers.telecom.builtin.rules import HOLDING_FEE, NOW, TODAY, days_ago, may_roam
from servers.telecom.phone.records import new_phone

_PLAN_FIELDS = ("plan_id", "name", "data_limit_gb", "price_per_month", "data_refueling_price_per_gb")
PLANS: dict[str, Record] = {
    row[1]: dict(zip(_PLAN_FIELDS, row, strict=True))
    for row in (
        ("P210", "Pocket", 2.0, 15.0, 8.0),
        ("P115", "Legacy Twelve", 12.0, 28.0, 6.0),
        ("P220", "Everyday", 8.0, 30.0, 5.0),
        ("P230", "Stream", 20.0, 45.0, 3.5),
        ("P140", "Legacy Forty", 40.0, 50.0, 4.0),
        ("P240", "Roomy", 50.0, 60.0, 2.5),
        ("P250", "Summit", 120.0, 80.0, 1.5),
    )
}
"""By name."""
MONTHS = {"February": 2, "March": 3, "April": 4, "May": 5, "June": 6}
"""Each customer has a bill for each. June's is still a draft."""
_PHONES = ("Aster 9", "Bolt Mini", "Corvid X2", "Dune Pro", "Ember 5", "Fjord S", "Gale Fold", "Halo 12", "Ibis One")
_TABLETS = ("Slate 11", "Canvas Air", "Folio Max")
_CUSTOMERS = 60


@cache
def database() -> Database:
    """The phone is the first customer's, so that it works without a task."""
    draft = Draft(Random("telecom"), {"plans": {plan["plan_id"]: plan for plan in PLANS.values()}}, NOW)
    customers = [add_customer(draft) for _ in range(_CUSTOMERS)]
    for customer in customers[1::3]:
        draft.customer = customer
        bill_for(draft, "May")["status"] = "Issued"
    for customer in customers[5::9]:
        draft.customer = customer
        suspend_for_debt(draft, ["March"])
    phone = new_phone(name=customers[0]["full_name"], phone_number=customers[0]["phone_number"])
    return {**draft.base, **draft.records, "phone": phone}


def caller(draft: Draft) -> Caller:
    customer = add_customer(draft)
    name, number = customer["full_name"], customer["phone_number"]
    facts = {"name": name, "phone number": number, "date of birth": customer["date_of_birth"]}
    if draft.rng.random() < 0.4:
        facts["customer id"] = customer["customer_id"]
    return Caller(
        facts=facts,
        actions=[action("get_customer_by_phone", phone_number=number)],
        setup=[on_phone("set_user_info", name=name, phone_number=number), on_phone("simulate_network_search")],
    )


def on_phone(function: str, /, **arguments: Any) -> FunctionCall:
    return FunctionCall(env_type="user", func_name=function, arguments=arguments)


def add_customer(draft: Draft) -> Record:
    """A customer in good standing, who becomes the draft's. Their first line is the one they call from."""
    rng, person, customer_id = draft.rng, new_person(draft.rng), _new_id(draft, "customers")
    home = person.address
    card = {
        "method_type": rng.choice(("Credit Card", "Debit Card")),
        "account_number_last_4": digits(rng, 4),
        "expiration_date": f"{rng.randint(1, 12):02}/{rng.randint(2026, 2030)}",
    }
    customer: Record = {
        "customer_id": customer_id,
        "full_name": person.full_name,
        "date_of_birth": str(person.born),
        "email": person.email,
        "phone_number": None,
        "address": {"street": home.street, "city": home.city, "state": home.state, "zip_code": home.zip},
        "account_status": "Active",
        "payment_methods": [card],
        "line_ids": [],
        "bill_ids": [],
        "created_at": f"{days_ago(rng.randrange(800, 1800))} 09:30:00",
        "last_extension_date": None,
        "goodwill_credit_used_this_year": 0.0,
    }
    draft.customer = draft.add("customers", customer_id, customer)
    for number in MONTHS.values():
        bill_id, month = _new_id(draft, "bills"), TODAY.replace(month=number)
        issued = month_end(month) + timedelta(days=1)
        draft.add("bills", bill_id, new_bill(bill_id, customer, month, issued, "Draft" if issued > TODAY else "Paid"))
    own = add_line(draft, rng.choice([plan for plan in PLANS.values() if may_roam(plan)]))
    customer["phone_number"] = own["phone_number"]
    if rng.random() < 0.3:
        add_line(draft)
    return customer


def add_line(draft: Draft, plan: Record | None = None, **fields: Any) -> Record:
    """A line for the draft's customer, with its device and its charges. By default it is active, with data to spare."""
    rng, line_id = draft.rng, _new_id(draft, "lines")
    plan = plan or rng.choice(list(PLANS.values()))
    line = {
        "line_id": line_id,
        "phone_number": _new_number(draft),
        "status": "Active",
        "plan_id": plan["plan_id"],
        "device_id": _add_device(draft),
        "data_used_gb": rng.randrange(1, int(plan["data_limit_gb"]) * 18) / 20,
        "data_refueling_gb": 0.0,
        "roaming_enabled": may_roam(plan) and rng.random() < 0.3,
        "contract_end_date": rng.choice((None, days_ago(rng.randrange(-500, 200)))),
        "last_plan_change_date": rng.choice((None, days_ago(rng.randrange(140, 500)))),
        "last_sim_replacement_date": None,
        "suspension_start_date": None,
    } | fields
    draft.customer["line_ids"].append(line_id)
    for month in MONTHS:
        bill = bill_for(draft, month)
        first = date.fromisoformat(bill["period_start"])
        if (since := line["suspension_start_date"]) and since < bill["period_start"]:
            add_item(bill, f"Holding fee, line {line_id}", HOLDING_FEE, first)
        else:
            add_item(bill, f"Monthly plan, line {line_id}", plan["price_per_month"], first)
    if extra := line["data_refueling_gb"]:
        charge = extra * plan["data_refueling_price_per_gb"]
        add_item(bill_for(draft, "June"), f"Extra data, line {line_id}", charge, TODAY - timedelta(days=2))
    return draft.add("lines", line_id, line)


def suspend_for_debt(draft: Draft, months: list[str]) -> list[Record]:
    """Suspend the customer's own line over the bills of these months, and give those bills."""
    own_line(draft).update(status="Suspended", suspension_start_date=days_ago(draft.rng.randint(1, 8)))
    bills = [bill_for(draft, month) for month in months]
    for bill in bills:
        bill["status"] = "Overdue"
    return bills


def own_line(draft: Draft) -> Record:
    return draft.records["lines"][draft.customer["line_ids"][0]]


def bill_for(draft: Draft, month: str) -> Record:
    return draft.records["bills"][draft.customer["bill_ids"][list(MONTHS).index(month)]]


def plan_of(draft: Draft, line: Record) -> Record:
    return draft.base["plans"][line["plan_id"]]


def model_of(draft: Draft, line: Record) -> str:
    return str(draft.records["devices"][line["device_id"]]["model"])


def _add_device(draft: Draft) -> str:
    """No two devices of an account are of one model, so a model names a line."""
    rng, device_id = draft.rng, _new_id(draft, "devices")
    taken = [model_of(draft, draft.records["lines"][key]) for key in draft.customer["line_ids"]]
    model = rng.choice([model for model in (_PHONES + _TABLETS if taken else _PHONES) if model not in taken])
    device = {
        "device_id": device_id,
        "device_type": "tablet" if model in _TABLETS else "phone",
        "model": model,
        "imei": digits(rng, 15),
        "is_esim_capable": rng.random() < 0.7,
        "activated": True,
        "activation_date": f"{days_ago(rng.randrange(500, 800))} 14:00:00",
        "last_esim_transfer_date": None,
    }
    draft.add("devices", device_id, device)
    return device_id


def _new_id(draft: Draft, table: str) -> str:
    return draft.new_key(table, lambda: table[0].upper() + digits(draft.rng, 7))


def _new_number(draft: Draft) -> str:
    taken = {line["phone_number"] for data in (draft.base, draft.records) for line in data.get("lines", {}).values()}
    while (number := f"555-{digits(draft.rng, 3)}-{digits(draft.rng, 4)}") in taken:
        pass
    return number
