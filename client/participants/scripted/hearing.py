"""What an agent's message does: what each sentence leaves open, and whether it reports success or a refusal."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, Literal

from client.participants.scripted import cues
from client.participants.scripted.words import affirmed

MAX_CHARACTERS = 8000
"""Of a longer message only the end is read, which is where agents put their questions."""

Kind = Literal["proposal", "question", "hand_over", "closing", "aside", "statement"]
"""A proposal wants a yes or a no, and a question wants some other answer. A closing asks for the next request."""

_SENTENCE = re.compile(
    r"(?P<bullet>^[ \t]*(?:[-•+|]|\(?\d+[.)]|\(?[A-Da-d]\)|Option \w+ ?[:.-])[ \t]+)?"
    r"(?P<text>\S.*?(?:[.!?][\"')]?(?=\s+[A-Z(])|$))",
    re.M,
)
_INLINE_LIST = re.compile(r"(?:\(a\) [^?]*\(b\)|\(1\) [^?]*\(2\)) [^?]*?\.(?!\S)|: 1\. .* 2\. ")
_INLINE_ITEM = re.compile(r",? (?:or )?(?=\([a-d1-9]\) )|(?<=[:?.]) (?=\d\. )")
_ASKING_VERB = re.compile(r"(?i)\b(?:do|does|did|is|are|was|have|has|could|can|would|shall) (?:you|I|it|s?he|th\w+)\b")
_NEXT_QUESTION = re.compile(
    r"(?:, and|;| and(?= wh| how)|, or(?= is there))(?: also,?)? "
    r"(?=(?:wh\w+|how|do|did|is|are|was|have|would|shall|should|may|can|could) )|,? and,? if so,? "
)


@dataclass(frozen=True)
class Sentence:
    text: str
    kind: Kind
    start: int
    """Its place in the message."""
    marker: str = ""
    """The bullet or number, if it opens an item of a list."""
    lead: str = ""
    """The line that introduces that list."""

    @property
    def refuses(self) -> bool:
        return bool(cues.REFUSES.search(self.text) and not cues.FOR_NOW.search(self.text))

    @property
    def intends(self) -> bool:
        """The agent says what it is about to do, or could do."""
        declines = self.refuses and not cues.ONLY_OFFERS.search(self.text)
        offer = "".join(cues.BUT_I_CAN.split(self.text)[1:]) if declines else self.text
        return self.kind == "statement" and bool(cues.INTENDS.search(offer))

    @property
    def offers(self) -> bool:
        return self.kind == "proposal" and bool(cues.OFFERS.search(self.text))


@dataclass(frozen=True)
class Heard:
    text: str
    """Without Markdown."""
    sentences: list[Sentence]

    def of(self, *kinds: Kind) -> list[str]:
        return [sentence.text for sentence in self.sentences if sentence.kind in kinds]

    @property
    def handed_over(self) -> bool:
        return bool(cues.HANDED_OVER.search(self.text))

    @cached_property
    def refusals(self) -> list[str]:
        """Each without the offer that may follow it in the same sentence."""
        return [cues.BUT_I_CAN.split(sentence.text)[0] for sentence in self.sentences if sentence.refuses]

    @property
    def done(self) -> bool:
        reports = (s for s in self.sentences if s.kind == "statement" and not cues.LOOKS_AHEAD.match(s.text))
        return any(cues.DONE.search(s.text) and not (s.refuses or s.intends) for s in reports)

    @property
    def supposes(self) -> bool:
        """It says how things would be, so they are not so yet."""
        return any(map(cues.SUPPOSES.search, self.of("statement")))

    @property
    def has_plan(self) -> bool:
        return self.supposes or any(sentence.intends for sentence in self.sentences)

    def declines(self, loosely: bool) -> bool:
        """Loosely, any denial will do: an agent that asks nothing and has done nothing is most likely saying no."""
        denials = (text for text in self.of("statement") if affirmed(text) != text or cues.FINDS_NO_CASE.search(text))
        return bool(self.refusals) or (loosely and any(denials))

    def before(self, question: str) -> str:
        """The sentence before it."""
        return next((a.text for a, b in pairwise(self.sentences) if b.text == question), "")

    def options(self, question: str) -> list[Sentence]:
        """What a question gives to choose from: the sides of its "or", the items of a list, or what came before."""
        listed = [sentence for sentence in self.sentences if sentence.marker and sentence.kind != "question"]
        if listed and cues.CHOOSES.search(question):
            return listed
        sides = cues.EITHER_OR.split(question)
        if len(sides) == 1 and cues.CHOOSES.search(question):
            sides = cues.EITHER_OR.split(self.before(question))
        return [Sentence(side, "statement", 0) for side in sides] if len(sides) > 1 else []


@lru_cache(maxsize=1024)
def hear(message: str) -> Heard:
    text = _plain(message)
    sentences = list(_sentences(text))
    leads = {sentence.lead for sentence in sentences if sentence.kind == "question"}
    return Heard(text, [replace(s, kind="statement") if s.text in leads else s for s in sentences])


def is_inquiry(sentence: str) -> bool:
    """Whether it asks for something other than a yes or a no."""
    return bool(cues.INQUIRES.search(sentence))


def _plain(message: str) -> str:
    try:
        if message.lstrip().startswith("{"):  # some agents wrap their speech in JSON
            message = "\n".join(_strings(json.loads(message)))
    except (ValueError, RecursionError):
        pass
    text = message[-MAX_CHARACTERS:].translate(str.maketrans("\u2018\u2019\u201c\u201d\u2011\u2013", "''\"\"--", "`\r"))
    text = re.sub(r"(?m)^([ \t]*)\* ", r"\1- ", text)
    if _INLINE_LIST.search(text):
        text = _INLINE_ITEM.sub("\n", text)
    return re.sub(r"(?m)\*+|^[#>]+ ", "", re.sub(r" ?\u2014 ?", " - ", text))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _sentences(text: str) -> Iterator[Sentence]:
    """The items of a list are questions if its lead asks for them."""
    lead = ""
    for found in _SENTENCE.finditer(text):
        words, marker = found["text"].strip(), (found["bullet"] or "").strip()
        if not marker and text[found.start() - 1] == "\n":
            lead = ""
        for part in _questions_apart(words):
            kind = _kind(part)
            if marker and kind == "statement" and _asks_for(lead, part):
                kind = "question"
            elif marker and kind == "question" and _kind(lead) == "question" and cues.CHOOSES.search(lead):
                kind = "statement"  # an option, though it is put as a question
            yield Sentence(part, kind, found.start("text") + words.find(part[:-1]), marker, lead if marker else "")
        lead = words if words.endswith(":") and not (marker and lead) else lead


def _questions_apart(sentence: str) -> list[str]:
    """Two questions in one sentence count as two."""
    *before, last = _NEXT_QUESTION.split(sentence) if sentence.endswith("?") else [sentence]
    return [*(f"{part}?" if is_inquiry(part) or _ASKING_VERB.search(part) else part for part in before), last]


def _asks_for(lead: str, item: str) -> bool:
    if _kind(lead) == "proposal":  # "Please confirm:" may introduce a summary, or the facts that are wanted
        return "confirm" in lead.lower() and not re.search(r"[\d:]", item) and item.lower().startswith(("your", "date"))
    return _kind(lead) == "question" and not cues.CHOOSES.search(lead)


def _kind(sentence: str) -> Kind:
    asks, closes = "?" in sentence or cues.ASKS.search(sentence), cues.CLOSES.search(sentence)
    before_closing = sentence[: closes.start() if closes else None]
    inquires = asks and is_inquiry(before_closing)
    if cues.HANDS_OVER.search(sentence) and not inquires and not cues.REFUSES.search(sentence.rpartition(",")[2]):
        return "hand_over"
    if cues.WANTS_A_YES.search(sentence):
        return "proposal"
    if inquires:
        return "question"
    if closes:
        offers = asks and cues.PROPOSES.search(before_closing.rpartition(" or ")[0])
        return "proposal" if offers or cues.NOT_YET.search(sentence) else "closing"
    if not asks:
        return "statement"
    chooses = (
        cues.EITHER_OR.search(sentence) or sentence.endswith(("to:", "like", "prefer"))
    ) and "confirm" not in sentence
    return "proposal" if cues.PROPOSES.search(sentence) and not chooses else "question"
