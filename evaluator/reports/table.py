"""The table of agents by domains, for a terminal and as Markdown, LaTeX or CSV."""

import re
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from evaluator.reports import phrases
from evaluator.reports.markdown import code, paragraphs
from evaluator.reports.spreadsheet import csv_text
from evaluator.reports.summary import line_of, print_lines
from evaluator.results.table import BatchResults, Row, Scores, Table, by_run
from servers.core.io.printing import plain

_MEAN, _ABSENT = "mean", "-"
_LATEX = {
    **{sign: f"\\{sign}" for sign in "{}$&#_%"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line break, LaTeX would read this sign or the next as part of the command
    "*": "{*}",
}
_Block = list[list[str]]
"""One measure: a line of headings, and then a line for each agent."""


def print_batch(results: BatchResults, path: str | None) -> None:
    """`path` is what to give `evaluator show`, quoted for a shell. It is None if the failures are listed already."""
    caveats = by_run({name: list(phrases.caveats(run)) for name, run in results.by_name.items()})
    failed = path and any(phrases.failures(run) for run in results.runs)
    places = {
        "Saved in": results.out,
        "Report:": results.report,
        "To see why episodes failed:": failed and f"evaluator show {path}",
    }
    lines = [*table_lines(results.table), *(line_of(caveat, "yellow") for caveat in caveats)]
    print_lines([*lines, *(line_of(f"{label} {place}") for label, place in places.items() if place)])


def table_lines(table: Table) -> list[Text]:
    blocks = list(_blocks(table, _one_line))
    widths = [max(map(cell_len, column)) for column in zip(*(line for block in blocks for line in block), strict=True)]
    lines = []
    for block in blocks:
        for n, cells in enumerate(block):
            padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
            lines.append(line_of("  ".join(padded).rstrip(), "" if n else "bold"))
        lines.append(Text())
    return lines + [line_of(note, "dim") for note in _notes(table)]


def table_markdown(table: Table) -> str:
    def quote(name: str) -> str:
        """A backslash of the name's own is doubled before a bar, or it would undo the bar's escape."""
        return re.sub(r"(\\*)\|", r"\1\1\\|", code(name))

    tables = (
        "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, ["---", *["---:"] * len(headings[1:])], *rows])
        for headings, *rows in _blocks(table, quote)
    )
    return paragraphs(*tables, " ".join(_notes(table)), *(f"Warning: {code(each)}" for each in table.warnings))


def table_latex(table: Table) -> str:
    """One `tabular`, which needs no package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in cells) + r" \\"

    lines = [f"% {_one_line(note)}" for note in [*_notes(table), *(f"Warning: {each}." for each in table.warnings)]]
    lines.append(rf"\begin{{tabular}}{{l{'r' * len(_columns(table))}}}")
    for headings, *rows in _blocks(table, _one_line):
        lines += [r"\hline", line(headings), r"\hline", *map(line, rows)]
    return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def table_csv(table: Table) -> str:
    """A row for each agent and domain, with numbers as numbers. As elsewhere, there are either scores or bounds."""
    names = [*(f"pass^{k}" for k in range(1, _highest_k(table) + 1)), "strict"]
    counts, means = ["planned", "graded", "errors"], ["cost_per_task", "median_latency"]
    intervals = [name + end for name in names for end in ("", "_low", "_high")]
    lines: list[list[object]] = [["agent", "domain", *counts, *intervals, "at_least", "at_most", *means]]
    for row in table.rows:
        for column, scores in zip(_columns(table), _scores(table, row), strict=True):
            if scores:
                known = {} if scores.bounds else scores.estimates
                numbers = [getattr(known.get(name), part, None) for name in names for part in ("value", "low", "high")]
                before, after = ([getattr(scores, name) for name in part] for part in (counts, means))
                lines.append([_agent(row), column, *before, *numbers, *(scores.bounds or (None, None)), *after])
    return csv_text(lines)


def _blocks(table: Table, quote: phrases.Quote) -> Iterator[_Block]:
    """A measure that no agent has is left out."""
    columns = [quote(suite) for suite in table.suites] + _columns(table)[len(table.suites) :]
    for heading, measure in _measures(table).items():
        texts = [[measure(scores) if scores else _ABSENT for scores in _scores(table, row)] for row in table.rows]
        if any(text != _ABSENT for line in texts for text in line):
            rows = ([quote(_agent(row)), *line] for row, line in zip(table.rows, texts, strict=True))
            yield [[heading, *columns], *rows]


def _measures(table: Table) -> dict[str, Callable[[Scores], str]]:
    def score(name: str) -> Callable[[Scores], str]:
        return lambda scores: _score(scores, name)

    names = [*(f"pass^{k}" for k in (1, *phrases.further_ks(_highest_k(table)))), "strict"]
    return {
        **{name: score(name) for name in names},
        "cost per task": lambda s: _ABSENT if s.cost_per_task is None else phrases.dollars(s.cost_per_task),
        "median turn": lambda s: _ABSENT if s.median_latency is None else phrases.duration(s.median_latency),
    }


def _score(scores: Scores, name: str) -> str:
    if scores.bounds:
        return "{:.1f} to {:.1f}*".format(*(100 * end for end in scores.bounds)) if name == "pass^1" else _ABSENT
    if estimate := scores.estimates.get(name):
        return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f}-{100 * estimate.high:.1f})"
    return _ABSENT


def _notes(table: Table) -> Iterator[str]:
    yield "Scores are percentages, with 95% intervals in brackets."
    if len(table.suites) > 1:
        yield "Every domain counts the same in the mean."
    if any(cell.bounds for row in table.rows for cell in row.cells.values()):
        yield "A star marks bounds in place of a score, since some episodes have no verdict."


def _columns(table: Table) -> list[str]:
    return [*table.suites, _MEAN] if len(table.suites) > 1 else table.suites


def _scores(table: Table, row: Row) -> list[Scores | None]:
    cells: list[Scores | None] = [row.cells.get(suite) for suite in table.suites]
    return [*cells, row if all(cells) else None] if len(cells) > 1 else cells


def _highest_k(table: Table) -> int:
    return max(len(cell.pass_hat_k) for row in table.rows for cell in row.cells.values())


def _agent(row: Row) -> str:
    return f"{row.agent} (self-check)" if row.self_check else row.agent


def _one_line(text: str) -> str:
    return " ".join(plain(text).split())
