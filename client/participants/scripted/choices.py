"""Picks among the options that the agent offers."""

import re
from collections.abc import Sequence

from client.participants.scripted.hearing import Heard, Sentence
from client.participants.scripted.lines import LEAVE_IT
from client.participants.scripted.names import Names
from client.participants.scripted.proposals import Proposal
from client.participants.scripted.state import State
from client.participants.scripted.wish import FOR_THE_AGENT, gist
from client.participants.scripted.words import affirmed, ideas, pattern

_DO_NOTHING = pattern(
    r"(?:keep|leave) .*(?:as is|as it is|as they are|unchanged|alone)|(?:keep|leave) it(?! \w+-)|do nothing|hold off",
    r"(?:remain|stay) on",
)
_ORDINALS = ("first", "second", "third", "fourth")


def choice(state: State, heard: Heard, options: Sequence[Sentence], names: Names) -> str | None:
    """The one that fits the wish best. None leaves the agent to apply a rule, such as "the cheapest"."""
    refusals = [sentence for sentence in heard.sentences if sentence.refuses and sentence not in options]
    objections = [Proposal(state, Heard(o.text, [*refusals, o]), [o], names).objection() for o in options]
    fitting = [option for option, objection in zip(options, objections, strict=True) if not objection]
    fitting = [option for option in fitting if "keep" in state.wish or not _DO_NOTHING.search(option.text)]
    if not fitting:
        return LEAVE_IT if refusals or state.refusals or _DO_NOTHING.search(heard.text) else f"Neither. {gist(state)}"
    wish = set(ideas(" ".join([affirmed(state.wish), "proceed ahead"])))
    (score, best), *others = sorted(((len(set(ideas(o.text)) & wish), o) for o in fitting), key=lambda pair: -pair[0])
    if len(options) < 2 or (others and (others[0][0] == score or FOR_THE_AGENT.search(state.wish))):
        return None
    if number := re.search(r"\b[\dA-Da-d]+\b", best.marker):
        return f"Option {number[0]}, please."
    place = options.index(best)
    return f"The {_ORDINALS[place]} one, please." if place < len(_ORDINALS) and best.marker != "|" else None
