"""The results of a run, for a person at a terminal."""

import shlex
from collections.abc import Iterable, Mapping

from rich.text import Text

from evaluator.reports import phrases
from evaluator.reports.terminal import console
from evaluator.results.records import EpisodeResult, Results
from servers.core.io.printing import plain

MOST_FAILURES = 150


def print_summary(results: Results, path: str, most: int | None = MOST_FAILURES) -> None:
    """The failures come first, so that the headline is what stays on the screen.

    With a `most` of 0, the caller has listed them already.
    """
    show = f"evaluator show {shlex.quote(path)}"
    failures = phrases.failures(results)
    lines = []
    if most != 0:
        lines += [line_of(warning, "bold red") for warning in results.disagreements]
        lines += [line for episode in failures[:most] for line in verdict_lines(episode)]
        if hidden := len(failures) - len(failures[:most]):
            lines.append(line_of(f"and {hidden:,} more, which `{show}` lists"))
        lines += [Text()] * bool(failures)
    lines += [line_of(phrases.title(results), "dim"), line_of(phrases.headline(results), "bold")]
    lines += labelled(phrases.facts(results))
    lines += [line_of(caveat, "yellow") for caveat in phrases.caveats(results)]
    places = {"Saved in": results.out, "Report:": results.report, "To read one:": failures and f"{show} TASK"}
    print_lines([*lines, *(line_of(f"{label} {place}") for label, place in places.items() if place)])


def verdict_lines(episode: EpisodeResult) -> list[Text]:
    style = {"passed": "green", "failed": "red"}.get(phrases.outcome(episode), "yellow")
    return [line_of(phrases.heading(episode), style), *(line_of(f"  {line}") for line in phrases.findings(episode))]


def line_of(text: str, style: str = "") -> Text:
    """On one line whatever it holds, so that foreign text cannot pose as a line of ours."""
    return Text(plain(text).replace("\n", "\\n"), style)


def print_lines(lines: Iterable[Text]) -> None:
    console().print(Text("\n").join(lines))


def labelled(facts: Mapping[str, str]) -> list[Text]:
    width = max(map(len, facts))
    return [Text.assemble((f"  {label:{width}}  ", "dim"), line_of(text)) for label, text in facts.items()]
