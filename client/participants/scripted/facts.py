"""Which of the things that a user knows, or does not know, a question asks for."""

import re
from collections.abc import Iterable, Mapping

from client.participants.scripted.words import ideas, pattern

IDENTITY = ("name", "user id", "email", "zip code", "phone number", "date of birth")
_OFTEN_ASKED = (*IDENTITY[1:], "order id", "reservation id", "item id", "account id", "pin", "password")
_WHO = pattern(
    r"identi(?:fy|ty)|authenticat\w+|who (?:am I|I am|I'm|are you|is this)|(?:verify|find|locate) your account"
)
_PURPOSE = re.compile(r"(?i)^(?:to|in order to|once|before|so) [^,]*,|\bso (?:that )?(?:I|we)\b[^,]*")
_WHICH = pattern("which", "what")
_CHOICE = pattern("which", "choose", "options?", r"what (?:\w+ ){0,2}would you")
_ASKING = set(ideas("provide share tell give those details information"))
_MANY = 11


def asked(question: str, names: Iterable[str]) -> list[str]:
    """The names that the question mentions. A record's id is not asked for by the mere mention of the record."""
    said = set(ideas(_PURPOSE.sub("", question)))
    if _WHICH.search(question):
        said.add("id")
    return [name for name in names if _mentions(said, set(ideas(name)))]


def lacking(question: str, known: Iterable[str]) -> list[str]:
    """What it asks for by name that the user does not have."""
    said, have = " ".join(["", *ideas(_PURPOSE.sub("", question)), ""]), [ideas(name) for name in known]
    named = [name for name in _OFTEN_ASKED if f" {' '.join(ideas(name))} " in said]
    return [name for name in named if not any(set(ideas(name)) <= set(words) for words in have)]


def needs_more(question: str, found: bool) -> bool:
    """Whether it asks for more than named facts: a choice, something that has no name, or a great many things."""
    said = set(ideas(_PURPOSE.sub("", question))) - _ASKING
    return (
        len(said) > _MANY or bool(_CHOICE.search(question)) or bool(said and not found and not question.endswith(":"))
    )


def asks_who(question: str) -> bool:
    return bool(_WHO.search(question))


def stated(facts: Mapping[str, str]) -> list[str]:
    """One a line, with no full stop to be taken for part of a value."""
    return [f"{name[:1].upper()}{name[1:]}: {value}" for name, value in facts.items()]


def _mentions(said: set[str], name: set[str]) -> bool:
    core = name - {"id"} or name
    return bool(core) and 2 * len(core & said) >= len(core) and ("id" in said or "id" not in name)
