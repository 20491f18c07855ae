"""What reading the results of other harnesses has in common: they hold a transcript, from which we rebuild the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evaluator.grading import Verdict
from evaluator.grading.reasons import brief
from evaluator.options import RunOptions
from evaluator.results.recorded import RecordedEpisode
from evaluator.storage.saved import Header, SavedRun
from servers.core.episode import FINISHED, Call, Episode, episode_id
from servers.core.errors import explain
from servers.core.external import GradingServer
from servers.core.io.files import read_json
from servers.core.message import PARTY, Message, ToolCall
from servers.core.replay import replay_call
from servers.core.suite import Suite
from servers.core.suites.source import SuiteSpec, SuiteStamp
from servers.core.task import Task
from servers.core.world import World

Fields = dict[str, Any]
_BROKEN = (ValueError, KeyError, TypeError, AttributeError, IndexError)
_LARGEST_AMOUNT = 1e9
_ROUNDING = 1e-6
_REFUSALS = ("Error", "Failed")


def read_each(entries: Iterable[Any], read: Callable[[Fields], Fields]) -> Iterator[Episode]:
    """Each entry is a conversation, or the path of one. `read` gives its episode's fields, other than `_names`.

    A broken conversation becomes an episode that says what is wrong with it, and the others are still read.
    """
    seen: Counter[str] = Counter()
    for position, entry in enumerate(entries):
        names: Fields = {"id": f"#{position}", "task_id": "?"}
        try:
            raw = without_nulls(read_json(entry) if isinstance(entry, Path) else entry)
            names = _names(raw, seen)
            episode: Episode = RecordedEpisode(**names, **read(raw))
        except _BROKEN as error:
            episode = Episode(**names, ending="infrastructure_error", problem=_problem(error))
        yield episode


def without_nulls(raw: Any) -> Fields:
    """Writers differ on whether a field that has no value is null or left out."""
    if not isinstance(raw, dict):
        raise TypeError(f"expected an object, found {brief(raw)}")
    return {name: value for name, value in raw.items() if value is not None}


def amount(value: Any) -> float | None:
    """A cost, a duration or a count. No verdict depends on one, so NaN and the like count as unknown."""
    try:
        return float(value) if 0 <= float(value) < _LARGEST_AMOUNT else None
    except (TypeError, ValueError, OverflowError):
        return None


def passed(reward: Any) -> bool | None:
    """Whether a recorded reward is a pass. None if it is no number."""
    number = amount(reward)
    return None if number is None else abs(number - 1) <= _ROUNDING


def foreign_run(
    path: Path,
    source: SuiteSpec,
    suite: Suite,
    options: RunOptions,
    tasks: Mapping[str, Task],
    conversations: Callable[[], Iterator[Episode]],
    count: int,
    planned: int = 0,
) -> SavedRun:
    """`count` is of the conversations. Only a file that says how many were `planned` has the rest count as missing."""
    starts: dict[str, World] = {}

    def episodes() -> Iterator[tuple[Episode, Verdict | None]]:
        for episode in conversations():
            playable = episode.task_id in tasks and episode.ending != "infrastructure_error"
            if playable and isinstance(episode, RecordedEpisode):
                try:
                    if isinstance(suite.external, GradingServer):
                        _replay_there(suite.external, tasks[episode.task_id], episode)
                    else:
                        starts.clear()
                        starts[episode.task_id] = start = World(suite, tasks[episode.task_id])
                        _replay(start.fork(), episode)
                except (*_BROKEN, RuntimeError) as error:
                    episode.ending, episode.problem = "infrastructure_error", _problem(error)
            yield episode, None

    whole = len(tasks) * options.num_trials
    planned = whole if count < whole == planned else count
    header = Header(source=source.resolved(suite), suite=SuiteStamp.of(suite), options=options, planned=planned)
    if count < whole:
        header.warnings.append(f"{path.name} holds only {count:,} of the {whole:,} conversations of its run")
    return SavedRun(path, header, tasks, lambda: suite, episodes, starts)


def _names(raw: Fields, seen: Counter[str]) -> Fields:
    """Without a trial number, a task's conversations are numbered in the file's order."""
    task_id, given = str(raw.get("task_id", "?")), str(raw.get("trial"))
    trial = int(given) if given.isdecimal() else seen[task_id]
    seen[task_id] += 1
    return {"id": str(raw.get("id", episode_id(task_id, trial))), "task_id": task_id, "trial": trial}


def _replay(world: World, episode: RecordedEpisode) -> None:
    """Fill in the call log and the changes, and note each write that goes differently now."""
    assert world.task is not None
    for logged in _log_of(episode, world.task):
        output = logged.output
        worked = logged.ran and not (logged.error or output.startswith(_REFUSALS))
        logged.refused = logged.ran and not (worked or logged.error) and world.keeps("unflagged_refusals")
        again = replay_call(world, logged)
        if output and worked and not again.ok:
            episode.recorded.refused_now.append(f"{logged.tool} gives {brief(again.output)}")
        elif not worked and again.ok and again.changes and again.output != output:
            episode.recorded.accepted_now.append(f"{logged.tool} gave {brief(output)}")
    episode.calls, episode.changes = world.calls, world.changes()


def _replay_there(server: GradingServer, task: Task, episode: RecordedEpisode) -> None:
    played = server.play(task, _log_of(episode, task))
    episode.calls, episode.changes = played.calls, played.target


def _log_of(episode: RecordedEpisode, task: Task) -> list[Call]:
    """The calls as the messages record them. Each result is given its call's position."""
    logged: list[Call] = []
    for call, result, position in _answered_calls(episode, start=len(task.history)):
        if call.malformed is None:
            result.call, result.requestor = len(logged), call.requestor
            by, output = PARTY[call.requestor], result.content or ""
            entry = Call(by=by, tool=call.name, args=call.arguments, output=output, error=result.error)
            if hit := episode.stressed.get(position):
                entry = hit.model_copy(update={"by": by, "tool": call.name, "args": call.arguments})
            logged.append(entry)
    return logged


def _answered_calls(episode: Episode, start: int) -> Iterator[tuple[ToolCall, Message, int]]:
    """Each call must be followed at once by its result, except at the end of a conversation that was cut short."""
    messages = enumerate(episode.messages[start:], start)
    for position, message in messages:
        if message.role == "tool":
            raise ValueError(f"message {position} is a tool result that no call asked for")
        for call in message.tool_calls or []:
            answered, result = next(messages, (0, None))
            if result and result.role == "tool" and (result.id or "") == call.id:
                yield call, result, answered
            elif episode.ending in FINISHED:
                raise ValueError(f"the call of {call.name} in message {position} is not followed by its result")
            else:
                return


def _problem(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"broken conversation: {explain(error)}"
    return f"broken conversation: {f'it has no {error}' if isinstance(error, KeyError) else error}"
