"""The sheets that give the terms of products and regions.

A sheet is about one subject and one topic, such as the account terms of Ferry Plus Checking. Its editions are drawn
from the catalog with a fixed seed. The documents print them and the tasks read them, so the two agree.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property
from random import Random
from typing import Any

from servers.banking.dates import written
from servers.banking.hard.catalog import REGIONS, TIERS, TOPICS

_FIRST_DAY = datetime(2025, 1, 1)
_REVISIONS = [datetime(2025, 7, 1), datetime(2025, 12, 1), *(datetime(2026, month, 1) for month in (1, 2, 3))]


@dataclass(frozen=True)
class Edition:
    subject: str
    topic: str
    terms: dict[str, Any]
    starts: datetime
    superseded: datetime | None = None
    regions: tuple[str, ...] = ()
    """An edition for some regions only is a notice, which overrides the others there."""

    @cached_property
    def title(self) -> str:
        return f"{self.subject} {self.topic} {'notice' if self.regions else 'edition'} of {self.starts:%Y-%m-%d}"

    @property
    def text(self) -> str:
        scope = f"This edition is in force from {written(self.starts)}."
        if self.superseded:
            scope += f" Its last day is {written(self.superseded - timedelta(days=1))}, and a later one supersedes it."
        if self.regions:
            scope = (
                f"Notice for customers in these regions only: {', '.join(self.regions)}. From {written(self.starts)} "
                "on, these terms override every edition of this sheet, earlier or later."
            )
        return f"{self.subject} {self.topic}\n\n{scope}\n\n{TOPICS[self.topic].text.format_map(self.terms)}"


@cache
def editions(subject: str, topic: str) -> list[Edition]:
    """Oldest first, and then any notice. Some have not come into force yet."""
    rng, choices = Random(f"{subject}:{topic}"), TOPICS[topic].choices
    starts = [_FIRST_DAY, *sorted(rng.sample(_REVISIONS, 2 if rng.random() < 0.08 else 1))]
    if is_product := (tier := subject.split()[1]) in TIERS:
        choices = {name: values[TIERS.index(tier) :][: len(values) - 2] for name, values in choices.items()}
    found: list[Edition] = []

    def new_terms() -> dict[str, Any]:
        while True:
            terms = {name: rng.choice(values) for name, values in choices.items()}
            if not found or terms != found[-1].terms:
                return terms

    for start, superseded in zip(starts, [*starts[1:], None], strict=True):
        found.append(Edition(subject, topic, new_terms(), start, superseded))
    if is_product and rng.random() < 0.3:
        regions = tuple(rng.sample(list(REGIONS), 3))
        found.append(Edition(subject, topic, new_terms(), rng.choice(_REVISIONS[:-1]), regions=regions))
    return found


@cache
def in_force(subject: str, topic: str, region: str, day: datetime) -> Edition:
    begun = [edition for edition in editions(subject, topic) if edition.starts <= day]
    return [edition for edition in begun if not edition.regions or region in edition.regions][-1]
