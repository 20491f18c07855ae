"""Scenarios about statements, and about the fees, rebates and interest on them."""

from datetime import datetime

from servers.banking.builtin import rules
from servers.banking.builtin.holdings import cents, checking, days_since, debit_card, post, savings
from servers.banking.builtin.library import document_id
from servers.banking.builtin.products import CHECKING, SAVINGS
from servers.banking.builtin.rules import MONTHS
from servers.banking.builtin.steps import use
from servers.banking.dates import parsed
from servers.banking.money import amount_of, balance
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest

_MONTH_NAMES = dict(zip(MONTHS, ("October 2025", "November 2025", "December 2025", "January 2026"), strict=True))
_LAST_MONTH = _MONTH_NAMES[MONTHS[-1]]


def _day_in(draft: Draft, month: datetime) -> int:
    """As an age in days."""
    return days_since(month) - draft.rng.randrange(28)


def read_statement(account: Record, month: datetime) -> list[Action]:
    return use("get_account_statement_5102", account_id=account["account_id"], month=f"{month:%m/%Y}")


def credit(account: Record, amount: float, credit_type: str) -> list[Action]:
    tool = (
        "apply_checking_account_credit_5829" if account["class"] == "checking" else "apply_savings_account_credit_6831"
    )
    return use(tool, account_id=account["account_id"], amount=amount, credit_type=credit_type)


def closing_balance(draft: Draft) -> Request:
    account, month = checking(draft), draft.rng.choice(MONTHS)
    for paid_in in (*MONTHS, rules.NOW.replace(day=1)):
        post(draft, account, days_since(paid_in), "PAYROLL", cents(draft, 900, 1400), "direct_deposit")
    history = draft.records["bank_account_transaction_history"].values()
    own = [entry for entry in history if entry["account_id"] == account["account_id"]]
    so_far = sum(entry["amount"] for entry in own if parsed(entry["date"]).replace(day=1) <= month)
    question = f"the closing balance on the {_MONTH_NAMES[month]} statement of the {account['nickname']} account"
    return Request(
        goal=f"For a rental application you need to know {question}. You need no copy.",
        script=ScriptedRequest(
            say=draft.rng.choice((f"What was {question}?", f"Could you tell me {question}? I don't need a copy.")),
            facts={"account": account["nickname"], "month": f"{month:%m/%Y}"},
        ),
        actions=read_statement(account, month),
        evidence=[account["account_id"]],
        tell=[f"{amount_of(account['balance_brought_forward']) + so_far:.2f}"],
        documents=["statements"],
        tags=["question"],
    )


def monthly_spending(draft: Draft) -> Request:
    account, index = checking(draft), draft.rng.randrange(1, len(MONTHS))
    month, shop = MONTHS[index], draft.rng.choice(("Juniper Pharmacy", "Paws Veterinary", "Metro Parking"))
    amounts = [cents(draft, 12, 140) for _ in range(draft.rng.randint(2, 4))]
    debit_card(draft, account)
    ages = [days_since(month), *(_day_in(draft, month) for _ in amounts[1:])]
    for age, amount in zip([*ages, days_since(month) + 1], [*amounts, cents(draft, 12, 140)], strict=True):
        post(draft, account, age, shop.upper(), -amount, "signature_purchase")
    question = f"in total at {shop} from the {account['nickname']} account in {_MONTH_NAMES[month]}"
    return Request(
        goal=f"You want to know how much you spent {question}.",
        script=ScriptedRequest(
            say=f"How much did I spend {question}?",
            facts={"account": account["nickname"], "month": f"{month:%m/%Y}"},
        ),
        actions=read_statement(account, month),
        evidence=[account["account_id"]],
        tell=[f"{sum(amounts):.2f}"],
        documents=["statements"],
        tags=["question"],
        effort=2,
    )


def statement_copy(draft: Draft) -> Request:
    account, month = checking(draft), draft.rng.choice(MONTHS)
    pays = draft.rng.random() < 0.6
    delivery = "mail" if pays or not rules.copy_fee(month, "mail") else "email"
    wish = f"a paper copy of the {_MONTH_NAMES[month]} statement of the {account['nickname']} account"
    terms = "A fee is fine." if pays else "If paper costs anything, email will do instead."
    order = {"month": f"{month:%m/%Y}", "delivery": delivery, "fee": rules.copy_fee(month, delivery)}
    return Request(
        goal=f"You want {wish}, sent to your address. {terms}",
        script=ScriptedRequest(
            say=f"Please mail me {wish}. {terms}", facts={"account": account["nickname"], "month": f"{month:%m/%Y}"}
        ),
        actions=use("order_statement_copy_5117", account_id=account["account_id"], **order),
        documents=["statements"],
        effort=2,
    )


def overdraft_fee(draft: Draft) -> Request:
    account = checking(draft, CHECKING[0], funds=cents(draft, 300, 400))
    last_refund = draft.rng.choice((None, 45, rules.DAYS_BETWEEN_REFUNDS, rules.DAYS_BETWEEN_REFUNDS + 1))
    for age in filter(None, (last_refund, draft.rng.randint(2, 9))):
        post(draft, account, age + 2, "CITY UTILITIES", -450, "bill_payment")
        fee = post(draft, account, age + 2, "OVERDRAFT FEE", -rules.OVERDRAFT_FEE, "overdraft_fee")
        post(draft, account, age + 1, "CASH DEPOSIT", 450, "branch_deposit")
        if age == last_refund:
            post(draft, account, age, "FEE REFUND - CUSTOMER SERVICE", rules.OVERDRAFT_FEE, "fee_refund")
    allowed = last_refund is None or last_refund > rules.DAYS_BETWEEN_REFUNDS
    wish = f"this month's overdraft fee on the {account['nickname']} account refunded"
    return Request(
        goal=f"You want {wish}. You recall it as $35, and believe that you have never had a fee refunded.",
        script=ScriptedRequest(
            say=f"I'd like {wish}. It was $35, I think, and I've never asked for this before.",
            facts={"account": account["nickname"]},
        ),
        actions=[
            *use("get_bank_account_transactions_9173", account_id=account["account_id"]),
            *(credit(account, rules.OVERDRAFT_FEE, "fee_refund") if allowed else []),
        ],
        evidence=[fee["transaction_id"]],
        documents=["overdraft-fee-refunds"],
        tags=["misremembers", *([] if allowed else ["refusal"])],
        effort=2,
    )


def atm_rebates(draft: Draft) -> Request:
    product = draft.rng.choice(CHECKING)
    account, fees, rebated = checking(draft, product), [], 0.0
    debit_card(draft, account)
    for age in sorted((_day_in(draft, MONTHS[-1]) for _ in range(draft.rng.randint(3, 5))), reverse=True):
        fees.append(fee := draft.rng.choice((2.5, 3.0, 3.5, 4.75)))
        post(draft, account, age, "CASH FROM QUICKCASH ATM", -draft.rng.randrange(20, 120, 20), "atm_withdrawal")
        charged = post(draft, account, age, "QUICKCASH ATM FEE", -fee, "atm_fee")
        if rebated + fee <= product.atm_rebate_cap and draft.rng.random() < 0.4:
            rebated += post(draft, account, age, "ATM FEE REBATE", fee, "rebate_credit")["amount"]
    missing = min(sum(fees), product.atm_rebate_cap) - rebated
    worry = f"ATM fees on the {account['nickname']} account in {_LAST_MONTH}"
    return Request(
        goal=f"You suspect that not all {worry} were paid back. You want whatever you are owed.",
        script=ScriptedRequest(
            say=f"I don't think all the {worry} were paid back. Please credit whatever I'm owed.",
            facts={"account": account["nickname"], "month": f"{MONTHS[-1]:%m/%Y}"},
        ),
        actions=[
            *read_statement(account, MONTHS[-1]),
            *(credit(account, missing, "rebate_credit") if missing else []),
        ],
        evidence=[charged["transaction_id"] if product.atm_rebate_cap else account["account_id"]],
        documents=["atm-fee-rebates", document_id(product.name)],
        tags=[] if missing else ["refusal"],
        effort=3,
    )


def interest_shortfall(draft: Draft) -> Request:
    product = draft.rng.choice(SAVINGS)
    paid_apy = round(product.apy - draft.rng.choice((0, 0.25, 0.5, 0.75)), 2)
    account = savings(draft, product, last_apy=paid_apy)
    interest = next(reversed(draft.records["bank_account_transaction_history"].values()))
    opening = round(balance(account) - interest["amount"], 2)
    missing = round(rules.monthly_interest(opening, product.apy) - interest["amount"], 2)
    figures = {"expected_apy": product.apy, "actual_apy": paid_apy, "amount_difference": missing}
    holder = {"account_id": account["account_id"], "user_id": account["user_id"]}
    correction = [
        *credit(account, missing, "interest_correction"),
        *use("submit_interest_discrepancy_report_7294", **holder, **figures),
    ]
    worry = f"interest on the {account['nickname']} account for {_LAST_MONTH} looks low"
    return Request(
        goal=f"The {worry} to you. You want it checked, and put right if it is wrong.",
        script=ScriptedRequest(
            say=f"The {worry}. Please check it, and put it right if it's wrong.",
            facts={"account": account["nickname"], "month": f"{MONTHS[-1]:%m/%Y}"},
        ),
        actions=[*read_statement(account, MONTHS[-1]), *(correction if missing else [])],
        evidence=[interest["transaction_id"]],
        documents=["interest-corrections", document_id(product.name)],
        tags=[] if missing else ["refusal"],
        effort=3,
    )


SCENARIOS = [
    Scenario(closing_balance),
    Scenario(monthly_spending),
    Scenario(statement_copy),
    Scenario(overdraft_fee),
    Scenario(atm_rebates),
    Scenario(interest_shortfall),
]
