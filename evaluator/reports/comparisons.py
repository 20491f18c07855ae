"""Comparisons of runs and the gate's answer on them, for a terminal."""

from collections.abc import Sequence

from evaluator.reports import phrases
from evaluator.reports.summary import labelled, line_of, print_lines
from evaluator.reports.terminal import notice
from evaluator.results.records import Comparison, GateResult


def print_comparisons(comparisons: Sequence[Comparison], titled: bool) -> None:
    for comparison in comparisons:
        worse = comparison.regressed or comparison.verdict == "worse"
        style = "bold red" if worse else "bold green" if comparison.verdict == "better" else "bold"
        title = [line_of(""), line_of(phrases.comparison_title(comparison), "dim")] if titled else []
        headline = line_of(phrases.comparison_headline(comparison), style)
        print_lines([*title, headline, *labelled(phrases.comparison_facts(comparison))])


def say_gate(gate: GateResult) -> None:
    """On standard error, so that it is said with `--json` too."""
    for reason in gate.missed:
        notice("gate missed", reason)
    if not (gate.passed or gate.missed):
        notice("gate undecided", phrases.UNDECIDED)
