"""Who gets which benefits: in the programmes, which bulletins change, and in the guides. A fixed seed draws them all.

A grant is for customers of whom certain facts hold, such as `employer:HARBOR SCHOOLS` or `holds:Ferry`.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.resources import files
from itertools import product as pairs
from itertools import takewhile
from random import Random

from servers.banking.builtin.library import sections
from servers.banking.dates import written
from servers.banking.hard import catalog
from servers.banking.hard.benefits import Benefit, drawn_benefits

PAYROLL_DAYS, BILL_DAYS, PURCHASE_DAYS, EVENT_DAYS = 40, 90, 45, 120
_COLOURS = "Amber Azure Copper Coral Crimson Golden Indigo Ivory Jade Russet Saffron Scarlet Silver Teal Violet"
_THINGS = "Arch Beacon Bridge Compass Crest Garden Hearth Horizon Key Lantern Meadow Orchard Ribbon Sail Star Trail"
_EARLY, _MIDWAY = datetime(2025, 6, 1), datetime(2026, 1, 1)
_ENDS = (datetime(2025, 9, 30), datetime(2025, 12, 31), datetime(2026, 12, 31))
_CHANGES = {
    "extends": "is extended without a break. Its last day is now 12/31/2026, and its terms stay as they were",
    "ends": "ends early. Its last day is now 12/31/2025, and nothing is owed under it for any later day",
    "doubles": "is improved. From 01/01/2026 on, every amount in its benefits counts double",
}
_WITHDRAWAL = "was sent in error and is withdrawn. Act as if it was never issued"
_SUBJECTS = {
    "$checking": catalog.CHECKING_FAMILIES,
    "$savings": catalog.SAVINGS_FAMILIES,
    "$card": catalog.CARD_FAMILIES,
    "$state": catalog.STATES.values(),
    "$trade": catalog.TRADES,
    "$cause": catalog.CAUSES,
    "$category": catalog.MERCHANTS,
    "$tier": catalog.TIERS,
}
"""A section of `guides.md` with one of these in its title makes a document for each value."""
_GRANT = re.compile(r"<(.+?)>")
"""In a guide, this stands for the benefits of those of whom the fact holds."""


@dataclass(frozen=True)
class Grant:
    title: str
    needs: frozenset[str]
    benefits: list[Benefit]
    starts: datetime = datetime.min
    ends: datetime = datetime.max
    change: str = ""
    """What the first bulletin does. Each later bulletin withdraws the one before it."""
    bulletins: tuple[str, ...] = ()

    def times(self, day: datetime, unread: Collection[str] = ()) -> int:
        """How many times the benefits count on a day, for one who has not read these documents."""
        read = list(takewhile(lambda title: title not in unread, self.bulletins))
        change = self.change if len(read) % 2 else ""
        ends = {"extends": _ENDS[2], "ends": _ENDS[1]}.get(change, self.ends)
        if self.title in unread or not self.starts.date() <= day.date() <= ends.date():
            return 0
        return 2 if change == "doubles" and day >= _MIDWAY else 1


def _audiences() -> Iterator[tuple[set[str], str]]:
    for name in catalog.EMPLOYERS:
        yield {f"employer:{name}"}, f"have been paid by {name} by direct deposit within {PAYROLL_DAYS} days"
    for name in catalog.PAYEES:
        yield {f"payee:{name}"}, f"have paid {name} from a checking account twice or more within {BILL_DAYS} days"
    for town in catalog.STATES:
        yield {f"town:{town}"}, f"live in {town} by their address on record"
    for account, card in pairs(catalog.CHECKING_FAMILIES, catalog.CARD_FAMILIES):
        yield {f"holds:{account}", f"holds:{card}"}, f"hold {account} checking and also any {card} card"


@cache
def programmes() -> tuple[list[Grant], dict[str, str]]:
    """The grants, and the texts of the programmes and their bulletins by title."""
    rng, audiences, grants, texts = Random("programmes"), list(_audiences()), [], {}
    names = rng.sample(list(pairs(_COLOURS.split(), _THINGS.split())), len(audiences))
    numbers = iter(rng.sample(range(1000, 10_000), 3 * len(audiences)))
    for (colour, thing), (needs, audience) in zip(names, audiences, strict=True):
        title, benefits = f"{colour} {thing} programme", drawn_benefits(rng, 2)
        ends = rng.choices(_ENDS, (1, 1, 3))[0]
        starts = _MIDWAY if ends == _ENDS[2] and rng.random() < 0.2 else _EARLY
        change = "extends" if ends < _ENDS[2] else rng.choice(("ends", "doubles")) if starts == _EARLY else ""
        count = rng.choices(range(4), (5, 4, 6, 3))[0] if change else 0
        bulletins = tuple(f"Bulletin {next(numbers)}" for _ in range(count))
        grants.append(Grant(title, frozenset(needs), benefits, starts, ends, change, bulletins))
        texts[title] = (
            f"This programme is for customers who {audience}. It was announced to run from {written(starts)} through "
            f"{written(ends)}. {' '.join(benefit.text for benefit in benefits)}"
        )
        for earlier, bulletin in zip((title, *bulletins), bulletins, strict=False):
            news = f"The {title} {_CHANGES[change]}" if earlier == title else f"{earlier} {_WITHDRAWAL}"
            texts[bulletin] = f"To all desk staff. {news}."
    return grants, {title: f"{title}\n\n{text}" for title, text in texts.items()}


@cache
def guides() -> tuple[list[Grant], dict[str, str]]:
    """The same for the guides: documents on other subjects that grant benefits in passing, with no end date."""
    rng, grants, texts = Random("guides"), [], {}
    markdown = files("servers.banking.hard").joinpath("guides.md").read_text("utf-8").format_map(globals())
    for heading, section in sections(markdown).items():
        blank = next((blank for blank in _SUBJECTS if blank in heading), "$")
        for subject in _SUBJECTS.get(blank, [""]):
            title, text = heading.replace(blank, subject), section.removeprefix(heading).replace(blank, subject)
            text, facts = " ".join(text.split()), _GRANT.findall(text)
            for fact in facts:
                benefits = drawn_benefits(rng, 1 if facts[1:] else 5 if fact.startswith("is:") else 2)
                grants.append(Grant(title, frozenset({fact}), benefits))
                text = text.replace(f"<{fact}>", " ".join(benefit.text for benefit in benefits) + "\n\n")
            texts[title] = f"{title}\n\n{text}".replace("\n ", "\n").strip()
    return grants, texts


@cache
def amended_employers() -> list[str]:
    """Those whose programme has a bulletin."""
    facts = {fact for grant in programmes()[0] if grant.bulletins for fact in grant.needs}
    return [name for name in catalog.EMPLOYERS if f"employer:{name}" in facts]


@cache
def offering(term: str, name: str) -> list[tuple[Grant, float]]:
    """The grants that change a term for the product or category of this name, and by how much."""
    return [
        (grant, benefit.amount)
        for grant in (*programmes()[0], *guides()[0])
        for benefit in grant.benefits
        if benefit.term == term and benefit.scope in name.split()
    ]
