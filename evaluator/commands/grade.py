"""`evaluator grade`: recompute every verdict of a run folder or a results file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import anyio

from client.models import Model
from evaluator.commands.flags import add_json, add_saved_input
from evaluator.commands.outputs import finish
from evaluator.formats import open_saved
from evaluator.regrading import regrade, rejudge
from evaluator.results import Scoreboard
from evaluator.saved import Graded
from servers.core.errors import InputError
from servers.core.source import json_object


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="RUN_OR_FILE", help="ours, tau2-bench's or tau-bench's")
    add_saved_input(parser)
    parser.add_argument("--judge", metavar="MODEL|none", help="judge anew, or not at all (default: the saved answers)")
    parser.add_argument("--judge-llm-args", type=json_object, metavar="JSON", help="such as api_base")
    add_json(parser)


def run(args: Namespace) -> int:
    saved = open_saved(args.path, args.data)
    if not saved.header.planned:
        raise InputError(f"{args.path} holds no conversations")
    board = Scoreboard(saved.header)

    def count(graded: Graded) -> None:
        board.add(graded.episode, graded.verdict)

    if args.judge in (None, "none"):
        regrade(saved, count, keep_judgements=args.judge is None)
    else:
        anyio.run(rejudge, saved, Model(args.judge.removeprefix("llm:"), args.judge_llm_args), count)
    return finish(board.results(task_order=saved.tasks if saved.header.release else ()), args)
