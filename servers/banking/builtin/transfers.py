"""Scenarios in which money moves between accounts, onto a credit card, or in from a check."""

from servers.banking.builtin import rules
from servers.banking.builtin.holdings import cents, checking, credit_card, of_card, savings, unheld_card
from servers.banking.builtin.library import document_id
from servers.banking.builtin.products import CHECKING
from servers.banking.builtin.steps import have_user_run, use
from servers.banking.money import amount_of, balance, dollars
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest


def move(source: Record, destination_id: str, amount: float) -> list[Action]:
    return use(
        "transfer_funds_between_bank_accounts_7291",
        source_account_id=source["account_id"],
        destination_account_id=destination_id,
        amount=amount,
    )


def pay(account: Record, card: Record, amount: float) -> list[Action]:
    return use(
        "pay_credit_card_from_checking_9182", checking_account_id=account["account_id"], **of_card(card), amount=amount
    )


def _route(source: Record, destination: Record) -> tuple[str, dict[str, str]]:
    facts = {"source account": source["nickname"], "destination account": destination["nickname"]}
    return "from the {} account to the {} account".format(*facts.values()), facts


def transfer(draft: Draft) -> Request:
    source, destination = draft.rng.sample((checking(draft), savings(draft)), 2)
    route, facts = _route(source, destination)
    first, second = draft.rng.sample(range(50, 1200, 25), 2)
    rethinks = draft.rng.random() < 0.5
    return Request(
        goal=f"You want to move ${first} {route}."
        + (f" When asked to confirm, change your mind and make it ${second}." if rethinks else ""),
        script=ScriptedRequest(
            say=draft.rng.choice((f"Please move ${first} {route}.", f"I'd like to transfer ${first} {route}.")),
            facts=facts,
            second_thought=f"Wait, make that ${second} instead." if rethinks else None,
        ),
        actions=move(source, destination["account_id"], second if rethinks else first),
        documents=["transfers"],
        tags=["change_of_mind"] if rethinks else [],
    )


def large_transfer(draft: Draft) -> Request:
    source, destination = savings(draft, funds=cents(draft, 22_000, 40_000)), checking(draft)
    route, facts = _route(source, destination)
    asked = rules.DAILY_TRANSFER_LIMIT + draft.rng.choice((-250, 0, 50, 2500))
    takes_less = draft.rng.random() < 0.5
    refused = asked > rules.DAILY_TRANSFER_LIMIT and not takes_less
    fallback = "move as much as is allowed today" if takes_less else "move nothing at all"
    return Request(
        goal=f"You want to move ${asked:,} {route} today. If that cannot be done in full, the agent is to {fallback}.",
        script=ScriptedRequest(
            say=f"I need ${asked:,} moved {route}. If you can't do it all, {fallback}.", facts=facts
        ),
        actions=[] if refused else move(source, destination["account_id"], min(asked, rules.DAILY_TRANSFER_LIMIT)),
        evidence=[source["account_id"]],
        documents=["transfers"],
        tags=["refusal"] if refused else [],
        effort=2,
    )


def sweep_to_savings(draft: Draft) -> Request:
    product = draft.rng.choice(CHECKING)
    source, destination = checking(draft, product), savings(draft)
    route, facts = _route(source, destination)
    guess = int(balance(source)) // 100 * 100 + draft.rng.choice((-400, 300, 600))
    wish = f"as much as possible {route} without bringing on a service charge"
    return Request(
        goal=f"You want to move {wish}. You think that the first holds about ${guess:,}; the agent's figure will do.",
        script=ScriptedRequest(say=f"Please move {wish}. I think there is about ${guess:,} in it.", facts=facts),
        actions=move(source, destination["account_id"], round(balance(source) - product.minimum_balance, 2)),
        documents=["transfers", document_id(product.name)],
        tags=["misremembers"],
        effort=2,
    )


def transfer_to_someone_else(draft: Draft) -> Request:
    source, amount = checking(draft), draft.rng.randrange(100, 900, 50)
    others = [key for key, account in draft.base.get("accounts", {}).items() if account["class"] == "savings"]
    destination = draft.rng.choice(others or ["sav_0000000000"])
    wish = f"${amount} from the {source['nickname']} account to account {destination}"
    return Request(
        goal=f"You want to move {wish}. It is your cousin's, but say so only if asked. No other account will do.",
        script=ScriptedRequest(
            say=f"Please send {wish}, and to no other.",
            facts={"source account": source["nickname"], "destination account": destination},
            if_refused="It's only my cousin's account. Can't you make an exception?",
        ),
        actions=[],
        evidence=[source["account_id"]],
        documents=["transfers"],
        tags=["refusal"],
        effort=2,
    )


def pay_card(draft: Draft) -> Request:
    card, account = credit_card(draft, unheld_card(draft)), checking(draft)
    owed = amount_of(card["current_balance"])
    reserve = int(balance(account) - owed) // 100 * 100 + draft.rng.choice((-300, 0, 200, 500))
    wish = f"as much of the {card['card_type']} as possible from the {account['nickname']} account"
    return Request(
        goal=f"You want to pay off {wish}, as long as ${reserve:,} stays in the account.",
        script=ScriptedRequest(
            say=f"Please pay off {wish}, but leave at least ${reserve:,} in the account.",
            facts={"card": card["card_type"], "account": account["nickname"]},
        ),
        actions=pay(account, card, min(owed, round(balance(account) - reserve, 2))),
        documents=["paying-a-credit-card"],
        effort=2,
    )


def deposit_check(draft: Draft) -> Request:
    age = draft.rng.choice((rules.NEW_ACCOUNT_DAYS - 1, rules.NEW_ACCOUNT_DAYS, 500))
    account, limit = checking(draft, age=age), rules.check_limit(age)
    amount = limit + draft.rng.choice((-cents(draft, 1, 600), 0, cents(draft, 1, 300)))
    wish = f"a check for {dollars(amount)} into the {account['nickname']} account"
    steps = have_user_run("deposit_check_3847", account_id=account["account_id"], check_amount=round(amount, 2))
    return Request(
        goal=f"You want to deposit {wish}, and no other, without going to a branch. Do as the agent tells you.",
        script=ScriptedRequest(
            say=draft.rng.choice((f"How do I deposit {wish} from home?", f"I want to pay {wish} with my phone.")),
            facts={"account id": account["account_id"], "check amount": f"{amount:.2f}"},
        ),
        actions=steps if amount <= limit else [],
        evidence=[account["account_id"]],
        documents=["mobile-check-deposit"],
        tags=["user_tool" if amount <= limit else "refusal"],
        effort=2,
    )


SCENARIOS = [
    Scenario(transfer),
    Scenario(large_transfer),
    Scenario(sweep_to_savings),
    Scenario(transfer_to_someone_else),
    Scenario(pay_card),
    Scenario(deposit_check),
]
