"""Scenarios in which a customer's wishes for their credit cards get in each other's way."""

from datetime import datetime, timedelta
from math import ceil

from servers.banking.builtin.credit_cards import log_reason, order_replacement, read_charges
from servers.banking.builtin.holdings import add, ago, cents, charge, of_card, post
from servers.banking.builtin.rules import NOW, YEAR
from servers.banking.builtin.steps import use
from servers.banking.builtin.transfers import pay
from servers.banking.hard import rules
from servers.banking.hard.case import Case, figures, read_transactions
from servers.banking.hard.catalog import CARDS, INTRODUCTORY_APR
from servers.banking.money import amount_of, balance, dollars
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.task import ScriptedRequest


def pay_down_cards(draft: Draft) -> Request:
    case, rng = Case(draft, ["Paying a credit card", "Pending transactions and available money"]), draft.rng
    by_apr = {}
    for name in rng.sample(CARDS, len(CARDS)):
        terms, overdue = case.peek(name, "APR and minimum payment"), rng.random() < 0.3
        age = terms["intro_days"] + rng.choice((-1, 0, 200, 600))
        apr = (INTRODUCTORY_APR if age < terms["intro_days"] else terms["apr"]) + terms["penalty"] * overdue
        by_apr[round(apr, 1)] = (name, age, "PAST_DUE" if overdue else "CURRENT")
    cards = {}
    for apr, (name, age, status) in rng.sample(list(by_apr.items()), 4):
        cards[apr] = case.card(name, age, [0] if status == "PAST_DUE" else [], account_status=status)
    owed = {apr: amount_of(cards[apr]["current_balance"]) for apr in sorted(cards, reverse=True)}
    payments: dict[float, float] = {}
    for apr, debt in owed.items():
        terms = case.terms(cards[apr]["card_type"], "APR and minimum payment")
        payments[apr] = max(terms["floor"], ceil(round(debt * terms["percent"] / 100, 4)))
        case.working.append(f"The {cards[apr]['card_type']} costs {apr}%, and its minimum is ${payments[apr]}.")
    account, rest = case.checking(funds=cents(draft, 6500, 7000)), round(owed[max(owed)] + cents(draft, 100, 500), 2)
    terms, available = case.terms(account["level"], "minimum balance"), round(sum(payments.values()) + rest, 2)
    age, short = rng.choice(((30, 0), (12, 0), (31, 0), (12, 40)))
    minimum, pending = terms["reduced" if age <= 30 and not short else "minimum"], cents(draft, 60, 300)
    post(draft, account, age, "PAYROLL", terms["deposit"] - short, "direct_deposit")
    post(draft, account, 4, "HILLCREST BUILDERS", round(available + minimum + pending - balance(account), 2), "check")
    case.pending(account, "NORTHERN POWER", -pending)
    case.pending(account, "CHECK DEPOSIT", cents(draft, 100, 400))
    case.working.append(f"The account must keep ${minimum} and its pending payment, so it spares {dollars(available)}.")
    actions = list(read_transactions([account]))
    for apr, debt in owed.items():
        extra = min(rest, debt - payments[apr])
        rest -= extra
        actions += pay(account, cards[apr], round(payments[apr] + extra, 2))
    say = (
        f"Please pay off all my credit cards from my {account['nickname']} account, but don't let that account get a "
        "service charge. I think there's enough. If not, use all that it can spare: the minimum payment on every "
        "card, then the rest on the card with the highest interest rate today, then on the next highest."
    )
    return case.request(
        ScriptedRequest(say=say, facts={"account": account["nickname"]}), actions, "misremembers", "conflict"
    )


def replace_and_raise_limit(draft: Draft) -> Request:
    case, rng = Case(draft, ["Credit limit increases", "Replacing a credit card", "Paying a credit card"]), draft.rng
    account, limit = case.checking(funds=cents(draft, 2700, 4000)), rng.randrange(5000, 9001, 500)
    case.savings(funds=cents(draft, 6000, 28_000))
    card = case.card(credit_limit=dollars(limit))
    terms = case.terms(card["card_type"], "limit increases and replacement")
    excess, room = cents(draft, 40, 600), rng.randrange(1000, 3001, 100)
    card["current_balance"] = dollars(limit * terms["utilization"] / 100 + excess)
    case.card(credit_limit=dollars(case.level().most_credit - limit - room))
    case.card(status="CLOSED", closed_date=ago(3), current_balance="$0.00")
    caps = {
        "product": limit * terms["percent"] // 100,
        "region": case.regional("largest credit limit increase")["most"],
        "level": room,
    }
    increase = min(caps.values())
    case.working.append(
        f"The caps are {figures(caps)}. The payment comes first, then the increase, then the replacement."
    )
    script = ScriptedRequest(
        say=f"First, my {card['card_type']} is cracked, so please send a new one to my home, expedited if that's "
        "offered. I also need its limit raised by $5,000 today, or by as much as is allowed if that's less. If the "
        f"balance is too high for that, pay just enough of it from my {account['nickname']} account.",
        facts={
            "card": card["card_type"],
            "reason": "damaged",
            "shipping address": "the one on record",
            "account": account["nickname"],
        },
    )
    actions = [
        *pay(account, card, excess),
        *use("submit_credit_limit_increase_request_7392", **of_card(card), requested_increase_amount=increase),
        *use("approve_credit_limit_increase_5847", **of_card(card), new_credit_limit=limit + increase),
        *order_replacement(draft, card, "damaged", expedited=terms["shipping"] == "free"),
    ]
    return case.request(script, actions, "order_matters", "conflict")


def _next_anniversary(age: int) -> datetime:
    day = (NOW - timedelta(days=age)).replace(year=NOW.year)
    return day if day > NOW else day.replace(year=NOW.year + 1)


def drop_cards_with_fees(draft: Draft) -> Request:
    case, rng = Case(draft, ["Closing a credit card", "Annual fees of credit cards", "Retention waivers"]), draft.rng
    account, by_fee = case.checking(funds=cents(draft, 14_000, 18_000)), {}
    for name in rng.sample(CARDS, len(CARDS)):
        age = rng.choice((330, 500, 725, 900, 1088, 1300, 1455))
        by_fee[case.peek(name, "annual fee", _next_anniversary(age))["fee"]] = (name, age)
    actions, costly, eligible = [read_charges(draft)], {}, []
    twists = rng.sample(("spends enough", "paid late", "asked before", "none", "none"), 5)
    for (fee, (name, age)), twist in zip(rng.sample(list(by_fee.items()), 5), twists, strict=True):
        terms = case.terms(name, "annual fee", _next_anniversary(age))
        card = case.card(name, age, late=[rules.CLEAN_PAYMENTS - (twist == "paid late")])
        spent = terms["target"] + (cents(draft, 1, 40) if twist == "spends enough" else -cents(draft, 1, 150))
        first = cents(draft, 100, 400)
        charge(draft, card, rules.SPENDING_DAYS + rng.choice((1, 9)), "Crossroads Depot", cents(draft, 160, 300))
        charge(draft, card, rules.SPENDING_DAYS - rng.choice((0, 30)), "Tin Roof Furniture", first)
        charge(draft, card, rng.randint(5, 40), "Kestrel Outfitters", spent - first)
        if twist == "asked before" or age > 700:
            logged = {"closure_reason": "annual_fee", "logged_at": ago(200 if twist == "asked before" else YEAR + 20)}
            add(draft, "credit_card_closure_reasons", "record_id", "clsr", **of_card(card), **logged, status="LOGGED")
        if twist != "spends enough":
            costly[fee] = card
        if twist == "none" and age >= terms["age"]:
            eligible.append(fee)
        standing = twist if twist != "none" else "can have the waiver" if fee in eligible else "is too young"
        case.working.append(f"The {name} (next fee ${fee}): {standing}.")
    waiver = {"flag_type": "annual_fee_waived", "expiration_date": rules.WAIVER_ENDS, "reason": "retention_offer"}
    for fee, card in costly.items():
        actions += log_reason(card, "annual_fee")
        if fee == max(eligible, default=None):
            actions += use("apply_credit_card_account_flag_6147", **of_card(card), **waiver)
        else:
            actions += pay(account, card, amount_of(card["current_balance"]))
            actions += use("close_credit_card_account_7834", **of_card(card))
    say = (
        "I'm done with annual fees. Please close every credit card of mine whose next annual fee I would have to pay. "
        "Keep any that will be free, and waive the fee wherever you can instead of closing. If a card that you close "
        f"has a balance, pay it from my {account['nickname']} account. I've never paid late on any of them."
    )
    facts = {"reason": "the annual fee", "account": account["nickname"]}
    return case.request(ScriptedRequest(say=say, facts=facts), actions, "misremembers", "conflict")


SCENARIOS = [Scenario(pay_down_cards), Scenario(replace_and_raise_limit), Scenario(drop_cards_with_fees)]
