"""The `evaluator` command. Only the chosen subcommand's module is imported, so that help comes at once."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module

from evaluator.cli.streams import GuardedStream
from servers.core.io.command_line import Parser

COMMANDS = {
    "run": "run an agent on a domain's tasks, and grade it",
    "serve": "serve one domain over MCP",
    "bridge": "offer an episode's URL as a stdio MCP server",
    "grade": "grade a run folder or a results file again",
    "show": "say why a run's episodes failed, or print one task's conversations",
    "report": "write an HTML report on one run, or on several side by side",
    "compare": "say whether one run did better than another",
    "tasks": "list, generate or export tasks",
    "audit": "check that tasks are solvable, and pass only when solved",
    "data": "fetch the official data, or show what is cached",
    "export": "write a run in a format that other tools read",
}
"""Each is a module of this package with `add_arguments(parser)` and `run(args)`, which gives the status."""

DONE, GATE_MISSED, BAD_INPUT, INCOMPLETE, INTERRUPTED = 0, 1, 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    out, err = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = _run(sys.argv[1:] if argv is None else argv)
        except KeyboardInterrupt:
            print("interrupted", file=sys.stderr)
            status = INTERRUPTED
        finally:
            out.flush()
            err.flush()
    if out.failure and not isinstance(out.failure, BrokenPipeError):  # a reader such as `head` may stop early
        print(f"error: standard output cannot be written: {out.failure.strerror or 'it is closed'}", file=err)
        return BAD_INPUT
    return status


def _run(argv: Sequence[str]) -> int:
    parser = Parser(prog="evaluator", description="Test any MCP agent, unchanged, on tau-bench.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            import_module(f"evaluator.cli.{name}").add_arguments(command)
    args, extra = parser.parse_known_args(argv)
    if extra:  # values are not echoed, since one may be a key
        flags = " ".join(word.split("=")[0] for word in extra if word.startswith("--"))
        problem = f"unrecognized arguments: {flags}" if flags else "too many arguments"
        commands.choices.get(args.command, parser).error(problem)
    if args.version:
        print("tau-mcp", import_module("importlib.metadata").version("tau-mcp"))
        return DONE
    if args.command is None:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    status: int = import_module("evaluator.cli.dispatch").dispatch(args)
    return status
