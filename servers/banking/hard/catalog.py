"""The bank's products and regions, and the table of topics from which `sheets` draws their terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

TIERS = ("Basic", "Plus", "Premier")
CHECKING_FAMILIES = ("Anchor", "Ferry", "Lighthouse", "Mariner", "Regatta", "Tidewater")
SAVINGS_FAMILIES = ("Aspen", "Cedar", "Hawthorn", "Linden", "Rowan")
CARD_FAMILIES = ("Falcon", "Kingfisher", "Merlin", "Osprey", "Plover", "Tern")
CHECKING = [f"{family} {tier} Checking" for family in CHECKING_FAMILIES for tier in TIERS]
SAVINGS = [f"{family} {tier} Savings" for family in SAVINGS_FAMILIES for tier in TIERS]
CARDS = [f"{family} {tier} Card" for family in CARD_FAMILIES for tier in TIERS]
REGIONS = {
    "Atlantic region": {"Albany": "New York", "Savannah": "Georgia"},
    "Gulf region": {"Mobile": "Alabama", "Tulsa": "Oklahoma"},
    "Lakes region": {"Dayton": "Ohio", "Madison": "Wisconsin"},
    "Desert region": {"Tucson": "Arizona", "Reno": "Nevada"},
    "Plains region": {"Omaha": "Nebraska", "Boise": "Idaho"},
    "Pacific region": {"Fresno": "California", "Eugene": "Oregon"},
}
STATES = {town: state for towns in REGIONS.values() for town, state in towns.items()}
NETWORKS = ("QUICKCASH", "TELLERPOINT", "MONEYSTOP", "CASHLANE")
MERCHANTS = {
    "Groceries": ("Corner Pantry", "Bulk Barrel"),
    "Dining": ("Noodle Loft", "Stadium Grill"),
    "Travel": ("Bluebird Air", "Wanderstay"),
    "Fuel": ("Pump & Go", "Milepost Fuel"),
    "Pharmacy": ("Greenleaf Drugs", "Wellspring Chemist"),
}
_PLACES = "HARBOR SUMMIT PRAIRIE GRANITE RIVERBEND NORTHGATE FAIRVIEW OAKDALE WESTFIELD CANYON DELTA ELMHURST"
TRADES = ("SCHOOLS", "HOSPITAL", "FREIGHT", "FOUNDRY", "FARMS", "HOTELS")
CAUSES = ("SOLAR", "HOSPICE", "TRANSIT", "DAYCARE", "LIBRARY", "SHELTER")
EMPLOYERS = [f"{place} {trade}" for place in _PLACES.split() for trade in TRADES]
PAYEES = [f"{place} {cause}" for place in _PLACES.split() for cause in CAUSES]


@dataclass(frozen=True)
class Topic:
    subjects: Sequence[str]
    text: str
    choices: dict[str, Sequence[Any]]
    """For each term in the text, the values that it may take, from those of a Basic product to a Premier one's."""


def _topic(subjects: Sequence[str], text: str, **choices: Sequence[Any]) -> Topic:
    return Topic(subjects, text, choices)


TOPICS = {
    "account terms": _topic(
        CHECKING,
        "The account pays no interest and may stand empty. Its monthly fee is ${monthly_fee}, which is not charged "
        "while the account itself holds the waiver balance of ${waiver:,} or more.",
        monthly_fee=(7, 8, 10, 12, 13, 15, 18),
        waiver=(2000, 2500, 3000, 3500, 4000, 5000, 6000),
    ),
    "ATM and overdraft terms": _topic(
        CHECKING,
        "The account pays back the fees of other banks' ATMs: up to ${rebate:.2f} of each fee, and up to "
        "${monthly_rebates} in all for a calendar month. A payment that overdraws the account costs an overdraft fee "
        "of ${overdraft_fee}. None is due if the account is overdrawn by no more than its cushion of ${cushion}.",
        rebate=(2, 2.25, 2.5, 3, 3.25),
        monthly_rebates=(5, 6, 7, 8, 9, 10),
        overdraft_fee=(36, 34, 31, 29, 26, 24),
        cushion=(10, 15, 20, 30, 40, 50),
    ),
    "interest terms": _topic(
        SAVINGS,
        "The base rate is {apy:.2f}% APY. Interest is paid on the balance up to a ceiling of ${ceiling:,}, and money "
        "above the ceiling earns nothing. The account has no fees, but must hold its minimum balance of ${minimum:,} "
        "from the day that it is opened until it is closed.",
        apy=[n / 100 for n in range(260, 340, 7)],
        ceiling=(24_000, 21_000, 18_000, 16_000, 14_000, 12_000),
        minimum=(1000, 1500, 2500, 4000, 5000, 6000),
    ),
    "card terms": _topic(
        CARDS,
        "The card's annual fee is ${annual_fee}, however much or little it is used. A balance that is carried on it "
        "costs {apr:.1f}% APR.",
        annual_fee=range(65, 200, 15),
        apr=[n / 10 for n in range(219, 150, -7)],
    ),
    "reward terms": _topic(
        CARDS,
        "Purchases earn {points} points a dollar in the card's bonus category, which is {category}, and 1 point a "
        "dollar in all others. The category on the purchase's record decides, whatever was bought.",
        points=(2, 3, 4, 5, 6),
        category=[*MERCHANTS] * 2,
    ),
    "fee arrangements": _topic(
        [*REGIONS],
        "The region's partner ATM network is {network}, wherever the machine stands. As a courtesy its customers "
        "may have {courtesies} overdraft fees refunded.",
        network=NETWORKS,
        courtesies=(3, 4),
    ),
}
