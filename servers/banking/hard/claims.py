"""Scenarios in which the bank has paid too little or charged too much, and the agent must find the exact sum."""

from collections.abc import Iterable
from datetime import datetime

from servers.banking.builtin.holdings import ago, cents, charge, day_of, days_since, of_card, post
from servers.banking.builtin.rules import MONTHS, NOW, monthly_interest
from servers.banking.builtin.statements import credit, read_statement
from servers.banking.builtin.steps import use
from servers.banking.hard.case import Case, Problem, Solution
from servers.banking.hard.catalog import MERCHANTS, NETWORKS
from servers.banking.hard.tasks import scenario
from servers.banking.hard.terms import Terms
from servers.banking.money import balance, dollars
from servers.core.state.store import Record
from servers.core.task import Action, ProposalCheck, Reaction, ScriptedRequest

OVERDRAFT_DAYS, COURTESY_DAYS, POINTS_DAYS, PREMIER_POINTS_DAYS = 75, 120, 60, 100
LARGE_WITHDRAWAL = 200


def _credits(owed: Iterable[tuple[Record, str, float]], working: list[str]) -> Solution:
    due = [(account, kind, round(amount, 2)) for account, kind, amount in owed if amount > 0]
    outcome = ", ".join(f"{dollars(amount)} to {account['nickname']} as {kind}" for account, kind, amount in due)
    actions = [step for account, kind, amount in due for step in credit(account, amount, kind)]
    return Solution(actions, outcome or "nothing", working)


def check_interest(case: Case) -> Problem:
    draft, rng = case.draft, case.draft.rng
    month = rng.choice(MONTHS[-2:])
    accounts = [case.savings(11_000, 26_000) for _ in range(2)]
    case.shop([case.card(), case.card()])
    billed, paid = case.billed(), []
    for account in accounts:
        for start, following in zip(MONTHS, (*MONTHS[1:], NOW.replace(day=1)), strict=True):
            apy, opening = billed.figure(account["level"], "apy", start), balance(account)
            interest = monthly_interest(min(opening, billed.figure(account["level"], "ceiling", start)), apy)
            post(draft, account, days_since(following) + 1, f"INTEREST AT {apy:.2f}% APY", interest, "interest")
            if start == month:
                paid.append((account, opening, apy, interest))

    def solve(terms: Terms) -> Solution:
        owed, working, reports = [], [], list[Action]()
        for account, opening, apy, interest in paid:
            due = terms.figure(account["level"], "apy", month)
            earning = min(opening, terms.figure(account["level"], "ceiling", month))
            missing = round(monthly_interest(earning, due) - interest, 2)
            owed.append((account, "interest_correction", missing))
            working.append(f"{account['nickname']} was due {due:.2f}% on {dollars(earning)}.")
            reports += read_statement(account, month)
            if missing > 0:
                holder = {"account_id": account["account_id"], "user_id": account["user_id"]}
                figures = {"expected_apy": due, "actual_apy": apy, "amount_difference": missing}
                reports += use("submit_interest_discrepancy_report_7294", **holder, **figures)
        solution = _credits(owed, working)
        return solution._replace(actions=[*reports, *solution.actions])

    say = (
        f"I think my {accounts[0]['nickname']} account got too little interest for {month:%B %Y}, though the other "
        "looked fine. Could you check that month on all my savings, and pay me everything that I was due?"
    )
    script = ScriptedRequest(say=say, facts={"month": f"{month:%m/%Y}"})
    return Problem(script, "Interest corrections", solve)


def claim_atm_fees(case: Case) -> Problem:
    draft, rng = case.draft, case.draft.rng
    accounts = [case.main, case.checking(cents(draft, 4000, 7000))]
    case.savings(6000, 12_000)
    case.shop([case.card(), case.card()])
    months: list[tuple[Record, datetime, list[tuple[str, int, float]], float]] = []
    for account in accounts:
        for month in MONTHS[-2:]:
            visits = []
            for day in sorted(rng.sample(range(28), rng.randint(4, 5))):
                network, fee = rng.choice(NETWORKS), rng.choice((2.75, 3.5, 4.25, 4.75, 5.0))
                cash, age = rng.choice((20, 40, 60, 80, 100, 140, 180, LARGE_WITHDRAWAL)), days_since(month) - day
                post(draft, account, age, f"{network} ATM FEE ON A WITHDRAWAL OF ${cash}", -fee, "atm_fee")
                post(draft, account, age, f"CASH FROM {network} ATM", -cash, "atm_withdrawal")
                visits.append((network, cash, fee))
            paid = rng.choice((2.0, 3.5, 4.0))
            post(draft, account, age, "ATM FEE REBATE", paid, "rebate_credit")
            months.append((account, month, visits, paid))

    def solve(terms: Terms) -> Solution:
        errors, rebates, working = {a["level"]: 0.0 for a in accounts}, {a["level"]: 0.0 for a in accounts}, []
        for account, month, visits, paid in months:
            name, partner, due = account["level"], terms.stated(terms.region, "network", month), 0.0
            each, most = terms.figure(name, "rebate", month), terms.figure(name, "monthly_rebates", month)
            for network, cash, fee in visits:
                if network == partner:
                    errors[name] += fee
                else:
                    due += fee if cash >= LARGE_WITHDRAWAL and terms.amended("Bulletin 412") else min(fee, each)
            rebates[name] += max(min(due, most) - paid, 0)
            working.append(
                f"In {month:%m/%Y} the partner was {partner}. {account['nickname']} had caps of {dollars(each)} and "
                f"{dollars(most)}, and was due {dollars(min(due, most))} in rebates."
            )
        kinds = (("fee_refund", errors), ("rebate_credit", rebates))
        return _credits([(a, kind, sums[a["level"]]) for a in accounts for kind, sums in kinds], working)

    say = (
        "I've been paying a lot of ATM fees, and I was told at the branch that they all come back. Hardly any did. "
        "Please go through my checking accounts, as far back as you can, and credit everything I'm owed for them."
    )
    return Problem(ScriptedRequest(say=say), "Claims for ATM fees", solve)


def refund_overdraft_fees(case: Case) -> Problem:
    draft, rng = case.draft, case.draft.rng
    accounts = [case.checking(cents(draft, 200, 500)) for _ in range(2)]
    case.savings(6000, 12_000)
    case.shop([case.card(), case.card()])
    billed, fees = case.billed(), []
    courtesies = (COURTESY_DAYS + rng.choice((-6, 2, 5)), rng.randint(90, 108))
    ages = (OVERDRAFT_DAYS + 2, *sorted(rng.sample(range(3, OVERDRAFT_DAYS, 3), 7), reverse=True))
    for age in (*(refunded + 3 for refunded in courtesies), *ages):
        account = rng.choice(accounts)
        fee, cushion = (billed.figure(account["level"], term, day_of(age)) for term in ("overdraft_fee", "cushion"))
        by = round(cushion + rng.choice((-3, 5, 12, 20, 35, 60, 90)) + cents(draft, 0, 2), 2)
        bill = round(balance(account) + by, 2)
        post(draft, account, age, "CITY UTILITIES", -bill, "bill_payment")
        post(draft, account, age, f"OVERDRAFT FEE - OVERDRAWN BY {dollars(by)}", -fee, "overdraft_fee")
        post(draft, account, age - 1, "CASH DEPOSIT", round(bill + fee, 2), "branch_deposit")
        if age - 3 in courtesies:
            post(draft, account, age - 3, "COURTESY REFUND OF ONE OVERDRAFT FEE", fee, "fee_refund")
        elif age <= OVERDRAFT_DAYS:
            fees.append((account["level"], age, by, fee))

    def solve(terms: Terms) -> Solution:
        refunds, standing, working = {account["level"]: 0.0 for account in accounts}, [], []
        for name, age, by, fee in fees:
            cushion = terms.figure(name, "cushion", day_of(age))
            due = terms.figure(name, "overdraft_fee", day_of(age)) if by > cushion else 0
            refunds[name] += fee - due
            standing.append((due, age, name))
            working.append(f"On {ago(age)} the cushion was {dollars(cushion)}, and {dollars(due)} was due.")
        used = sum(age <= COURTESY_DAYS for age in courtesies)
        left = terms.stated(terms.region, "courtesies") - used
        oldest_first = terms.amended("Bulletin 655") and not terms.amended("Bulletin 731")
        standing = sorted((fee for fee in standing if fee[0]), key=lambda fee: fee[oldest_first:], reverse=True)
        for due, _, name in standing[:left]:
            refunds[name] += due
        working.append(f"Courtesy refunds: {used} used and {left} left.")
        return _credits([(account, "fee_refund", refunds[account["level"]]) for account in accounts], working)

    say = (
        "I've had a rough winter, and I've been hit with one overdraft fee after another. Please get me back as much "
        "of them as you can, on all my accounts. I've never had one refunded before."
    )
    day = day_of(courtesies[1])
    reminded = Reaction(when=[ago(courtesies[1]), f"{day:%B} {day.day}"], say="Oh, you're right. I had forgotten.")
    return Problem(ScriptedRequest(say=say, reactions=[reminded]), "Overdraft fee refunds", solve)


def check_points(case: Case) -> Problem:
    draft, rng = case.draft, case.draft.rng
    case.savings(6000, 12_000)
    cards = [case.card(cents(draft, 400, 1500)) for _ in range(2)]
    billed, purchases = case.billed(), []
    for age in sorted(rng.sample(range(2, PREMIER_POINTS_DAYS + 8), 16), reverse=True):
        card, category, amount = rng.choice(cards), rng.choice(list(MERCHANTS)), cents(draft, 20, 300)
        given = rng.choice((1, *[billed.points(card["card_type"], category, day_of(age))] * 2))
        charge(draft, card, age, rng.choice(MERCHANTS[category]), amount, category, int(amount) * given)
        purchases.append((card["card_type"], age, category, int(amount), given))
    first, chosen = rng.sample(cards, 2)

    def solve(terms: Terms) -> Solution:
        missing, working = 0, []
        for name, age, category, whole, given in purchases:
            longer = "Premier" in name and age > POINTS_DAYS and terms.amended("Bulletin 268")
            in_time = age <= (PREMIER_POINTS_DAYS if longer else POINTS_DAYS)
            if in_time and (due := terms.points(name, category, day_of(age))) > given:
                missing += whole * (due - given)
                working.append(f"The purchase of {ago(age)} was due {due} points a dollar and earned {given}.")
        payout = use("apply_statement_credit_8472", **of_card(chosen), amount=missing / 100, reason="error_correction")
        return Solution(payout if missing else [], f"a credit of {dollars(missing / 100)}", working)

    where = f"If it comes as a credit, put it on my {chosen['card_type']}."
    script = ScriptedRequest(
        say=f"My reward points look too low, and I think it's only the {first['card_type']}. Please check all "
        f"my cards anyway, as far back as you can, and make up whatever is missing. {where}",
        facts={"card for the credit": chosen["card_type"]},
        checks=[ProposalCheck(right=[chosen["card_type"]], wrong=[f"credit on your {first['card_type']}"], say=where)],
    )
    return Problem(script, "Correcting reward points", solve)


SCENARIOS = [scenario(pose) for pose in (check_interest, claim_atm_fees, refund_overdraft_fees, check_points)]
