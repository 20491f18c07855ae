"""Customers, for the database and for each task."""

from dataclasses import astuple

from servers.banking.builtin.holdings import checking, debit_card, savings
from servers.banking.builtin.rules import NOW
from servers.banking.builtin.steps import use
from servers.banking.dates import written
from servers.core.generation.people import digits, new_person
from servers.core.generation.scenarios import Caller, Draft, action


def caller(draft: Draft, *, with_accounts: bool = True) -> Caller:
    """A customer, by default with a checking account, a debit card and a savings account that are not at issue."""
    rng, person = draft.rng, new_person(draft.rng)
    user_id = draft.new_key("users", lambda: f"u{digits(rng, 8)}")
    user = {
        "name": person.full_name,
        "user_id": user_id,
        "address": "{}, {}, {} {}".format(*astuple(person.address)),
        "email": person.email,
        "phone_number": person.phone,
        "date_of_birth": written(person.born),
    }
    draft.customer = draft.add("users", user_id, user)
    if with_accounts:
        debit_card(draft, checking(draft))
        savings(draft)
    facts = {
        "name": person.full_name,
        "email": person.email,
        "phone number": person.phone,
        "date of birth": user["date_of_birth"],
        "address": user["address"],
    }
    if rng.random() < 0.5:
        facts["user id"] = user_id
        look_up = action("get_user_information_by_id", user_id=user_id)
    else:
        look_up = action("get_user_information_by_email", email=person.email)
    verify = action("log_verification", **user, time_verified=f"{NOW} EST")
    accounts = use("get_all_user_accounts_by_user_id_3847", user_id=user_id)
    return Caller(facts, [look_up, action("get_current_time"), verify, *accounts])
