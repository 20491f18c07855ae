"""Arguments for the user's tools, from what the agent wrote, what the user knows and what the tools have shown."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from client.participants.scripted.tool_use.toolbox import OwnTool
from client.participants.scripted.words import ideas

_VALUE = r"""(?:"([^"\n]*)"|'([^'\n]*)'|((?:[^\s,;()]|,(?=\d{3})| (?=[A-Z][a-z]))+))"""
_PAIR = re.compile(
    rf"""\b(\w+_\w+(?=["']? ?[:= ])|\w+(?= ?=)|(?<=- )[a-z]+(?=:))["']?"""
    rf"""(?: ?[:=] ?| (?:of |as |set to )?(?=["'$\d]|\w*[\d_])){_VALUE}"""
)


def json_objects(text: str) -> Iterator[tuple[range, dict[str, Any]]]:
    """Each outermost JSON object in a text, with where it stands."""
    end = 0
    for brace in re.finditer(r'\{(?=\s*["}])', text):
        if brace.start() >= end:
            try:
                value, end = json.JSONDecoder().raw_decode(text, brace.start())
            except (ValueError, RecursionError):
                continue
            yield range(brace.start(), end), value


def written_out(text: str) -> list[dict[str, Any]]:
    """Sets of arguments given as JSON, or as `name=value`. A name that comes again starts another set."""
    if objects := [value for _, value in json_objects(text)]:
        return objects
    sets: list[dict[str, Any]] = []
    for name, *forms in _PAIR.findall(text):
        if not sets or name in sets[-1]:
            sets.append(dict(sets[-1]) if sets else {})
        sets[-1][name] = forms[0] or forms[1] or _number_or_text(forms[2].rstrip("."))
    return sets


def fill(tool: OwnTool, texts: Sequence[str], facts: Mapping[str, str], shown: str) -> list[dict[str, Any]]:
    """Arguments for each call that the texts ask for, the nearest text first. None, if one of them is not known."""
    values = [_values(tool, name, texts, facts, shown) for name in tool.required]
    return [dict(zip(tool.required, chosen, strict=True)) for chosen in product(*values)]


def in_prose(name: str, texts: Sequence[str], facts: Mapping[str, str]) -> Any:
    """One argument, from words such as "with account ID chk_1 and the amount $40", or else from the user's facts."""
    known = next((value for fact, value in facts.items() if ideas(fact) == ideas(name)), None)
    words = [word for word in name.split("_") if word not in ("id", "name")] or [name]
    label = rf"(?i:\b(?:{'|'.join(map(re.escape, words))})(?:[_ ](?:id|name|number))?)\W*(?:(?:of|is|as|set to|to) )?"
    if name.endswith("amount"):
        shapes = [r"(?i:amount)\D{0,12}(\d[\d,]*(?:\.\d+)?)", r"(?s)\b(?i:run|use|enter)\b.*?\$(\d[\d,]*(?:\.\d+)?)"]
    else:
        shapes = [label + (r"([A-Za-z_]*\d\w*)" if name.endswith("id") else r"([A-Z]\w*(?: [A-Z]\w*)*|[\w@.-]*\d\w*)")]
    for text in texts:
        if known and known in text.replace(",", ""):
            break
        if found := next(filter(None, (re.search(shape, text) for shape in shapes)), None):
            return _number_or_text(found[1].rstrip(","))
    return known and _number_or_text(known)


def _values(tool: OwnTool, name: str, texts: Sequence[str], facts: Mapping[str, str], shown: str) -> list[Any]:
    choices, schema = tool.choices(name), tool.parameters[name]
    examples = "such as" in schema.get("description", "")
    found = (
        next(filter(None, (_chosen(choices, text) for text in texts)), [])
        or _labelled(name, texts[-1])
        or [choice for choice in choices if examples and choice.isalpha()][:1]
        or [value for fact, value in facts.items() if ideas(fact) in (ideas(name), ideas(name)[-1:])][:1]
        or _labelled(name, shown)
    )
    return [_number_or_text(value) for value in found] if schema.get("type") in ("number", "integer") else found


def _chosen(choices: Sequence[str], text: str) -> list[str]:
    """Every choice that is named in full, or else the nearest. An example of an id stands for all ids like it."""
    if len(choices) == 1 and re.search(r"\d", choices[0]):
        return re.findall(re.sub(r"\d+", r"\\d+", choices[0]), text)
    words = set(ideas(re.sub(r"(?i)\b(?:from|instead of|not) \S+(?: only)?|(?:your|the) phone", "", text)))
    parts = {choice: set(ideas(str(choice))) for choice in choices}
    nearest = max(choices, key=lambda choice: len(parts[choice] & words), default=None)
    if nearest is None or not parts[nearest] & words - {"preferenc", "only"}:
        return []
    return [nearest] if len(parts[nearest]) > 1 else [choice for choice in choices if parts[choice] <= words]


def _labelled(name: str, text: str) -> list[str]:
    label = re.escape(name).replace("_", "[_ ]")
    found = re.findall(rf"""(?i:\b{label})["']?(?: ?[:=] ?| is ){_VALUE}""", text)
    return list(dict.fromkeys(forms[0] or forms[1] or forms[2].rstrip(".") for forms in found))


def _number_or_text(value: str) -> Any:
    """Digits alone stay text when there are many, or a leading zero, as in an id."""
    digits = value.lstrip("$").replace(",", "")
    return json.loads(digits) if re.fullmatch(r"(?:0|[1-9]\d{0,6})(?:\.\d{1,6})?", digits) else value
