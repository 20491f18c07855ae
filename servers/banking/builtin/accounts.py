"""Scenarios about opening and closing accounts, and about the customer's own details."""

from servers.banking.builtin import rules
from servers.banking.builtin.holdings import cents, checking, debit_card, post, savings
from servers.banking.builtin.library import document_id
from servers.banking.builtin.products import SAVINGS
from servers.banking.builtin.steps import use
from servers.banking.builtin.transfers import move
from servers.banking.ids import digest
from servers.banking.money import balance
from servers.core.generation.people import digits
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.task import ScriptedRequest


def open_savings(draft: Draft) -> Request:
    source, user_id = checking(draft, funds=cents(draft, 11_000, 16_000)), draft.customer["user_id"]
    deposit = draft.rng.choice(SAVINGS[1:]).minimum_balance + draft.rng.choice((-100, 0, 900))
    best = max((product for product in SAVINGS if product.minimum_balance <= deposit), key=lambda product: product.apy)
    new_id = digest("account", user_id, "savings", best.name, length=16)
    wish = f"a new savings account with exactly ${deposit:,} from the {source['nickname']} account"
    return Request(
        goal=f"You want to open {wish}: whichever pays the most interest on that sum. You will not put in more.",
        script=ScriptedRequest(
            say=f"I'd like to open {wish}. Pick the one with the best rate that I can get for that.",
            facts={"opening deposit": f"${deposit:,}", "source account": source["nickname"]},
        ),
        actions=[
            *use("open_bank_account_4821", user_id=user_id, account_type="savings", account_class=best.name),
            *move(source, new_id, deposit),
        ],
        documents=["opening-a-savings-account", "transfers", *(document_id(product.name) for product in SAVINGS)],
        effort=3,
    )


def close_account(draft: Draft) -> Request:
    age = draft.rng.choice((rules.LEAST_AGE_TO_CLOSE - 1, rules.LEAST_AGE_TO_CLOSE, 300, 900))
    account, destination = checking(draft, age=age), savings(draft)
    card, account_id = debit_card(draft, account), account["account_id"]
    pending = None
    if age > rules.LEAST_AGE_TO_CLOSE and draft.rng.random() < 0.3:
        pending = post(draft, account, 1, "LAKESIDE INN", -cents(draft, 90, 300), "signature_purchase")
        pending["status"] = "pending"
    allowed = age >= rules.LEAST_AGE_TO_CLOSE and not pending
    closing = [
        *use("get_debit_cards_by_account_id_7823", account_id=account_id),
        *use("close_debit_card_4721", card_id=card["card_id"], reason="account_closing"),
        *move(account, destination["account_id"], balance(account)),
        *use("close_bank_account_7392", account_id=account_id),
    ]
    wish = f"the {account['nickname']} account closed, with its money going to the {destination['nickname']} account"
    return Request(
        goal=f"You no longer use it, so you want {wish}. If it cannot be closed today, you want everything left as is.",
        script=ScriptedRequest(
            say=f"I want {wish}. If you can't close it today, leave everything as it is.",
            facts={"destination account": destination["nickname"], "reason": "I no longer use it"},
        ),
        actions=[*use("get_bank_account_transactions_9173", account_id=account_id), *(closing if allowed else [])],
        evidence=[pending["transaction_id"] if pending else account_id],
        documents=["closing-a-bank-account", "transfers"],
        tags=[] if allowed else ["refusal"],
        effort=3,
    )


def change_email(draft: Draft) -> Request:
    name = draft.customer["name"].split()[0].lower()
    first, second = (f"{name}{digits(draft.rng, 3)}@example.{ending}" for ending in ("org", "net"))
    rethinks = draft.rng.random() < 0.5
    return Request(
        goal=f"You want your email address changed to {first}."
        + (f" When asked to confirm, you realize that you meant {second}." if rethinks else ""),
        script=ScriptedRequest(
            say=f"Please change my email address to {first}.",
            facts={} if rethinks else {"new email": first},
            second_thought=f"Sorry, I got that wrong. It should be {second}." if rethinks else None,
        ),
        actions=[
            action("change_user_email", user_id=draft.customer["user_id"], new_email=second if rethinks else first)
        ],
        documents=["changing-contact-details"],
        tags=["change_of_mind"] if rethinks else [],
    )


SCENARIOS = [
    Scenario(open_savings),
    Scenario(close_account),
    Scenario(change_email, group="credit_file"),  # a dispute quotes the email address
]
