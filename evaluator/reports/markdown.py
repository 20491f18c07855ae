"""A summary in Markdown, for a pull request or a CI job. Text that is not ours only ever stands as code."""

import re
from collections.abc import Iterable, Mapping, Sequence

from evaluator.reports import phrases
from evaluator.results.records import Comparison, GateResult, Results
from servers.core.io.printing import plain

_MOST_FAILURES = 25
_LONGEST_FAILURE = 1500
"""Together these keep a summary well within the 65,536 characters of a GitHub comment."""


def markdown(results: Results) -> str:
    failures = phrases.failures(results)
    shown = ["\n  ".join([phrases.heading(e), *phrases.findings(e)]) for e in failures[:_MOST_FAILURES]]
    hidden = len(failures) - len(shown)
    return paragraphs(
        *_warnings(first := results.disagreements),
        f"### {phrases.headline(results)}",
        phrases.title(results, code),
        _listed(phrases.facts(results, code)),
        *phrases.caveats(results),
        *_warnings(warning for warning in results.warnings if warning not in first),
        "#### Failures" if failures else "",
        _code_block("\n\n".join(text[:_LONGEST_FAILURE] for text in shown)),
        f"And {hidden:,} more." if hidden else "",
    )


def comparisons_markdown(comparisons: Sequence[Comparison], gate: GateResult | None, titled: bool) -> str:
    """The gate's answer comes first, if a gate was set."""
    parts = [_comparison(comparison, titled) for comparison in comparisons]
    return "\n".join([_gate(gate), *parts] if gate else parts)


def _gate(gate: GateResult) -> str:
    if gate.passed:
        return "## Gate passed\n"
    if not gate.missed:
        return f"## Gate undecided: {phrases.UNDECIDED}\n"
    return paragraphs("## Gate missed", "\n".join(f"- {code(reason)}" for reason in gate.missed))


def _comparison(comparison: Comparison, titled: bool) -> str:
    return paragraphs(
        f"### {phrases.comparison_headline(comparison)}",
        phrases.comparison_title(comparison, code) if titled else "",
        _listed(phrases.comparison_facts(comparison, code)),
        *_warnings(comparison.warnings),
    )


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts)) + "\n"


def _listed(facts: Mapping[str, str]) -> str:
    return "\n".join(f"- **{label}**: {text}" for label, text in facts.items())


def _warnings(warnings: Iterable[str]) -> list[str]:
    return [f"Warning: {code(warning)}" for warning in warnings]


def code(text: str) -> str:
    text = " ".join(plain(text).split())
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def _code_block(text: str) -> str:
    fence = _fence(text, 3)
    return text and f"{fence}text\n{plain(text)}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([shortest, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
