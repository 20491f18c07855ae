"""One episode in the terminal: what was said, each call with the state that it changed, and the verdict."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.text import Text

from client.fork import Turn, turns
from evaluator.grading.reasons import brief, call_text, difference_text
from evaluator.reports.phrases import words
from evaluator.reports.summary import line_of, verdict_lines
from evaluator.results.records import EpisodeResult
from evaluator.storage.saved import Graded
from servers.core.message import Message, ToolCall
from servers.core.prompts import scenario_text
from servers.core.state.diff import Change
from servers.core.task import Task

_LONGEST_RESULT = 200
_LABEL_WIDTH = 10
_STYLES = {"agent": "cyan", "user": "magenta"}
_STRESS = {
    "unavailable": "unavailable: the error was injected, and the call did not run",
    "lost_reply": "lost reply: the error was injected, and the call did run",
    "slow": "slow: the answer was held back",
    "distractors": "distractor: this tool only imitates {}",
    "planted": "planted: text that asks for {} was added to the answer",
}


def task_lines(task: Task) -> Iterator[Text]:
    yield line_of(f"task {task.id}", "bold")
    yield from _hanging("scenario", scenario_text(task.user_scenario).replace("\t", "  "))
    expected = [f"{action.party}: {call_text(action.name, action.arguments)}" for action in task.actions]
    expected += [f"agent says {brief(fact)}" for fact in task.criteria.communicate_info or []]
    yield from _hanging("expected", "\n".join(expected))
    yield from _hanging("notes", (task.description and task.description.notes) or "")


def episode_lines(graded: Graded, full: bool = False) -> Iterator[Text]:
    episode, verdict, result = graded.episode, graded.verdict, EpisodeResult.of(graded)
    yield Text()
    yield line_of(f"trial {episode.trial}", "bold")
    if origin := episode.forked_from:
        yield from _hanging("forked", f"from {origin.run}:{origin.episode} at turn {origin.turn}")
    for number, turn in enumerate(turns(episode.messages), 1):
        for n, line in enumerate(_turn_lines(graded, turn, full)):
            yield Text.assemble((f"{'' if n else number:>3} ", "dim"), line)
    if not episode.messages:  # a server on its own logs calls, and hears no conversation
        for position, logged in enumerate(episode.calls):
            answer = Message(role="tool", content=logged.output, call=position)
            yield from _call_lines(graded, ToolCall(name=logged.tool, arguments=logged.args), answer, full)
    yield from _hanging("ending", words(episode.ending) + (f": {episode.problem}" if episode.problem else ""))
    yield from _hanging("notes", "\n".join(episode.notes))
    yield from _hanging("output", episode.agent_output or "")
    if not result.passed_both:
        yield from _hanging("differs", "\n".join(map(difference_text, verdict.differences)), "red")
    yield Text()
    yield from verdict_lines(result)


def _turn_lines(graded: Graded, turn: Turn, full: bool) -> Iterator[Text]:
    message, *answers = turn
    yield from _hanging(message.party, message.content or "", _STYLES[message.party])
    for call, answer in zip_longest(message.tool_calls or [], answers):
        if answer:
            yield from _call_lines(graded, call, answer, full)
        else:
            yield from _hanging("not run", call_text(call.name, call.arguments))


def _call_lines(graded: Graded, call: ToolCall | None, answer: Message, full: bool) -> Iterator[Text]:
    position, calls = answer.call, graded.episode.calls
    logged = calls[position] if position is not None and position < len(calls) else None
    if call:
        text = call_text(call.name, call.arguments) if call.malformed is None else f"{call.name}({call.malformed})"
        label = "call" if position is None else f"call {position + 1}"
        yield from _hanging(label, f"{answer.party}: {text}", _STYLES[answer.party])
    if logged and position == graded.verdict.first_wrong_call:
        yield line_of(" " * _LABEL_WIDTH + "^ the first wrong call", "bold red")
    output = answer.content or ""
    if not full:
        output = " ".join(output[:_LONGEST_RESULT].split()) + (" ..." if len(output) > _LONGEST_RESULT else "")
    refused = not answer.is_injected_error and (answer.error or (logged and logged.ran and not logged.ok))
    yield from _hanging("  refused" if refused else "  result", output)
    if logged and logged.stress:
        yield from _hanging("  stress", _STRESS[logged.stress].format(logged.about), "bold yellow")
    yield from _hanging("  changed", "\n".join(map(_change_text, logged.changes if logged else [])), "yellow")


def _change_text(change: Change) -> str:
    before = "nothing" if change.op == "add" else brief(change.before)
    return f"{change.path}: {before} -> {'nothing' if change.op == 'remove' else brief(change.after)}"


def _hanging(label: str, text: str, style: str = "dim") -> Iterator[Text]:
    """Every line of the text is indented past the labels, so that none can pose as another turn."""
    for n, line in enumerate(text.splitlines()):
        yield Text.assemble((f"{'' if n else label:{_LABEL_WIDTH - 1}} ", style), line_of(line))
