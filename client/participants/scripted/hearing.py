"""What an agent's message does: which sentences ask for something, and whether it reports success or a refusal."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from client.participants.scripted.words import pattern

MAX_CHARACTERS = 8000
"""Of a longer message only the end is read, which is where agents put their questions."""

Kind = Literal["hand_over", "confirm", "courtesy", "offer", "question", "statement"]

_PERSON = r"(?:human|live|person|specialist|supervisor|representative|colleague|team|agent)"
_WISH = r"(?:would you (?:\w+ )?(?:like|prefer)|do you (?:\w+ )?(?:want|wish)|you(?:'d| would) (?:\w+ )?like|you want)"
_HANDED_OVER = pattern(
    r"you(?: are|'re| have|'ve) (?:now )?(?:being|been) (?:transferred|connected|handed|passed|put through)",
    r"(?:have|'ve|I've|I) (?:now )?(?:transferred|handed|passed|connected) you",
    r"transfer successful",
)
_HAND_OVER = pattern(
    r"(?:transfer|hand|pass|connect|put)\w* you",
    rf"(?:transfer|escalat|speak|talk)\w* (?:\w+ ){{0,3}}(?:to|with) (?:\w+ ){{0,3}}{_PERSON}",
)
_CONFIRM = pattern(
    r"(?:reply|respond|say|type|answer|confirm)\w* (?:\w+ ){0,2}\W?yes",
    r"yes ?(?:/|or) ?no|y/n|\(yes\)",
    r"confirm(?=\?| (?:that |if |whether )?you(?: want| wish|'d like| would like| agree))",
    r"(?:do you|if you) (?:confirm|agree|approve|authori[sz]e|accept|consent)",
    r"(?:need|await\w*|have|with) your (?:\w+ )?(?:confirmation|approval|consent|go-ahead|permission)",
    rf"(?:{_WISH}|ready|ok(?:ay)?) (?:for )?(?:me |us )?to (?:proceed|go ahead|continue|move forward)",
    r"(?:shall|should|may|can) (?:I|we) (?:proceed|go ahead|continue)",
    r"(?:correct|right|ok(?:ay)?|alright|good|acceptable|agreed?|proceed|go ahead|sure|works? for you)(?=\?)",
    r"(?:are|is) (?:th\w+) (?:all|the only) \w+",
)
_COURTESY = pattern(
    r"(?:any|some)thing (?:else|more|further)|what else|(?:is that|will that be) (?:all|everything)",
    r"(?:any|have) (?:other|further|more|additional) (?:\w+ )?(?:questions?|requests?|issues?|concerns?|help|needs?)",
    r"if you (?:ever )?(?:need|have (?:any|questions)|encounter|experience|run into|change your mind|require)",
    r"feel free|don't hesitate|goodbye|bye|have a (?:\w+ ){1,3}(?:day|trip|flight|evening)|you're welcome",
)
_OFFER = pattern(_WISH, r"(?:shall|should) I|want me to|are you (?:willing|interested|happy)")
_INQUIRY = pattern(
    r"(?:^|, |: |- |and |me |know |confirm |specify )(?:for |to |on )?(?:what|which|how|why|where|when|who)",
    r"provide|share|specify|(?:tell|give|send) me|choose|select",
    r"confirm (?:your|(?:if|whether)(?! th| you want)|the (?:\w+ ){0,2}(?:id|number|method|reason|amount))",
)
_REQUEST = pattern(
    r"please|kindly|let me know|(?:could|can) you",
    r"(?:I|we)(?:'ll| will|'d| would)? (?:\w+ )?(?:need|require)(?! to (?!know|verify|confirm|ask))",
    r"^(?:what|which|where|why|who|how)(?:'s| is| are| was| do| did| many| much)",
    r"^(?:provide|share|specify|tell|give|send|enter|state|type|confirm|choose|pick|select)",
)
_PLEASE_CONFIRM = pattern(r"(?:please|kindly|you|^) ?(?:\w+ly )?confirm")
_LOOKS_AHEAD = pattern(r"^(?:once|after|as soon as)(?!.*(?:please|let me know|\?))", r"^(?:just )?to confirm[^?]*$")
_OPEN_CHOICE = pattern(
    r"how (?:would you|you'd|you would|do you|you) \w+ to|(?:keep|leave)\b.*\bor|with (?:either )?\w+ing or",
    r"^which|(?:one|any) of these|, or (?:\w+ ){3,4}to proceed",
)
_NOT_A_REQUEST = pattern(r"please (?:note|be aware|allow|hold|wait|bear|keep|understand|remember|contact|reach)")
_REFUSED = pattern(
    r"(?:I|we)(?:'m| am| are|'re)? (?:\w+ )?(?:can't|cannot|can not|unable|not able|won't|will not be able|may not)"
    r"(?! (?:to )?(?:find|locate|see|verify|guarantee))",
    r"(?:can't|cannot|can no longer|may not) be|(?:not|isn't|aren't|no longer) (?:\w+ )?"
    r"(?:possible|allowed|permitted|eligible|refundable)|ineligible|denied|declined|too late",
    r"(?:not|doesn't|don't) (?:allow|permit|qualify)|against (?:\w+ )?policy|^(?:sorry, )?no(?=[.,!])(?!, )",
)
_FOR_NOW = pattern(
    r"^(?:once|after)|again|further|undone|until|unless|without (?:your|first|verif\w+)|before (?:I|we|you)"
)
_DONE = pattern(
    r"(?:has|have|I've|we've)(?: \w+)?(?: been)? (?!verified|located|found|confirmed your|checked|reviewed|authent)"
    r"(?:\w{3,}ed|made|sent|put|set|given|paid)",
    r"successful(?:ly)?(?! (?:verif|authent|locat))|all set|taken care of|done|(?:is|are) now|glad|resolved|fixed",
    r"(?:is|are|was|were|^) ?(?:cancell?ed|booked|updated|changed|complete|completed|created|added|paid|confirmed)",
)
_BUSY = pattern(
    r"(?:one|a) (?:moment|second|minute)|please (?:hold|wait)|hold on|bear with|let me(?! know)",
    r"(?:I'll|I will|I'm going to|I am going to) (?!be\b|need)\w+",
)
_SENTENCE = re.compile(
    r"(?P<bullet>^[ \t]*(?:[-•+]|\d+[.)])[ \t]+)?(?P<text>\S.*?(?:[.!?][\"')]?(?=\s+[A-Z(])|$))", re.M
)


@dataclass(frozen=True)
class Sentence:
    text: str
    kind: Kind
    start: int
    """Its place in the message."""


@dataclass(frozen=True)
class Heard:
    text: str
    """Without Markdown."""
    sentences: list[Sentence]

    def of(self, *kinds: Kind) -> list[str]:
        return [sentence.text for sentence in self.sentences if sentence.kind in kinds]

    @property
    def handed_over(self) -> bool:
        return bool(_HANDED_OVER.search(self.text))

    @property
    def refused(self) -> bool:
        """A condition that can still be met is no refusal, nor is a warning about afterwards."""
        return any(refuses(s.text) and not _FOR_NOW.search(s.text) for s in self.sentences)

    @property
    def done(self) -> bool:
        return any(map(_DONE.search, self.of("statement")))

    @property
    def busy(self) -> bool:
        """The agent says what it is about to do."""
        return any(_BUSY.search(text) for text in self.of("statement")[-2:] if not text.startswith("If "))

    @property
    def awaits_consent(self) -> bool:
        """As in "Once you confirm, I will", which asks only if nothing else does."""
        return any(map(_PLEASE_CONFIRM.search, self.of("statement")))


def hear(message: str) -> Heard:
    text = _plain(message)
    return Heard(text, list(_sentences(text)))


def refuses(sentence: str) -> bool:
    return bool(_REFUSED.search(sentence))


def _plain(message: str) -> str:
    try:
        if message.lstrip().startswith("{"):  # some agents wrap their speech in JSON
            message = "\n".join(_strings(json.loads(message)))
    except (ValueError, RecursionError):
        pass
    text = message[-MAX_CHARACTERS:].translate(str.maketrans("\u2018\u2019\u201c\u201d\u2011\u2013", "''\"\"--", "`\r"))
    text = re.sub(r"(?m)^([ \t]*)\* ", r"\1- ", text).replace("\u2014", " - ")
    return re.sub(r"(?m)\*+|^[#>]+ ", "", text)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _sentences(text: str) -> Iterator[Sentence]:
    """The items of a list that a question introduces are questions too."""
    listing = False
    for found in _SENTENCE.finditer(text):
        words, kind = found["text"].strip(), _kind(found["text"].strip())
        if found["bullet"] and listing and kind == "statement":
            kind = "question"
        elif words.endswith(":") or (not found["bullet"] and text[found.start() - 1] == "\n"):
            listing = words.endswith(":") and (kind == "question" or (listing and bool(found["bullet"])))
        yield Sentence(words, kind, found.start("text"))


def _kind(sentence: str) -> Kind:
    asks = "?" in sentence or bool(_REQUEST.search(sentence) and not _NOT_A_REQUEST.search(sentence))
    if _HAND_OVER.search(sentence) and not refuses(sentence.rpartition(",")[2]):
        return "hand_over"
    if _LOOKS_AHEAD.search(sentence) and not asks:
        return "statement"
    if _OPEN_CHOICE.search(sentence) and asks and not re.search(r"(?i)\byes\b", sentence):
        return "question"
    if _CONFIRM.search(sentence) or (_PLEASE_CONFIRM.search(sentence) and not is_inquiry(sentence)):
        return "confirm"
    if (courtesy := _COURTESY.search(sentence)) and not is_inquiry(sentence[: courtesy.start()]):
        return "courtesy"
    if _OFFER.search(sentence) and not is_inquiry(sentence) and (asks or sentence.startswith("If")):
        return "offer"
    return "question" if asks else "statement"


def is_inquiry(sentence: str) -> bool:
    """Whether it asks for something other than a yes or a no."""
    return bool(_INQUIRY.search(sentence))
