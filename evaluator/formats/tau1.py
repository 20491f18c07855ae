"""Reads the trajectory files of the original tau-bench."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from client.chat_format import from_chat
from evaluator.catalog import find_domain, open_suite
from evaluator.formats.foreign import Fields, amount, foreign_run, passed, read_each
from evaluator.options import RunOptions
from evaluator.results.recorded import Recorded
from evaluator.storage.saved import SavedRun
from servers.core.episode import Ending, Episode, Usage
from servers.core.errors import InputError
from servers.core.message import Message
from servers.core.suites.official.checkout import domain_in
from servers.core.suites.official.tau1 import RULES, tau1_task
from servers.core.suites.source import SuiteSpec
from servers.core.task import Task


def open_file(path: Path, raw: list[Any], data: str | None, server: str | None) -> SavedRun:
    embedded = _embedded_tasks(raw)
    server = _domain(embedded, raw) or server or (data and domain_in(Path(data)))
    if not server:
        raise InputError(f"{path}: cannot tell whether these conversations are of airline or of retail; give --server")
    source = SuiteSpec(server=server, suite="tau1", data=data)
    suite = open_suite(source, grading_only=True)
    trials = Counter(str(entry.get("task_id")) for entry in raw if isinstance(entry, dict))
    tasks = {task.id: task for task in suite.tasks if task.id in trials} | embedded
    options = RunOptions(agent="recorded", user="recorded", num_trials=max(trials.values()))
    return foreign_run(path, source, suite, options, tasks, lambda: conversations(raw), len(raw))


def conversations(raw: list[Any]) -> Iterator[Episode]:
    return read_each(raw, _episode)


def _embedded_tasks(raw: list[Any]) -> dict[str, Task]:
    tasks = {}
    for entry in raw:
        with suppress(KeyError, TypeError, InputError):  # a conversation that crashed was saved without its task
            tasks[str(entry["task_id"])] = tau1_task(str(entry["task_id"]), entry["info"]["task"])
    return tasks


def _domain(tasks: dict[str, Task], raw: list[Any]) -> str | None:
    """The files do not name their domain, so it is the one whose tools the tasks use, or else the conversations."""
    expected = (action.name for task in tasks.values() for action in task.actions)
    messages = (message for episode in conversations(raw) for message in episode.messages)
    called = (call.name for message in messages for call in message.tool_calls or [])
    for used in map(set, (expected, called)):
        airline, retail = (len(used & find_domain(name).tools("agent").keys()) for name in ("airline", "retail"))
        if airline != retail:
            return "airline" if airline > retail else "retail"
    return None


def _episode(raw: Fields) -> Fields:
    messages = [_message(message) for message in raw["traj"] if message["role"] != "system"]
    return {
        "ending": _ending(messages),
        "messages": messages,
        "recorded": Recorded(passed=passed(raw.get("reward"))),
        "agent_usage": Usage(cost=None),
        "user_usage": Usage(cost=amount(raw.get("info", {}).get("user_cost"))),
    }


def _message(raw: dict[str, Any]) -> Message:
    if raw["role"] != "tool":
        return from_chat(raw | {"tool_calls": (raw.get("tool_calls") or [])[:1]}, raw["role"])
    text = raw.get("content") or ""
    return Message(
        role="tool", id=raw["tool_call_id"], content=text, error=text.startswith(("Error: ", "Unknown action"))
    )


def _ending(messages: list[Message]) -> Ending:
    if not messages:
        return "agent_error"
    last = messages[-1]
    if last.role == "user" and any(marker in (last.content or "") for marker in RULES.stop_markers):
        return "user_stop"
    calls = messages[-2].tool_calls if last.role == "tool" else None
    return RULES.ending_tools.get(calls[0].name, "max_steps") if calls else "max_steps"
