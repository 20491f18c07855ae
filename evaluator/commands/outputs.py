"""How `run` and `grade` hand over their results."""

from argparse import Namespace
from collections.abc import Collection

from evaluator.cli import DONE, INCOMPLETE
from evaluator.results import Results
from evaluator.summary import print_summary
from evaluator.terminal import notice, print_json


def finish(results: Results, args: Namespace, already_said: Collection[str] = ()) -> int:
    """Print the results, and give the exit status."""
    if args.json:
        print_json(results.model_dump())
    else:
        print_summary(results)
    for warning in results.warnings:
        if warning not in already_said:
            notice("warning", warning)
    return DONE if results.graded == results.planned else INCOMPLETE
