"""docs/reference.md lists all that the program has, and nothing else."""

import ast
import dataclasses
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import get_args

import pytest

from client.agents.processes.program import INHERITED, Program, workspace
from evaluator import cli
from evaluator.audit import Finding, Kind
from evaluator.cli.parsers import build_parsers
from evaluator.grading.floor import Floor
from evaluator.grading.verdict import Cause, Check, Verdict
from evaluator.results.metrics import Estimate, Latency
from evaluator.results.recorded import Agreement
from evaluator.results.records import Comparison, EpisodeResult, GateResult, Results, Side, TaskResult
from evaluator.run.estimate import CostEstimate
from evaluator.run.participants import AGENTS, USERS
from evaluator.storage.folder import REPORT_FILE, RUN_FILES
from evaluator.storage.saved import Header
from servers.core.episode import Call, Ending, Episode, Judgement, ModelRequest, Origin, TurnTime, Usage
from servers.core.message import Message, ToolCall
from servers.core.serving.call_log import CALLS_FILE, STATE_FILE, Served
from servers.core.state.diff import Change
from servers.core.suites.official.releases import RELEASES
from servers.core.suites.saved import SUITE_FILE
from servers.core.suites.source import SuiteStamp
from tests.support.cli import evaluator

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/reference.md").read_text("utf-8")
PARSER, COMMANDS = build_parsers()
RECORDS = {
    "Results": Results,
    "A suite": SuiteStamp,
    "A task's result": TaskResult,
    "An episode's result": EpisodeResult,
    "An estimate": Estimate,
    "The floor": Floor,
    "Usage": Usage,
    "Latency": Latency,
    "Agreement with a results file": Agreement,
    "A comparison": Comparison,
    "One side of a comparison": Side,
    "The gate": GateResult,
    "A dry run": CostEstimate,
    "A finding": Finding,
    "The settings of a run": Header,
    "The state of a server": Served,
    "An episode": Episode,
    "A model request": ModelRequest,
    "The time of a turn": TurnTime,
    "The origin of a fork": Origin,
    "A message": Message,
    "A requested call": ToolCall,
    "A logged call": Call,
    "A change": Change,
    "A judgement": Judgement,
    "A verdict": Verdict,
    "A check": Check,
}


def rows(heading):
    """The rows of the tables under a heading and its subheadings, without the tables' own headings."""
    section = re.search(rf"^(#+) {re.escape(heading)}\n(.*?)(?=^(?!\1#)#+ |\Z)", PAGE, re.MULTILINE | re.DOTALL)[2]
    return [line for line in section.splitlines() if line.startswith("| `")]


def quoted(row, column=0):
    return re.findall(r"`([^`]+)`", row.split(" | ")[column])


def listed(heading):
    """Sorted, so that a name which is listed twice shows."""
    return sorted(name for row in rows(heading) for name in quoted(row))


def flag_rows():
    commands = defaultdict(list)
    for command, parser in COMMANDS.items():
        for action in parser._actions[1:]:  # argparse has no public list. The first is --help.
            value = action.metavar or "|".join(action.choices or ())
            value += " ..." if action.nargs == "+" else ""
            flag = "`, `".join(action.option_strings)
            meaning = " ".join((action.help % {}).split())
            commands[f"`{f'{flag} {value}'.strip()}`", f"{meaning[0].upper()}{meaning[1:]}."].append(command)
    cells = [(flag, ", ".join(names), meaning) for (flag, meaning), names in commands.items()]
    return ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells]


def test_every_command_is_listed():
    assert listed("Commands") == sorted(COMMANDS)


def test_every_flag_is_listed_once_with_its_commands_and_its_help():
    documented, real = rows("Flags"), flag_rows()
    assert not (missing := set(real) - set(documented)), "add these rows:\n" + "\n".join(missing)
    assert sorted(documented) == sorted(real)


@pytest.mark.parametrize(("heading", "flag", "forms"), [("Agents", "--agent", AGENTS), ("Users", "--user", USERS)])
def test_every_spec_is_listed_and_is_in_the_help(heading, flag, forms):
    assert listed(heading) == sorted(forms)
    choices = re.search(rf"`{flag} SPEC[ .]*` \| run \| [^:]+: (.*?) \(default", PAGE)[1]
    assert sorted(re.split(", | or ", choices)) == sorted(forms)


def test_every_placeholder_and_every_variable_that_an_agent_gets_is_listed():
    with workspace(Program([sys.executable], model="a-model"), "http://127.0.0.1/mcp", "a policy") as space:
        placeholders, variables = {*space.values, "prompt", "here"}, {*space.env, *INHERITED}
    assert listed("Placeholders") == sorted(f"{{{name}}}" for name in placeholders)
    assert listed("Variables that an agent is given") == sorted(variables)


def variables_read(path):
    """The names that are written out in a look-up in `os.environ`, or in the agent's own environment."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Call | ast.Subscript):
            look_up = r"(?:environ|getenv|environment\(\w+\))(?:\.get)?[(\[]'([A-Z][A-Z0-9_]+)'"
            yield from re.findall(look_up, ast.unparse(node))


def test_every_variable_that_the_source_reads_is_listed():
    files = [path for package in ("client", "evaluator", "servers") for path in (ROOT / package).rglob("*.py")]
    read = {
        name for path in files if re.search("environ|getenv", path.read_text("utf-8")) for name in variables_read(path)
    }
    read |= {release.url_variable for release in RELEASES.values()}
    assert listed("Variables that tau-mcp reads") == sorted(read - set(listed("Variables that an agent is given")))


def test_every_exit_status_is_listed():
    statuses = {value for name, value in vars(cli).items() if name.isupper() and isinstance(value, int)}
    assert set(map(int, listed("Exit statuses"))) == statuses | {128 + 1, 128 + 15}  # SIGHUP and SIGTERM


@pytest.mark.parametrize(("heading", "kind"), [("Endings", Ending), ("Causes", Cause), ("Kinds of finding", Kind)])
def test_every_value_is_listed(heading, kind):
    assert listed(heading) == sorted(get_args(kind))


@pytest.mark.parametrize(("heading", "record"), RECORDS.items())
def test_every_field_is_listed(heading, record):
    fields = [f.name for f in dataclasses.fields(record)] if dataclasses.is_dataclass(record) else record.model_fields
    assert listed(heading) == sorted(fields)


def test_every_file_and_the_json_of_the_other_commands_are_listed():
    results = evaluator("run", "--server", "mock", "--num-tasks", 1, "--out", "run", "--json").json
    assert sorted(results) == listed("Results")
    assert {path.name for path in Path("run").iterdir()} <= set(listed("A run folder"))
    assert listed("A run folder") == sorted([*RUN_FILES, REPORT_FILE])
    assert listed("A server's folder") == sorted([CALLS_FILE, STATE_FILE, SUITE_FILE])
    printed = {
        "show RUN TASK": evaluator("show", "run", results["tasks"][0]["id"], "--json").json,
        "report": evaluator("report", "run", "--json").json,
        "tasks": evaluator("tasks", "--server", "mock", "--json").json,
        "tasks export": evaluator("tasks", "export", "--server", "mock", "--out", "tasks.json", "--json").json,
        "audit": evaluator("audit", "--server", "mock", "--num-tasks", 1, "--jobs", 1, "--json").json,
        "data": (data := evaluator("data", "--json").json),
    }
    documented = {quoted(row)[0]: sorted(quoted(row, 1)) for row in rows("The other commands")}
    assert documented == {command: sorted(fields) for command, fields in printed.items()}
    assert listed("A copy of the official data") == sorted(data["data"][0])
