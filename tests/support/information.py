"""Compares what our tool results tell with what the recorded ones of tau2-bench tell, in both directions.

Sentences cannot be compared, so this takes their values: numbers, dates, ids, codes, statuses and the names in the
data. Repeating what the caller has just sent tells it nothing, so either result may do that or not.
"""

import json
import re

from servers.core import World
from tests.support.conformance import read_cases

_PLUMBING = re.compile(
    r"\[Timing: .*\]"  # how long a search took
    r"|\[type=\w+, input_value=.*\]|\d+ validation errors? for|For further information visit \S+"  # from pydantic
    r"|line \d+ column \d+ \(char \d+\)|\d+ required positional|sequence item \d+|Invalid value: \d+|tau2\.[\w.]+"
    r"|^\d+\. (?=Record ID)|\b[Ll]ast[ _]4[ _]digits\b",
    re.MULTILINE,
)
_EMPHASIS = {"IMPORTANT", "SECURITY", "REMINDERS", "WARNING", "RECOMMENDATION", "ISSUED", "CHARGED", "ELIGIBLE"}
_LABELS = {"ID", "JSON", "APY", "APN", "IMAGE", "IMAGES", "STATUS", "NOT", "AVAILABLE"}
_WORD = re.compile(r"\d\d/\d\d/\d{4}|\w+(?:[.,]\d+)*")
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+\b")
_HIT = re.compile(r"^\d+\. (.*\n   ID: .*\n   Score: (.*)\n)", re.MULTILINE)


def differences(domain, suite, mask=str):
    """For each tool, the values that only one of the two results holds, with one example of each kind."""
    names = set(_NAME.findall(json.dumps(suite.data, default=dict)))
    found, compared = {}, 0
    for case in read_cases(domain):
        world = World(suite, suite.task(case["task_id"]) if case["task_id"] else None)
        for step in case["steps"]:
            ours = mask(world.call(step["by"], step["tool"], step["args"]).output)
            if step["match"] != "facts":
                continue
            compared += 1
            tool, known = _known_to_caller(suite, step)
            lacking, extra = compare(step["output"], ours, known, names)
            if lacking or extra:
                found.setdefault(
                    (tool, len(lacking), len(extra)), f"{tool} lacks {lacking}, adds {extra}: {ours[:200]}"
                )
    assert compared
    return list(found.values())


def compare(theirs, ours, known="", names=()):
    """The values that only they tell, and those that only we tell."""
    theirs, ours = (_PLUMBING.sub("", text) for text in (theirs, ours))
    if _HIT.match(theirs):
        return _untold_hits(theirs, ours), _untold_hits(ours, theirs)
    return _untold(theirs, f"{ours} {known}", names), _untold(ours, f"{theirs} {known}", names)


def _known_to_caller(suite, step):
    """The tool that does the work, and the call as text. An agent has also been shown the tool's parameters."""
    sent = step["args"]
    name = sent.get("agent_tool_name", sent.get("discoverable_tool_name")) if "call_" in step["tool"] else step["tool"]
    tool = suite.domain.tools("agent").get(str(name)) if step["by"] == "agent" else None
    return name, " ".join(
        map(str, [step["tool"], *sent, *sent.values(), *(tool.parameters if tool else ()), *suite.data])
    )


def _untold(text, other, names):
    words = _plain(other)
    values = {word for word in _WORD.findall(text) if _is_value(word)} | {n for n in _NAME.findall(text) if n in names}
    return sorted(value for value in values if _plain(value) not in words)


def _is_value(word):
    is_status = word.isupper() and len(word) > 1 and word not in _EMPHASIS | _LABELS
    return is_status or bool(re.search(r"[\d_]", word))


def _plain(text):
    """`Fraud Suspected` is `fraud_suspected`, and `2,500` is `2500.00`."""
    words = [
        str(float(word.replace(",", ""))) if re.fullmatch(r"\d+(,\d{3})*(\.\d+)?", word) else word
        for word in _WORD.findall(text.replace("ATMs", "ATM").lower())
    ]
    return f" {' '.join(words).replace('_', ' ')} "


def _untold_hits(text, other):
    """tau2-bench breaks ties by the order of its file system, so any document may stand at the lowest score."""
    (_, *parts), scores = _HIT.split(text), [score for _, score in _HIT.findall(other)]
    hits = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    if [score for _, score, _ in hits] != scores:
        return ["the scores"]
    return [
        head
        for head, score, body in hits
        if head + body.rstrip() not in other and (score != scores[-1] or head in other)
    ]
