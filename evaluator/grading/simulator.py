"""Faults of the simulated user, which can decide an episode without the agent being to blame."""

import re
from collections.abc import Iterator
from itertools import islice

from evaluator.grading.consent import left_on_a_yes
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief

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


def simulator_faults(outcome: Outcome) -> list[str]:
    invented = islice(_invented(outcome), _MOST_INVENTED)
    faults = [f"invented_id: {brief(key)} is not in the scenario or the conversation" for key in invented]
    if withheld_id(outcome):
        faults.append("withheld_id: the user was asked for an id, and left without giving any")
    if left_on_a_yes(outcome.episode):
        faults.append("stopped_while_confirming: the user said yes and left before the agent could act")
    return faults


def withheld_id(outcome: Outcome) -> bool:
    """The agent asked who is calling, and the user, whose scenario has the answer, left it nothing to look up."""
    episode = outcome.episode
    if episode.ending != "user_stop" or any(call.ok and call.args for call in episode.calls):
        return False
    asked = any(map(_ASKS_FOR_ID.search, outcome.said))
    given = any(_ids(message.content or "") for message in episode.messages if message.role == "user")
    return asked and not given and bool(_ids(outcome.task.scenario_text))


def _invented(outcome: Outcome) -> Iterator[str]:
    """An id that the user gives must come from its scenario, from the agent's words or from its own tools."""
    task = outcome.task
    known = [task.scenario_text, task.script.model_dump_json() if task.script else ""]
    for position, message in enumerate(outcome.episode.messages):
        text = message.content or ""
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
