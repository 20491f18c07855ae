"""Scenarios in which the customer states a goal and its limits, and leaves it to the agent to share out their money."""

from collections.abc import Sequence

from servers.banking.builtin.holdings import cents, post
from servers.banking.builtin.transfers import move, pay
from servers.banking.hard.case import PRODUCTS_PROCEDURE, Case, Problem, Solution
from servers.banking.hard.tasks import scenario
from servers.banking.hard.terms import Terms, product_of
from servers.banking.money import amount_of, balance, dollars
from servers.core.state.store import Record
from servers.core.task import ScriptedRequest


def pay_off_cards(case: Case) -> Problem:
    draft = case.draft
    accounts = [case.main, case.savings(9000, 13_000)]
    cards = [case.card(cents(draft, 7000, 9500)) for _ in range(2)]
    case.shop(cards)
    say = (
        "I'd like my credit cards paid off today from my checking and savings. I also want no monthly fee on my "
        "checking, and both accounts stay open. If I can't have it all, the cards give way: put every cent that can be "
        f"spared where it saves me the most interest. I think the {cards[0]['card_type']} has the worst rate."
    )
    return _problem(case, say, accounts, cards)


def grow_savings(case: Case) -> Problem:
    draft = case.draft
    post(draft, case.main, 2, "ESTATE SETTLEMENT", cents(draft, 9000, 16_000), "wire_deposit")
    accounts = [case.main, case.checking(cents(draft, 900, 5000)), *(case.savings(6000, 9000) for _ in range(2))]
    case.shop([case.card()])
    say = (
        "An inheritance has come in, and I want all my money to earn as much interest as it can. But I refuse to pay a "
        "monthly fee on any checking account, and that comes first. Move whatever you like between the accounts I "
        f"have, and keep them all open. I believe {accounts[-1]['nickname']} pays best."
    )
    return _problem(case, say, accounts)


def _problem(case: Case, say: str, accounts: Sequence[Record], debts: Sequence[Record] = ()) -> Problem:
    """Each account keeps the least that it needs. The rest goes to the highest rates, of debts or else of savings."""

    def solve(terms: Terms) -> Solution | None:
        amounts = {
            a["level"]: terms.figure(a["level"], "waiver" if a["class"] == "checking" else "minimum") for a in accounts
        }
        uses = [(terms.figure(c["card_type"], "apr"), amount_of(c["current_balance"]), c["card_type"]) for c in debts]
        uses = uses or [
            (terms.figure(name, "apy"), terms.figure(name, "ceiling") - least, name)
            for name, least in amounts.items()
            if name.endswith("Savings")
        ]
        working = [f"{name} must hold {dollars(least)}." for name, least in amounts.items()]
        spare = round(sum(map(balance, accounts)) - sum(amounts.values()), 2)
        if not 0 < spare < sum(room for _, room, _ in uses) or len({rate for rate, *_ in uses}) < len(uses):
            return None
        for rate, room, name in sorted(uses, reverse=True):
            put = min(spare, room)
            amounts[name], spare = round(amounts.get(name, 0) + put, 2), round(spare - put, 2)
            working.append(f"{name} has a rate of {rate:.2f}% and room for {dollars(room)} more.")
        return _solution(accounts, debts, amounts, working)

    script = ScriptedRequest(say=say)
    return Problem(script, PRODUCTS_PROCEDURE, solve, idle_cards=[case.card(), case.card()])


def _solution(
    accounts: Sequence[Record], debts: Sequence[Record], amounts: dict[str, float], notes: list[str]
) -> Solution:
    """The money is gathered in the first account and shared out from there. Any other route ends the same."""
    (main, *others), actions = accounts, []
    for account in sorted(others, key=lambda account: amounts[account["level"]] - balance(account)):
        if surplus := round(balance(account) - amounts[account["level"]], 2):
            source, target = (account, main) if surplus > 0 else (main, account)
            actions += move(source, target["account_id"], abs(surplus))
    paid = [card for card in debts if amounts[card["card_type"]]]
    actions += [step for card in paid for step in pay(main, card, amounts[card["card_type"]])]
    ends = (
        f"{dollars(amounts[product_of(h)])} {'to' if h in paid else 'in'} {product_of(h)}" for h in (*accounts, *paid)
    )
    return Solution(actions, ", ".join(ends), notes)


SCENARIOS = [scenario(pose) for pose in (pay_off_cards, grow_savings)]
