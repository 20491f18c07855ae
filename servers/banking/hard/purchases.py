"""Scenarios about credit card purchases, each of which falls under the terms of its own day."""

from datetime import timedelta

from servers.banking.builtin.credit_cards import read_charges
from servers.banking.builtin.disputes import cardholder
from servers.banking.builtin.holdings import SHOPS, ago, cents, charge, of_card, past_dispute
from servers.banking.builtin.rules import NOW, YEAR, within
from servers.banking.builtin.steps import use
from servers.banking.credit_cards import last_four
from servers.banking.hard import rules
from servers.banking.hard.case import Case
from servers.banking.hard.catalog import BANK, MERCHANTS
from servers.banking.hard.sheets import listed
from servers.banking.money import dollars
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.task import ScriptedRequest


def _points_rate(case: Case, product: str, category: str, merchant: str, age: int) -> int:
    day = NOW - timedelta(days=age)
    if merchant in case.terms(BANK, "merchants without extra points", day)["merchants"]:
        return 1
    own = case.terms(product, "reward points", day)
    promotion = case.terms(f"{product.split()[0]} cards", "points promotion", day)
    rate = own["rate"] if own["category"] == category else 1
    return int(rate + (promotion["extra"] if promotion["category"] == category else 0))


def check_all_points(draft: Draft) -> Request:
    case, rng, missing = Case(draft, ["Correcting reward points"]), draft.rng, 0
    case.checking()
    cards = [case.card() for _ in range(3)]
    ages = [*sorted(rng.sample(range(2, rules.POINTS_DAYS), 13)), rules.POINTS_DAYS, rules.POINTS_DAYS + 1]
    for age in reversed(ages):
        card, category, amount = rng.choice(cards), rng.choice(list(MERCHANTS)), cents(draft, 20, 300)
        merchant, in_time = rng.choices(MERCHANTS[category], (2, 1))[0], age <= rules.POINTS_DAYS
        rate = _points_rate(case if in_time else Case(draft), card["card_type"], category, merchant, age)
        given = rate - 1 if age >= rules.POINTS_DAYS else rng.choice((rate, rate, 1, max(rate - 1, 1), 3))
        charge(draft, card, age, merchant, amount, category, int(amount) * given)
        if in_time and given < rate:
            missing += int(amount) * (rate - given)
            case.working.append(f"The purchase of {ago(age)} was due {rate} points a dollar and earned {given}.")
    first, card = rng.sample(cards, 2)
    script = ScriptedRequest(
        say="My reward points look too low. Please check the purchases on all my credit cards, as far back as you can, "
        f"and make up whatever is missing. If it comes as a credit, put it on my {first['card_type']}.",
        second_thought=f"Wait, put the credit on my {card['card_type']} instead.",
    )
    payout = use("apply_statement_credit_8472", **of_card(card), amount=missing / 100, reason="error_correction")
    return case.request(script, [read_charges(draft), *payout])


def dispute_lost_orders(draft: Draft) -> Request:
    case = Case(draft, ["Credit card disputes", "Provisional credit for credit card disputes"])
    rng, user, noticed = draft.rng, draft.customer, ago(draft.rng.randint(1, 4))
    case.checking()
    cards, rights = [case.card(), case.card()], case.regional("dispute rights")
    earlier = [(YEAR + 1, True), (140, False), (rng.choice((200, YEAR)), True)]
    for age, given in earlier:
        past_dispute(draft, rng.choice(cards), age, "RESOLVED")["provisional_credit_given"] = given
    ages = rng.sample((*rng.sample(range(15, 46), 3), rng.randint(50, 80), rng.randint(65, 105)), 5)
    refunded, amounts = rng.sample((0, 0, 0, 0.25, 1), 5), rng.sample(range(12_000, 52_000, 100), 5)
    filings, small = {}, []
    for shop, age, share, whole in zip(SHOPS, ages, refunded, amounts, strict=True):
        card, amount = rng.choice(cards), whole / 100
        disputed = charge(draft, card, age, shop, amount)
        terms = case.terms(card["card_type"], "dispute terms", NOW - timedelta(days=age))
        if share:
            refund = charge(draft, card, age - 9, shop, amount * share, "Refund", points=0)
            refund["transaction_amount"] = f"-{dollars(amount * share)}"
        days = terms["days"] + rights["extra_days"]
        case.working.append(
            f"The {shop} charge is {age} days old, of {days} allowed, and {share:.0%} of it was refunded. Provisional "
            f"credit is for up to ${terms['provisional']}."
        )
        if age > days or share == 1:
            continue
        small += [amount] if amount <= terms["provisional"] else []
        filings[amount] = {
            "transaction_id": disputed["transaction_id"],
            "card_last_4_digits": last_four(card["account_id"]),
            "purchase_date": disputed["transaction_date"],
            "resolution_requested": "partial_refund" if share else "full_refund",
            **({"partial_refund_amount": amount * (1 - share)} if share else {}),
        }
    left = rights["credits"] - within(YEAR, (age for age, given in earlier if given))
    case.working.append(f"Provisional credits left: {left}.")
    actions = [read_charges(draft), *use("get_user_dispute_history_7291", user_id=user["user_id"])]
    for amount, filing in filings.items():
        actions += use(
            "file_credit_card_transaction_dispute_4829",
            **filing,
            **cardholder(user),
            card_action="keep_active",
            contacted_merchant=True,
            issue_noticed_date=noticed,
            dispute_reason="goods_services_not_received",
            eligible_for_provisional_credit=amount in sorted(small, reverse=True)[:left],
        )
    endings = " and ".join(f"{last_four(card['account_id'])} on the {card['card_type']}" for card in cards)
    script = ScriptedRequest(
        say=f"My orders from {listed(SHOPS)} never arrived. I noticed on {noticed} and have "
        "contacted every one of them, but I don't think any has paid me back. Please dispute each charge that you "
        "can, for whatever I'm still owed, and leave the others.",
        facts={"date noticed": noticed, "contacted the merchant": "yes, all of them", "last 4 digits": endings},
    )
    return case.request(script, actions, "misremembers")


SCENARIOS = [Scenario(check_all_points), Scenario(dispute_lost_orders)]
