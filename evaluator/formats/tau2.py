"""Reads the results of tau2-bench: one file, or `results.json` beside a folder of `simulations`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evaluator.catalog import open_suite
from evaluator.formats.foreign import foreign_run, read_each
from evaluator.options import RunOptions
from evaluator.saved import SavedRun
from servers.core.episode import Ending, Episode, Judgement, Usage
from servers.core.errors import InputError, explain
from servers.core.files import read_json
from servers.core.source import Source
from servers.core.task import Task
from servers.core.tau3 import parse_tasks

RESULTS_FILE = "results.json"
OUR_KEY = "tau_mcp"
"""Where our exports keep, in an `info` object, what the format has no place for."""


class _Party(BaseModel):
    implementation: str = "unknown"
    llm: str | None = None

    @property
    def spec(self) -> str:
        return f"llm:{self.llm}" if self.llm and self.implementation != "dummy_user" else self.implementation


class _Environment(BaseModel):
    domain_name: str


class _Info(BaseModel):
    environment_info: _Environment
    agent_info: _Party = _Party()
    user_info: _Party = _Party()
    num_trials: int = 1
    retrieval_config: str | None = None
    tau_mcp: Source | None = None


def open_file(path: Path, raw: dict[str, Any], data: str | None) -> SavedRun:
    """Conversations are graded against the tasks in the file, which may be older than the official ones."""
    try:
        info = _Info.model_validate(raw["info"])
    except ValidationError as error:
        raise InputError(f"{path}: info.{explain(error)}") from None
    solo = (info.agent_info.implementation, info.user_info.implementation) == ("llm_agent_solo", "dummy_user")
    source = info.tau_mcp or Source(server=info.environment_info.domain_name, suite="tau3", solo=solo)
    if ":" in source.server:
        raise InputError(f"{path} names the server {source.server!r}; a results file may not name code to import")
    source = source.model_copy(update={"data": None if source.suite == "builtin" else data})
    try:
        suite = open_suite(source, grading_only=True)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    tasks = {task.id: task for task in parse_tasks(raw["tasks"], f"{path}: tasks")}
    options = RunOptions(agent=info.agent_info.spec, user=info.user_info.spec, num_trials=max(info.num_trials, 1))
    simulations = _simulations(path, raw)
    return foreign_run(
        path,
        source,
        suite,
        options,
        tasks,
        lambda: read_each(simulations, lambda s: _episode(s, tasks)),
        len(simulations),
    )


def conversations(path: Path, raw: dict[str, Any]) -> Iterator[Episode]:
    return read_each(_simulations(path, raw), lambda simulation: _episode(simulation, {}))


def _simulations(path: Path, raw: dict[str, Any]) -> list[Any]:
    """The conversations, or the files that hold them."""
    inside = raw.get("simulations") or []
    if not isinstance(inside, list):
        raise InputError(f"{path}: `simulations` is not a list")
    folder = (path if path.is_dir() else path.parent) / "simulations"
    if inside or not folder.is_dir():
        return inside
    listed = {f"{entry.get('id')}.json" for entry in raw.get("simulation_index") or [] if isinstance(entry, dict)}
    return sorted({*folder.glob("*.json"), *(folder / Path(name).name for name in listed)})


def _episode(simulation: Any, tasks: dict[str, Task]) -> Episode:
    raw = read_json(simulation) if isinstance(simulation, Path) else simulation
    ours = (raw.get("info") or {}).get(OUR_KEY, {})
    ending: Ending = ours.get("ending") or raw["termination_reason"]
    messages = [part for message in raw.get("messages") or [] for part in message.get("tool_messages") or [message]]
    task_id = str(raw["task_id"])
    return Episode(
        id=str(raw["id"]),
        task_id=task_id,
        trial=raw.get("trial") or 0,
        seed=raw.get("seed"),
        ending=ending,
        problem=ours.get("problem"),
        messages=[message for message in messages if message["role"] != "system"],
        judgements=_judgements(raw.get("reward_info") or {}, tasks.get(task_id)),
        agent_usage=ours.get("agent_usage") or _usage(messages, "assistant", raw.get("agent_cost")),
        user_usage=ours.get("user_usage") or _usage(messages, "user", raw.get("user_cost")),
        started=raw.get("start_time"),
        seconds=raw.get("duration") or 0,
    )


def _judgements(reward_info: dict[str, Any], task: Task | None) -> list[Judgement] | None:
    """The saved answers, if there is one for every assertion."""
    answers = reward_info.get("nl_assertions") or []
    if not (task and answers and len(answers) == len(task.criteria.nl_assertions or [])):
        return None
    return [Judgement(assertion=a["nl_assertion"], met=a["met"], reason=a.get("justification") or "") for a in answers]


def _usage(messages: list[dict[str, Any]], role: str, cost: float | None) -> Usage:
    counts = [message["usage"] for message in messages if message["role"] == role and message.get("usage")]
    return Usage(
        requests=len(counts),
        input_tokens=sum(count.get("prompt_tokens") or 0 for count in counts),
        output_tokens=sum(count.get("completion_tokens") or 0 for count in counts),
        cost=cost or (None if counts else 0.0),  # the reference writes 0 for a model whose price it does not know
    )
