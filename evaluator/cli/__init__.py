"""The `evaluator` command. A command's code is imported only after its flags are parsed, so help comes at once."""

import gc
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module

from evaluator.cli.parsers import build_parsers
from evaluator.cli.streams import GuardedStream

DONE, GATE_MISSED, BAD_INPUT, INCOMPLETE, INTERRUPTED = 0, 1, 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours, and not that of a program which calls this function
        gc.set_threshold(20_000, 5, 5)  # at Python's 700, the collector walks the libraries many times as they load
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
    parser, commands = build_parsers()
    args, extra = parser.parse_known_args(argv)
    if extra and args.command == argv[0]:  # argparse gives up on a list of arguments at the first flag
        args, extra = commands[args.command].parse_known_intermixed_args(argv[1:])
        args.command, args.version = argv[0], False
    if extra:  # values are not echoed, since one may be a key
        flags = " ".join(word.split("=")[0] for word in extra if word.startswith("--"))
        problem = f"unrecognized arguments: {flags}" if flags else "too many arguments"
        commands.get(args.command, parser).error(problem)
    if args.version:
        print("tau-mcp", import_module("importlib.metadata").version("tau-mcp"))
        return DONE
    if args.command is None:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    status: int = import_module("evaluator.cli.dispatch").dispatch(args)
    return status
