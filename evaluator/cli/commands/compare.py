"""`evaluator compare`: whether a change helped."""

from argparse import Namespace

from evaluator.cli import DONE, GATE_MISSED, INCOMPLETE
from evaluator.cli.outputs import check_destination, refuse_gate_on_default_agent
from evaluator.formats import open_saved
from evaluator.reports.markdown import comparison_markdown
from evaluator.reports.summary import print_comparison
from evaluator.reports.terminal import notice, print_json
from evaluator.results.compare import compare
from evaluator.results.scoreboard import results_of
from servers.core.io.files import write_output


def run(args: Namespace) -> int:
    if args.markdown:
        check_destination(args.markdown, args.a, args.b)
    a, b = (open_saved(path, args.data, args.server, args.suite) for path in (args.a, args.b))
    if args.fail_on_regression:
        refuse_gate_on_default_agent(b.header, "--fail-on-regression")
    comparison = compare(results_of(a), results_of(b), args.score, args.common_tasks)
    if args.markdown:
        write_output(args.markdown, comparison_markdown(comparison))
    if args.json:
        print_json(comparison.model_dump())
    else:
        print_comparison(comparison)
    for warning in comparison.warnings:
        notice("warning", warning)
    if args.fail_on_regression and comparison.verdict == "worse":
        return GATE_MISSED
    return INCOMPLETE if comparison.ungraded else DONE
