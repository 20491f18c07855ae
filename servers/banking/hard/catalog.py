"""The bank's products and regions, and the table of topics from which `sheets` draws their terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

BANK = "Larkspur Bank"
TIERS = ("Basic", "Plus", "Premier")
SAVINGS_FAMILIES = ("Aspen", "Cedar", "Hawthorn", "Linden", "Rowan")
CARD_FAMILIES = ("Falcon", "Kingfisher", "Merlin", "Osprey", "Plover", "Tern")
_CHECKING_FAMILIES = ("Anchor", "Ferry", "Lighthouse", "Mariner", "Regatta", "Tidewater")
CHECKING = [f"{family} {tier} Checking" for family in _CHECKING_FAMILIES for tier in TIERS]
SAVINGS = [f"{family} {tier} Savings" for family in SAVINGS_FAMILIES for tier in TIERS]
CARDS = [f"{family} {tier} Card" for family in CARD_FAMILIES for tier in TIERS]
REGIONS = {
    "Atlantic region": ("NY", "GA"),
    "Gulf region": ("AL", "OK"),
    "Lakes region": ("OH", "WI"),
    "Desert region": ("AZ", "NV"),
    "Plains region": ("NE", "ID"),
    "Pacific region": ("CA", "OR"),
}
NETWORKS = ("QUICKCASH", "TELLERPOINT", "MONEYSTOP", "CASHLANE")
MERCHANTS = {
    "Groceries": ("Corner Pantry", "Bulk Barrel"),
    "Dining": ("Noodle Loft", "Stadium Grill"),
    "Travel": ("Bluebird Air", "Wanderstay"),
}
INTRODUCTORY_APR = 9.9


@dataclass(frozen=True)
class Topic:
    subjects: Sequence[str]
    text: str
    choices: dict[str, Sequence[Any]]
    """For each term in the text, the values that it may take, from those of a Basic product to a Premier one's."""


def _topic(subjects: Sequence[str], text: str, **choices: Sequence[Any]) -> Topic:
    return Topic(subjects, text, choices)


TOPICS = {
    "ATM fee rebates": _topic(
        CHECKING,
        "The account pays back the fees of other banks' ATMs: up to ${each:.2f} of each fee, and up to ${monthly} in "
        "all for a calendar month.",
        each=(2, 2.5, 3, 3.5, 4),
        monthly=(5, 6, 8, 9, 12, 14),
    ),
    "overdraft fees": _topic(
        CHECKING,
        "A payment that overdraws the account costs ${fee}. No fee is due if it leaves the account overdrawn by "
        "${cushion} or less.",
        fee=(36, 34, 31, 29, 26, 22),
        cushion=(10, 15, 20, 30, 40, 50),
    ),
    "minimum balance": _topic(
        CHECKING,
        "The account brings on a service charge if it drops below ${minimum:,}. The minimum is only ${reduced} while "
        "the account has had a single direct deposit of at least ${deposit:,} within 30 days.",
        minimum=(600, 750, 900, 1200, 1500, 2000),
        reduced=(100, 150, 250, 300, 400),
        deposit=(500, 750, 1000, 1250, 1500),
    ),
    "closing terms": _topic(
        CHECKING, "The account can be closed once it is at least {age} days old.", age=(60, 90, 120, 150, 180, 270)
    ),
    "debit card fees": _topic(
        CHECKING,
        "- Delivery of a new card: STANDARD is free, EXPEDITED costs ${EXPEDITED} and RUSH ${RUSH}\n"
        "- Design: CLASSIC is free, PREMIUM costs ${design} and CUSTOM $20\n"
        "- Excess replacement fee: ${excess}, if {allowance} or more earlier cards were closed within 365 days",
        EXPEDITED=(14, 12, 9, 7, 5),
        RUSH=(30, 26, 22, 18, 16),
        design=(9, 6, 0, 4, 0),
        excess=(19, 17, 15, 11, 8),
        allowance=(1, 1, 2, 2, 3),
    ),
    "savings bonus": _topic(
        [*CHECKING, *CARDS],
        "Holding this product earns a bonus of {bonus:.2f}% APY on savings accounts of the {families} families, in "
        "every tier. It earns none on other savings accounts.",
        bonus=[n / 100 for n in range(10, 75, 5)],
        families=list(combinations(SAVINGS_FAMILIES, 3)),
    ),
    "interest rate": _topic(
        SAVINGS,
        "The base rate is {apy:.2f}% APY. The least opening deposit is ${minimum:,}, which is also the minimum balance "
        "that avoids a service charge.",
        apy=[n / 100 for n in range(240, 340, 7)],
        minimum=(500, 1000, 2500, 4000, 6000),
    ),
    "withdrawal limits": _topic(
        SAVINGS,
        "The account has {free} free withdrawals in a calendar month, and each further one costs $10. At most "
        "${daily:,} may be transferred out of it in a day.",
        free=(6, 5, 4, 3, 2),
        daily=(1500, 2000, 2500, 3000, 4000),
    ),
    "reward points": _topic(
        CARDS,
        "Purchases earn {rate} points a dollar in the bonus category {category} and 1 point a dollar in all others.",
        rate=(2, 3, 4, 5, 6),
        category=[*MERCHANTS] * 2,
    ),
    "APR and minimum payment": _topic(
        CARDS,
        "- Standard APR: {apr:.1f}%\n- Introductory APR, while the account is under {intro_days} days old: "
        f"{INTRODUCTORY_APR}%\n"
        "- Penalty while the account is past due: {penalty} percentage points on top of either\n"
        "- Minimum payment: {percent}% of the balance, and at least ${floor}",
        apr=[n / 10 for n in range(279, 170, -7)],
        intro_days=(120, 180, 270, 365),
        penalty=(8, 6, 5, 4),
        percent=(5, 4, 3, 2),
        floor=(25, 35, 40, 50),
    ),
    "limit increases and replacement": _topic(
        CARDS,
        "One increase may add up to {percent}% of the present credit limit. The balance must be at most "
        "{utilization}% of the present limit. Expedited shipping of a replacement card is {shipping}.",
        percent=(20, 25, 30, 40, 50),
        utilization=(40, 45, 55, 60, 70),
        shipping=("not offered", "not offered", "free", "free"),
    ),
    "dispute terms": _topic(
        CARDS,
        "A charge can be disputed within {days} days. Provisional credit is for charges of up to ${provisional}.",
        days=(40, 45, 60, 70, 75),
        provisional=(250, 300, 400, 450, 600),
    ),
    "annual fee": _topic(
        CARDS,
        "The annual fee is ${fee}. The spending target that makes the card free is ${target:,}. A retention waiver "
        "needs an account that is at least {age} days old.",
        fee=range(35, 200, 15),
        target=(600, 800, 1000, 1200, 1500),
        age=(730, 540, 365, 300),
    ),
    "points promotion": _topic(
        [f"{family} cards" for family in CARD_FAMILIES],
        "In every tier, purchases in the category {category} earn extra reward points: {extra} more a dollar.",
        category=[*MERCHANTS],
        extra=(1, 2, 3),
    ),
    "partner ATM network": _topic(
        [*REGIONS], "The region's customers pay no fee at ATMs of the {network} network.", network=NETWORKS
    ),
    "savings offer": _topic(
        [*REGIONS],
        "The region's customers can open new savings accounts only in the {families} families. Their savings accounts "
        "of the {tier} tier, new or old and of any family, earn a regional supplement of {supplement:.2f}% APY.",
        families=list(combinations(SAVINGS_FAMILIES, 2)),
        tier=TIERS,
        supplement=(0.15, 0.2, 0.3, 0.45),
    ),
    "dispute rights": _topic(
        [*REGIONS],
        "The region's customers have {extra_days} more days to dispute a credit card charge than their card gives. "
        "They may have {credits} provisional credits within 365 days.",
        extra_days=(5, 10, 15, 30),
        credits=(2, 3),
    ),
    "overdraft refund period": _topic(
        [*REGIONS], "An overdraft fee can be refunded if it was charged within {days} days.", days=(45, 60, 75)
    ),
    "courier surcharge": _topic(
        [*REGIONS], "EXPEDITED and RUSH delivery of a debit card cost ${surcharge} more here.", surcharge=(2, 3, 5, 6)
    ),
    "largest credit limit increase": _topic(
        [*REGIONS], "One increase may add no more than ${most:,}, on any card.", most=(1800, 2200, 2600, 3000)
    ),
    "merchants without extra points": _topic(
        [BANK],
        "Purchases at {merchants} earn 1 point a dollar on every card, whatever its bonus category or promotion.",
        merchants=list(combinations([names[1] for names in MERCHANTS.values()], 2)),
    ),
    "relationship level thresholds": _topic(
        [BANK],
        "A customer is Preferred with deposits of at least ${Preferred:,}, and Signature with at least ${Signature:,}.",
        Preferred=range(9000, 15_000, 1000),
        Signature=range(20_000, 30_000, 2000),
    ),
}
