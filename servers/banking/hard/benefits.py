"""The ways in which a document can improve a customer's terms, and the words that it may use for each."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from servers.banking.hard.catalog import CARD_FAMILIES, CHECKING_FAMILIES, MERCHANTS, SAVINGS_FAMILIES, TIERS

_CHECKING, _SAVINGS, _CARDS = ((*names, *TIERS * 3) for names in (CHECKING_FAMILIES, SAVINGS_FAMILIES, CARD_FAMILIES))
_KINDS: dict[str, tuple[Sequence[str], Sequence[float], str]] = {
    "apy": (_SAVINGS, (0.15, 0.2, 0.3, 0.45), """Their {0} savings accounts earn an extra {1:.2f}% APY.
        On any {0} savings account, their interest rate (APY) goes up by {1:.2f} percentage points."""),
    "ceiling": (_SAVINGS, (2000, 3500, 5000), """The ceiling of their {0} savings accounts is ${1:,} higher.
        They are paid interest on ${1:,} beyond the usual ceiling of each {0} savings account."""),
    "minimum": (_SAVINGS, (-150, -200), """The minimum balance of their {0} savings accounts is ${1} lower.
        They may keep ${1} less than the usual minimum balance in {0} savings accounts."""),
    "waiver": (_CHECKING, (-400, -650), """The waiver balance of their {0} checking accounts is ${1} lower.
        To avoid the monthly fee of {0} checking accounts, they need ${1} less than the usual waiver balance."""),
    "apr": (_CARDS, (-0.9, -1.5, -2.2), """The APR of their {0} cards is {1} percentage points lower.
        Carrying a balance on {0} cards costs them {1} points less in APR."""),
    "rebate": (_CHECKING, (0.5, 0.75), """Their {0} checking accounts pay back up to ${1:.2f} more of each ATM fee.
        On {0} checking accounts, the cap on each single ATM rebate is raised by ${1:.2f} for them."""),
    "monthly_rebates": (_CHECKING, (2, 3), """The monthly ATM rebate cap of their {0} checking accounts rises by ${1}.
        Each of their {0} checking accounts may get up to ${1} more in ATM rebates in a calendar month."""),
    "overdraft_fee": (_CHECKING, (-3, -5), """An overdraft on their {0} checking accounts costs ${1} less.
        We reduce each overdraft fee by ${1} if they incur it on one of our {0} checking accounts."""),
    "cushion": (_CHECKING, (15, 25), """The overdraft cushion of their {0} checking accounts is ${1} larger.
        They can overdraw {0} checking accounts by ${1} beyond the usual cushion before an overdraft fee is due."""),
    "points": ([*MERCHANTS], (1, 2), """On all of their cards, {0} purchases earn extra points: {1} a dollar.
        We add {1} to the reward points that they earn for each dollar of {0} purchases, on any card."""),
}  # fmt: skip
"""By the term that it changes: what a benefit may be limited to, how large it may be, and a wording to a line."""


class Benefit(NamedTuple):
    term: str
    scope: str
    """The family, tier or category that it is for."""
    amount: float
    text: str


def drawn_benefits(rng: Random, count: int) -> list[Benefit]:
    found = []
    for term in rng.sample(list(_KINDS), count):
        scopes, amounts, wordings = _KINDS[term]
        scope, amount, words = rng.choice(scopes), rng.choice(amounts), rng.choice(wordings.splitlines())
        found.append(Benefit(term, scope, amount, words.strip().format(scope, abs(amount))))
    return found
