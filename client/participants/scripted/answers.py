"""Answers a question from what the user knows: a fact, a choice, or the part of the wish that it is about."""

import re
from collections.abc import Sequence
from itertools import chain

from client.participants.scripted import cues
from client.participants.scripted.choices import choice
from client.participants.scripted.facts import asked, distinct, only_enough, requested, stated, topic
from client.participants.scripted.hearing import Heard, is_inquiry
from client.participants.scripted.lines import LEAVE_IT, NO_PREFERENCE, NOT_SURE, THAT_IS_ALL
from client.participants.scripted.names import Names
from client.participants.scripted.state import State
from client.participants.scripted.wish import FOR_THE_AGENT, PREAMBLE, gist, has_second_best
from client.participants.scripted.words import ideas, pattern, sentences_of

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
_KINDS = set(ideas(" ".join(_SHOWN_BY)))
_NOTHING_MORE = pattern(
    r"keeping|staying|(?:is|are) (?:that|this|these|those) (?:the (?:only|whole|full|complete)|all|everything)"
)
_SOMEBODY = pattern(r"s?he|him|his|her|its (?:\w+ )?name")
"""An earlier sentence says who."""
_ASKING = set(ideas("provide share send tell give those details information confirm exactly prefer ask may handy"))


def answers(state: State, heard: Heard, questions: Sequence[str], names: Names) -> list[str]:
    """The lines that answer them, each once. What the user cannot answer comes last."""
    each = (_answer(state, heard, question, names) for question in distinct(questions, state))
    lines = list(dict.fromkeys(chain.from_iterable(each)))
    lines = [line for line in lines if not any(line in other and line != other for other in lines)]
    lines = only_enough(lines, " ".join(f"{s.lead} {s.text}" for s in heard.sentences if s.text in questions), state)
    if lines == [NOT_SURE] and NOT_SURE in state.last_said:  # the answer may be among what it has not said yet
        return [f"{NOT_SURE} {gist(state)}", *stated(state.details, state.details)]
    return sorted(lines, key=lambda line: line == NOT_SURE)


def _answer(state: State, heard: Heard, question: str, names: Names) -> list[str]:
    options, words = heard.options(question), set(topic(question)) - _ASKING
    if ready := _ready(state, heard, question):
        own = [name for name in requested(question, state)[0] if name in state.script.facts and not state.is_identified]
        return [*stated(state.facts, own), *ready]
    if question.startswith("If ") and state.answers_to(heard.before(question)) and not asked(question, state.details):
        return []  # "If so, when?" has been answered with the question before it
    if lines := _facts(state, question) or (not words and _facts(state, heard.before(question))):
        return lines
    if found := [name for name in state.details if sum(bool(asked(o.text, {name: ""})) for o in options) > 1]:
        return stated(state.details, found)
    if _NOTHING_MORE.search(question) and not is_inquiry(question):
        return [THAT_IS_ALL]
    if options or cues.ABOUT_THE_WISH.search(question):
        is_an_offer = options and (
            options[0].marker or cues.ABOUT_THE_WISH.search(question) or heard.has_plan or heard.refusals
        )
        picked = choice(state, heard, options, names) if is_an_offer else None
        wanted = _what_it_wants(state, heard, question)
        if picked is None or not picked.endswith(", please."):
            return [picked or wanted]
        return [picked] if picked.startswith("Option") or wanted == NO_PREFERENCE else [picked, wanted]
    if "?" not in question and not is_inquiry(question) and (heard.refusals or state.refusals):
        return []  # "Please send only the lamp" is advice
    about = _from_wish(state, words)
    if about and (2 + is_inquiry(question)) * len(words & _topics(about)) >= len(words):
        return [about if words & _KINDS <= _topics(about) else NOT_SURE]
    asks_more = len(heard.of("question", "proposal")) > 1
    is_advice = not question.endswith("?") and (heard.refusals or state.has_outcome or asks_more)
    return [] if is_advice or (asks_more and not words) else [NOT_SURE]


def _ready(state: State, heard: Heard, question: str) -> list[str]:
    """What the script answers to the question, or to the sentence that its pronouns lead back to."""
    for _ in heard.sentences:
        if state.answers_to(question) or not _SOMEBODY.search(question):
            break
        question = heard.before(question)
    return state.answers_to(question)


def _facts(state: State, question: str) -> list[str]:
    """With the part of the wish that the same sentence asks for, as in "your id and the date"."""
    found, lacking = requested(question, state)
    lines = stated(state.facts, found) + [f"I do not have the {' or the '.join(lacking)}."] * bool(lacking)
    rest = set(topic(question)).difference(ideas(" ".join([*found, *lacking]))) & _KINDS
    about = _from_wish(state, rest) if lines and " and " in question else ""
    return [*lines, about] if about else lines


def _what_it_wants(state: State, heard: Heard, question: str) -> str:
    options, refused = heard.options(question), heard.refusals or state.refusals
    words = set(topic(" ".join([question, *(option.text for option in options)]))) - _ASKING
    if about := _from_wish(state, words):
        return about if options or words & _KINDS <= _topics(about) else NO_PREFERENCE
    if refused and not has_second_best(state):
        return LEAVE_IT
    rules = [text for text in sentences_of(state.request) if FOR_THE_AGENT.search(text)]
    if rules and (refused or len(options) > 2 or "$" in heard.text):
        return " ".join([*rules, *state.amendments])
    if not options and "preferenc" in words:
        return NO_PREFERENCE
    if options and not (refused or _from_wish(state, set(ideas(heard.text)))):
        return NO_PREFERENCE if cues.ABOUT_THE_WISH.search(question) or len(words) <= len(options) else NOT_SURE
    return gist(state)


def _from_wish(state: State, words: set[str]) -> str:
    """The sentences that have most of these words, with their conditions and any change of mind."""
    sentences = sentences_of(PREAMBLE.sub("", state.request))
    scores = [len(words & _topics(text)) for text in sentences]
    if not any(scores) and not words & _topics(" ".join(state.amendments)):
        return ""
    best = [n for n, score in enumerate(scores) if score == max(scores) > 0]
    kept = [t for n, t in enumerate(sentences) if n in best or (n - 1 in best and t.startswith(("If ", "Of ")))]
    return " ".join([*kept, *state.amendments])


def _topics(text: str) -> set[str]:
    return set(ideas(" ".join([text, *(name for name, shape in _SHOWN_BY.items() if re.search(shape, text))])))
