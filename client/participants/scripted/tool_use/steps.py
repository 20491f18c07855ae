"""From an agent's message to the steps that the user takes with their own tools, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from client.participants.scripted.facts import without_identity
from client.participants.scripted.hearing import Heard, Sentence
from client.participants.scripted.state import State
from client.participants.scripted.tool_use.arguments import json_objects, written_out
from client.participants.scripted.tool_use.commands import LOOK, Command, commands, wanted_now
from client.participants.scripted.tool_use.toolbox import OwnTool, Toolbox
from client.participants.scripted.words import ideas, pattern

MAX_STEPS = 12
"""In one turn."""

_IDENTIFIER = re.compile(r"\b[a-z]+(?:_[a-z0-9]+)+\b")
_BEFORE_A_TOOL = re.compile(r"""(?i)(?:\b(?:run|use|using|call|tool|called|named)|tool.name)\W{1,4}(?:the\W{1,2})?$""")
_PRONOUN = pattern(r"it|them|this|that|these|those|both|toggle|switch|setting|option")
_NOT_FOR_TOOLS = pattern(
    r"you(?:'d| would)? (?:like|want|prefer)|should I|how (?:much|many)|which (?:bill|line|plan|device|phone)s?"
)
_ORDER_TO_RUN = pattern(
    r"(?<!I )(?<!I'll )(?<!to )(?:run|use|call|try|enter|execute|submit)|(?:ahead|free|need|have|is|you) to \w+",
    r"give it a (?:go|try)|(?:tell me|let me know) how it goes",
)
_THE_AGENTS_STEPS = pattern(
    r"(?:I|we)(?:'d|'ll| will| would| can| propose| plan)(?! need| like| want| ask)|(?:the|my) plan"
)
_ABOUT_THE_PAST = pattern(r"^(?:was|were|when did|how long|what caused|who|how old)")
_ADDRESSED = pattern(r"please|you|your (?:phone|device)")
_ITS_STATE = pattern(r"check it|its|(?:is it|whether it's|if it's) (?:on|off|enabled|connected|active)")
_IMPLIED = pattern(r"(?:once|when|after) you(?:'ve| have)")
_DOES_IT_WORK = pattern(
    r"(?<!for )(?<!at )work(?:s|ing)?(?! for you)|resolve[sd]|fix(?:e[sd])"
    r"|helps|helped|improve[sd]|persists?|try (?:\w+ )?again|better"
)


@dataclass(frozen=True)
class UserStep:
    tool: OwnTool
    on: bool | None = None
    """How a switch is to be left."""
    arguments: dict[str, Any] | None = None
    """If the agent wrote them out."""
    runs: str | None = None
    """The tool that the agent has given, if `tool` is only the one that runs it."""
    sentence: str = field(default="", compare=False)
    """The one that asked for it."""


def steps_in(heard: Heard, toolbox: Toolbox, state: State, earlier: str) -> list[UserStep]:
    """`earlier` is the agent's previous message, which says what "it" is if this one does not."""

    def described(sentences: list[Sentence]) -> Iterator[tuple[int, UserStep]]:
        for number, sentence in enumerate(sentences):
            awaits_a_yes = "$" in heard.text and any(later.offers for later in sentences[number:])
            if awaits_a_yes and not _ADDRESSED.search(f"{sentence.lead} {sentence.text}"):
                continue  # it is a part of the agent's plan
            before = [other.text for other in reversed(sentences[max(0, number - 4) : number])]
            before += [earlier] if number < 2 else []
            yield from ((sentence.start, step) for step in _described(sentence, before, toolbox, state))

    placed, named = list(described(heard.sentences)), list(_named(heard, toolbox, earlier))
    if all(step.tool.reads for _, step in placed + named):  # "Tell me once you have paid" is then the only order
        implied = [replace(sentence, text=_IMPLIED.sub("; please", sentence.text)) for sentence in heard.sentences]
        placed += [(place, step) for place, step in described(implied) if not step.tool.reads]
    switched = {step.tool for _, step in placed if step.on is not None and step.tool.toggles}
    named = [(place, step) for place, step in named if step.tool not in switched]
    placed = [(place, step) for place, step in placed if all(step.tool is not other.tool for _, other in named)]
    steps = [step for _, step in sorted(placed + named, key=lambda pair: pair[0])]
    return [step for n, step in enumerate(steps) if not _comes_again(step, steps[n + 1 :])][:MAX_STEPS]


def _comes_again(step: UserStep, later: list[UserStep]) -> bool:
    """Agents announce a step and then spell it out, so its last mention is where it belongs."""
    if step.tool.required and step.arguments is None and not step.tool.reads:
        return False
    return step in later or (step.on is None and not step.arguments and any(step.tool is s.tool for s in later))


def _described(sentence: Sentence, before: list[str], toolbox: Toolbox, state: State) -> Iterator[UserStep]:
    if sentence.offers or sentence.kind == "hand_over" or _THE_AGENTS_STEPS.search(sentence.lead):
        return
    if "?" in sentence.text and (state.answers_to(sentence.text) or _ABOUT_THE_PAST.search(sentence.text)):
        return
    looks: list[str] = []
    changed = False
    for command in commands(sentence.text):
        if tool := _meant(command, [sentence.text[: sentence.text.find(command.text)], *before], toolbox):
            changed = True
            yield from _checks(looks, toolbox, state, sentence)
            looks = []
            yield UserStep(tool, command.on if tool.toggles else None, sentence=sentence.text)
        elif command.verb == LOOK:
            looks.append(command.text)
    if sentence.kind == "question" and not changed and not _NOT_FOR_TOOLS.search(sentence.text):
        looks = [wanted_now(sentence.text)]
    if changed or not sentence.text.startswith("If") or sentence.kind != "closing":
        checks = list(_checks(looks, toolbox, state, sentence))
        refers_back = not (checks or changed) and any(map(_ITS_STATE.search, looks))
        yield from _checks(before[:1], toolbox, state, sentence) if refers_back else checks


def _meant(command: Command, before: list[str], toolbox: Toolbox) -> OwnTool | None:
    refers_back = len(ideas(command.text)) <= 1 or _PRONOUN.search(command.text.partition(" ")[2])
    nearby = before[:1] if " back " in command.text else before  # "turn it back on" undoes this sentence's own step
    places = [command.text, *(nearby if refers_back and command.text else [])]
    return next(filter(None, (toolbox.change(command, place) for place in places)), None)


def _checks(looks: list[str], toolbox: Toolbox, state: State, sentence: Sentence) -> Iterator[UserStep]:
    """The words that name one of the user's facts ask for that fact, and for no check."""
    text = without_identity(_IDENTIFIER.sub("", ", ".join(looks)))
    words = set(ideas(text))
    tools = list(toolbox.checks(words.difference(*(ideas(fact) for fact in state.facts if set(ideas(fact)) <= words))))
    if not tools and _DOES_IT_WORK.search(text):
        tools = list(toolbox.checks(set(ideas(" ".join(state.request.split(". ")[:2])))))[:1]
    return (UserStep(tool, sentence=sentence.text) for tool in tools)


def _named(heard: Heard, toolbox: Toolbox, earlier: str) -> Iterator[tuple[int, UserStep]]:
    """Tools called by name. A name that is not in the list goes to the tool that runs others, if there is one."""
    orders = [s.text for s in heard.sentences if _ORDER_TO_RUN.search(wanted_now(s.text)) and not s.offers]
    runner = toolbox.runner if orders else None
    spans = [span for span, _ in json_objects(heard.text)]
    mentions = [
        found
        for found in _IDENTIFIER.finditer(heard.text)
        if not any(found.start() in span for span in spans)
        and (found[0] in toolbox.tools or (runner and found[0] not in runner.parameters and _is_called(found)))
    ][: 3 * MAX_STEPS]
    if (
        runner
        and not mentions
        and any(re.search(r"(?i)\b(?:run|use|try|give) (?:it|th\w+ tool)", text) for text in orders)
    ):
        for name in list(filter(_is_called, _IDENTIFIER.finditer(earlier)))[:1]:
            yield (
                0,
                UserStep(runner, arguments=next(iter(written_out(heard.text)), {}), runs=name[0], sentence=orders[0]),
            )
    for found, following in zip(mentions, [*mentions[1:], None], strict=False):
        sentence = next(s.text for s in reversed(heard.sentences) if s.start <= found.start())
        if found[0] not in wanted_now(sentence):
            continue
        given = written_out(heard.text[found.end() : following.start() if following else None])
        if tool := toolbox.tools.get(found[0]):
            complete = [each for each in given if set(tool.required) <= set(each) <= set(tool.parameters)]
            steps = [UserStep(tool, arguments=each) for each in complete]
            steps = steps or ([] if tool is toolbox.runner else [UserStep(tool, sentence=sentence)])
        else:
            assert runner
            same = [other for other in mentions if other[0] == found[0]]
            repeated = not given and (found is not same[-1] or (len(same) > 1 and written_out(heard.text)))
            each = [] if repeated else given or [{}]
            steps = [UserStep(runner, arguments=values, runs=found[0], sentence=orders[-1]) for values in each]
        yield from ((found.start(), step) for step in steps)


def _is_called(name: re.Match[str]) -> bool:
    if name[0].endswith("_id"):
        return False
    after = name.string[name.end() :]
    introduced = _BEFORE_A_TOOL.search(name.string[max(0, name.start() - 30) : name.start()])
    introduced = introduced or re.fullmatch(r"[a-z]+(?:_[a-z]+){2,}|(?:[a-z]+_){2,}\d{4}", name[0])
    return bool(re.match(r"""\(|["']? tool\b""", after) or (introduced and not re.match(r""" ?=|:? ["'\d]""", after)))
