"""Customers and their orders, for the shop's database and for the caller of each task."""

from datetime import timedelta
from random import Random

from servers.core import conform
from servers.core.generation.people import digits, new_address, new_person
from servers.core.generation.scenarios import Caller, Draft, action
from servers.core.state.store import Database, Record
from servers.retail.builtin.catalogue import in_stock, new_catalogue
from servers.retail.builtin.rules import NOW, total
from servers.retail.records import Order
from servers.retail.steps import is_gift_card

_CUSTOMERS = 200


def new_database() -> Database:
    rng = Random("retail")
    database: dict[str, dict[str, Record]] = {"products": new_catalogue(rng), "users": {}, "orders": {}}
    for _ in range(_CUSTOMERS):
        draft = Draft(rng, database, NOW)
        _new_customer(draft, orders=rng.randint(1, 5))
        for table, records in draft.records.items():
            database[table] |= records
    return database


def caller(draft: Draft) -> Caller:
    """Half give their email address. The others have none to give, or one that finds nobody."""
    user = _new_customer(draft, orders=draft.rng.randint(1, 2))
    name, zip_code = user["name"], user["address"]["zip"]
    facts = {"name": f"{name['first_name']} {name['last_name']}", "zip code": zip_code}
    if email := draft.rng.choice((user["email"], user["email"], user["email"].replace(".", "", 1), None)):
        facts["email"] = email
    if email == user["email"]:
        find = action("find_user_id_by_email", email=email)
    else:
        find = action("find_user_id_by_name_zip", **name, zip=zip_code)
    return Caller(facts, [find, action("get_user_details", user_id=user["user_id"])])


def _new_customer(draft: Draft, orders: int) -> Record:
    rng = draft.rng
    taken = {user_id.rpartition("_")[0] for user_id in draft.base["users"]}
    person = new_person(rng)
    while (handle := f"{person.first_name}_{person.last_name}".lower()) in taken:  # so look-ups find one customer
        person = new_person(rng)
    user = {
        "user_id": f"{handle}_{digits(rng, 4)}",
        "name": {"first_name": person.first_name, "last_name": person.last_name},
        "address": postal_address(rng),
        "email": person.email,
        "payment_methods": _payment_methods(rng),
        "orders": [],
    }
    draft.customer = draft.add("users", str(user["user_id"]), user)
    for _ in range(orders):
        status = rng.choice(("pending", "processed", "delivered", "delivered", "cancelled"))
        new_order(draft, status, days_ago=rng.randint(2, 90))
    return user


def postal_address(rng: Random) -> dict[str, str]:
    place = new_address(rng)
    unit = rng.choice(("", f"Unit {rng.randint(1, 60)}"))
    return {
        "address1": place.street,
        "address2": unit,
        "city": place.city,
        "country": "USA",
        "state": place.state,
        "zip": place.zip,
    }


def _payment_methods(rng: Random) -> dict[str, Record]:
    details: list[tuple[str, Record]] = [
        *(
            ("credit_card", {"brand": brand, "last_four": digits(rng, 4)})
            for brand in rng.sample(("visa", "mastercard", "discover"), 2)
        ),
        ("gift_card", {"balance": rng.randrange(500, 30000) / 100}),
        ("paypal", {}),
    ]
    rng.shuffle(details)
    methods = [
        {"source": source, "id": f"{source}_{number}", **rest}
        for (source, rest), number in zip(details, rng.sample(range(10**6, 10**7), len(details)), strict=True)
    ]
    return {method["id"]: method for method in methods}


def gift_card(draft: Draft) -> Record:
    """Scenarios that depend on its balance, or change it, belong to one group."""
    return next(filter(is_gift_card, draft.customer["payment_methods"].values()))


def any_method(draft: Draft, but: Record | None = None) -> Record:
    """Never the gift card."""
    methods: list[Record] = list(draft.customer["payment_methods"].values())
    return draft.rng.choice([method for method in methods if not is_gift_card(method) and method is not but])


def original_method(draft: Draft, order: Record) -> Record:
    method: Record = draft.customer["payment_methods"][order["payment_history"][0]["payment_method_id"]]
    return method


def unordered_products(draft: Draft) -> list[Record]:
    """Those in none of the customer's orders. Drawing on these alone lets a product's name identify an order."""
    ordered = {line["product_id"] for order in draft.records.get("orders", {}).values() for line in order["items"]}
    return [product for product_id, product in draft.base["products"].items() if product_id not in ordered]


def line_of(product: Record, variant: Record) -> Record:
    return {
        "name": product["name"],
        "product_id": product["product_id"],
        "item_id": variant["item_id"],
        "price": variant["price"],
        "options": variant["options"],
        "final_sale": False,
    }


def new_lines(draft: Draft, count: int) -> list[Record]:
    products = draft.rng.sample(unordered_products(draft), count)
    return [line_of(product, draft.rng.choice(in_stock(product))) for product in products]


def new_order(
    draft: Draft,
    status: str,
    lines: list[Record] | None = None,
    *,
    paid_with: Record | None = None,
    days_ago: int | None = None,
) -> Record:
    """An order of the customer's: unless told otherwise, of two or three products, and recently delivered if at all."""
    rng, user = draft.rng, draft.customer
    lines = lines or new_lines(draft, rng.randint(2, 3))
    order_id = draft.new_key("orders", lambda: f"#W{digits(rng, 7)}")
    order: Record = {
        "order_id": order_id,
        "user_id": user["user_id"],
        "address": user["address"],
        "items": rng.sample(lines, len(lines)),
        "status": status,
        "fulfillments": [],
        "payment_history": _payments(rng, status, total(lines), paid_with or any_method(draft)),
    }
    if status in ("processed", "delivered"):
        order["fulfillments"] = [{"tracking_id": [digits(rng, 12)], "item_ids": [line["item_id"] for line in lines]}]
    if status == "delivered":
        order["delivered_on"] = str(NOW.date() - timedelta(days=days_ago or rng.randint(2, 25)))
    if status == "cancelled":
        order["cancel_reason"] = "no longer needed"
    user["orders"].insert(rng.randint(0, len(user["orders"])), order_id)
    return draft.add("orders", order_id, dict(conform(Order, order)))


def _payments(rng: Random, status: str, amount: float, method: Record) -> list[Record]:
    entries = [("payment", amount)]
    if status == "cancelled":
        entries.append(("refund", amount))
    if status == "pending (item modified)":
        saved = rng.randrange(100, 900) / 100
        entries = [("payment", round(amount + saved, 2)), ("refund", saved)]
    return [{"transaction_type": kind, "amount": sum_, "payment_method_id": method["id"]} for kind, sum_ in entries]
