"""The things that an agent tells the user to do, one verb at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from client.participants.scripted.words import ideas, pattern

LOOK, SWITCH, SET = "look", "switch", "set"

_VERBS = {
    LOOK: "check look see verify confirm test run try tell know open view read send load use using perform measure"
    " inspect describe",
    SWITCH: "turn switch toggle flip enable disable activate deactivate connect disconnect grant allow give ensure",
    SET: "set change select choose enter",
}
_FAMILY = {stem: family for family, verbs in _VERBS.items() for stem in ideas(verbs)}
_POLITE = (
    r"please|kindly|(?:could|can|would|will) you(?: mind)?|mind|let's|let us|go ahead and|be sure to|remember to"
    r"|I(?:'d| would|'ll| will)? (?:need|like|want|ask) you to|I(?:'d| would)? (?:recommend|suggest)(?: that)?(?: you)?"
    r"|(?:you|we)(?:'ll| will| may| might)? (?:\w+ )?(?:need to|have to|should|must)|you can|(?:\w+ ){1,3}step is to"
    r"|try(?: to)?(?= \w+ing| to| \w+ and)|(?:start|begin|proceed) (?:by|with|to)(?: the)?|follow \w+ \w+ to"
    r"|(?:complete|make|submit)(?: the| a| your)?(?= pay)|feel free to|take your time to|do (?:this|so) by"
)
_FILLER = (
    r"now|then|thereafter|next|first|finally|also|just|simply|and|so|but|yes|ok|okay|(?:have|take) a(?: quick)?"
    r"|(?:tap|click|press) it to"
    r"|(?!apply|reply)\w+ly"
)
_LEAD_IN = re.compile(rf"(?i)(?:\W*(?:(?P<polite>{_POLITE})|{_FILLER})\b)*\W*")
_JOINT = re.compile(r"[,;:(]| - | (?=(?:and|then|but|please)\b)")
_EXPLANATION = re.compile(
    r"(?i)\b(?:so|because|since|as(?! read)|which|while|when|if|to (?!\d|the\b|your\b|on\b|off\b))\b.*"
)
_NOT_NOW = re.compile(
    r"(?i)(?:\b(?:do not|don't|never|no need to|avoid|without|shouldn't|should not|must not|not to|instead of)"
    r"(?! (?:worry|forget|see|have))|\b(?:I'll|I will|I can|we can|we'll|we will)\b(?! need| ask| see| tell))"
    r".*?(?=;|\b(?:but|just|instead,)|, (?:please|so)| - |$)"
)
_LATER = pattern(
    r"^(?:if|should) [^,]*(?:persists?|still|need help|unsure)",
    r"^if [^,]*(?:doesn't|does not|don't|didn't) (?:work|help|fix|resolve)",
    r"(?:once|when|after) (?:you(?:'re| are)? )?(?:in (?-i:[A-Z])\w+|abroad|arrive|land|travel|get there)|on arrival",
    r"^(?:otherwise|later|in (?:the )?future)",
)
_PLACE = pattern(r"(?:on|in|from) (?:your|the) (?:phone|device|screen|line|account)(?:'s)?(?: settings)?")
_NOT_THEIR_OWN = pattern(r"(?:each|their|his|her|those|other|(?<!your )travell?ing) (?:phone|device|handset)s?")
_ON = pattern(r"(?<!not )(?<!move )(?:on(?! to| with)|yes|enabl\w+|activat\w+|connect(?:ed|ing)?|grant\w*|allow\w*)")
_OFF = pattern(r"off|no|not(?= on| enabled| active)|disabl\w+|deactivat\w+|disconnect\w*")
_NO_VERB = re.compile(r"(?i)(?:\w+[^s]s|\w+ment|\w\w\w+ed|paid|\w\w+ing)\b")
"""Forms that give no order unless something leads in to them: "restarts", "payment", "restarting"."""
_BUTTON = re.compile(r"(?i)\b(?:tap|click|press|select|choose|option)\b")
_STATES_A_FACT = pattern(r"(?:it|that|they|which)'(?:s|re)|(?:is|are|was|were)(?:n't)?|shows?|seems?|looks?")
_SHORT = 5


@dataclass(frozen=True)
class Command:
    verb: str
    """`LOOK`, `SWITCH`, `SET`, or the stem of another word."""
    text: str
    on: bool | None
    """How a switch is to be left, if that is said."""


def wanted_now(sentence: str) -> str:
    """The sentence without what it forbids, puts off, or says that the agent will do."""
    return "" if _LATER.search(sentence) else _NOT_NOW.sub("", sentence)


def commands(sentence: str) -> Iterator[Command]:
    """Each clause that opens with a verb. A clause with no verb of ours ("and the VPN") shares the one before it."""
    last: Command | None = None
    polite = explaining = False
    for clause in _clauses(sentence):
        lead_in = _LEAD_IN.match(clause)
        assert lead_in
        rest, joined = clause[lead_in.end() :], clause.startswith("and ")
        verb = ideas(rest)[0] if ideas(rest.partition(" ")[0]) and ideas(rest) else ""
        shares = verb not in _FAMILY and not (explaining or lead_in["polite"] or _EXPLANATION.match(rest))
        is_a_thing = len(rest.split()) <= _SHORT and not _STATES_A_FACT.search(rest)
        if last and shares and (last.verb == LOOK or (last.verb == SWITCH and is_a_thing)):
            yield _command(last.verb, rest, last.on)
        led = lead_in["polite"] or (joined and polite and re.match(r"\w+ing", rest))
        polite, explaining = polite or bool(led), explaining or bool(_EXPLANATION.search(rest))
        if verb and (led or not (_NO_VERB.match(rest) or (joined and not last))):
            command = _command(family_of(verb), rest, None)
            last = command if verb in _FAMILY or not last else last
            yield command


def family_of(verb: str) -> str:
    return _FAMILY.get(verb, verb)


def polarity(text: str) -> bool | None:
    """Whether the last word of its kind means on or off."""
    words = [(found.start(), on) for on, words in ((True, _ON), (False, _OFF)) for found in words.finditer(text)]
    return max(words)[1] if words else None


def _command(verb: str, clause: str, on: bool | None) -> Command:
    """What a change is for may name other things, which are to be left alone."""
    text = clause if verb == LOOK else _EXPLANATION.sub("", clause)
    on = on if polarity(text) is None else polarity(text)
    return Command(LOOK if on is None and text.lower().startswith("ensur") else verb, text, on)


def _clauses(sentence: str) -> list[str]:
    """The label of a button to press counts as one. Advice for other people's phones does not."""
    text = _PLACE.sub("", wanted_now(sentence))
    text = re.sub(r"(?i)\bmake sure(?: that)?", "ensure", re.sub(r"(?i)let me know", "tell me", text))
    text = re.sub(r"(?i)\b((?:\w+ ){1,2})(?:should|needs to|has to|must) be (?=on\b|off\b)", r"; turn \1", text)
    text = re.sub(r"(?i)\bget ((?:\w+ ){1,3})(?:switched|turned) (?=on\b|off\b)", r"turn \1", text)
    text = re.sub(r"(?i)\bgive ((?:\w+ ){1,2})a (?:quick )?(restart|reboot|reset)", r"\2 \1", text)
    own = [clause for clause in _JOINT.split(text) if not _NOT_THEIR_OWN.search(_EXPLANATION.sub("", clause))]
    return [*own, *(re.findall(r'"([^"]+)"', text) if _BUTTON.search(text) else [])]
