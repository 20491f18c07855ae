"""Reads tau2-bench's conversations saved alone or in a bare list, with no domain and no tasks."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from evaluator.catalog import find_domain, open_suite
from evaluator.formats import tau2
from evaluator.formats.foreign import foreign_run
from evaluator.options import RunOptions
from evaluator.storage.saved import SavedRun
from servers.core.errors import InputError
from servers.core.suites.official.checkout import domain_in
from servers.core.suites.source import SuiteSpec


def simulations_in(raw: Any) -> list[Any]:
    """Empty if the file is of another kind."""
    found = raw.get("simulations", [raw]) if isinstance(raw, dict) else raw
    fits = isinstance(found, list) and any(isinstance(e, dict) and {"task_id", "messages"} <= e.keys() for e in found)
    return found if fits else []


def open_file(path: Path, simulations: list[Any], data: str | None, server: str | None, name: str | None) -> SavedRun:
    """The tasks are those of the suite called `name`: by default the official one, if the domain has one."""
    server = server or (data and domain_in(Path(data)))
    if not server:
        raise InputError(
            f"{path} does not say which domain its conversations are of; "
            "name it with --server, or give that domain's own folder as --data"
        )
    if not (name or data) and "tau3" in find_domain(server).suites:
        name = "tau3"
    roles = {message.role for episode in tau2.conversations(simulations) for message in episode.messages}
    solo = "tool" in roles and "user" not in roles and bool(find_domain(server).user_tools)
    source = SuiteSpec(server=server, suite=name, data=data, solo=solo)
    suite = open_suite(source, grading_only=True)
    trials = Counter(str(entry.get("task_id")) for entry in simulations if isinstance(entry, dict))
    tasks = {task.id: task for task in suite.tasks if task.id in trials}
    if not tasks:
        raise InputError(f"{path}: the {suite.name} suite of {server} has no task {next(iter(trials))!r}")
    options = RunOptions.of(agent="recorded", user="recorded", num_trials=max(trials.values()))
    episodes = partial(tau2.conversations, simulations, tasks)
    return foreign_run(path, source, suite, options, tasks, episodes, len(simulations))
