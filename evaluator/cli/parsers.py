"""Every command and its flags. All that `--help` needs is imported here, so import nothing that does the work."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from evaluator.cli.flags import (
    add_json,
    add_options,
    add_outputs,
    add_saved_input,
    add_server,
    add_server_python,
    positive,
)
from evaluator.options import RunOptions
from servers.core.io.command_line import Parser, add_serving_arguments, add_suite_arguments, json_object
from servers.core.suites.official.releases import RELEASES

_SAVED = "a run folder, a batch, or a results file of tau2-bench or tau-bench"


def _run(parser: ArgumentParser) -> None:
    add_server(parser, several=True)
    config = "read options from this TOML file, where each flag is a key; flags that you type win"
    parser.add_argument("--config", type=Path, metavar="FILE", help=config)
    parser.add_argument("--dry-run", action="store_true", help="estimate requests, tokens and cost, and run nothing")
    add_suite_arguments(parser)
    add_options(parser, RunOptions.model_fields)
    add_outputs(parser)


def _serve(parser: ArgumentParser) -> None:
    add_server(parser)
    add_serving_arguments(parser)


def _bridge(parser: ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="the episode's MCP address (default: $TAU_MCP_URL)")


def _grade(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="RUN_OR_FILE", help=_SAVED)
    add_saved_input(parser)
    add_server_python(parser)
    add("--judge", metavar="MODEL|none", help="ask this judge again, or use none (default: use the saved answers)")
    add("--judge-llm-args", type=json_object, metavar="JSON", help="arguments for the judge's model, such as api_base")
    add_outputs(parser)


def _show(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="RUN_OR_FILE", help=_SAVED)
    task = "print the conversations of the task, or the episode, with this id; more runs may stand before it"
    add("task", nargs="*", default=[], metavar="TASK", help=task)
    causes = "keep only the failures with one of these causes, such as wrong_argument or error"
    add("--cause", action="extend", nargs="+", metavar="CAUSE", help=causes)
    add("--tag", action="extend", nargs="+", metavar="TAG", help="keep only the tasks that have one of these tags")
    add("--trial", type=int, metavar="N", help="print only this trial of the task, counted from 0")
    add("--full", action="store_true", help="do not shorten the results of tool calls")
    add_saved_input(parser)
    add_json(parser)


def _report(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="RUN_OR_FILE", help=f"{_SAVED}; others are compared with the first")
    add("--out", default="", metavar="FILE", help="the file to write (default: report.html, in a single run's folder)")
    add_saved_input(parser)
    add_json(parser)


def _compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("a", type=Path, metavar="A", help="the run, batch or results file from before your change")
    add("b", nargs="*", default=[], type=Path, metavar="B", help="those from after it (default: A's own agents)")
    add("--score", choices=["reward", "strict"], default="reward", help="the verdict to compare (default: reward)")
    add("--fail-on-regression", action="store_true", help="exit with status 1 if B got worse beyond trial noise")
    add_options(parser, {"common_tasks", *RunOptions.marked("limit")})
    add("--markdown", type=Path, metavar="FILE", help="also write the comparison to this file as Markdown")
    add_saved_input(parser)
    add_json(parser)


def _tasks(parser: ArgumentParser) -> None:
    actions = "list the suite's tasks (the default), generate fresh ones, or export them to a task file"
    parser.add_argument("action", nargs="?", choices=["list", "generate", "export"], default="list", help=actions)
    _chosen_tasks(parser, needs_server=False)
    add = parser.add_argument_group("generate and export").add_argument
    add("--out", type=Path, metavar="FILE", help="the file to write, which ends in .json, .jsonl or .yaml")
    add("--from", dest="episode", metavar="RUN:EPISODE", help="export a saved conversation as a task")
    add("--count", type=positive, metavar="N", help="how many tasks to generate (default: 100)")
    add("--seed", type=int, metavar="N", help="the same seed generates the same tasks (default: 0)")


def _audit(parser: ArgumentParser) -> None:
    _chosen_tasks(parser)
    add = parser.add_argument
    add("--fail-on-findings", action="store_true", help="exit with status 1 unless every task is clean")
    add("--jobs", type=positive, metavar="N", help="use N processes (default: one for each core, up to 8)")


def _chosen_tasks(parser: ArgumentParser, needs_server: bool = True) -> None:
    add_server(parser, required=needs_server)
    add_suite_arguments(parser)
    add_options(parser, RunOptions.marked("selects_tasks"))
    add_json(parser)


def _data(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=["fetch"], help="download the data; without this word, show what is cached")
    add("--suite", choices=list(RELEASES), help="show or fetch only this suite")
    add("--server", "--domain", metavar="NAME", help="show or fetch only this domain")
    add_json(parser)


def _export(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="RUN_OR_FILE", help=_SAVED)
    formats = ["tau2", "chat", "preference", "junit", "markdown", "csv", "latex", "leaderboard"]
    add("--format", choices=formats, default="tau2", help="what to write (default: tau2, a tau2-bench results file)")
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help="the file to write (default: standard output), or a folder for leaderboard, or for several tau2 files",
    )
    about = "with --format chat, keep only clean, distinct conversations that pass both verdicts"
    add("--only-passes", action="store_true", help=about)
    about = "with --format chat or preference, a split to export, or `all` (default: leave out what may be test tasks)"
    add("--split", action="append", default=[], metavar="NAME", help=about)
    about = "with --format leaderboard, who submits the entry, such as its submitting_organization and contact_info"
    add("--submission", type=json_object, metavar="JSON", help=about)
    add_saved_input(parser)


COMMANDS: dict[str, tuple[Callable[[ArgumentParser], None], str]] = {
    "run": (_run, "run an agent on a domain's tasks, and grade it"),
    "serve": (_serve, "serve one domain's tools over MCP"),
    "bridge": (_bridge, "connect an MCP client that only speaks stdio to an episode's URL"),
    "grade": (_grade, "grade a run folder or a results file again"),
    "show": (_show, "say why a run's episodes failed, or print one task's conversations"),
    "report": (_report, "write an HTML report on one run, or on several side by side"),
    "compare": (_compare, "say whether one run did better than another"),
    "tasks": (_tasks, "list, generate or export tasks"),
    "audit": (_audit, "check that tasks can be solved, and that they pass only when solved"),
    "data": (_data, "fetch the official data, or show what is cached"),
    "export": (_export, "write a run in a format that other tools read"),
}
"""What adds each command's flags, and its summary. The module of the same name in `commands/` does its work."""


def build_parsers() -> tuple[Parser, dict[str, Parser]]:
    """The parser of `evaluator`, and that of each command."""
    parser = Parser(prog="evaluator", description="Test any MCP agent, unchanged, on tau-bench.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, (add_flags, summary) in COMMANDS.items():
        add_flags(commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."))
    return parser, commands.choices
