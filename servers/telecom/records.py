"""The carrier's five tables, and the layout in which the official files hold them and the phone."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, with_config
from typing_extensions import TypedDict

from servers.core import InputError
from servers.telecom.phone.records import Handset, Surroundings

# Checked as dates, kept as text: "2025-01-15" and "2025-01-15 10:30:00".
Day = Annotated[date, AfterValidator(str)]
Moment = Annotated[datetime, AfterValidator(str)]
OptionalDay = Annotated[Day | None, Field(default=None)]
OptionalMoment = Annotated[Moment | None, Field(default=None)]
Amount = Annotated[float, Field(default=0.0)]
Flag = Annotated[bool, Field(default=False)]
Ids = Annotated[list[str], Field(default_factory=list)]


@with_config(extra="forbid")
class Plan(TypedDict):
    plan_id: str
    name: str
    data_limit_gb: float
    price_per_month: float
    data_refueling_price_per_gb: float


class Address(TypedDict):
    street: str
    city: str
    state: str
    zip_code: str


class PaymentMethod(TypedDict):
    method_type: Literal["Credit Card", "Debit Card", "PayPal"]
    account_number_last_4: str
    expiration_date: str


@with_config(extra="forbid")
class Customer(TypedDict):
    customer_id: str
    full_name: str
    date_of_birth: str
    email: str
    phone_number: str
    address: Address
    account_status: Annotated[
        Literal["Active", "Suspended", "Pending Verification", "Closed"], Field(default="Pending Verification")
    ]
    payment_methods: Annotated[list[PaymentMethod], Field(default_factory=list)]
    line_ids: Ids
    bill_ids: Ids
    created_at: Annotated[Moment, Field(default="2025-01-01")]
    last_extension_date: OptionalDay
    goodwill_credit_used_this_year: Amount


@with_config(extra="forbid")
class Line(TypedDict):
    line_id: str
    phone_number: str
    status: Annotated[
        Literal["Active", "Suspended", "Pending Activation", "Closed"], Field(default="Pending Activation")
    ]
    plan_id: str
    device_id: Annotated[str | None, Field(default=None)]
    data_used_gb: Amount
    data_refueling_gb: Amount
    roaming_enabled: Flag
    contract_end_date: OptionalDay
    last_plan_change_date: OptionalDay
    last_sim_replacement_date: OptionalDay
    suspension_start_date: OptionalDay


class LineItem(TypedDict):
    description: str
    amount: float
    date: Day
    item_type: str


@with_config(extra="forbid")
class Bill(TypedDict):
    bill_id: str
    customer_id: str
    period_start: Day
    period_end: Day
    issue_date: Day
    total_due: float
    due_date: Day
    line_items: Annotated[list[LineItem], Field(default_factory=list)]
    status: Annotated[
        Literal["Draft", "Issued", "Awaiting Payment", "Paid", "Overdue", "Disputed"], Field(default="Draft")
    ]


@with_config(extra="forbid")
class Device(TypedDict):
    device_id: str
    device_type: Literal["phone", "router", "tablet", "watch", "other"]
    model: str
    imei: Annotated[str | None, Field(default=None)]
    is_esim_capable: bool
    activated: Flag
    activation_date: OptionalMoment
    last_esim_transfer_date: OptionalMoment


TABLES = {
    "plans": Plan,
    "customers": Customer,
    "lines": Line,
    "bills": Bill,
    "devices": Device,
    "phone": Handset | Surroundings,  # two records, `device` and `surroundings`
}


def as_tables(data: dict[str, Any]) -> dict[str, Any]:
    """The official files hold each of the carrier's tables as a list, and the phone's two records at the top."""
    tables: dict[str, Any] = {}
    for name, content in data.items():
        if name in ("device", "surroundings"):
            tables.setdefault("phone", {})[name] = content
        else:
            tables[name] = _by_id(name, content) if isinstance(content, list) else content
    return tables


def _by_id(table: str, records: list[Any]) -> dict[str, Any]:
    key = f"{table.removesuffix('s')}_id"
    if not all(isinstance(record, dict) and isinstance(record.get(key), str) for record in records):
        raise InputError(f"every record of {table!r} needs a {key}")
    return {record[key]: record for record in records}
