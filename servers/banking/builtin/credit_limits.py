"""Requests for a higher credit limit: one that just meets every condition, and one that just misses one."""

from dataclasses import replace
from typing import Any

from servers.banking.builtin import rules
from servers.banking.builtin.holdings import add, ago, credit_card, of_card, past_dispute, past_replacement, unheld_card
from servers.banking.builtin.library import document_id
from servers.banking.builtin.products import Card
from servers.banking.builtin.rules import Standing
from servers.banking.builtin.steps import use
from servers.banking.money import dollars
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.core.task import ScriptedRequest


def raise_credit_limit(draft: Draft) -> Request:
    product = unheld_card(draft)
    return _request(draft, product, _good_standing(draft, product))


def credit_limit_denied(draft: Draft) -> Request:
    product = unheld_card(draft)
    flaws: list[dict[str, Any]] = [
        {"age": rules.LEAST_AGE_FOR_INCREASE - 1, "days_since_increase": None},
        {"age": 700, "days_since_increase": rules.DAYS_BETWEEN_INCREASES},
        {"open_dispute": True},
        {"card_in_transit": True},
        {"past_due": True},
        {"utilization": rules.MOST_UTILIZATION + 1},
        {"on_time_payments": rules.ON_TIME_PAYMENTS - 1},
        {"percent_asked": product.most_increase_percent + 5},
    ]
    return _request(draft, product, replace(_good_standing(draft, product), **draft.rng.choice(flaws)))


def _good_standing(draft: Draft, product: Card) -> Standing:
    choice = draft.rng.choice
    age, last_increase = choice(((rules.LEAST_AGE_FOR_INCREASE, None), (700, rules.DAYS_BETWEEN_INCREASES + 1)))
    return Standing(
        age=age,
        days_since_increase=last_increase,
        open_dispute=False,
        card_in_transit=False,
        past_due=False,
        utilization=choice((25, 55, rules.MOST_UTILIZATION)),
        on_time_payments=choice((rules.ON_TIME_PAYMENTS, 12)),
        percent_asked=choice((10, product.most_increase_percent)),
    )


def _card_with(draft: Draft, product: Card, standing: Standing, limit: int) -> Record:
    card = credit_card(
        draft,
        product,
        standing.age,
        late=[standing.on_time_payments],
        credit_limit=dollars(limit),
        current_balance=dollars(limit * standing.utilization / 100),
        account_status="PAST_DUE" if standing.past_due else "CURRENT",
    )
    if standing.days_since_increase:
        decision = {"new_limit": dollars(limit), "decision_date": ago(standing.days_since_increase)}
        add(
            draft, "credit_limit_increase_requests", "request_id", "cli", **of_card(card), **decision, status="APPROVED"
        )
    past_dispute(draft, card, 12, "UNDER_REVIEW" if standing.open_dispute else "RESOLVED")
    past_replacement(draft, card, "SHIPPED" if standing.card_in_transit else "DELIVERED")
    return card


def _request(draft: Draft, product: Card, standing: Standing) -> Request:
    limit = draft.rng.randrange(2000, 12_001, 1000)
    card, increase = _card_with(draft, product, standing, limit), limit * standing.percent_asked // 100
    if reason := standing.denial_reason(product):
        decision = use("deny_credit_limit_increase_5848", **of_card(card), denial_reason=reason)
    else:
        decision = use("approve_credit_limit_increase_5847", **of_card(card), new_credit_limit=limit + increase)
    raised = draft.rng.choice((f"raised by ${increase:,}", f"raised to ${limit + increase:,}"))
    card_id = card["account_id"]
    return Request(
        goal=f"You want the credit limit of your {product.name} {raised}. Have the request put in for that amount "
        "whatever its chances, and ask for no other.",
        script=ScriptedRequest(
            say=f"I'd like the limit on my {product.name} {raised}. Please put in the request for exactly that.",
            facts={"card": product.name, "amount": raised},
        ),
        actions=[
            *use("submit_credit_limit_increase_request_7392", **of_card(card), requested_increase_amount=increase),
            *use("get_credit_limit_increase_history_4829", credit_card_account_id=card_id),
            *use("get_user_dispute_history_7291", user_id=card["user_id"]),
            *use("get_pending_replacement_orders_5765", credit_card_account_id=card_id),
            *use("get_payment_history_6183", credit_card_account_id=card_id, months=rules.ON_TIME_PAYMENTS),
            *decision,
        ],
        documents=["credit-limit-increases", document_id(product.name)],
        tags=["denial"] if reason else [],
        effort=3,
    )


SCENARIOS = [Scenario(raise_credit_limit, group="credit_file"), Scenario(credit_limit_denied, group="credit_file")]
