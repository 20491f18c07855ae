"""Answers a question from what the user knows: a fact, a choice, or the part of the wish that it is about."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from client.participants.scripted.cues import WHICH_LINE
from client.participants.scripted.hearing import Heard, Sentence, is_inquiry
from client.participants.scripted.lines import LEAVE_IT, NOT_UNDERSTOOD
from client.participants.scripted.names import Names
from client.participants.scripted.proposals import Proposal
from client.participants.scripted.state import State
from client.participants.scripted.wish import has_second_best
from client.participants.scripted.words import ideas, pattern, sentences_of

IDENTITY = ("name", "user id", "email", "zip code", "phone number", "date of birth")
_OFTEN_ASKED = (*IDENTITY[1:], "order id", "reservation id", "item id", "account id", "pin", "password")
_WHO = pattern(
    r"identi(?:fy|ty)|authenticat\w+|who (?:am I|I am|I'm|are you|is this)",
    r"(?:verify|find|locate) (?:you|your account)",
)
_PURPOSE = re.compile(
    r"(?i)^(?:to|in order to|once|before|so|for) [^,]*,|\bso (?:that )?(?:I|we)\b[^,]*"
    r"|\b(?:and|then) I(?:'ll| will| can)\b.*"
)
_ABOUT_THE_WISH = pattern(
    r"like|want|prefer|need|help|mind|looking|should|shall|proceed|which|problem|issue|happen\w*|describe"
)
_BY_A_RULE = pattern(r"cheape\w+|earliest|latest|expensive|best|fast\w*|as (?:much|many)|if|unless|whichever")
_DO_NOTHING = pattern(r"(?:keep|leave) .*(?:as is|as it is|unchanged)|(?:keep|leave) it|do nothing")
_ANY_TWO = pattern(r"(?:two|2) (?:of|from|pieces|details)|(?:any|at least) (?:two|2)")
_NOT_MINE = pattern(r"new|(?!what|that|it)\w+'s|passengers?|travell?ers?|his|her|their|was (?-i:[A-Z])\w+")
_ON_RECORD = pattern(r"current|on (?:file|record)|verify")
_SHOWN_BY = {
    "date": r"\d{4}-\d\d-\d\d|\b20\d\d\b",
    "cabin": r"economy|business",
    "amount": r"\$\d|\d (?:GB|bag|passenger|more)",
    "airport": r"\([A-Z]{3}\)",
    "address": r"\b[A-Z]{2} \d{5}",
    "reason": r"because",
    "item": r"\bthe [A-Z]",
}
"""A sentence of the wish can answer a question without having its word."""
_ASKING = set(ideas("provide share tell give those details information confirm exactly prefer ask may"))


def answers(state: State, heard: Heard, questions: Sequence[str], names: Names) -> list[str]:
    """The lines that answer them, each once. Asked for two of several details, the user gives the first two."""
    lines = list(dict.fromkeys(line for question in questions for line in _answer(state, heard, question, names)))
    if not any(_ANY_TWO.search(f"{s.lead} {s.text}") for s in heard.sentences if s.text in questions):
        return lines
    proofs = stated(state.script.facts, (name for name in state.script.facts if name not in IDENTITY[:2]))
    spare = [line for line in lines if line in proofs][2:]
    return [line for line in lines if line not in spare]


def asked(question: str, facts: Mapping[str, str]) -> list[str]:
    """The facts that a question names, or whose value it offers. A mere mention of a record does not ask for its id."""
    said = set(ideas(_PURPOSE.sub("", question))) | (
        {"id"} if re.search(r"(?i)\b(?:which|what)\b", question) else set()
    )
    shared = {name: set(ideas(name)) & said for name in facts if _mentions(said, set(ideas(name)))}
    best = [
        name
        for name in shared
        if shared[name] == set(ideas(name)) or not any(shared[name] < s for s in shared.values())
    ]
    return best or [name for name, value in facts.items() if " or " in question and set() < set(ideas(value)) <= said]


def stated(facts: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """One a line, with no full stop to be taken for part of a value."""
    return [f"{name[:1].upper()}{name[1:]}: {facts[name]}" for name in names]


def _answer(state: State, heard: Heard, question: str, names: Names) -> list[str]:
    facts, options = state.facts, heard.options(question)
    if re.search(
        r"(?:provide|share|send|give me|confirm) (?:it|them|th\w+)\W*$", question
    ):  # "Please provide it" is about the sentence before it
        question = " ".join([*sentences_of(heard.text.partition(question)[0].strip())[-1:], question])
    if line := next((name for name in ("line number", "device", "phone number") if name in facts), None):
        question = WHICH_LINE.sub(f"which {line}", question)
    found, lacking = _whose(asked(question, facts), question, state), _lacking(question, facts)
    if found and " or " in question:
        lacking = [] if set(found) & set(state.script.facts) - {"name"} or "zip code" not in facts else lacking
    if not found and (_WHO.search(question) or set(lacking) & set(IDENTITY)):
        found = list(state.script.facts)
    if not found and not lacking and "id" in ideas(question):  # "Could you check the number?"
        found = [name for name in state.details if "id" in ideas(name)]
    if not found and options:
        found = [name for name in state.details if all(asked(option.text, {name: ""}) for option in options)]
    lines = stated(facts, found) + [f"I do not have the {' or the '.join(lacking)}."] * bool(lacking)
    if lines:
        rest = set(ideas(_PURPOSE.sub("", question))) - set(ideas(" ".join([*found, *lacking])))
        return lines + _from_wish(state, rest & set(ideas(" ".join(_SHOWN_BY))) if " and " in question else set())
    if options and (choice := _choice(state, heard, options, names)):
        return choice
    words = set(ideas(_PURPOSE.sub("", question))) - _ASKING
    about = _from_wish(state, words | set(ideas(" ".join(option.text for option in options))))
    if _ABOUT_THE_WISH.search(question) or options:
        rules = [text for text in sentences_of(state.request) if _BY_A_RULE.search(text)]
        if (heard.refusals or state.refusals) and not (about or has_second_best(state)):
            return [LEAVE_IT]
        return about or [" ".join([*rules, *state.amendments]) if rules and (options or heard.refusals) else state.wish]
    if "preferenc" in words and not about:
        return ["I have no preference about that."]
    if about and (is_inquiry(question) or 2 * len(words & _topics(" ".join(about))) >= len(words)):
        return about
    if not question.endswith("?") or (not words and len(heard.of("question")) > 1):
        return []
    untold = stated(facts, state.details) if state.times_said(NOT_UNDERSTOOD) else []
    return [f"{NOT_UNDERSTOOD} As I said: {state.wish}", *untold]


def _whose(found: list[str], question: str, state: State) -> list[str]:
    """The new address, or Nils's birthday, is not the user's own, and the current email is not the new one."""
    unasked = set()
    for own, detail in product(set(found) - set(state.details), set(found) & set(state.details)):
        parts = [part for part in re.split(r",| and ", question) if set(ideas(own)) & set(ideas(part))]
        others = [_NOT_MINE.search(part) for part in parts]
        if all(others) and (set(ideas(own)) & set(ideas(detail)) or " and " not in question):
            unasked.add(own)
        elif not any(others) and set(ideas(own)) <= set(ideas(detail)) and _ON_RECORD.search(question):
            unasked.add(detail)
    return [name for name in found if name not in unasked]


def _choice(state: State, heard: Heard, options: Sequence[Sentence], names: Names) -> list[str]:
    """The option that fits the wish best. The agent is left to apply a rule such as "the cheapest"."""
    refusals = [sentence for sentence in heard.sentences if sentence.refuses and sentence not in options]
    fitting = [o for o in options if not Proposal(state, Heard(o.text, [*refusals, o]), [o], names).objection()]
    fitting = [option for option in fitting if "keep" in state.wish or not _DO_NOTHING.search(option.text)]
    if not fitting:
        return [LEAVE_IT if refusals or state.refusals or _DO_NOTHING.search(heard.text) else f"Neither. {state.wish}"]
    wish = set(ideas(" ".join([state.wish, "proceed ahead"])))
    best, *others = sorted(fitting, key=lambda option: -len(set(ideas(option.text)) & wish))
    words = set(ideas(best.text)) & wish
    if any(len(set(ideas(other.text)) & wish) == len(words) for other in others):
        return []
    if (others and _BY_A_RULE.search(state.wish)) or len(options) < 2:
        return []
    ordinal = ("first", "second", "third", "last")[min(options.index(best), 3)] if len(options) < 5 else ""
    label = f"Option {number[0]}" if (number := re.search(r"\b[\dA-D]+\b", best.marker)) else f"The {ordinal} one"
    return [f"{label if number or ordinal else best.text}, please.", *_from_wish(state, words)]


def _from_wish(state: State, words: set[str]) -> list[str]:
    """The sentences that have most of these words, with their conditions and any change of mind."""
    sentences = sentences_of(state.request)
    scores = [len(words & _topics(text)) for text in sentences]
    if not any(scores) and not words & _topics(" ".join(state.amendments)):
        return []
    best = [n for n, score in enumerate(scores) if score == max(scores) > 0]
    kept = [t for n, t in enumerate(sentences) if n in best or (n - 1 in best and t.startswith(("If ", "Of ")))]
    return [" ".join([*kept, *state.amendments])]


def _topics(text: str) -> set[str]:
    return set(ideas(" ".join([text, *(topic for topic, shape in _SHOWN_BY.items() if re.search(shape, text))])))


def _lacking(question: str, known: Iterable[str]) -> list[str]:
    """What it asks for by name that the user does not have."""
    said, have = " ".join(["", *ideas(_PURPOSE.sub("", question)), ""]), [ideas(name) for name in known]
    named = [name for name in _OFTEN_ASKED if f" {' '.join(ideas(name))} " in said]
    return [name for name in named if not any(set(ideas(name)) <= set(words) for words in have)]


def _mentions(said: set[str], name: set[str]) -> bool:
    core = name - {"id"} or name
    return bool(core) and 2 * len(core & said) >= len(core) and ("id" in said or "id" not in name)
