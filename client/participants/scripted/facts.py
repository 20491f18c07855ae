"""Which of the user's facts a question asks for, and how they are stated."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from client.participants.scripted.cues import WHICH_LINE
from client.participants.scripted.names import SHAPES
from client.participants.scripted.state import State
from client.participants.scripted.words import ideas, pattern

IDENTITY = ("name", "user id", "email", "zip code", "phone number", "date of birth")
_OFTEN_ASKED = (*IDENTITY[1:], "order id", "reservation id", "item id", "account id", "pin", "password")
_WHO = pattern(r"who (?:am I|I am|I'm|are you|you are|is this|do I have)|whom")
_PROOF = pattern(r"identi(?:fy|ty|fication)|authenticat\w+|(?:verify|find|locate) (?:you|your account)")
_PURPOSE = re.compile(
    r"(?i)^(?:to|in order to|once|before|so|for) [^,]*,|\bso (?:that )?(?:I|we)\b[^,]*"
    r"|\b(?:and|then) I(?:'ll| will| can)\b.*"
)
_WHICH = re.compile(r"(?i)\b(?:which|what)(?: of| is|'s)?(?: the| your)?((?: \w+){1,2})")
_THE_NUMBER = pattern(r"(?:the|that|its|your) (?:number|id|code|reference)")
_NOT_MINE = pattern(
    r"(?!(?:what|who|that|there|it|let|here|how|holder|customer|account)')\w+'s",
    r"new|passengers?|travell?ers?|his|her|their|its (?:\w+ )?name|names|was (?-i:[A-Z])\w+",
)
_ON_RECORD = pattern(r"current|on (?:file|record)|verify")
_SECOND_WAY = pattern(
    r"works?|will do|fine|alternatively|otherwise|instead|failing that|^or|^if (?:not|you don't|you do not)"
)
_NAME_OR_ID = pattern(r"name,? or (?:your )?(?:user|customer) id|id,? or (?:your )?(?:full )?name")
_ANY_TWO = pattern(r"(?:two|2) (?:of|from|pieces|details|more|identifiers|items)|(?:any|at least|plus) (?:two|2)")


def requested(question: str, state: State) -> tuple[list[str], list[str]]:
    """The names of the facts that answer a question, and of those that it asks for in vain."""
    facts = state.facts
    if line := next((name for name in ("line number", "device", "phone number") if name in facts), None):
        question = WHICH_LINE.sub(f"which {line}", question)
    found, lacking = _whose(asked(question, facts), question, state), _lacking(question, facts)
    if _ANY_TWO.search(question) and not state.is_identified:
        found = [name for name in found if name in state.script.facts]
    if _WHO.search(question) and "name" in facts:
        found = list(dict.fromkeys(["name", *found]))
    if found and re.search(r"\bor\b", question):
        lacking = [] if set(found) & set(state.script.facts) - {"name"} or "zip code" not in facts else lacking
        found = _one_way(found, _PURPOSE.sub("", question).replace("(or ", "or "), state)
    about_the_account = not state.is_identified and {"id", "account"} <= set(ideas(question))
    if not found and (_PROOF.search(question) or about_the_account or set(lacking) & set(IDENTITY)):
        found = list(state.script.facts)
    if not found and not lacking and _THE_NUMBER.search(question):  # "Could you check the number?"
        found = [name for name in state.details if "id" in ideas(name)]
    if not found and line and SHAPES["phone"].search(question):  # "Is that on 555-010-0000?"
        found = [line]
    return found, lacking


def distinct(questions: Sequence[str], state: State) -> list[str]:
    """A request to identify the user is one question, however many sentences it takes.

    "I must verify you" only leads up to it, and "Your zip code works too" adds a second way.
    """
    is_spelt_out = any(asked(text, state.script.facts) for text in questions)
    joined: list[str] = []
    for text in questions:
        if is_spelt_out and _PROOF.search(text) and not asked(text, state.facts):
            continue
        if joined and _SECOND_WAY.search(text) and identifying(text, state) and identifying(joined[-1], state):
            joined[-1] += f" or {text}"
        else:
            joined.append(text)
    return joined


def identifying(text: str, state: State) -> bool:
    """Whether it speaks of a way to tell who the user is, without having it."""
    names = asked(text, dict.fromkeys([*state.script.facts, *IDENTITY], ""))
    return bool(names or _WHO.search(text) or _PROOF.search(text)) and not any(
        value in text for value in state.script.facts.values()
    )


def asked(question: str, facts: Mapping[str, str]) -> list[str]:
    """The facts that a question names, or whose value it offers. Only a "which order" asks for the order's id."""
    said, singled_out = set(topic(question)), set(ideas(" ".join(_WHICH.findall(question))))
    shared = {name: set(ideas(name)) & said for name in facts if _mentions(said, singled_out, set(ideas(name)))}
    best = [
        name
        for name in shared
        if shared[name] == set(ideas(name)) or not any(shared[name] < s for s in shared.values())
    ]
    return best or [name for name, value in facts.items() if " or " in question and set() < set(ideas(value)) <= said]


def topic(question: str) -> list[str]:
    """Its ideas, without those that only say why it is asked."""
    return ideas(_PURPOSE.sub("", question))


def without_identity(question: str) -> str:
    """Without the clauses that ask who the user is. "The phone number that has no data" asks nothing about the data."""

    def asks_who(text: str) -> bool:
        return any(set(ideas(name)) <= set(ideas(text)) for name in IDENTITY[1:])

    question = WHICH_LINE.sub("phone number", question)
    clauses = re.split(r",| and ", _PURPOSE.sub("", question))
    return ", ".join(text for text in clauses if not asks_who(text)) if asks_who(question) else question


def stated(facts: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """One a line, with no full stop to be taken for part of a value."""
    return [f"{name[:1].upper()}{name[1:]}: {facts[name]}" for name in names]


def only_enough(lines: list[str], questions: str, state: State) -> list[str]:
    """Asked for two of several details, the user gives the first two."""
    facts = state.script.facts
    proofs = stated(facts, (name for name in facts if name not in IDENTITY[:2]))
    spare = [line for line in lines if line in proofs][2:] if _ANY_TWO.search(questions) else []
    return [line for line in lines if line not in spare]


def _one_way(found: list[str], question: str, state: State) -> list[str]:
    """Of "your email, or your name and zip code", the first way that the user has in full and has not yet tried."""
    if _NAME_OR_ID.search(question):
        found = [name for name in found if name != "user id" or "name" not in found]
    if _ANY_TWO.search(question) or re.search(r" or .*, and ", question):
        return found
    own = {name: value for name, value in state.script.facts.items() if name in found}
    sides = re.split(r" or,? |(?:(?<=number)|(?<=id)|(?<=email)|(?<=address)), (?=.* or )", question, flags=re.I)
    ways = [asked(side, own) for side in sides if not _lacking(side, state.facts)]
    way = next((way for way in ways if way and way != ["name"] and own[way[-1]] not in state.all_said), None)
    return [name for name in found if name not in own or name in way] if way else found


def _whose(found: list[str], question: str, state: State) -> list[str]:
    """The new address, or Nils's birthday, is not the user's own, and the current email is not the new one."""
    unasked = set()
    if _NOT_MINE.search(question):
        unasked = {n for n, value in state.script.facts.items() if value in state.all_said or "your" not in question}
    for own, detail in product(set(found) - set(state.details), set(found) & set(state.details)):
        parts = [part for part in re.split(r",| and (?!dates? of)", question) if set(ideas(own)) & set(ideas(part))]
        others = [_NOT_MINE.search(part) for part in parts]
        if all(others) and (set(ideas(own)) & set(ideas(detail)) or " and " not in question or "passenger" in detail):
            unasked.add(own)
        elif not any(others) and set(ideas(own)) <= set(ideas(detail)) and _ON_RECORD.search(question):
            unasked.add(detail)
    return [name for name in found if name not in unasked]


def _lacking(question: str, known: Iterable[str]) -> list[str]:
    """What it asks for by name that the user does not have."""
    said, have = " ".join(["", *topic(question), ""]), [ideas(name) for name in known]
    named = [name for name in _OFTEN_ASKED if f" {' '.join(ideas(name))} " in said]
    return [name for name in named if not any(set(ideas(name)) <= set(words) for words in have)]


def _mentions(said: set[str], singled_out: set[str], name: set[str]) -> bool:
    core = name - {"id"} or name
    return bool(core) and 2 * len(core & said) >= len(core) and ("id" not in name - said or bool(core & singled_out))
