"""A script for a task that has none, made from the text that was written for a model to act out."""

import re

from client.participants.scripted.words import pattern
from servers.core.task import Script, ScriptedRequest, UserScenario

_FACTS = {
    "name": r"(?:[Yy]ou are|[Yy]ou're|name is|named) ([A-Z][a-z]+(?: [A-Z][a-z'-]+)+)",
    "user id": r"\b([a-z]+_[a-z]+_\d+)\b(?!@)",
    "email": r"([\w.+-]+@[\w-]+(?:\.[\w-]+)+)",
    "zip code": r"(?<=[ (])(\d{5})\b(?![-,.]\d| [A-Z])",
    "phone number": r"\b(\d{3}-\d{3}-\d{4})\b",
    "location": r"[Yy]ou are currently ((?:at|in|abroad)\b[^.\n]+)",
}
_NAMED_FACT = re.compile(
    r"\b[Yy]our? ((?:\w+ ){0,2}(?i:id|number|birth|address|income)) is:? +(.+?)(?:[.,]?$|\. |,? and )", re.M
)
_RECORD_IDS = {"order id": r"#?\b[A-Z]\d{7}\b", "reservation id": r"(?<=reservation )(?:I[Dd] )?([A-Z\d]{6})\b"}
_STAGE_DIRECTION = pattern(
    r"^(?:if|when|whenever|once|after)\b[^,]*\bagent|^(?:do not|don't|never|always)",
    r"role of|your character|tool(?: calls?|s)?|the conversation",
)
_WISH = pattern(r"want|need|prefer|like|wish|willing|will|have|ok(?:ay)?|fine")
_FIRST_PERSON = {
    r"you are|you're|your are": "I am",
    r"are you": "am I",
    r"you were": "I was",
    r"yourself": "myself",
    r"yours": "mine",
    r"your|you(?= name\b)": "my",
    r"(to|for|with|of|from|at|by|told|gave|sent) you": r"\1 me",
    r"((?:tell|give|ask|help|offer|charge|cost|let|send|allow|correct)s?) you": r"\1 me",
    r"you": "I",
}


def script_from(scenario: UserScenario) -> Script:
    """One request. The wishes among the instructions are details, for when the agent asks."""
    given = scenario.instructions
    if isinstance(given, str):
        return Script(facts=_facts(given), requests=[ScriptedRequest(say=_spoken(given), facts=_records(given))])
    known = given.known_info or ""
    wishes = [s for s in _sentences(given.task_instructions) if _WISH.search(s) and not _STAGE_DIRECTION.search(s)]
    facts = _records(f"{known}\n{given.reason_for_call}")
    if background := first_person(" ".join([*_sentences(known), *wishes])):
        facts["background"] = background
    return Script(facts=_facts(known), requests=[ScriptedRequest(say=_spoken(given.reason_for_call), facts=facts)])


def first_person(text: str) -> str:
    for second, first in _FIRST_PERSON.items():
        text = pattern(second).sub(first, text)
    return re.sub(r"(?:^|(?<=[.!?] ))[a-z]", lambda letter: letter[0].upper(), text)


def _spoken(text: str) -> str:
    sentences = _sentences(text)
    return first_person(" ".join([s for s in sentences if not _STAGE_DIRECTION.search(s)] or sentences)) or "Hello."


def _sentences(text: str) -> list[str]:
    """Without stop markers, which would end the conversation if they were spoken."""
    return [s.strip() for s in re.split(r"(?<=[.!?])\s+|\n", text) if s.strip() and "###" not in s]


def _facts(text: str) -> dict[str, str]:
    found = {name: match[1] for name, shape in _FACTS.items() if (match := re.search(shape, text))}
    if "name" not in found and "user id" in found:
        found["name"] = " ".join(found["user id"].split("_")[:2]).title()
    named = {name.lower(): value.strip("'\"") for name, value in _NAMED_FACT.findall(text)}
    return found | {name: value for name, value in named.items() if not any(map(value.startswith, found.values()))}


def _records(text: str) -> dict[str, str]:
    found = {name: dict.fromkeys(re.findall(shape, text)) for name, shape in _RECORD_IDS.items()}
    return {name: ", ".join(ids) for name, ids in found.items() if ids}
