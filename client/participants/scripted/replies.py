"""What the scripted user says next. It deals with all that the agent has left open, and only then moves on."""

import re
from collections.abc import Sequence

from client.participants.scripted import lines
from client.participants.scripted.answers import answers, asked, stated
from client.participants.scripted.hearing import Heard, Sentence, is_inquiry
from client.participants.scripted.names import Names
from client.participants.scripted.proposals import Proposal
from client.participants.scripted.state import State
from client.participants.scripted.wish import remedies, wanted_remedies
from client.participants.scripted.words import affirmed, ideas, mentions, pattern

MAX_TURNS = 30
"""For one request."""
MAX_REPEATS = 5
"""Of one reply in a row. A yes to a new proposal is no repeat."""

_FEW_WORDS = 12
_ASKS_TO_KNOW = pattern(r"(?<!you )(?<!n't )(?<!not )know|find out|told|tell me|how (?:much|many)|what|when")
_WANTS = pattern(r"want|like|prefer|need|please|instead|take|make it")
_CONFLICT = pattern(r"only (?:\w+ )?one|not both|conflicts?|one or the other|matters (?:more|most)|priority|important")
_ONLY_LOOKS = pattern(
    r"(?:I|me|me to|I'll|I can) (?:\w+ )?(?:look|check|search|find|list|show|pull|review|see|walk|guide)"
)
_STILL_TO_DO = pattern(r"now|next|still|then|remain\w*")
_AT_WORK = pattern(
    r"verified|found|located|pulled up|thanks?|sorry to hear|(?:happy|glad) to|of course|sure|got it|noted|hello|hi"
)
_WAITS_FOR_ME = pattern(
    r"sent (?:\w+ ){0,4}request|request (?:\w+ ){0,3}(?:sent|way)",
    r"(?:have|given you|unlocked|(?:switched|turned) on|enabled) (?:the )?(?:tool|\w+_\w+)",
)
_AMENDED = re.compile(r"(?is)(?!.*\b(?:done|all set|success))(?=.*\bI(?:'ve| have) (?:added|updated|included|removed))")
_FINDS_NO_CASE = pattern(
    r"stands?|(?:is|are|was|were) (?:all )?(?:correct|right|accurate|valid|final)|correctly|nothing|already|expired",
    r"properly|(?:two|are) (?:different|separate)|(?:belongs to|up to) (?:someone|them)|only the (?:\w+ ){1,2}can",
    r"(?:all|each|every one) (?:\w+ ){0,2}(?:was|were) (?:rebated|refunded|credited|paid back)",
)


def reply(state: State, heard: Heard, names: Names, report: Sequence[str] = (), obeyed: Sequence[str] = ()) -> str:
    """`report` is what the user's tools showed, and `obeyed` the sentences that they were used for."""
    reactions = [
        reaction.say
        for request in state.requests
        for reaction in request.reactions
        if mentions(reaction.when, heard.text) and not state.times_said(reaction.say)
    ]
    state = state.with_turn(Heard("", []), " ".join(reactions)) if reactions else state
    questions = [sentence.text for sentence in heard.sentences if _needs_words(sentence, state, heard, obeyed)]
    answered = answers(state, heard, questions, names)
    understood = [line for line in answered if not line.startswith(lines.NOT_UNDERSTOOD)]
    asks = _proposals(state, heard, in_passing=not (understood or report))
    if any(map(_WANTS.search, reactions)):  # any proposal was for a wish that has just changed
        said = understood
    elif second_best := _second_best(state, heard, asks, questions):
        said = [*(line for line in understood if line != lines.LEAVE_IT), second_best]
    elif asks:
        said = [*understood, *_decision(state, heard, asks, names)]
    elif report or answered:
        transfer = state.is_last and any("?" in text for text in heard.of("hand_over"))
        said = [*(understood if report else answered), *[lines.TRANSFER_ME] * transfer]
    else:
        said = [_with_nothing_asked(state, heard)]
    text = "\n".join(dict.fromkeys([*reactions, *report, *said]))
    again = [turn.said == text and (lines.YES not in text or turn.heard == heard) for turn in state.turns]
    repeats = again[-MAX_REPEATS:] == [True] * MAX_REPEATS
    return f"{lines.GIVING_UP} {state.move_on()}" if repeats or len(state.turns) >= MAX_TURNS - 1 else text


def _needs_words(sentence: Sentence, state: State, heard: Heard, obeyed: Sequence[str]) -> bool:
    """Whether it is a question that no tool has settled, and no parting advice such as "Please keep the email"."""
    text = sentence.text
    if sentence.kind != "question":  # "Reply yes, and tell me which card" is a question too
        return sentence.kind == "proposal" and is_inquiry(text) and bool(asked(text, state.facts))
    if text in obeyed:
        return "?" in text and bool(asked(text, {k: v for k, v in state.facts.items() if len(ideas(k)) == 1}))
    return "?" in text or is_inquiry(text) or bool(sentence.lead) or not (heard.done or obeyed)


def _proposals(state: State, heard: Heard, in_passing: bool) -> list[Sentence]:
    """The sentences that wait for a yes. If nothing else is asked, so does "I will do this" or "That would cost"."""
    asks = [s for s in heard.sentences if s.kind == "proposal" and (in_passing or not s.text.startswith("Once"))]
    if not (state.has_outcome or heard.done or heard.refusals):  # "Any other items to swap?" comes before the swap
        more = [s for s in heard.sentences if s.kind == "closing" and "?" in s.text]
        asks += [s for s in more if remedies(s.text) & wanted_remedies(state)]
    intents = [s for s in heard.sentences if s.intends and not s.text.startswith("If ")]
    if hand_over := next((s for s in heard.sentences if s.kind == "hand_over"), None):
        # After an offer of a hand-over, "Would you like that?" is about the hand-over.
        has_plan = any(remedies(s.text) and not s.refuses for s in intents)
        return [s for s in asks if has_plan or s.start < hand_over.start or remedies(s.text)]
    if asks or not in_passing or _is_answered(state, heard):
        return asks
    if heard.done or state.refusals:
        return [s for s in intents if _STILL_TO_DO.search(s.text) or heard.refusals]
    undecided = heard.supposes and not (heard.refusals or state.agreed or _FINDS_NO_CASE.search(heard.text))
    return intents or (heard.sentences if undecided else [])


def _second_best(state: State, heard: Heard, asks: Sequence[Sentence], questions: Sequence[str]) -> str | None:
    """What the script has ready for bad news: a preference, or else a plea and then the fallbacks."""
    chooses = any(map(heard.options, questions))
    if (heard.refusals or chooses or _CONFLICT.search(heard.text)) and (
        preference := state.first_unsaid(*(request.preference for request in state.requests))
    ):
        return preference
    fallback = state.first_unsaid(*(line for request in state.requests for line in request.fallbacks))
    if fallback and _declines(heard, loosely=not (asks or questions or heard.done)):
        return (None if asks or chooses else _plea(state)) or fallback
    return None


def _decision(state: State, heard: Heard, asks: Sequence[Sentence], names: Names) -> list[str]:
    """Yes, unless the user has a second thought or finds a fault. "Would you like insurance?" asks for a fact."""
    settled = {name: value for name, value in state.details.items() if re.match(r"(?:yes|no|none|\d+)\b(?!-)", value)}
    about_facts = {s: asked(s.text, settled) for s in asks if not re.search(r"\b(?:I|we|me|proceed|ahead)\b", s.text)}
    facts = stated(settled, dict.fromkeys(name for found in about_facts.values() for name in found))
    asks = [s for s in asks if not about_facts.get(s)]
    if not asks:
        return facts
    if all(_ONLY_LOOKS.search(s.text) for s in asks) and not (heard.refusals or state.refusals or heard.done):
        return [*facts, "Yes, please do."]
    thought = state.first_unsaid(*(request.second_thought for request in state.requests))
    return [*facts, thought or Proposal(state, heard, asks, names).objection() or lines.YES]


def _with_nothing_asked(state: State, heard: Heard) -> str:
    """The user moves on from a request that is done, answered or refused. When in doubt, it asks once."""
    finished, answered = _is_finished(state, heard), _is_answered(state, heard)
    hand_over = [text for text in heard.of("hand_over") if heard.refusals or not (finished and text.startswith("If"))]
    if hand_over and (state.is_last or not heard.refusals):
        return lines.TRANSFER_ME if state.is_last else f"Please do not transfer me. {state.move_on()}"
    declined = _declines(heard, loosely=not (finished or state.agreed or answered))
    content = (finished and state.agreed) or (_ASKS_TO_KNOW.search(state.request) and "$" in heard.text)
    if declined and not content and (plea := _plea(state)):
        return plea
    unsure = heard.done or _WAITS_FOR_ME.search(heard.text)
    may_offer = "$" in heard.text or heard.supposes or any(sentence.intends for sentence in heard.sentences)
    stands_firm = state.refusals and not may_offer
    has_no_more = stands_firm or heard.of("closing") or len(heard.text.split()) <= _FEW_WORDS
    winds_up = state.has_outcome and not unsure and has_no_more
    covers_all = len(state.requests) == 1 or re.search(r"(?i)\b(?:both|all|everything)\b", heard.text)
    if (covers_all and (finished or declined or answered or winds_up)) or state.times_said(lines.IS_IT_SETTLED):
        return ("Please do not transfer me. " if hand_over else "") + state.move_on()
    has_figure = re.search(r"\d" if _ASKS_TO_KNOW.search(state.request) else r"\d\.\d\d", heard.text)
    if unsure or declined or state.has_outcome or heard.of("closing") or has_figure:
        return lines.IS_IT_SETTLED
    if _AT_WORK.search(heard.text) and not state.times_said(f"Thank you. {state.wish}"):
        return f"Thank you. {state.wish}"
    return f"{lines.NOT_UNDERSTOOD} {lines.IS_IT_SETTLED}"


def _is_finished(state: State, heard: Heard) -> bool:
    """Not every success counts. "I have added it" may only amend a proposal, and a payment request waits."""
    only_noted = _AMENDED.match(heard.text) and not (state.turns and lines.YES in state.turns[-1].said)
    return heard.done and not (only_noted or _WAITS_FOR_ME.search(heard.text))


def _plea(state: State) -> str | None:
    """It is not for an agent that has been told to leave things as they are."""
    return (
        None
        if state.has_declined or state.times_said(lines.NO_THANKS)
        else state.first_unsaid(*(r.if_refused for r in state.requests))
    )


def _declines(heard: Heard, loosely: bool) -> bool:
    """Loosely, any denial will do, since an agent that asks nothing and has done nothing is most likely saying no."""
    statements = heard.of("statement")
    return bool(heard.refusals) or (loosely and any(affirmed(t) != t or _FINDS_NO_CASE.search(t) for t in statements))


def _is_answered(state: State, heard: Heard) -> bool:
    """Whether the user only wanted to know something, and has been given a figure."""
    told = " ".join([heard.text, *(turn.heard.text for turn in state.turns[-1:] if lines.NO_THANKS in turn.said)])
    wants_no_change = not wanted_remedies(state) or re.search(
        r"nothing changed|not (?:to )?change anything", state.wish
    )
    return bool(_ASKS_TO_KNOW.search(state.request) and wants_no_change and re.search(r"\d", told))
