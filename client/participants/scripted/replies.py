"""What the scripted user says next. It deals with all that the agent has left open, and only then moves on."""

import re
from collections.abc import Sequence

from client.participants.scripted import cues, lines
from client.participants.scripted.agenda import Agenda
from client.participants.scripted.answers import answers
from client.participants.scripted.hearing import Heard, Sentence
from client.participants.scripted.names import Names
from client.participants.scripted.proposals import Proposal
from client.participants.scripted.state import State
from client.participants.scripted.wish import asks_to_know, gist
from client.participants.scripted.words import mentions, pattern

MAX_TURNS = 30
"""For one request."""
MAX_REPEATS = 5
"""Of one reply in a row. A yes to a new proposal is no repeat."""

_FEW_WORDS = 12
_WANTS = pattern(r"want|like|prefer|need|please|instead|take|make it")


def reply(state: State, heard: Heard, names: Names, report: Sequence[str] = (), obeyed: Sequence[str] = ()) -> str:
    """`report` is what the user's tools showed, and `obeyed` the sentences that they were used for."""
    reactions = [
        reaction.say
        for request in state.requests
        for reaction in request.reactions
        if mentions(reaction.when, heard.text) and not state.times_said(reaction.say)
    ]
    state = state.with_turn(Heard("", []), " ".join(reactions)) if reactions else state
    agenda = Agenda.of(heard, state, obeyed)
    answered = answers(state, agenda.heard, agenda.questions, names)
    # An answer that ends with a reaction is the wish said again. One that opens with it has more to tell.
    answered = [line for line in answered if not any(reaction in line[1:] for reaction in reactions)]
    understood = [line for line in answered if not line.startswith(lines.NOT_SURE)]
    asks = agenda.proposals(in_passing=not (answered or report))
    if any(map(_WANTS.search, reactions)):  # any proposal was for a wish that has just changed
        said = understood
    elif second_best := _second_best(agenda, asks):
        said = [*(line for line in understood if line != lines.LEAVE_IT), second_best]
    elif asks and state.first_unsaid(*state.answers_to(" ".join(agenda.questions))):
        said = [*answered, lines.DOES_IT_MATTER]  # the proposal was made without knowing this
    elif asks:
        decision = _decision(state, agenda.heard, asks, names)
        if any(decision == request.second_thought for request in state.requests):
            answered = [line for line in answered if line not in state.request]  # the wish as it was
        said = [*(line for line in answered if line != lines.THAT_IS_ALL or decision == lines.YES), decision]
    elif report or understood or (answered and not agenda.hands_over):
        transfer = state.is_last and any("?" in text for text in heard.of("hand_over"))
        said = [*(understood if report else answered), *[lines.TRANSFER_ME] * transfer]
        said += [] if report or lines.THAT_IS_ALL in said else _anything_else(agenda)
    else:
        said = [_with_nothing_asked(agenda)]
    unasked = [reaction for reaction in reactions if not any(reaction in line for line in said)]
    text = "\n".join(dict.fromkeys([*unasked, *report, *said]))
    again = [turn.said == text and (lines.YES not in text or turn.heard == heard) for turn in state.turns]
    repeats = again[-MAX_REPEATS:] == [True] * MAX_REPEATS
    return f"{lines.GIVING_UP} {state.move_on()}" if repeats or len(state.turns) >= MAX_TURNS - 1 else text


def _anything_else(agenda: Agenda) -> list[str]:
    """The answer to that question, when it comes with others and before the work."""
    if agenda.state.has_outcome or not any("?" in text for text in agenda.heard.of("closing")):
        return []
    return [lines.NOTHING_ELSE_YET if agenda.state.is_last else lines.MORE_LATER]


def _second_best(agenda: Agenda, asks: Sequence[Sentence]) -> str | None:
    """What the script has ready for bad news: a preference, or else a plea and then the fallbacks."""
    state, heard = agenda.state, agenda.heard
    chooses = any(map(heard.options, agenda.questions))
    if (heard.refusals or chooses or cues.CONFLICT.search(heard.text)) and (
        preference := state.first_unsaid(*(request.preference for request in state.requests))
    ):
        return preference
    fallback = state.first_unsaid(*(line for request in state.requests for line in request.fallbacks))
    if fallback and heard.declines(loosely=not (asks or agenda.questions or heard.done)):
        return (None if asks or chooses else _plea(state)) or fallback
    return None


def _decision(state: State, heard: Heard, asks: Sequence[Sentence], names: Names) -> str:
    """Yes, unless the user finds a fault or has a second thought."""
    if all(cues.ONLY_LOOKS.search(s.text) for s in asks) and not (heard.refusals or state.refusals or heard.done):
        return "Yes, please do."
    thought = state.first_unsaid(*(request.second_thought for request in state.requests))
    if doubt := Proposal(state, heard, asks, names).objection() or thought:
        return doubt
    if all(cues.CHECKS_UNDERSTANDING.search(s.text) for s in asks) and not heard.has_plan and "$" not in heard.text:
        return lines.THAT_IS_RIGHT
    return f"{lines.THAT_IS_ALL} {lines.YES}" if all(cues.CLOSES.search(s.text) for s in asks) else lines.YES


def _with_nothing_asked(agenda: Agenda) -> str:
    """The user moves on from a request that is done, answered or refused. When in doubt, it asks once."""
    state, heard, finished, answered = agenda.state, agenda.heard, agenda.is_finished, agenda.is_answered
    stay = "Please do not transfer me. " if agenda.hands_over else ""
    if lines.TRANSFER_ME in state.last_said and heard.of("closing"):
        return state.move_on()
    if agenda.hands_over and (state.is_last or not heard.refusals):
        nothing_else = [lines.THAT_IS_ALL] * bool(re.search(r"thing else[^.?]*\?", heard.text))
        return " ".join([*nothing_else, lines.TRANSFER_ME]) if state.is_last else stay + state.move_on()
    declined = heard.declines(loosely=not (finished or state.agreed or answered or state.has_used_tools))
    content = (finished and state.agreed) or (asks_to_know(state) and "$" in heard.text) or "Good news" in heard.text
    if declined and not content and (plea := _plea(state)):
        return plea
    unsure = heard.done or cues.WAITS_FOR_USER.search(heard.text) or cues.FAILED.search(heard.text)
    stands_firm = state.refusals and not ("$" in heard.text or heard.has_plan)
    has_no_more = stands_firm or heard.of("closing") or len(heard.text.split()) <= _FEW_WORDS
    winds_up = state.has_outcome and not unsure and has_no_more
    covers_all = len(state.requests) == 1 or re.search(r"(?i)\b(?:both|all|everything)\b", heard.text)
    if (covers_all and (finished or declined or answered or winds_up)) or state.times_said(lines.IS_IT_SETTLED):
        return stay + state.move_on()
    has_figure = re.search(r"\d" if asks_to_know(state) else r"\d\.\d\d", heard.text)
    if unsure or declined or state.has_outcome or heard.of("closing") or has_figure:
        return lines.IS_IT_SETTLED
    if cues.AT_WORK.search(heard.text) and not state.times_said(reminder := f"Thank you. {gist(state)}"):
        return reminder
    return f"{lines.NOT_UNDERSTOOD} {lines.IS_IT_SETTLED}"


def _plea(state: State) -> str | None:
    """It is not for an agent that has been told to leave things as they are."""
    if state.has_declined or state.times_said(lines.NO_THANKS):
        return None
    return state.first_unsaid(*(request.if_refused for request in state.requests))
