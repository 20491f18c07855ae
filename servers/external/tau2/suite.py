"""The suite behind `--server tau2:DOMAIN --server-python PATH`."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from servers.core.domain import Domain
from servers.core.errors import InputError
from servers.core.external import Briefing
from servers.core.io.files import gc_paused
from servers.core.message import Party
from servers.core.prompts import Wording, WordingParts
from servers.core.suite import Rules, Suite
from servers.core.suites.source import TAU2, SuiteSpec
from servers.core.tools import Tool
from servers.external.tau2.process import Worker, WorkerError
from servers.external.tau2.server import Tau2Server, read_briefing, read_tool
from servers.external.tau2.tasks import read_task

_INSTALLED = WordingParts("installed", "installed", "installed", "installed")
_UNTESTED = (
    "this is tau2-bench 2.0, with which tau-mcp has never been tested; it checks the facts that the agent must state "
    "with --judge, or by substring if there is no judge"
)


def open_installed(source: SuiteSpec, *, grading_only: bool = False) -> Suite:
    """Starts the worker, which stays until the suite has served a run or is dropped."""
    name, python = source.server.removeprefix(f"{TAU2}:"), find_python(source)
    if source.solo or source.suite not in (None, TAU2):
        raise InputError(f"{source.server} plays its own tasks with a user, so it takes neither --suite nor --solo")
    loading = {"domain": name, "variant": source.variant, "settings": source.settings, "offline": grading_only}
    data = source.data or os.environ.get("TAU2_DATA_DIR")
    worker = Worker(python, {"TAU2_DATA_DIR": str(_data_folder(data))} if data else {}, loading)
    try:
        with gc_paused():
            return _suite(name, worker, worker.ask("describe"))
    except WorkerError as error:
        worker.stop()
        raise InputError(f"{source.server} cannot be served by {python}: {error}{_hint(str(error))}") from None


def find_python(source: SuiteSpec) -> str:
    if not source.server_python:
        raise InputError(f"{source.server} needs --server-python PATH, the Python that tau2-bench is installed in")
    if not (found := shutil.which(os.path.expanduser(source.server_python))):  # noqa: PTH111 (Path's drops a ./)
        raise InputError(f"--server-python {source.server_python} is not a program; name one such as .venv/bin/python")
    return str(Path(found).absolute())  # not resolved, since a virtual environment's Python is a link


def _data_folder(named: str) -> Path:
    """A checkout stands for its folder `data`."""
    folder = Path(named).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(f"the data folder {named} does not exist")
    return folder / "data" if (folder / "data/tau2").is_dir() else folder


def _hint(problem: str) -> str:
    if problem.startswith("FileNotFoundError"):
        return " (name its data folder with --data or TAU2_DATA_DIR)"
    return " (--retrieval-config bm25 needs no service)" if "api_key" in problem.lower() else ""


def _suite(name: str, worker: Worker, about: dict[str, Any]) -> Suite:
    usual, data, folder = read_briefing(about["briefing"]), about["data"], about["data_folder"]
    hidden = [Path(folder).absolute()] if folder else []
    server = Tau2Server(worker=worker, data=data, judges_facts=about["has_languages"], private_paths=hidden)
    server.location = {"server_python": worker.python, "data": str(hidden[0]) if hidden else None}
    domain = Domain(name, dict.fromkeys(data, dict), _tools(usual, about, "agent"), _tools(usual, about, "user"))
    ends_call = about["has_languages"] and "end_call" in domain.tools("agent")
    return Suite(
        domain,
        data,
        usual.policy,
        [read_task(task) for task in about["tasks"]],
        name=TAU2,
        version=about["version"],
        splits=about["splits"],
        rules=Rules(
            about["greeting"],
            max_steps=about["max_steps"],
            max_errors=about["max_errors"],
            last_word=False,
            ending_tools={"end_call": "agent_stop"} if ends_call else {},
        ),
        quirks=frozenset({"calls_named_twice"}),
        official=True,
        official_policy=True,
        wording=Wording(agent=usual.agents_prompt, origin="installed", parts=_INSTALLED),
        variant=about["variant"],
        task_policy=lambda task: server.briefings.get(task.id, usual).policy,
        warnings=(_UNTESTED,) if about["has_languages"] else (),
        external=server,
    )


def _tools(briefing: Briefing, about: dict[str, Any], party: Party) -> list[Tool]:
    shown = {tool.name: tool for tool in briefing.tools[party]}
    unlisted = (read_tool(json.dumps(raw), False) for raw in about["unlisted"][party] if raw["name"] not in shown)
    return [*shown.values(), *unlisted]
