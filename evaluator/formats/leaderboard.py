"""A package for tau2-bench's leaderboard: `submission.json`, and a results file for each domain."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from evaluator.formats.leaderboard_rules import Entry, departures, modified_prompts
from evaluator.formats.tau2_export import results_text
from evaluator.options import is_model
from servers.core.errors import InputError
from servers.core.io.files import write_output
from servers.core.task import Task

SUBMISSION_FILE, TRAJECTORIES = "submission.json", "trajectories"
MOST_K = 4
_UNKNOWN = "unknown"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Contact(_Strict):
    email: str | None = None
    name: str | None = None
    github: str | None = None


class _Reference(_Strict):
    title: str
    url: str
    type: str = "other"


class Submitter(_Strict):
    """What only the person who submits can know. Nothing here can change a score or make an entry standard."""

    model_name: str | None = None
    """For an agent with its own loop. A model in ours goes by the name that it was called by."""
    model_organization: str = _UNKNOWN
    submitting_organization: str = _UNKNOWN
    contact_info: _Contact = _Contact()
    references: list[_Reference] = []
    notes: str = ""
    custom: bool = False
    """For what a run cannot show, such as a model that was trained on the benchmark."""


def write_packages(agents: Sequence[Sequence[Entry]], about: Submitter, out: Path) -> list[Path]:
    """Takes each agent's runs, which have met the rules, and gives the folder of each agent's package."""
    if about.model_name and (len(agents) > 1 or is_model(agents[0][0].results.agent)):
        raise InputError("model_name is for a single agent with its own loop; a model goes by the name that it ran as")
    submissions = [_submission(entries, about) for entries in agents]
    folders = [out / _folder_name(submission) for submission in submissions]
    if len(set(folders)) < len(folders):
        raise InputError("two of these agents would get the same name; export each to a folder of its own")
    for folder, entries, submission in zip(folders, agents, submissions, strict=True):
        written = {_file_name(entry) for entry in entries}
        if other := next((p for p in (folder / TRAJECTORIES).glob("*.json") if p.name not in written), None):
            raise InputError(f"{other} is left from another export, and would count as part of this one; remove it")
        for entry in entries:
            write_output(folder / TRAJECTORIES / _file_name(entry), results_text(entry.run, submission["model_name"]))
        write_output(folder / SUBMISSION_FILE, json.dumps(submission, indent=2) + "\n")
    return folders


def advice(entries: Sequence[Entry], about: Submitter) -> Iterator[str]:
    """What does not stop a package from being written, but should be known before it is sent."""
    if (trials := min(entry.run.header.options.num_trials for entry in entries)) < MOST_K:
        yield f"the leaderboard prefers {MOST_K} trials or more, and a run here has {trials}"
    if reasons := departures(entries):
        yield f"the entry is marked as custom: {'; '.join(reasons)}"
    missing = [name for name in ("model_organization", "submitting_organization") if getattr(about, name) == _UNKNOWN]
    options = entries[0].run.header.options
    missing += ["model_name"] * (not (about.model_name or options.agent_llm or is_model(options.agent)))
    missing += ["contact_info"] * (about.contact_info == _Contact())
    missing += ["references"] * (bool(reasons or about.custom) and not about.references)
    if missing:
        yield f"before you submit, give {', '.join(missing)} with --submission"


def _submission(entries: Sequence[Entry], about: Submitter) -> dict[str, Any]:
    header, reasons = entries[0].run.header, departures(entries)
    options, releases = header.options, sorted({str(entry.run.header.release) for entry in entries})
    harness = f"Played and graded by tau-mcp {', '.join(releases)}, over MCP, and not by tau2-bench's own harness."
    differs = f"Differences from the standard set-up: {'; '.join(reasons)}." if reasons else ""
    model = options.agent_llm or str(options.agent).removeprefix("llm:")
    return {
        "model_name": about.model_name or model,
        **about.model_dump(include={"model_organization", "submitting_organization", "contact_info", "references"}),
        "submission_date": date.today().isoformat(),
        "submission_type": "custom" if reasons or about.custom else "standard",
        "modality": "text",
        "reasoning_effort": options.agent_llm_args.get("reasoning_effort"),
        "results": {entry.domain: _scores(entry) for entry in entries},
        "trajectories_available": True,
        "trajectory_files": {entry.domain: _file_name(entry) for entry in entries},
        "methodology": {
            "evaluation_date": max(str(entry.run.header.created) for entry in entries).partition("T")[0],
            "tau2_bench_version": header.suite.version,
            "user_simulator": str(options.user).removeprefix("llm:"),
            "notes": " ".join(filter(None, [about.notes, harness, differs])),
            "verification": {
                "modified_prompts": any(map(modified_prompts, entries)),
                "omitted_questions": False,
                "details": "; ".join(f"{e.domain} wording: {e.run.header.suite.wording_label}" for e in entries),
            },
        },
    }


def _scores(entry: Entry) -> dict[str, Any]:
    """The validator compares these with its own for exact equality, and the last digit depends on the order of a sum.

    It sorts the tasks by id and then by size, with a sort of NumPy's that is not stable. So NumPy does the same here.
    """
    import numpy

    results, by_id = entry.results, sorted(entry.results.tasks, key=lambda task: task.id)
    tallies = [by_id[n].tally() for n in numpy.argsort([_size(entry.run.tasks[task.id]) for task in by_id])]
    scores: dict[str, Any] = {f"pass_{k}": None for k in range(1, MOST_K + 1)} | {"cost": None}
    for k in range(1, min(MOST_K, *(tally.trials for tally in tallies)) + 1):
        scores[f"pass_{k}"] = float(numpy.mean([tally.all_pass(k) for tally in tallies])) * 100
    if results.cost_per_task is not None:
        costs = {episode.id: episode.agent_usage.cost or 0 for episode, _ in entry.run.episodes()}
        scores["cost"] = float(numpy.mean([costs[episode.id] for episode in results.episodes]))
    return scores | ({"retrieval_config": results.suite.variant} if results.suite.domain == "banking" else {})


def _size(task: Task) -> int:
    """The number of a task's actions as the validator counts them, with -1 for a hand-over alone."""
    return -1 if [action.name for action in task.actions] == ["transfer_to_human_agents"] else len(task.actions)


def _file_name(entry: Entry) -> str:
    return f"{entry.domain}.json"


def _folder_name(submission: dict[str, Any]) -> str:
    parts = (submission[name] for name in ("model_name", "submitting_organization", "submission_date"))
    return "_".join(re.sub(r"[^\w-]+", "-", part.lower()).strip("-")[:80] for part in parts)
