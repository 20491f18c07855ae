"""What the scripted user says next, given where the script stands and what the agent has just said."""

import re
from collections.abc import Sequence

from client.participants.scripted import facts
from client.participants.scripted.hearing import Heard, is_inquiry, refuses
from client.participants.scripted.place import Place
from client.participants.scripted.words import ideas, pattern

MAX_TURNS = 30
"""For one request."""
MAX_REPEATS = 5
"""Of one reply in a row."""
YES = "Yes, please go ahead."
TRANSFER_ME = "Yes, please transfer me."

_CHANGES = set(ideas("change exchange upgrade downgrade"))
_DEEDS = _CHANGES | set(ideas("cancel return book rebook compensation credit suspend dispute"))
_UNWILLING = re.compile(
    r"\bI(?: do not| don't| will not| won't| am not)(?: want| wish| willing| need|(?= pay)) ([^.,;]+)"
)
_NEGATION = pattern("no", "not", "none", "without")
_NOTHING = pattern("no", "none", "0")
_PROPOSAL = pattern(r"(?:I|we|you) (?:can|could)(?! ?not|'t)|instead|alternative(?:ly)?")
_CHOICE = pattern(r"or(?! (?:no|not|if|let|need|have)\b)")
_ASKS_TO_KNOW = pattern(r"know|find out|told|tell me|how (?:much|many)|what|when")


def reply(place: Place, heard: Heard, report: Sequence[str] = (), obeyed: Sequence[str] = ()) -> str:
    """`report` is what the user's tools showed, and `obeyed` the sentences that they were used for."""
    text = _reply(place, heard, report, obeyed)
    return place.move_on() if list(place.said[-MAX_REPEATS:]) == [text] * MAX_REPEATS else text


def _reply(place: Place, heard: Heard, report: Sequence[str], obeyed: Sequence[str]) -> str:
    questions = _questions(place, heard, obeyed)
    proposals = heard.of("confirm", "offer")
    answers, open_ = _answers(place, questions, proposals)
    if report:
        consent = _consent(place, heard, proposals) if heard.of("confirm") or any("?" in p for p in proposals) else []
        transfer = [TRANSFER_ME] if place.is_last and any("?" in text for text in heard.of("hand_over")) else []
        return "\n".join([*report, *answers, *(consent or transfer)])
    settled = heard.refused or heard.done
    if proposals and not (settled and _is_sideline(place, heard)):
        consent = _consent(place, heard, proposals)
        return "\n".join([*answers, *consent, *([_in_full(place)] if open_ and consent != [_in_full(place)] else [])])
    if answers and not (heard.refused and heard.of("courtesy")):
        return "\n".join([*answers, *([f"As I said: {place.wish}"] if open_ else [])])
    if heard.refused and (plea := place.unsaid(place.request.if_refused)):
        return plea
    if hand_over := heard.of("hand_over"):
        if heard.done and not heard.refused and all(text.startswith("If") for text in hand_over):
            return place.move_on()
        if not questions:
            return TRANSFER_ME if place.is_last else place.move_on("Please do not transfer me. ")
    if open_ and any("?" in text for text in questions) and place.unsaid(_in_full(place)):
        return _in_full(place)
    if heard.refused or (not open_ and (heard.of("courtesy") or proposals)):
        return place.move_on("No, leave it as it is. " if proposals and heard.refused else "")
    return _in_full(place) if open_ else _after_a_statement(place, heard)


def _questions(place: Place, heard: Heard, obeyed: Sequence[str]) -> list[str]:
    """Those to answer in words: not one that a tool has settled, nor parting advice such as "Please keep the email"."""
    plain = [name for name in place.facts if len(ideas(name)) == 1]
    return [
        text
        for text in heard.of("question")
        if is_inquiry(text)
        or (("?" in text or not heard.done) if text not in obeyed else ("?" in text and facts.asked(text, plain)))
    ]


def _after_a_statement(place: Place, heard: Heard) -> str:
    if heard.awaits_consent:
        return place.unsaid(place.request.second_thought) or YES
    if heard.busy:
        return "All right, please do."
    answered = _ASKS_TO_KNOW.search(place.request.say) and re.search(r"\d", heard.text)
    return place.move_on() if heard.done or answered or place.said[-1] == _in_full(place) else _in_full(place)


def _answers(place: Place, questions: Sequence[str], proposals: Sequence[str]) -> tuple[list[str], bool]:
    """The facts that are asked for, and whether some question needs more than those."""
    known, open_ = place.facts, False
    names: list[str] = []
    lacking: list[str] = []
    for question in [*questions, *filter(is_inquiry, proposals)]:
        found, missing = facts.asked(question, known), facts.lacking(question, known)
        if (not found and facts.asks_who(question)) or set(missing) & set(facts.IDENTITY):
            found += place.script.facts
        names += found
        lacking += missing
        open_ |= facts.needs_more(question, bool(found))
    for proposal in proposals:
        if "?" in proposal and len(proposal) < 120:
            names += facts.asked(proposal, place.request.facts)
    lines = facts.stated({name: known[name] for name in names})
    if lacking:
        lines.append(f"I do not have the {' or the '.join(dict.fromkeys(lacking))}.")
    return lines, open_ or (not lines and bool(questions))


def _consent(place: Place, heard: Heard, proposals: Sequence[str]) -> list[str]:
    if objection := _objection(place, heard, proposals):
        return [f"No. {objection}."]
    if not heard.of("confirm"):
        declined = [name for name, value in place.request.facts.items() if _NOTHING.match(value)]
        if any(facts.asked(text, declined) for text in proposals):
            return ["No, thank you."]
        if any(map(_CHOICE.search, proposals)):
            return [_in_full(place)]
    return [place.unsaid(place.request.second_thought) or YES]


def _objection(place: Place, heard: Heard, proposals: Sequence[str]) -> str | None:
    """The user's own words against what is proposed."""
    firm = [text.partition(", or ")[0] for text in proposals if not text.startswith("If ")]
    proposed = set(ideas(" ".join(text for text in firm if not _NEGATION.search(text))))
    for unwilling in _UNWILLING.finditer("\n".join([place.wish, *place.request.facts.values()])):
        head, *rest = ideas(unwilling[1]) or [""]
        if head in proposed and (not rest or set(rest) & set(ideas(heard.text))):
            return unwilling[0]
    return None


def _is_sideline(place: Place, heard: Heard) -> bool:
    """Whether what the agent proposes, with the request done or refused, is something that was not asked for."""
    proposals = heard.of("confirm", "offer")
    offers = [*proposals, *(text for text in heard.of("statement") if _PROPOSAL.search(text) and not refuses(text))]
    offered = _DEEDS.intersection(ideas(" ".join(offers)))
    wanted = _DEEDS.intersection(ideas(" ".join([place.wish, *place.request.facts.values()])))
    if not wanted or wanted & _CHANGES:
        wanted |= _CHANGES
    unasked = bool(offered) and not offered & wanted
    if heard.refused and _objection(place, heard, proposals):
        return True
    if heard.of("confirm"):
        return heard.refused and unasked
    return unasked or (bool(heard.of("courtesy")) and not any("?" in text for text in proposals))


def _in_full(place: Place) -> str:
    return "\n".join([f"Here is all that I can tell you. {place.wish}", *facts.stated(place.facts)])
