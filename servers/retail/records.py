"""The records of a web shop. Fields are in the order in which tools print them."""

from typing import Annotated, Literal, NotRequired, TypeVar

from pydantic import Field
from typing_extensions import TypedDict

T = TypeVar("T")
Nullable = Annotated[T | None, Field(default=None)]
Status = Literal[
    "pending",
    "pending (item modified)",
    "processed",
    "delivered",
    "cancelled",
    "exchange requested",
    "return requested",
]


class Variant(TypedDict):
    item_id: str
    options: dict[str, str]
    available: bool
    price: float


class Product(TypedDict):
    name: str
    product_id: str
    variants: dict[str, Variant]


class Name(TypedDict):
    first_name: str
    last_name: str


class Address(TypedDict):
    address1: str
    address2: str
    city: str
    country: str
    state: str
    zip: str


class CreditCard(TypedDict):
    source: Literal["credit_card"]
    id: str
    brand: str
    last_four: str


class GiftCard(TypedDict):
    source: Literal["gift_card"]
    id: str
    balance: float


class PayPal(TypedDict):
    source: Literal["paypal"]
    id: str


class User(TypedDict):
    user_id: str
    name: Name
    address: Address
    email: str
    payment_methods: dict[str, Annotated[CreditCard | GiftCard | PayPal, Field(discriminator="source")]]
    orders: list[str]


class Line(TypedDict):
    name: str
    product_id: str
    item_id: str
    price: float
    options: dict[str, str]
    final_sale: NotRequired[bool]
    """Built-in data only."""


class Fulfillment(TypedDict):
    tracking_id: list[str]
    item_ids: list[str]


class Payment(TypedDict):
    transaction_type: Literal["payment", "refund"]
    amount: float
    payment_method_id: str


class Order(TypedDict):
    order_id: str
    user_id: str
    address: Address
    items: list[Line]
    status: Status
    delivered_on: NotRequired[str]
    """Built-in data only."""
    fulfillments: list[Fulfillment]
    payment_history: list[Payment]
    cancel_reason: Nullable[str]
    exchange_items: Nullable[list[str]]
    exchange_new_items: Nullable[list[str]]
    exchange_payment_method_id: Nullable[str]
    exchange_price_difference: Nullable[float]
    return_items: Nullable[list[str]]
    return_payment_method_id: Nullable[str]


TABLES = {"products": Product, "users": User, "orders": Order}
