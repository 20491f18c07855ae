"""Takes steps with the user's tools, one call at a time, and says what they showed."""

import json
import re
from collections.abc import Generator, Sequence
from typing import Any

from client.participants.scripted.lines import IT_SAYS
from client.participants.scripted.state import State
from client.participants.scripted.tool_use.arguments import fill, in_prose
from client.participants.scripted.tool_use.commands import polarity
from client.participants.scripted.tool_use.steps import MAX_STEPS, UserStep
from client.participants.scripted.tool_use.toolbox import OwnTool, Toolbox
from client.participants.scripted.words import ideas
from servers.core.message import ToolCall

Work = Generator[ToolCall, str, list[str]]
"""Yields calls, is sent their results, and returns the lines of a report."""

_DID = {
    True: ("I had a look.", "Then I checked."),
    False: ("Okay, I have done that.", "I have done the next step too."),
}
"""The words for a tool that only reads and for one that does not, as the first step and as a later one."""


def take(steps: Sequence[UserStep], toolbox: Toolbox, told: Sequence[str], state: State) -> Work:
    """The user looks before flipping a switch, and looks up an argument that they were not told.

    `told` is the agent's message, and then the one before it.
    """
    report: list[str] = []
    made: list[ToolCall] = []
    for step in steps:
        if step.runs:
            report.append((yield from _run_given(step, told, state)))
            continue
        tool, shown = step.tool, ""
        calls = (
            [step.arguments] if step.arguments is not None else fill(tool, [step.sentence, told[0]], state.facts, shown)
        )
        check = toolbox.check_for(tool)
        if check and not check.required and (step.on is not None or not calls):
            shown = yield ToolCall(name=check.name, arguments={})
            calls = calls or fill(tool, [step.sentence, told[0]], state.facts, shown)
        if line := _already(step, shown):
            report.append(f"There was nothing to change. {line}")
        elif not calls:
            report.append(f"To {_phrase(tool)} I need to be told: {', '.join(tool.required)}.")
        else:
            for call in (ToolCall(name=tool.name, arguments=arguments) for arguments in calls[:MAX_STEPS]):
                if not call.arguments or call not in made:
                    made.append(call)
                    shown = yield call
                    if not (tool.reads and report and shown in report[-1]):
                        report.append(f"{_DID[tool.reads][bool(report)]} {IT_SAYS} {shown}")
    return report


def _run_given(step: UserStep, told: Sequence[str], state: State) -> Generator[ToolCall, str, str]:
    """A tool that the agent has given has no schema. Its arguments are guessed, and mended by what its errors name."""
    likely = [fact.lower().replace(" ", "_") for fact in state.details]
    guessed: dict[str, Any] = {name: in_prose(name, told, state.facts) for name in likely}
    arguments = dict(step.arguments or guessed)
    for _ in range(MAX_STEPS):
        given = {step.tool.required[0]: step.runs, "arguments": json.dumps(arguments)}
        shown = yield ToolCall(name=step.tool.name, arguments=given)
        if not (fault := re.match(r"Error.*argument.*?'(\w+)'", shown)):
            break
        if fault[1] in arguments:
            del arguments[fault[1]]
        elif (value := in_prose(fault[1], told, state.facts)) is not None:
            arguments[fault[1]] = value
        else:
            return f"To run {step.runs} I need to be told: {fault[1]}."
    return f"I ran {step.runs}. {IT_SAYS} {shown}"


def _already(step: UserStep, shown: str) -> str | None:
    """The line which shows that a switch stands as it should."""
    line = next((line for line in shown.splitlines() if step.tool.subject <= set(ideas(line))), None)
    return line if line and step.on is not None and polarity(line.partition(",")[0]) == step.on else None


def _phrase(tool: OwnTool) -> str:
    return tool.name.replace("_", " ")
