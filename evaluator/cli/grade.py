"""`evaluator grade`: recompute every verdict of a run folder or a results file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import anyio

from client.models.model import Model
from evaluator.cli.flags import add_saved_input
from evaluator.cli.outputs import add_outputs, check_outputs, finish, refuse_gate_on_default_agent
from evaluator.formats import open_saved
from evaluator.results.scoreboard import Scoreboard
from evaluator.run.regrade import regrade, rejudge
from servers.core.errors import InputError
from servers.core.suites.source import json_object


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="RUN_OR_FILE", help="ours, tau2-bench's or tau-bench's")
    add_saved_input(parser)
    parser.add_argument("--judge", metavar="MODEL|none", help="judge anew, or not at all (default: the saved answers)")
    parser.add_argument("--judge-llm-args", type=json_object, metavar="JSON", help="such as api_base")
    add_outputs(parser)


def run(args: Namespace) -> int:
    if args.judge_llm_args and args.judge is None:
        raise InputError("--judge-llm-args needs --judge MODEL")
    check_outputs(args, args.path)
    saved = open_saved(args.path, args.data, args.server, args.suite)
    if args.fail_under is not None:
        refuse_gate_on_default_agent(saved.header, "--fail-under")
    board = Scoreboard(saved)
    if args.judge in (None, "none"):
        regrade(saved, board.add, keep_judgements=args.judge is None)
    else:
        anyio.run(rejudge, saved, Model(args.judge.removeprefix("llm:"), args.judge_llm_args), board.add)
    return finish(board.results(), args)
