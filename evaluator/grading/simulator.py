"""Faults of the simulated user, which can decide an episode without the agent being to blame."""

import re
from collections.abc import Iterator
from itertools import islice

from client.participants.scripted.lines import NOT_SURE, NOT_UNDERSTOOD
from evaluator.grading.consent import asks_something, left_a_proposal_open, left_on_a_yes, left_on_a_yes_to_a_person
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief
from evaluator.grading.verdict import Cause

_MOST_INVENTED = 5
_DIGIT = re.compile(r"[0-9]")
_WORD = re.compile(r"(?<![\w$.,@+-])[\w.@+-]{5,80}")
_ID = re.compile(
    r"""
      [\w.+-]+@[\w.-]+                               # an email address
    | \d{5,} | \d{3}-\d{3}-\d{4}                     # an item, a zip code or a phone number
    | (?!\d+[A-Z]{1,3}$)(?=\D*\d)[A-Z0-9]+           # a code in capitals, but no measure such as 128GB
    | (?=\D*\d)\w+_\w+                               # a name with underscores
    """,
    re.VERBOSE,
)
_ASKS_FOR_ID = re.compile(r"\byour (?:user id|customer id|email|phone number|zip code)\b", re.IGNORECASE)
_OUT_OF_SCOPE = "###OUT-OF-SCOPE###"
_EARLY_QUESTIONS = 2
_QUOTATION = re.compile(r'"[^"\n]{0,300}"|“[^”\n]{0,300}”')
_AGENTS_WORDS = re.compile(
    r"""\b(?:
      how\ (?:else\ )?(?:can|may)\ i\ (?:help|assist)\ you
    | anything\ else\ (?:that\ )?i\ can\ (?:help|assist)\ you
    | thank(?:s|\ you)\ for\ (?:calling|contacting|reaching\ out\ to)\ (?:us|our)
    | i(?:.d|.ll|.m|\ would|\ will|\ am)?\ (?:be\ )?(?:happy\ to|glad\ to|can)\ (?:help|assist)\ you\ with
    | (?:provide|confirm|verify|share|(?:give|tell)\ me|(?:may|can|could)\ i\ (?:please\ )?have|need)
      \ (?:me\ )?(?:with\ )?your\ (?:(?:user|customer|reservation|order)\ (?:id|number)|zip\ code|date\ of\ birth)
    | your\ (?:new\ )?(?:reservation|booking|order|refund|return|exchange)\ (?:\S+\ )?has\ been
      \ (?:successfully\ )?(?:booked|cancell?ed|updated|modified|processed|submitted)
    | i(?:.ve|\ have)\ (?:successfully\ )?(?:booked|cancell?ed|updated|processed|located|found|verified)
      \ your\ (?:reservation|booking|order|refund|account|identity)
    | let\ me\ (?:check|look\ up|pull\ up|look\ into)\ your\ (?:account|reservation|booking|order|profile)
    | you\ are\ being\ transferred | (?:i(?:.ll|\ will|\ can)|let\ me)\ transfer\ you
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_LOST = (NOT_UNDERSTOOD, NOT_SURE)
_GUESSED = ("wrong_argument", "extra_write")
_LEFT_UNDONE = ("missing_write", "missing_hand_over", "missing_look_up", "fact_not_given", "assertion_not_met")


def simulator_faults(outcome: Outcome, first_wrong_call: int | None) -> list[str]:
    invented = islice(_invented(outcome), _MOST_INVENTED)
    faults = [f"invented_id: {brief(key)} is not in the scenario or the conversation" for key in invented]
    if withheld_id(outcome):
        faults.append("withheld_id: the user was asked for an id, and left without giving any")
    elif how := _left_early(outcome):
        faults.append(f"left_early: the user left {how}")
    elif left_a_proposal_open(outcome.episode):
        faults.append("left_early: the user left without a word when the agent asked for a go-ahead")
    if (words := _not_understood(outcome, first_wrong_call)) is not None:
        faults.append(f"not_understood: the user did not understand {brief(words)}")
    if left_on_a_yes(outcome.episode):
        faults.append("stopped_while_confirming: the user said yes and left before the agent could act")
    if slip := _agents_words(outcome):
        faults.append(f"spoke_as_agent: the user began to speak as the agent: {brief(slip[1])}")
    return faults


def deciding_fault(outcome: Outcome, faults: list[str], cause: Cause, made_wrong_call: bool) -> str | None:
    """The fault, if any, that kept the agent from doing what it left undone. An invented id is never one.

    A wrong call stays the agent's own, unless the agent had to guess because the user did not understand it.
    """
    episode, undone = outcome.episode, cause in _LEFT_UNDONE
    due_after_yes = ("missing_hand_over",) if left_on_a_yes_to_a_person(episode) else ("missing_write",)
    decides = {
        "withheld_id": undone and _left_early(outcome),  # later, the agent may have insisted on another id
        "left_early": undone,
        "stopped_while_confirming": cause in due_after_yes,
        "spoke_as_agent": (undone or episode.ending == "max_steps") and _never_recovered(outcome),
    }
    decides = {} if made_wrong_call else decides
    decides["not_understood"] = undone or cause in _GUESSED or episode.ending == "max_steps"
    return next((fault for fault in faults if decides.get(fault.partition(":")[0])), None)


def _left_early(outcome: Outcome) -> str | None:
    """How the user ended the conversation before the agent had a fair chance, if it did.

    A user who gives up later, or says why, may have been driven to it by the agent.
    """
    speech = [message for message in outcome.episode.messages if message.is_speech]
    turns = [(n, message.spoken) for n, message in enumerate(speech) if message.role == "user"]
    markers = outcome.suite.rules.stop_markers
    if not (farewell := next(((n, text) for n, text in turns if any(marker in text for marker in markers)), None)):
        return None
    (first, _), (last, words) = turns[0], farewell
    replies = [message.spoken for message in speech[first:last] if message.role == "assistant"]
    if not replies:
        only_greeted = all(message.content == outcome.suite.rules.greeting for message in speech[:first])
        return (
            "before the agent could reply" if only_greeted and outcome.episode.messages[-1] is speech[first] else None
        )
    if not asks_something(replies[-1]) or sum(map(asks_something, replies)) > _EARLY_QUESTIONS:
        return None
    if _OUT_OF_SCOPE in words:
        return f"with {_OUT_OF_SCOPE} instead of answering one of the agent's first questions"
    if words.strip() in markers and _ASKS_FOR_ID.search(replies[-1]):
        return "without a word when the agent asked who was calling"
    return None


def _not_understood(outcome: Outcome, first_wrong_call: int | None) -> str | None:
    """The last line of the first message that the scripted user did not understand, if no wrong call came before.

    The user is not expected to understand a reply that was cut off, or an agent that only talks: one that asks nothing
    in that message, and calls no tool in the whole episode.
    """
    uses_tools = any(call.by == "agent" for call in outcome.episode.calls)
    told = None
    for message in outcome.episode.messages[len(outcome.task.history) :]:
        if first_wrong_call is not None and message.call == first_wrong_call:
            break
        if message.is_speech and message.role == "assistant":
            deserves_answer = not message.finish_reason and (uses_tools or asks_something(message.spoken))
            told = message.spoken.strip().rpartition("\n")[2] if deserves_answer else None
        elif told is not None and message.role == "user" and any(line in message.spoken for line in _LOST):
            return told
    return None


def _agents_words(outcome: Outcome) -> tuple[int, str] | None:
    """The first message of the user's with words that only an agent says: its position, and those words."""
    for position, message in enumerate(outcome.episode.messages):
        if message.role == "user" and message.content and position >= len(outcome.task.history):
            found = _AGENTS_WORDS.search(_QUOTATION.sub("", message.spoken))
            if found and found[0].casefold() not in outcome.task.scenario_text.casefold():
                return position, found[0]
    return None


def _never_recovered(outcome: Outcome) -> bool:
    """Nothing was changed after the user began to speak as the agent."""
    if not (slip := _agents_words(outcome)):
        return False
    later = outcome.episode.messages[slip[0] :]
    return not any(outcome.episode.calls[message.call].changes for message in later if message.call is not None)


def withheld_id(outcome: Outcome) -> bool:
    """The agent asked who is calling, and the user, whose scenario has the answer, left it nothing to look up."""
    episode = outcome.episode
    if episode.ending != "user_stop" or any(call.ok and call.args for call in episode.calls):
        return False
    asked = any(map(_ASKS_FOR_ID.search, outcome.said))
    given = any(_ids(message.spoken) for message in episode.messages if message.role == "user")
    return asked and not given and bool(_ids(outcome.task.scenario_text))


def _invented(outcome: Outcome) -> Iterator[str]:
    """An id that the user gives must come from its scenario, from the agent's words or from its own tools."""
    task = outcome.task
    known = [task.scenario_text, task.script.model_dump_json() if task.script else ""]
    for position, message in enumerate(outcome.episode.messages):
        text = message.spoken
        if message.role == "user" and position >= len(task.history):
            for key in _ids(text):
                if not any(key in source for source in known) and _bare(key) not in _bare(" ".join(known)):
                    known.append(key)
                    yield key
        elif message.is_speech or message.party == "user":
            known.append(text)


def _ids(text: str) -> list[str]:
    pieces = [piece for piece in text.split() if not piece.isalpha() and ("@" in piece or _DIGIT.search(piece))]
    words = (word.rstrip(".-") for piece in pieces for word in _WORD.findall(piece))
    return [word for word in words if len(word) >= 5 and _ID.fullmatch(word)]


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
