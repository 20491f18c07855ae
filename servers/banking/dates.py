"""Dates, which the bank's records hold as MM/DD/YYYY text."""

from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from servers.core import World
from servers.core.state.store import Record


def written(day: date) -> str:
    return f"{day.month:02}/{day.day:02}/{day.year}"


def today(world: World) -> str:
    return written(world.now)


@lru_cache(maxsize=4096)
def parsed(text: str | None) -> datetime:
    """A date with an optional time. One that cannot be read counts as earlier than any other."""
    for layout in ("%m/%d/%Y", "%m/%d/%Y %H:%M:%S"):
        with suppress(ValueError):
            return datetime.strptime(text or "", layout)
    return datetime.min


def age_in_days(world: World, account: Record) -> int:
    return (world.now - parsed(account.get("date_opened"))).days


def latest_first(world: World, records: list[Record], field: str) -> list[Record]:
    """tau2-bench sorts some dates as text, which puts December ahead of the next January."""
    order = str if world.keeps("text_date_sort") else parsed
    return sorted(records, key=lambda record: order(record.get(field, "")), reverse=True)
