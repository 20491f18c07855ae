"""Takes steps with the user's tools, one call at a time, and says what they showed."""

from collections.abc import Generator, Mapping, Sequence

from client.participants.scripted.arguments import fill
from client.participants.scripted.commands import polarity
from client.participants.scripted.steps import MAX_STEPS, UserStep
from client.participants.scripted.toolbox import OwnTool, Toolbox
from client.participants.scripted.words import ideas
from servers.core.message import ToolCall

Work = Generator[ToolCall, str, list[str]]
"""Yields calls, is sent their results, and returns the lines of a report."""


def take(steps: Sequence[UserStep], toolbox: Toolbox, told: str, facts: Mapping[str, str]) -> Work:
    """The user looks before flipping a switch, and looks up an argument that they were not told."""
    report: list[str] = []
    made: list[ToolCall] = []
    for step in steps:
        tool, shown = step.tool, ""
        calls = [step.arguments] if step.arguments is not None else fill(tool, [step.sentence, told], facts, shown)
        check = toolbox.check_for(tool)
        if check and not check.required and (step.on is not None or not calls):
            shown = yield ToolCall(name=check.name, arguments={})
            calls = calls or fill(tool, [step.sentence, told], facts, shown)
        if line := _already(step, shown):
            report.append(f"There was nothing to change. {line}")
        elif not calls:
            report.append(f"To {_phrase(tool)} I need to be told: {', '.join(tool.required)}.")
        else:
            for call in (ToolCall(name=tool.name, arguments=arguments) for arguments in calls[:MAX_STEPS]):
                if not call.arguments or call not in made:
                    made.append(call)
                    report.append(f"I did that ({_phrase(tool)}): {(yield call)}")
    return report


def _already(step: UserStep, shown: str) -> str | None:
    """The line which shows that a switch stands as it should."""
    line = next((line for line in shown.splitlines() if step.tool.subject <= set(ideas(line))), None)
    return line if line and step.on is not None and polarity(line.partition(",")[0]) == step.on else None


def _phrase(tool: OwnTool) -> str:
    return tool.name.replace("_", " ")
