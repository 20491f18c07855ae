"""Scenarios about debit cards: freezing, replacing, activating, declines, PINs and daily limits."""

from servers.banking.builtin import rules
from servers.banking.builtin.credit_cards import MISHAPS
from servers.banking.builtin.holdings import ago, checking, debit_card, new_pin
from servers.banking.builtin.library import document_id
from servers.banking.builtin.products import CHECKING
from servers.banking.builtin.steps import use
from servers.banking.dates import parsed
from servers.banking.debit_orders import ACTIVATED_BY
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest

_DEADLINES = {"STANDARD": 10, "EXPEDITED": 5, "RUSH": 2}


def card_of(account: Record) -> str:
    return f"debit card for the {account['nickname']} account"


def read_cards(account: Record) -> list[Action]:
    return use("get_debit_cards_by_account_id_7823", account_id=account["account_id"])


def freeze_or_unfreeze(draft: Draft) -> Request:
    account, found = checking(draft), draft.rng.random() < 0.4
    card = debit_card(draft, account, status="FROZEN" if found else "ACTIVE")
    if found:
        story, wish = "has turned up in a coat pocket after being frozen", "working again"
    else:
        story, wish = "is mislaid, most likely somewhere at home", "stopped for now, but not canceled"
    tool = "unfreeze_debit_card_3893" if found else "freeze_debit_card_3892"
    return Request(
        goal=f"Your {card_of(account)} {story}. You want it {wish}.",
        script=ScriptedRequest(
            say=f"My {card_of(account)} {story}. I'd like it {wish}.", facts={"account": account["nickname"]}
        ),
        actions=[*read_cards(account), *use(tool, card_id=card["card_id"])],
        documents=["freezing-a-debit-card"],
    )


def stop_recurring_payments(draft: Draft) -> Request:
    account, wants_all = checking(draft), draft.rng.random() < 0.6
    card = debit_card(draft, account, recurring_blocked=False)
    terms = "Stopping all others too is fine." if wants_all else "Every other subscription must keep working."
    block = use("set_debit_card_recurring_block_7382", card_id=card["card_id"], block_recurring=True)
    return Request(
        goal=f"You want a gym's future charges to your {card_of(account)} stopped. {terms} You dispute nothing.",
        script=ScriptedRequest(
            say=f"Please stop my gym from charging my {card_of(account)} each month from now on. {terms}",
            facts={"account": account["nickname"]},
        ),
        actions=[*read_cards(account), *(block if wants_all else [])],
        evidence=[account["account_id"]],
        documents=["blocking-recurring-payments"],
        tags=[] if wants_all else ["refusal"],
    )


def replace_debit_card(draft: Draft) -> Request:
    rng = draft.rng
    product, reason = rng.choice(CHECKING), rng.choice(list(MISHAPS))
    option, design = rng.choice(list(_DEADLINES)), rng.choice(list(rules.DESIGN_FEES))
    if option == "STANDARD" and not product.expedited_fee:  # two would be equally cheap
        option = "EXPEDITED"
    account = checking(draft, product)
    closures = rng.choice(((), (120,), (rules.YEAR + 1, 120), (rules.YEAR, 120), (250, 120)))
    issued: Record = {}
    for age in closures:
        debit_card(draft, account, **issued, status="CLOSED", closed_date=ago(age), closure_reason="lost")
        issued = {"issue_date": ago(age), "issue_reason": "lost"}
    frozen = reason != "damaged" and rng.random() < 0.4
    card_id = debit_card(draft, account, **issued, status="FROZEN" if frozen else "ACTIVE")["card_id"]
    over_allowance = rules.within(rules.YEAR, closures) >= rules.FREE_REPLACEMENTS
    wish = f"a new one in the {design.lower()} design, by the cheapest delivery sure to take no more than "
    wish += f"{_DEADLINES[option]} business days"
    return Request(
        goal=f"Your {card_of(account)} {MISHAPS[reason]}. You want {wish}. You accept any fees.",
        script=ScriptedRequest(
            say=f"My {card_of(account)} {MISHAPS[reason]}. Please send me {wish}.",
            facts={"reason": reason, "design": design.lower(), "shipping address": "the one on record"},
        ),
        actions=[
            *read_cards(account),
            *(use("unfreeze_debit_card_3893", card_id=card_id) if frozen else []),
            *use("close_debit_card_4721", card_id=card_id, reason=reason),
            *use(
                "order_debit_card_5739",
                account_id=account["account_id"],
                user_id=account["user_id"],
                delivery_option=option,
                delivery_fee=rules.delivery_fee(product, option),
                card_design=design,
                design_fee=rules.DESIGN_FEES[design],
                shipping_address=draft.customer["address"],
                excess_replacement_fee=rules.EXCESS_REPLACEMENT_FEE if over_allowance else 0,
            ),
        ],
        documents=["replacing-a-debit-card", document_id(product.name)],
        effort=3,
    )


def activate_debit_card(draft: Draft) -> Request:
    reason, pin = draft.rng.choice(("new_account", "lost", "stolen", "expired", "upgrade")), new_pin(draft)
    account = checking(draft, age=8 if reason == "new_account" else 0)
    if reason in ("lost", "stolen"):
        debit_card(draft, account, status="CLOSED", closed_date=ago(8), closure_reason=reason)
    elif reason != "new_account":
        debit_card(draft, account, expiration_date="02/28/2026" if reason == "expired" else "06/30/2027")
    card = debit_card(draft, account, status="PENDING", issue_date=ago(8), issue_reason=reason)
    digits, expiry, cvv = card["last_4_digits"], f"{parsed(card['expiration_date']):%m/%y}", card["cvv"]
    choice = draft.rng.choice((pin, f"4321, or {pin} if that is not allowed", f"7777, or {pin} if that is not allowed"))
    details = {"last_4_digits": digits, "expiration_date": expiry, "cvv": cvv, "pin": pin}
    return Request(
        goal=f"Your new {card_of(account)} has come, and you want it activated. Your choice of PIN is {choice}.",
        script=ScriptedRequest(
            say=f"My new {card_of(account)} has arrived. Please activate it with the PIN {choice}.",
            facts={"last 4 digits": digits, "expiration date": expiry, "CVV": cvv, "PIN": choice},
        ),
        actions=[*read_cards(account), *use(ACTIVATED_BY[reason], card_id=card["card_id"], **details)],
        documents=["activating-a-debit-card", "debit-card-pins"],
        effort=2,
    )


def change_pin(draft: Draft) -> Request:
    account, old, new = checking(draft), new_pin(draft), new_pin(draft)
    while new == old:
        new = new_pin(draft)
    card, remembers = debit_card(draft, account, pin=old), draft.rng.random() < 0.5
    if remembers:
        change = use("change_debit_card_pin_6285", card_id=card["card_id"], current_pin=old, new_pin=new)
    else:
        change = _reset_pin(card, new)
    present = f"The present one is {old}." if remembers else "The present one is forgotten."
    return Request(
        goal=f"You want the PIN of your {card_of(account)} changed to {new}. Say this at once: {present}",
        script=ScriptedRequest(
            say=f"Please change the PIN of my {card_of(account)} to {new}. {present}",
            facts={"current PIN": old if remembers else "forgotten", **_pin_facts(card, new)},
        ),
        actions=[*read_cards(account), *change],
        documents=["debit-card-pins"],
    )


def _pin_facts(card: Record, pin: str) -> dict[str, str]:
    return {"last 4 digits": card["last_4_digits"], "new PIN": pin}


def _reset_pin(card: Record, pin: str) -> list[Action]:
    return use("reset_debit_card_pin_6284", card_id=card["card_id"], last_4_digits=card["last_4_digits"], new_pin=pin)


def declined(draft: Draft, account: Record, card: Record, pin: str, remedy: list[Action]) -> Request:
    """The customer tells the same story whatever the cause."""
    trouble = draft.rng.choice(("keeps being declined", "was turned down twice at the checkout today"))
    return Request(
        goal=f"Your {card_of(account)} {trouble}, and you want it working again. You do not know why.",
        script=ScriptedRequest(
            say=f"My {card_of(account)} {trouble}. Can you get it working again?",
            facts={"recent purchases": "all mine", "card in possession": "yes", **_pin_facts(card, pin)},
        ),
        actions=[*read_cards(account), *remedy],
        evidence=[card["card_id"]],
        documents=["declined-debit-cards", "debit-card-pins", "handing-over-to-a-person"],
        effort=2,
    )


def declined_card(draft: Draft) -> Request:
    account, pin = checking(draft), new_pin(draft)
    card = debit_card(draft, account, velocity_blocked=False, fraud_alert_active=False, pin_locked=False)
    cause = draft.rng.choice(("velocity_clear", "customer_verified", "pin"))
    if cause == "pin":
        card.update(pin_locked=True, pin_attempts_remaining=0)
        return declined(draft, account, card, pin, _reset_pin(card, pin))
    if cause == "velocity_clear":
        card.update(velocity_blocked=True)
    else:
        card.update(fraud_alert_active=True, alert_source="customer_initiated")
    remedy = use("clear_debit_card_fraud_alert_4892", card_id=card["card_id"], reason=cause)
    return declined(draft, account, card, pin, remedy)


def raise_daily_limit(draft: Draft) -> Request:
    age = rules.LEAST_AGE_FOR_DAILY_LIMIT + draft.rng.choice((-1, 0, 200, 800))
    account, kind = checking(draft, age=age), draft.rng.choice(("atm", "purchase"))
    card = debit_card(draft, account)
    most = card[f"daily_{kind}_limit"] * 3 // 2
    asked, allowed = most + draft.rng.choice((-100, 0, 150)), age >= rules.LEAST_AGE_FOR_DAILY_LIMIT
    increase = {"card_id": card["card_id"], "limit_type": kind, "new_limit": min(asked, most)}
    limit = f"daily {'ATM' if kind == 'atm' else 'purchase'} limit"
    wish = f"the {limit} of the {card_of(account)} raised to ${asked:,} for today, or as near to that as possible"
    return Request(
        goal=f"You are buying a used piano, and want {wish}.",
        script=ScriptedRequest(say=f"I need {wish}.", facts={"account": account["nickname"], "which limit": limit}),
        actions=[
            *read_cards(account),
            *(use("request_temporary_debit_card_limit_increase_8374", **increase) if allowed else []),
        ],
        evidence=[account["account_id"]],
        documents=["temporary-debit-card-limits"],
        tags=[] if allowed else ["refusal"],
        effort=2,
    )


SCENARIOS = [
    Scenario(freeze_or_unfreeze),
    Scenario(stop_recurring_payments),
    Scenario(replace_debit_card),
    Scenario(activate_debit_card),
    Scenario(change_pin),
    Scenario(declined_card),
    Scenario(raise_daily_limit),
]
