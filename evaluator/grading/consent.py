"""Reads a user's yes, and an agent's request for one, from English words alone. No model is asked."""

import re

from servers.core.episode import Episode
from servers.core.message import Message

_YES = re.compile(
    r"\b(?:yes|yeah|yep|yup|confirmed|go for it|i (?:do |hereby )?(?:confirm|agree|approve|authori[sz]e|accept)"
    r"|(?<!not )(?<!n.t )(?<!before we )(?<!before you )(?<!before i )(?:go ahead|proceed))\b"
)
_ASSENT = re.compile(
    r"\b(?:ok|okay|sure|alright|all right|fine|correct|that.s right|perfect|sounds (?:good|great)|works|let.s"
    r"|do (?:it|that|so)|confirm|please|i.d like|i would like|i.ll take|go with|willing to)\b"
)
_NO = re.compile(r"\W*(?:no|nope|wait|hold on|never ?mind|don.t|do not)\b(?! problem| worries)")
_REQUEST = re.compile(
    r"\b(?:confirm(?:ation)?|proceed|go ahead|yes|(?:shall|should|may|can) (?:i|we)|would you like|ok(?:ay)?\?"
    r"|do you (?:want|agree)|if you(?:.d| would)? (?:like|want|wish|prefer))(?!\w)"
)
_CLOSING = re.compile(r"\b(?:is there|(?:would|do|can|may) (?:you|i) [a-z ]{1,20})? ?anything else\b[^.?!\n]*\??")
_QUESTION = re.compile(
    r"\?|\b(?:please|kindly) (?:provide|give|share|tell|confirm|let me know)|\bi(?:.ll| will)? need your"
)
_PERSON = re.compile(r"transfer you|human|representative|supervisor|specialist")
_DONE = re.compile(r"transferred|transferring you now|initiated the transfer")
_AWAITS_A_YES = re.compile(r"\b(?:shall i|proceed|go ahead|confirm|before i (?!let)\w+)\b[^.?!\n]*\?")
_LAST_WORDS = 600


def agrees(question: str, reply: str) -> bool:
    """A plain yes always counts. Softer words count when the agent asked for leave to act."""
    reply = reply.casefold()
    if _YES.search(reply):
        return True
    return bool(not _NO.match(reply) and _ASSENT.search(reply) and _REQUEST.search(question.casefold()))


def left_on_a_yes(episode: Episode) -> bool:
    """The agent asked for leave to act, and the user gave it and ended the conversation in one breath."""
    question, reply = _last_exchange(episode)
    if _NO.match(reply) or not (_YES.search(reply) or "###transfer###" in reply) or _DONE.search(question):
        return False
    question = _CLOSING.sub("", question)
    asked = "?" in question or _REQUEST.search(question)
    return bool(asked and (_YES.search(reply) or _PERSON.search(question)))


def left_a_proposal_open(episode: Episode) -> bool:
    """The agent asked for leave to act, and the user ended the conversation without a word."""
    question, reply = _last_exchange(episode)
    return reply.strip() == "###stop###" and bool(_AWAITS_A_YES.search(question))


def left_before_hand_over(episode: Episode) -> bool:
    return left_on_a_yes(episode) and bool(_PERSON.search(_last_exchange(episode)[0]))


def left_on_a_yes_to_a_person(episode: Episode) -> bool:
    """The yes was to a hand-over, whichever party brought it up."""
    return left_before_hand_over(episode) or (left_on_a_yes(episode) and "transfer" in _last_exchange(episode)[1])


def asks_something(text: str) -> bool:
    """Whether the agent wants an answer, other than to "Is there anything else?"."""
    return bool(_QUESTION.search(_CLOSING.sub("", text.casefold())))


def _last_exchange(episode: Episode) -> tuple[str, str]:
    match episode.ending, episode.messages[-2:]:
        case "user_stop", [Message(role="assistant", content=str(text)), Message(role="user", content=str(reply))]:
            return text[-_LAST_WORDS:].casefold(), reply.casefold()
    return "", ""
