"""Scenarios about the fees of checking accounts, taken over all of the customer's accounts."""

from datetime import timedelta

from servers.banking.builtin.debit_cards import read_cards
from servers.banking.builtin.holdings import ago, cents, days_since, debit_card, post
from servers.banking.builtin.rules import MONTHS, NOW, YEAR, within
from servers.banking.builtin.statements import credit
from servers.banking.builtin.steps import use
from servers.banking.builtin.transfers import move
from servers.banking.hard import rules
from servers.banking.hard.case import Case, figures, read_transactions
from servers.banking.hard.catalog import NETWORKS
from servers.banking.money import balance, dollars
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.core.task import ScriptedRequest


def _atm_fee(draft: Draft, account: Record, age: int, network: str) -> float:
    fee = draft.rng.choice((2.25, 3.0, 3.5, 4.75, 5.0))
    post(draft, account, age, f"CASH FROM {network} ATM", -draft.rng.randrange(20, 120, 20), "atm_withdrawal")
    post(draft, account, age, f"{network} ATM FEE", -fee, "atm_fee")
    return fee


def claim_atm_fees(draft: Draft) -> Request:
    case, rng = Case(draft, ["Claims for ATM fees"]), draft.rng
    accounts = [case.checking() for _ in range(3)]
    actions = list(read_transactions(accounts))
    for account in accounts:
        debit_card(draft, account)
        _atm_fee(draft, account, days_since(MONTHS[-2]) + 1, rng.choice(NETWORKS))  # a day too old
        owed = {"fee_refund": 0.0, "rebate_credit": 0.0}
        for month in MONTHS[-2:]:
            caps = case.terms(account["level"], "ATM fee rebates", month)
            partner, due, paid = case.regional("partner ATM network", month)["network"], 0.0, 0.0
            for number, day in enumerate(sorted(rng.sample(range(28), rng.randint(4, 6)))):
                age, network = days_since(month) - day, rng.choice(NETWORKS)
                fee = _atm_fee(draft, account, age, network)
                if network == partner:
                    owed["fee_refund"] += fee
                    continue
                due += (rebate := min(fee, caps["each"], caps["monthly"] - due))
                if number and rebate and rng.random() < 0.4:
                    paid += post(draft, account, age, "ATM FEE REBATE", rebate, "rebate_credit")["amount"]
            owed["rebate_credit"] += due - paid
            case.working.append(
                f"In {month:%m/%Y} the partner was {partner}. {account['nickname']} was due {dollars(due)} in rebates "
                f"and was paid {dollars(paid)}."
            )
        actions += [step for kind, amount in owed.items() if amount for step in credit(account, amount, kind)]
    say = (
        f"I think I pay the most ATM fees on my {accounts[0]['nickname']} account, and I was told they all come back. "
        "Please go through all my checking accounts, as far back as you can, and credit what I'm owed for ATM fees."
    )
    return case.request(ScriptedRequest(say=say), actions, "misremembers")


def _overdraw(draft: Draft, account: Record, age: int, by: float, fee: int) -> None:
    bill = round(balance(account) + by, 2)
    post(draft, account, age, "CITY UTILITIES", -bill, "bill_payment")
    post(draft, account, age, f"OVERDRAFT FEE - OVERDRAWN BY {dollars(by)}", -fee, "overdraft_fee")
    post(draft, account, age - 1, "CASH DEPOSIT", round(bill + fee, 2), "branch_deposit")


def refund_overdraft_fees(draft: Draft) -> Request:
    case, rng = Case(draft, ["Overdraft fee refunds"]), draft.rng
    accounts = [case.checking(funds=cents(draft, 200, 500)) for _ in range(3)]
    case.savings(funds=cents(draft, 7000, 30_000))
    refunds = (rules.COURTESY_DAYS + rng.choice((1, 8)), rules.COURTESY_DAYS - rng.choice((0, 20)))
    for age, account in zip(refunds, rng.sample(accounts, 2), strict=True):
        fee = case.peek(account["level"], "overdraft fees", NOW - timedelta(days=age + 3))["fee"]
        _overdraw(draft, account, age + 3, cents(draft, 60, 200), fee)
        post(draft, account, age, "FEE REFUND - CUSTOMER SERVICE", fee, "fee_refund")
    period = case.regional("overdraft refund period")["days"]
    errors: list[tuple[int, int, str]] = []
    others: list[tuple[int, int, str]] = []
    for age in (period + 3, period, *sorted(rng.sample(range(3, period - 2, 3), 5), reverse=True)):
        account = rng.choice(accounts)
        look_up = case.terms if age <= period else case.peek
        terms = look_up(account["level"], "overdraft fees", NOW - timedelta(days=age))
        by = terms["cushion"] + rng.choice(
            (-cents(draft, 1, 8), 0, *(cents(draft, 1, most) for most in (5, 9, 30, 90)))
        )
        _overdraw(draft, account, age, by, terms["fee"])
        if age <= period:
            (errors if by <= terms["cushion"] else others).append((terms["fee"], age, account["account_id"]))
    left = case.level().courtesy_refunds - within(rules.COURTESY_DAYS, refunds)
    courtesies, actions = sorted(others, reverse=True)[:left], list(read_transactions(accounts))
    for why, fees in (("was charged in error", errors), ("is refunded as a courtesy", courtesies)):
        case.working += [f"The fee of {ago(age)} {why}." for _, age, _ in fees]
    for account in accounts:
        if total := sum(fee for fee, _, account_id in errors + courtesies if account_id == account["account_id"]):
            actions += credit(account, total, "fee_refund")
    say = "Please refund as many overdraft fees as you can, on all my accounts. I've never had one refunded before."
    return case.request(ScriptedRequest(say=say), actions, "misremembers")


def replace_stolen_wallet(draft: Draft) -> Request:
    case, rng = Case(draft, ["Replacing a debit card", "Transfers"]), draft.rng
    safe = case.checking(funds=cents(draft, 4000, 22_000))
    debit_card(draft, safe)
    robbed = [case.checking(funds=funds) for funds in rng.sample((cents(draft, 8, 24), 2400.5, 3100.25), 3)]
    waived, (first, budget), actions = case.level().waives, rng.sample((10, 14, 20, 24), 2), []
    surcharge = 0 if rules.SURCHARGE in waived else case.regional("courier surcharge")["surcharge"]
    for account in robbed:
        closures = rng.choice(((120,), (YEAR + 1, 120), (YEAR, 120), (YEAR + 1, 250, 120)))
        issued: Record = {}
        for age in closures:
            debit_card(draft, account, None, **issued, status="CLOSED", closed_date=ago(age), closure_reason="lost")
            issued = {"issue_date": ago(age), "issue_reason": "lost"}
        card = debit_card(draft, account, None, **issued, status=rng.choice(("ACTIVE", "ACTIVE", "FROZEN")))
        terms = case.terms(account["level"], "debit card fees")
        prices = {"RUSH": terms["RUSH"] + surcharge, "EXPEDITED": terms["EXPEDITED"] + surcharge, "STANDARD": 0}
        option = next(option for option, price in prices.items() if price <= budget)
        over = within(YEAR, closures) >= terms["allowance"] and rules.EXCESS_FEE not in waived
        excess = terms["excess"] if over else 0
        shortfall = round(rules.LEAST_AFTER_ORDER + prices[option] + excess - balance(account), 2)
        case.working.append(f"{account['nickname']} would pay {figures(prices)}, and an excess fee of ${excess}.")
        actions += [
            *read_cards(account),
            *(use("unfreeze_debit_card_3893", card_id=card["card_id"]) if card["status"] == "FROZEN" else []),
            *use("close_debit_card_4721", card_id=card["card_id"], reason="stolen"),
            *(move(safe, account["account_id"], shortfall) if shortfall > 0 else []),
            *use(
                "order_debit_card_5739",
                account_id=account["account_id"],
                user_id=account["user_id"],
                delivery_option=option,
                delivery_fee=prices[option],
                card_design="CLASSIC" if terms["design"] else "PREMIUM",
                design_fee=0,
                shipping_address=draft.customer["address"],
                excess_replacement_fee=excess,
            ),
        ]
    script = ScriptedRequest(
        say=f"My wallet was stolen with all my debit cards in it, except the one for {safe['nickname']}. Please "
        f"cancel and replace them. For each, I want the fastest delivery that fits a delivery budget of ${first}, "
        "and the premium design if it's free, or else the classic. Other fees are fine. If an account is short of "
        f"money for this, move just what it needs from {safe['nickname']}.",
        facts={"reason": "stolen", "shipping address": "the one on record", "source account": safe["nickname"]},
        second_thought=f"Wait, make the delivery budget ${budget} a card instead. The rest stays as I said.",
    )
    return case.request(script, actions, "order_matters")


SCENARIOS = [Scenario(claim_atm_fees), Scenario(refund_overdraft_fees), Scenario(replace_stolen_wallet)]
