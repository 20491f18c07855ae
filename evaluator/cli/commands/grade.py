"""`evaluator grade`: recompute every verdict of a run folder or a results file."""

from argparse import Namespace

import anyio

from client.models.model import Model
from evaluator.cli.outputs import check_outputs, finish, refuse_gate_on_default_agent
from evaluator.formats import open_saved
from evaluator.results.scoreboard import Scoreboard
from evaluator.run.regrade import regrade, rejudge
from servers.core.errors import InputError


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
