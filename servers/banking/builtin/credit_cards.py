"""Scenarios about credit cards: replacing and closing them, late fees, rewards and referrals."""

from servers.banking.builtin import rules
from servers.banking.builtin.holdings import (
    add,
    ago,
    cents,
    charge,
    checking,
    credit_card,
    of_card,
    past_replacement,
    unheld_card,
)
from servers.banking.builtin.library import document_id
from servers.banking.builtin.products import CARDS
from servers.banking.builtin.steps import have_user_run, use
from servers.banking.builtin.transfers import pay
from servers.banking.money import amount_of
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest

MISHAPS = {
    "lost": "was lost somewhere on a hike",
    "stolen": "was stolen from a gym locker",
    "damaged": "has snapped in two",
}
_WHY_CLOSE = {"not_using_card": "it never gets used", "found_better_card": "another bank has a better card"}


def read_charges(draft: Draft) -> Action:
    return action("get_credit_card_transactions_by_user", user_id=draft.customer["user_id"])


def order_replacement(draft: Draft, card: Record, reason: str, expedited: bool) -> list[Action]:
    order = {"shipping_address": draft.customer["address"], "reason": reason, "expedited_shipping": expedited}
    return use("order_replacement_credit_card_7291", **of_card(card), **order)


def replace_credit_card(draft: Draft) -> Request:
    product = unheld_card(draft)
    card, reason = credit_card(draft, product), draft.rng.choice(list(MISHAPS))
    earlier = past_replacement(draft, card, draft.rng.choice(("DELIVERED", "DELIVERED", "SHIPPED")))
    allowed, hurried = earlier["status"] == "DELIVERED", draft.rng.random() < 0.7
    reason = reason if allowed else "damaged"
    speed = "as fast as the card allows" if hurried else "by ordinary shipping"
    return Request(
        goal=f"Your {product.name} {MISHAPS[reason]}. You want a new one sent to your home, {speed}.",
        script=ScriptedRequest(
            say=f"My {product.name} {MISHAPS[reason]}. Please send a new one to my home, {speed}.",
            facts={"card": product.name, "reason": reason, "shipping address": "the one on record"},
        ),
        actions=[
            *use("get_pending_replacement_orders_5765", credit_card_account_id=card["account_id"]),
            *(order_replacement(draft, card, reason, hurried and product.expedited) if allowed else []),
        ],
        evidence=[] if allowed else [earlier["order_id"]],
        documents=["replacing-a-credit-card", document_id(product.name)],
        tags=[] if allowed else ["refusal"],
        effort=2,
    )


def log_reason(card: Record, reason: str) -> list[Action]:
    return use("log_credit_card_closure_reason_4521", **of_card(card), closure_reason=reason)


def close_credit_card(draft: Draft) -> Request:
    card, account = credit_card(draft, unheld_card(draft)), checking(draft)
    reason, why = draft.rng.choice(list(_WHY_CLOSE.items()))
    return Request(
        goal=f"You want your {card['card_type']} closed, because {why}. You believe that it is paid off. If it is "
        f"not, have the rest paid from the {account['nickname']} account.",
        script=ScriptedRequest(
            say=f"Please close my {card['card_type']}; {why}. I believe it's paid off, but if not, take the rest "
            f"from the {account['nickname']} account.",
            facts={"card": card["card_type"], "reason": why, "account": account["nickname"]},
        ),
        actions=[
            *log_reason(card, reason),
            *pay(account, card, amount_of(card["current_balance"])),
            *use("close_credit_card_account_7834", **of_card(card)),
        ],
        documents=["closing-a-credit-card", "paying-a-credit-card"],
        tags=["misremembers"],
        effort=3,
    )


def close_over_annual_fee(draft: Draft) -> Request:
    age = rules.LEAST_AGE_FOR_WAIVER + draft.rng.choice((-200, -1, 0, 400))
    product = unheld_card(draft, [card for card in CARDS if card.annual_fee])
    card = credit_card(draft, product, age, current_balance="$0.00")
    waiver = {"flag_type": "annual_fee_waived", "expiration_date": rules.WAIVER_ENDS, "reason": "retention_offer"}
    if age >= rules.LEAST_AGE_FOR_WAIVER:
        outcome = use("apply_credit_card_account_flag_6147", **of_card(card), **waiver)
    else:
        outcome = use("close_credit_card_account_7834", **of_card(card))
    return Request(
        goal=f"You want your {product.name} closed because of its annual fee. Keep it only if the fee is waived.",
        script=ScriptedRequest(
            say=f"The annual fee on my {product.name} is too much. Close the card, unless the fee can be waived.",
            facts={"card": product.name, "reason": "the annual fee"},
        ),
        actions=[*log_reason(card, "annual_fee"), *outcome],
        documents=["closing-a-credit-card"],
        effort=3,
    )


def late_fee(draft: Draft) -> Request:
    also_late = draft.rng.choice(((), (2,), (rules.CLEAN_PAYMENTS,), (rules.CLEAN_PAYMENTS + 1,)))
    card = credit_card(draft, unheld_card(draft), late=(0, *also_late))
    charge(draft, card, 9, "Late Payment Fee", rules.LATE_FEE, "Fees", points=0)
    allowed = all(months_back > rules.CLEAN_PAYMENTS for months_back in also_late)
    reversal = use("apply_statement_credit_8472", **of_card(card), amount=rules.LATE_FEE, reason="late_fee_reversal")
    return Request(
        goal=f"You want this month's late fee on your {card['card_type']} taken back. You recall no earlier one.",
        script=ScriptedRequest(
            say=f"Could you take back this month's late fee on my {card['card_type']}? I always pay on time.",
            facts={"card": card["card_type"]},
        ),
        actions=[
            read_charges(draft),
            *use(
                "get_payment_history_6183", credit_card_account_id=card["account_id"], months=rules.CLEAN_PAYMENTS + 1
            ),
            *(reversal if allowed else []),
        ],
        evidence=["LATE"],  # only the payment history says so
        documents=["late-fee-reversals"],
        tags=[] if allowed else ["misremembers", "refusal"],
        effort=2,
    )


def missing_points(draft: Draft) -> Request:
    product = unheld_card(draft)
    card, amount = credit_card(draft, product), cents(draft, 60, 500)
    category = draft.rng.choice((product.bonus_category, product.bonus_category, "Shopping"))
    purchase = charge(draft, card, draft.rng.randint(5, 40), "Crossroads Depot", amount, category)
    due = f"{rules.points(product, category, amount)} points"
    allowed = due != purchase["rewards_earned"]
    correction = use(
        "update_transaction_rewards_3847", transaction_id=purchase["transaction_id"], new_rewards_earned=due
    )
    claimed = rules.points(product, product.bonus_category, amount)
    worry = f"purchase at Crossroads Depot on the {product.name} should have earned {claimed} points"
    return Request(
        goal=f"You think that your {worry}, and want the points corrected.",
        script=ScriptedRequest(
            say=f"I think my {worry}. Can you correct the points?",
            facts={"card": product.name, "merchant": "Crossroads Depot"},
        ),
        actions=[read_charges(draft), *(correction if allowed else [])],
        evidence=[purchase["transaction_id"]],
        documents=["correcting-reward-points", document_id(product.name)],
        tags=[] if allowed else ["misremembers", "refusal"],
        effort=2,
    )


def refer_a_friend(draft: Draft) -> Request:
    card, user_id = credit_card(draft, unheld_card(draft)), draft.customer["user_id"]
    ages = [draft.rng.randint(10, 300) for _ in range(rules.MOST_REFERRALS - 1)]
    ages.append(rules.YEAR + draft.rng.choice((-30, 0, 1, 90)))
    for age in ages:
        fields = {"referred_account_type": card["card_type"], "referral_status": "COMPLETE", "date": ago(age)}
        oldest = add(draft, "referrals", "referral_id", "ref", referrer_id=user_id, **fields)
    allowed = rules.within(rules.YEAR, ages) < rules.MOST_REFERRALS
    link = have_user_run("get_referral_link", user_id=user_id, card_name=card["card_type"])
    return Request(
        goal=f"You want a link with which to refer a friend for the {card['card_type']}. Do as the agent tells you.",
        script=ScriptedRequest(
            say=f"A friend wants the {card['card_type']} too. How do I get a referral link?",
            facts={"card name": card["card_type"], "user id": user_id},
        ),
        actions=[action("get_referrals_by_user", user_id=user_id), *(link if allowed else [])],
        evidence=[oldest["referral_id"]],
        documents=["referring-a-friend"],
        tags=["user_tool" if allowed else "refusal"],
        effort=2,
    )


SCENARIOS = [
    Scenario(replace_credit_card),
    Scenario(close_credit_card),
    Scenario(close_over_annual_fee),
    Scenario(late_fee),
    Scenario(missing_points),
    Scenario(refer_a_friend),
]
