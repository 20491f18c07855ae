"""Reads the results of tau2-bench: one file, or `results.json` beside a folder of `simulations`."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from client.keys import without_keys
from evaluator.formats.foreign import Fields, amount, foreign_run, passed, read_each, without_nulls
from evaluator.formats.reopening import reopen_suite
from evaluator.formats.tau2_stress import restore
from evaluator.grading.their_verdict import judgements_in
from evaluator.options import MOST_TRIALS, RunOptions
from evaluator.results.recorded import Recorded
from evaluator.storage.saved import SavedRun
from servers.core.episode import FINISHED, Episode, Judgement, Usage
from servers.core.errors import InputError, located, validating
from servers.core.state.shapes import adapter
from servers.core.suite import OWN_SUITES
from servers.core.suites.official.tau3 import parse_tasks
from servers.core.suites.source import SuiteSpec, SuiteStamp, is_installed
from servers.core.task import Task
from servers.external.tau2.tasks import read_task

RESULTS_FILE = "results.json"
OUR_KEY = "tau_mcp"
"""Where our exports keep, in an `info` object, what the format has no place for."""
_FIRST_SENSELESS_YEAR = 3000


class _Party(BaseModel):
    implementation: str = "unknown"
    llm: str | None = None
    llm_args: Any = None

    @property
    def spec(self) -> str:
        return f"llm:{self.llm}" if self.llm and self.implementation != "dummy_user" else self.implementation


class _Environment(BaseModel):
    domain_name: str


class _Info(BaseModel):
    environment_info: _Environment
    agent_info: _Party = _Party()
    user_info: _Party = _Party()
    num_trials: int = Field(default=1, ge=0, le=MOST_TRIALS)
    retrieval_config: Any = None
    language: Any = None
    tau_mcp: SuiteSpec | None = None
    tau_mcp_suite: SuiteStamp | None = None
    tau_mcp_planned: int = 0
    """How many episodes the run that we exported set out to play."""
    tau_mcp_stress: list[str] = []


def open_file(path: Path, raw: dict[str, Any], data: str | None, server: str | None, python: str | None) -> SavedRun:
    """Conversations are graded against the tasks in the file, which may be older than the official ones."""
    with validating(f"{path}: info."):
        info = _Info.model_validate(without_nulls(raw["info"]))
    solo = (info.agent_info.implementation, info.user_info.implementation) == ("llm_agent_solo", "dummy_user")
    source = info.tau_mcp or SuiteSpec(server=info.environment_info.domain_name, suite="tau3", solo=solo)
    if server and ":" in server + source.server:
        source = source.model_copy(update={"server": server})
    elif ":" in source.server:
        raise InputError(
            f"{path} names the server {source.server!r}, and a results file may not name code to import; "
            "if you trust it, name it with --server"
        )
    source = source.model_copy(update={"data": None if source.suite in OWN_SUITES else data, "server_python": python})
    if is_installed(server):
        source, tasks = _for_installation(source, info, raw["tasks"])
    else:
        tasks = {task.id: task for task in parse_tasks(raw["tasks"], f"{path}: tasks")}
    with located(str(path)):
        suite = reopen_suite(source, None if is_installed(server) else info.tau_mcp_suite, tasks.values(), data)
    if not (simulations := simulations_in(path, raw)):
        raise InputError(f"{path} holds no conversations")
    parties = {"agent": info.agent_info.spec, "user": info.user_info.spec}
    with located(str(path)):
        options = RunOptions.of(**parties, num_trials=info.num_trials or 1, stress=info.tau_mcp_stress)
    episodes = partial(conversations, simulations, tasks)
    run = foreign_run(path, source, suite, options, tasks, episodes, len(simulations), info.tau_mcp_planned)
    sent = {"agent": info.agent_info.llm_args, "user": info.user_info.llm_args}
    run.header.model_arguments = {party: without_keys(each) for party, each in sent.items() if isinstance(each, dict)}
    return run


def _for_installation(source: SuiteSpec, info: _Info, tasks: Any) -> tuple[SuiteSpec, dict[str, Task]]:
    if (domain := info.environment_info.domain_name) != source.server.partition(":")[2]:
        raise InputError(f"the file holds conversations of {domain}, but --server names {source.server}")
    with validating("not a list of tasks: "):
        read = [read_task(task) for task in adapter(list[dict[str, Any]]).validate_python(tasks)]
    source = source.model_copy(update={"suite": None, "variant": info.language or info.retrieval_config})
    return source, {task.id: task for task in read}


def conversations(simulations: list[Any], tasks: dict[str, Task] | None = None) -> Iterator[Episode]:
    return read_each(simulations, partial(_episode, tasks=tasks or {}))


def simulations_in(path: Path, raw: dict[str, Any]) -> list[Any]:
    """The conversations, or the files that hold them."""
    inside = raw.get("simulations") or []
    if not isinstance(inside, list):
        raise InputError(f"{path}: `simulations` is not a list")
    folder = (path if path.is_dir() else path.parent) / "simulations"
    if inside or not folder.is_dir():
        return inside
    listed = {f"{entry.get('id')}.json" for entry in raw.get("simulation_index") or [] if isinstance(entry, dict)}
    return sorted({*folder.glob("*.json"), *(folder / Path(name).name for name in listed)})


def _episode(raw: Fields, tasks: dict[str, Task]) -> Fields:
    ours = raw.get("info", {}).get(OUR_KEY, {})
    ending = ours.get("ending") or raw["termination_reason"]
    said = raw["messages"] if ending in FINISHED else raw.get("messages", [])
    parts = (part for message in said for part in message.get("tool_messages") or [message])
    messages = [_message(part) for part in parts if part["role"] != "system"]
    return {
        "stressed": restore(messages, ours.get("stressed", {})),
        "seed": raw.get("seed"),
        "ending": ending,
        "problem": ours.get("problem"),
        "messages": messages,
        "unheard": ours.get("unheard", False),
        "attached": ours.get("attached", False),
        "judgements": _judgements(raw.get("reward_info", {}), tasks.get(str(raw["task_id"]))),
        "recorded": _recorded(raw.get("reward_info", {})),
        "agent_usage": ours.get("agent_usage") or _usage(messages, "assistant", raw.get("agent_cost")),
        "user_usage": ours.get("user_usage") or _usage(messages, "user", raw.get("user_cost")),
        "started": _time(raw.get("start_time")),
        "seconds": amount(raw.get("duration")) or 0,
    }


def _message(raw: Any) -> Fields:
    message = without_nulls(raw)
    if "tool_calls" in message:
        message["tool_calls"] = [{"requestor": message["role"]} | without_nulls(call) for call in message["tool_calls"]]
    return message


def _time(text: Any) -> str | None:
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    return moment.isoformat() if moment.year < _FIRST_SENSELESS_YEAR else None


def _judgements(reward_info: dict[str, Any], task: Task | None) -> list[Judgement] | None:
    """The saved answers, if there is one for every assertion."""
    answers = reward_info.get("nl_assertions") or []
    if not (task and answers and len(answers) == len(task.criteria.nl_assertions or [])):
        return None
    return judgements_in(reward_info)


def _recorded(reward_info: dict[str, Any]) -> Recorded:
    """The details only help to explain a difference, so they are left out where they cannot be read."""
    verdict = passed(reward_info.get("reward"))
    with suppress(ValidationError, KeyError, TypeError, AttributeError):
        checks = reward_info.get("action_checks")
        return Recorded(
            passed=verdict,
            actions=[check["action"] for check in checks] if checks else None,
            basis=reward_info.get("reward_basis"),
            judge_passed=passed((reward_info.get("reward_breakdown") or {}).get("NL_ASSERTION")),
        )
    return Recorded(passed=verdict)


def _usage(messages: list[dict[str, Any]], role: str, cost: Any) -> Usage:
    counts = [message["usage"] for message in messages if message["role"] == role and message.get("usage")]

    def tokens(name: str) -> int:
        return sum(int(amount(count.get(name)) or 0) for count in counts)

    return Usage(
        requests=len(counts),
        input_tokens=tokens("prompt_tokens"),
        output_tokens=tokens("completion_tokens"),
        cost=amount(cost) or (None if counts or cost else 0.0),  # tau2-bench writes 0 for an unknown price
    )
