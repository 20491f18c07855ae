"""The things that a proposal can get wrong, such as a card, an item or a date, and how to find them in a text.

Some are known by their shape. The others come from the customer's own records and from the catalogue, which a real
customer knows too. Nothing comes from the task's answer.
"""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from client.participants.scripted.words import pattern
from servers.core.state.store import Database, Record, Snapshot

SHAPES = {
    "brand": pattern("visa", "mastercard", "amex", "(?-i:Discover)", "paypal", "gift card"),
    "digits": re.compile(r"(?:(?:ending|ends)(?: in| with)?|Visa|Mastercard|Amex|Discover) (\d{4})\b"),
    "order id": re.compile(r"\bW\d{7}\b"),
    "airport": re.compile(r"\b(?!USA|USD|ATM|APY|PIN|CVV|SIM|VPN|APN|MMS|ZIP|YES|AND|NOT|[ECMP][DS]T)[A-Z]{3}\b(?!\d)"),
    "trip": re.compile(r"(?i)\b(one|round)[ -](?:way|trip)\b"),
    "bags": re.compile(r"(?<!first )\b(\d+) (?:checked )?bags?\b(?! (?:free|each|per))"),
    "passengers": re.compile(r"\b(\d+) (?:passenger|travell?er|adult)s?\b"),
    "monthly price": re.compile(r"\$(\d+)(?: a |/| per )mo"),
    "data": re.compile(r"\b(\d+(?:\.\d+)?) ?GB\b"),
    "month": re.compile(rf"\b({'|'.join(calendar.month_name[1:])})(?= \d{{4}}| bill| statement)"),
    "shipping": pattern(r"(standard|expedited|express|rush)(?= shipping| delivery)"),
    "limit": pattern(r"(ATM|purchase)(?: withdrawal)?(?= limit)"),
    "phone": re.compile(r"\b\d{3}-\d{3}-\d{4}\b"),
    "email": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "street": re.compile(r"\b\d+ [A-Z]\w+ (?:Way|Lane|Road|Street|Avenue|Drive|Court)\b"),
    "cabin": pattern("basic economy", "economy", "business(?! day)"),
    "credit card": re.compile(r"\b(?!Gift|Credit|Debit|The|Your|New)[A-Z]\w+ Card\b"),
    "date": re.compile(r"\b(?:\d{4}-)?(\d\d-\d\d)\b(?!-)"),
    "amount": re.compile(r"\$(\d+(?:\.\d\d)?)"),
}
_MONTHS = {name: number for names in (calendar.month_name, calendar.month_abbr) for number, name in enumerate(names)}
_DAY = re.compile(rf"\b({'|'.join(filter(None, _MONTHS))}) (\d\d?)(?:st|nd|rd|th)?\b")
_NAMING_FIELDS = ("name", "nickname", "model")


@dataclass(frozen=True)
class Names:
    kinds: dict[str, re.Pattern[str]] = field(default_factory=lambda: SHAPES)
    own: list[Record] = field(default_factory=list)
    """The customer's records."""
    options: dict[str, re.Pattern[str]] = field(default_factory=dict)
    """The values of each option, such as the colour, of the products that the customer has."""

    @classmethod
    def of(cls, start: Snapshot | None, data: Database) -> "Names":
        tables = start or {}
        own = [record for records in tables.values() for record in records.values() if record]
        listed = [record for table in data if tables and table not in tables for record in data[table].values()]
        kinds = {f"{table} id": _one_of(records) for table, records in tables.items()}
        for name in _NAMING_FIELDS:
            values = (part.get(name) for part in [*_parts(own), *(listed if name == "name" else [])])
            kinds[name] = _one_of(value for value in values if isinstance(value, str))
        kinds["source"] = re.compile(rf"from (?:the |your )?{kinds['nickname'].pattern}")
        owned = [item["name"] for item in _items(own)]
        options = defaultdict[str, set[str]](set)
        for part in _parts([record for record in listed if record.get("name") in owned]):
            for option, value in part["options"].items() if isinstance(part.get("options"), dict) else ():
                options[option].add(str(value))
        return cls(SHAPES | kinds, own, {option: _values_of(option, options) for option in options})

    def items(self, text: str) -> list[Record]:
        """The customer's items that a text names."""
        return [item for item in _items(self.own) if item["name"].lower() in text.lower()]

    def paid_with(self, wish: str) -> str:
        """The cards that paid for the orders or reservations which the wish points to."""
        items = self.items(wish)
        bought = [r for r in self.own if str(r.get("order_id") or r.get("reservation_id")) in wish] or [
            r for r in self.own if any(item in items for item in _items([r]))
        ]
        used = [part.get("payment_method_id", part.get("payment_id")) for part in _parts(bought)]
        return " and the ".join(_card_name(part) for part in _parts(self.own) if "id" in part and part["id"] in used)


def named(kind: re.Pattern[str], text: str) -> set[str]:
    """The values of one kind in a text, each in one spelling."""
    text = re.sub(r"(?<=\d),(?=\d{3})|\.00\b", "", text).replace("American Express", "Amex")
    text = re.sub(r"(?:ordinary|regular|normal)(?= shipping| delivery)", "standard", text)
    text = re.sub(r"(gift|basic)_(card|economy)(?:_\d+)?", r"\1 \2", text)
    text = _DAY.sub(lambda day: f"{_MONTHS[day[1]]:02}-{int(day[2]):02}", text)
    return {found[found.lastindex or 0].lower() for found in kind.finditer(text)}


def _card_name(card: Record) -> str:
    name = str(card.get("brand") or card.get("source")).replace("_", " ").title()
    return f"{name} ending in {card['last_four']}" if "last_four" in card else name


def _one_of(values: Iterable[str]) -> re.Pattern[str]:
    """A name of one word must keep its capital, since "Rent" and "Stream" are ordinary words too."""
    longest_first = sorted(set(filter(None, values)), key=len, reverse=True)
    choices = [f"(?i:{re.escape(value)})" if " " in value else re.escape(value) for value in longest_first]
    return re.compile(rf"(?<!\w)({'|'.join(choices) or '(?!)'})s?(?!\w)")


def _values_of(option: str, options: Mapping[str, set[str]]) -> re.Pattern[str]:
    """A value as short as "S" counts only after the option's name, and "matte black" is not the colour "black"."""
    values, all_values = sorted(options[option]), sorted(set().union(*options.values()))
    alone = "".join(f"(?<!{re.escape(value.split()[0])} )" for value in all_values if " " in value)
    long = "|".join(re.escape(value) for value in values if len(value) > 2) or "(?!)"
    short = "|".join(re.escape(value) for value in values if len(value) <= 2) or "(?!)"
    return pattern(rf"{alone}({long})(?! (?:refund|amount|price|as))", rf"{re.escape(option)}\W{{1,3}}({short})")


def _items(records: list[Record]) -> list[Record]:
    return [
        part for part in _parts(records) if isinstance(part.get("options"), dict) and isinstance(part.get("name"), str)
    ]


def _parts(value: Any) -> Iterator[Record]:
    """Every object in a value, at any depth."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _parts(part)
