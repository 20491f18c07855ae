"""What the user's own words ask for: which remedies, which things, and how much room they leave."""

import re

from client.participants.scripted.names import Names, named
from client.participants.scripted.state import State
from client.participants.scripted.words import affirmed, ideas, pattern, sentences_of

_REMEDIES = {
    "cancel": pattern(r"cancel\w*|clos(?:e|ed|ure|ing)(?! balance)"),
    "return": pattern(r"return(?:ing|ed)?(?! (?:flight|trip|leg|date|to|on|\d))|send (?:\w+ ){0,3}back"),
    "exchange": pattern(r"exchang\w+|swap\w*|replac(?!es)\w+|new (?:one|card)|order an?|reissu\w+"),
    "book": pattern(r"(?:re)?book(?! (?:it|that|this|them))|(?:new|second|separate) (?:booking|reservation)s?"),
    "compensation": pattern(r"compensation|certificate\w*|vouchers?|waive\w*|bonus|(?:store|travel|goodwill) credit"),
    "freeze": pattern(r"freez\w+|suspend\w*(?! line)|stop\w*(?<!one stop)(?<!-stop)(?! in)|block\w*"),
    "keep": pattern(r"to keep (?:it|(?:the|your) (?:card|account|order))"),
    "dispute": pattern(r"disput\w+"),
    "change": pattern(
        r"chang\w+|modif\w+|updat\w+|mov(?:e|ed|ing)|(?:up|down)grad\w+|switch\w*|sent to|redirect\w*|transfer(?= \$)"
    ),
}
_UNSURE = re.compile(r"[^,.]*\b(?:think|believe|perhaps|recall|remember)\b[^,.]*|[^.]*not a condition")
_ADDS = pattern(r"besides|also|too|as well|^if")
_EXACT_SUM = re.compile(r"(?!.*\b(?:[Ii]f|as much|at most|at least|about)\b)(?=.*\b(?:transfer|send|moved?)\b)")
_SECOND_BEST = pattern(
    r"if|otherwise|unless|in any case|either way|as (?:much|many)|whichever|whatever|at once|not a condition"
)
_BY_A_RULE = pattern(r"all (?:of )?my|every|each(?! way| month| I)|wherever|whichever|any of|the others?(?! item| one)")
ALL_OR_NOTHING = pattern(
    r"as it is|no other|nothing else|exactly that|or none|must|will not pay|only if|present plan|(?:order|profile) only"
)
FOR_THE_AGENT = pattern(r"cheape\w+|earliest|latest|expensive|best|fast\w*|as (?:much|many)|if|unless|whichever")
"""A rule that takes the agent's records to apply."""
_ASKS_TO_KNOW = pattern(r"(?<!you )(?<!n't )(?<!not )know|find out|told|tell me|how (?:much|many)|what|when")
PREAMBLE = re.compile(r"(?:I am getting in touch|This is|I need help) (?:about|with) [^.]*\. (?=.)")
POINTER = re.compile(r"order with the .*? in it")
"""It names an item only to say which order is meant."""


def remedies(text: str) -> set[str]:
    return {name for name, words in _REMEDIES.items() if words.search(text)}


def wanted_remedies(state: State) -> set[str]:
    """Agents call an exchange a change, and the other way round."""
    wanted = remedies(affirmed(" ".join([state.request, *state.details.values()])))
    for text in state.amendments:
        named_now = remedies(affirmed(text))
        wanted = named_now if named_now and _replaces(state, text) else wanted | named_now
    return wanted | {"change", "exchange"} if wanted & {"change", "exchange"} else wanted


def wanted_values(state: State, kind: str, names: Names) -> tuple[set[str], str]:
    """The values of one kind that the user is sure of wanting, and its words for them."""
    cards = [f"I want to use {value}." for fact, value in state.details.items() if ideas(fact) == ["method"]]
    amendments = state.amendments
    wanted: set[str] = set()
    words: list[str] = []
    for text in [*sentences_of(state.request), *cards, *amendments]:
        firm = text.rpartition(" only ")[2] if text in amendments else text
        firm = affirmed(POINTER.sub("", _UNSURE.sub("", firm)))
        if kind in ("brand", "digits") and re.search(r"paid for the order|came from|original|credit card", text):
            if is_a_rule(state) or not (paid_with := names.paid_with(state.wish)):
                return set(), ""
            firm += f" {paid_with}"
        found = named(names.kinds[kind], firm)
        if found and text in amendments and _replaces(state, text):
            wanted, words = set(), []
        if found - wanted:
            wanted, words = wanted | found, [*words, text]
    return set() if kind == "amount" and not _EXACT_SUM.match(state.wish) else wanted, " ".join(words)


def gist(state: State) -> str:
    """The wish, to be said again."""
    return f"As I said: {PREAMBLE.sub('', state.wish)}"


def asks_to_know(state: State) -> bool:
    return bool(_ASKS_TO_KNOW.search(state.request))


def is_a_rule(state: State) -> bool:
    """Whether the wish covers records that it does not name, as "all my other shoes" does."""
    return bool(_BY_A_RULE.search(state.wish))


def has_second_best(state: State) -> bool:
    """Whether the wish leaves room for something else: it names a fallback, or only describes a problem."""
    sentences = sentences_of(" ".join([state.wish, *state.details.values()]))
    if any(_SECOND_BEST.search(text) and not ALL_OR_NOTHING.search(text) for text in sentences):
        return True
    return len(state.requests) > 1 or not (wanted_remedies(state) or ALL_OR_NOTHING.search(state.wish))


def about(state: State, words: str) -> str:
    """The sentences of the wish that have these words."""
    return " ".join(text for text in sentences_of(state.wish) if words in text) or state.wish


def _replaces(state: State, amendment: str) -> bool:
    """A change of mind replaces what was asked for, unless it adds to it or may be about another request."""
    return len(state.requests) == 1 and not _ADDS.search(amendment)
