"""`evaluator grade`: recompute every verdict of run folders, batches or results files."""

from argparse import Namespace

import anyio

from client.models.model import Model
from evaluator.cli.outputs import check_outputs, finish, refuse_gate_on_default_agent
from evaluator.formats.several import is_several, open_all
from evaluator.results.records import Results
from evaluator.results.scoreboard import Scoreboard
from evaluator.results.table import BatchResults
from evaluator.run.regrade import regrade, rejudge
from evaluator.storage.saved import SavedRun
from servers.core.errors import InputError


def run(args: Namespace) -> int:
    if args.judge_llm_args and args.judge is None:
        raise InputError("--judge-llm-args needs --judge MODEL")
    check_outputs(args, *args.paths)
    runs = open_all(args.paths, args.data, args.server, args.suite, args.server_python)
    if args.fail_under is not None:
        for saved in runs.values():
            refuse_gate_on_default_agent(saved.header, "--fail-under")
    results = {name: _grade(saved, args) for name, saved in runs.items()}
    return finish(BatchResults.of(runs, results) if is_several(args.paths) else results.popitem()[1], args)


def _grade(saved: SavedRun, args: Namespace) -> Results:
    board = Scoreboard(saved)
    if args.judge in (None, "none"):
        regrade(saved, board.add, keep_judgements=args.judge is None)
    else:
        anyio.run(rejudge, saved, Model(args.judge.removeprefix("llm:"), args.judge_llm_args), board.add)
    return board.results()
