"""Scenarios that turn on a savings rate, which depends on everything else that the customer holds."""

from itertools import product as pairs

from servers.banking.builtin.debit_cards import read_cards
from servers.banking.builtin.holdings import ago, cents, days_since, debit_card, post
from servers.banking.builtin.rules import MONTHS, NOW, monthly_interest
from servers.banking.builtin.statements import credit, read_statement
from servers.banking.builtin.steps import use
from servers.banking.builtin.transfers import move
from servers.banking.hard.case import Case, figures, read_transactions
from servers.banking.hard.catalog import CHECKING, SAVINGS, TIERS
from servers.banking.ids import digest
from servers.banking.money import balance
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.task import ScriptedRequest


def check_all_interest(draft: Draft) -> Request:
    case, rng = Case(draft, ["Interest corrections"]), draft.rng
    month, month_name = rng.choice(((MONTHS[-2], "December 2025"), (MONTHS[-1], "January 2026")))
    case.checking()
    case.checking(age=days_since(month) - rng.choice((0, 1, 9)))
    case.card()
    second_card = case.card()
    if rng.random() < 0.5:
        second_card.update(status="CLOSED", closed_date=ago(200), current_balance="$0.00")
    accounts, actions = [case.savings() for _ in range(3)], []
    errors = rng.sample((-rng.choice((0.1, 0.25, 0.4)), rng.choice((0, -0.15, -0.3)), rng.choice((0, 0.2))), 3)
    for account, error in zip(accounts, errors, strict=True):
        actions += read_statement(account, month)
        for start, following in zip(MONTHS, (*MONTHS[1:], NOW.replace(day=1)), strict=True):
            due = (case if start == month else Case(draft)).apy(account["level"], start)
            paid, opening = round(due + error, 2) if start == month else due, balance(account)
            interest = monthly_interest(opening, paid)
            post(draft, account, days_since(following) + 1, f"INTEREST AT {paid:.2f}% APY", interest, "interest")
            if start == month:
                case.working.append(f"{account['nickname']} was due {due:.2f}% and was paid {paid:.2f}%.")
            if (missing := round(monthly_interest(opening, due) - interest, 2)) > 0:
                holder = {"account_id": account["account_id"], "user_id": account["user_id"]}
                report = {"expected_apy": due, "actual_apy": paid, "amount_difference": missing}
                actions += credit(account, missing, "interest_correction")
                actions += use("submit_interest_discrepancy_report_7294", **holder, **report)
    say = (
        f"I think my {accounts[errors.index(max(errors))]['nickname']} account got too little interest for "
        f"{month_name}. Please check that month on all my savings accounts, and put right whatever was underpaid."
    )
    return case.request(ScriptedRequest(say=say, facts={"month": f"{month:%m/%Y}"}), actions, "misremembers")


def open_best_savings(draft: Draft) -> Request:
    case, rng = Case(draft, ["Opening a savings account", "Transfers"]), draft.rng
    source, user_id = case.checking(funds=cents(draft, 11_000, 16_000)), draft.customer["user_id"]
    case.checking()
    case.card()
    offered = [f"{family} {tier} Savings" for family in case.regional("savings offer")["families"] for tier in TIERS]
    rates = {name: case.apy(name) for name in offered}

    def best(deposit: int, withdrawals: int) -> list[str]:
        fitting = [
            name
            for name in offered
            if case.peek(name, "interest rate")["minimum"] <= deposit
            and case.peek(name, "withdrawal limits")["free"] >= withdrawals
        ]
        return [name for name in fitting if rates[name] == max(map(rates.__getitem__, fitting))]

    wishes = [wish for wish in pairs((2400, 2500, 3900, 4000, 5500, 6000), (3, 4, 5)) if len(best(*wish)) == 1]
    deposit, withdrawals = rng.choice(wishes)
    first = rng.choice([other for other in (1500, 3000, 7000) if best(other, withdrawals)])
    [name] = best(deposit, withdrawals)
    for rival in offered:
        if rates[rival] >= rates[name] and case.terms(rival, "interest rate")["minimum"] <= deposit:
            case.terms(rival, "withdrawal limits")
    case.working.append(f"The rates on offer are {figures(rates)}. {name} is the best that meets both conditions.")
    script = ScriptedRequest(
        say=f"Please open the savings account that would pay me the highest rate today, with ${first:,} from my "
        f"{source['nickname']} account. It must allow at least {withdrawals} free withdrawals a month. A friend says "
        f"that {rng.choice([other for other in SAVINGS if other != name])} is the best. If not, take the one that is.",
        facts={"source account": source["nickname"], "free withdrawals": f"at least {withdrawals} a month"},
        second_thought=f"Wait, I want to put in exactly ${deposit:,} instead. Pick the best account for that sum.",
    )
    actions = [
        *use("open_bank_account_4821", user_id=user_id, account_type="savings", account_class=name),
        *move(source, digest("account", user_id, "savings", name, length=16), deposit),
    ]
    return case.request(script, actions, "misremembers")


def gather_from_savings(draft: Draft) -> Request:
    case, rng = Case(draft, ["Transfers"]), draft.rng
    destination = case.checking(funds=cents(draft, 2100, 3000))
    case.card()
    one_for_each_rate = {Case(draft).apy(name): name for name in rng.sample(SAVINGS, len(SAVINGS))}
    products = sorted(rng.sample(list(one_for_each_rate.values()), 4), key=case.apy)
    used_up, accounts, spare = rng.choice(products[:2]), {}, {}
    for name in rng.sample(products, 4):
        minimum, limits = case.terms(name, "interest rate")["minimum"], case.terms(name, "withdrawal limits")
        accounts[name] = account = case.savings(name, minimum + cents(draft, 1300, 4500))
        this_month = rng.sample(range(1, NOW.day), limits["free"] - (name != used_up))
        for age in (NOW.day, *this_month):
            post(draft, account, age, "WITHDRAWAL AT BRANCH", -rng.randrange(20, 100, 10), "withdrawal")
        spare[name] = 0 if name == used_up else round(min(balance(account) - minimum, limits["daily"]), 2)
    target = int(balance(destination) + sum(spare.values()) - spare[products[-1]] * rng.uniform(0.3, 0.7)) // 50 * 50
    actions, needed = list(read_transactions(list(accounts.values()))), round(target - balance(destination), 2)
    for name in products:
        case.working.append(f"{accounts[name]['nickname']} earns {case.apy(name):.2f}% and can spare ${spare[name]}.")
        if amount := min(needed, spare[name]):
            actions += move(accounts[name], destination["account_id"], amount)
            needed = round(needed - amount, 2)
    script = ScriptedRequest(
        say=f"I need my {destination['nickname']} account to hold exactly ${target - 400:,} today, topped up from my "
        "savings accounts. Take all you can from the one that earns me the lowest rate, then from the next lowest, "
        "and so on, but without any fee or service charge. "
        f"I believe {accounts[rng.choice(products[1:])]['nickname']} earns the least.",
        facts={"destination account": destination["nickname"]},
        second_thought=f"Wait, I forgot a bill. It has to hold exactly ${target:,}, on the same conditions.",
    )
    return case.request(script, actions, "misremembers")


def close_spare_accounts(draft: Draft) -> Request:
    case, rng = Case(draft, ["Closing a bank account", "How a savings rate is made up", "Transfers"]), draft.rng
    nest = case.savings()
    shuffled = rng.sample(CHECKING, len(CHECKING))
    one_for_each_bonus = {case.peek(name, "savings bonus")["bonus"]: name for name in shuffled}
    main, *others = rng.sample(list(one_for_each_bonus.values()), 5)
    kept = case.checking(main)
    least_ages = [case.terms(name, "closing terms")["age"] for name in others]
    margins = rng.sample((rng.choice((-1, -12)), 0, 25, 400), 4)
    spares = [
        case.checking(name, cents(draft, 600, 2500), age + margin)
        for name, age, margin in zip(others, least_ages, margins, strict=True)
    ]
    busy, actions = rng.choice(spares), list(read_transactions(spares))
    top = max([kept, *spares], key=lambda account: case.bonus(account, nest["level"]))
    for account, margin in zip(spares, margins, strict=True):
        card, account_id = debit_card(draft, account, status=rng.choice(("ACTIVE", "FROZEN"))), account["account_id"]
        post(draft, account, rng.randint(3, 30), "RIVERSIDE WATER", -cents(draft, 8, 95), "bill_payment")
        if account is busy:
            case.pending(account, "LAKESIDE INN", -cents(draft, 90, 300))
        obstacles = {
            "is too young": margin < 0,
            "has a pending transaction": account is busy,
            "earns the highest savings bonus": account is top and case.bonus(top, nest["level"]) > 0,
        }
        if found := [obstacle for obstacle, holds in obstacles.items() if holds]:
            case.working.append(f"{account['nickname']} stays, because it {' and '.join(found)}.")
            continue
        actions += [
            *read_cards(account),
            *(use("unfreeze_debit_card_3893", card_id=card["card_id"]) if card["status"] == "FROZEN" else []),
            *use("close_debit_card_4721", card_id=card["card_id"], reason="account_closing"),
            *move(account, kept["account_id"], balance(account)),
            *use("close_bank_account_7392", account_id=account_id),
        ]
    say = (
        f"Please close all my checking accounts except {kept['nickname']}, and move their money there. But the rate "
        f"that my {nest['nickname']} account earns today must not drop, so keep any account that it needs. If one "
        "has to stay open, don't touch it or its money, and close the others. I've had them all for years."
    )
    facts = {"destination account": kept["nickname"], "reason": "I have too many accounts"}
    return case.request(ScriptedRequest(say=say, facts=facts), actions, "misremembers", "conflict")


SCENARIOS = [
    Scenario(check_all_interest),
    Scenario(open_best_savings),
    Scenario(gather_from_savings),
    Scenario(close_spare_accounts),
]
