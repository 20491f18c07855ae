"""`evaluator compare`: whether a change helped, and the gate on one that did harm."""

from argparse import Namespace
from functools import partial

from evaluator.cli import DONE, GATE_MISSED, INCOMPLETE
from evaluator.cli.outputs import check_destination, refuse_gate_on_default_agent
from evaluator.formats.several import is_several, open_all
from evaluator.options import RunOptions
from evaluator.reports.comparisons import print_comparisons, say_gate
from evaluator.reports.markdown import comparisons_markdown
from evaluator.reports.terminal import notice, print_json
from evaluator.results.gate import Gate, Pair
from evaluator.results.pairing import Pairing, across, among
from evaluator.results.scoreboard import results_at
from servers.core.errors import InputError
from servers.core.io.files import write_output


def run(args: Namespace) -> int:
    if args.markdown:
        check_destination(args.markdown, args.a, *args.b)
    options = RunOptions.of(**{name: getattr(args, name) for name in (*RunOptions.marked("limit"), "common_tasks")})
    gate = Gate(options, args.score, args.fail_on_regression)
    pairing = _pairing(args)
    pairs = _pairs(pairing, gate)
    verdict = gate.judge(pairs) if gate.is_set else None
    comparisons = verdict.comparisons if verdict else gate.compare(pairs)
    several = len(args.b) != 1 or is_several([args.a]) or is_several(args.b)
    if args.markdown:
        write_output(args.markdown, comparisons_markdown(comparisons, verdict, several))
    if args.json:
        dumps = [comparison.model_dump() for comparison in comparisons]
        answer = {"gate": verdict and verdict.model_dump(exclude={"comparisons"})}
        print_json(({"comparisons": dumps} if several else dumps[0]) | answer)
    else:
        print_comparisons(comparisons, several)
    warnings = [f"{each.b.path}: {text}" if several else text for each in comparisons for text in each.warnings]
    alone = [f"{each.path} has no run to be compared with, and is left out" for each in pairing.unpaired]
    for warning in [*warnings, *alone, *gate.warnings(pairs)]:
        notice("warning", warning)
    if verdict:
        say_gate(verdict)
    if verdict and verdict.missed:
        return GATE_MISSED
    return INCOMPLETE if any(comparison.ungraded for comparison in comparisons) else DONE


def _pairing(args: Namespace) -> Pairing:
    """A is one side and B the other, unless they are a batch by itself or a list of three runs or more."""
    opened = partial(open_all, data=args.data, server=args.server, suite=args.suite)
    if len(args.b) == 1 or (args.b and is_several([args.a])):
        pairing = across(list(opened([args.a]).values()), list(opened(args.b).values()))
    else:
        pairing = among(list(opened([args.a, *args.b]).values()))
    if not pairing.pairs:
        raise InputError(
            "there is nothing to compare: name two runs that share tasks. If A has several runs on a suite, "
            "B's agent must be that of exactly one of them"
        )
    return pairing


def _pairs(pairing: Pairing, gate: Gate) -> list[Pair]:
    pairs = [Pair(results_at(a), results_at(b)) for a, b in pairing.pairs]
    if gate.is_set:
        if pairing.unpaired and not gate.options.common_tasks:
            raise InputError(
                f"{pairing.unpaired[0].path} has no run to be compared with, so the gate would not cover it; "
                "add --common-tasks to gate only the others"
            )
        for (_, later), pair in zip(pairing.pairs, pairs, strict=True):
            refuse_gate_on_default_agent(later.header, "the gate")
            gate.check_baseline(pair.before)
    return pairs
