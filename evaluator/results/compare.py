"""Whether one run did better than another, task by task."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from evaluator.results.metrics import Latency, mean_difference, mean_score
from evaluator.results.records import Results, Score, TaskResult
from servers.core.errors import InputError


class Side(BaseModel):
    agent: str | None
    score: float | None
    """On the tasks that are graded in both runs."""
    cost_per_task: float | None
    """Over its whole run, like `cost_per_pass` and `latency`."""
    cost_per_pass: float | None
    latency: Latency | None = None


class Comparison(BaseModel):
    score: Score
    verdict: Literal["better", "worse", "no_clear_difference"]
    """Of B against A, by whether the interval leaves out zero."""
    difference: float | None
    """B's score less A's."""
    interval: tuple[float, float]
    """At 95%, and widened so that it holds however the ungraded episodes would have gone."""
    tasks: int
    left_out: int
    """Tasks that only one run has, or that differ between the two."""
    ungraded: int
    a: Side
    b: Side
    fixed: list[str]
    """Tasks that B passes more often than A."""
    broken: list[str]
    warnings: list[str]


def compare(a: Results, b: Results, score: Score = "reward", common_only: bool = False) -> Comparison:
    for label, results in (("A", a), ("B", b)):
        if results.crash:
            raise InputError(f"{label} has no score to compare, since every episode crashed: {results.crash}")
    pairs, left_out = _pairs(a, b, common_only)
    low = mean_difference(new.bounds(score)[0] - old.bounds(score)[1] for old, new in pairs).low
    high = mean_difference(new.bounds(score)[1] - old.bounds(score)[0] for old, new in pairs).high
    rates = {
        old.id: (old.tally(score).all_pass(), new.tally(score).all_pass())
        for old, new in pairs
        if old.graded and new.graded
    }
    return Comparison(
        score=score,
        verdict="better" if low > 0 else "worse" if high < 0 else "no_clear_difference",
        difference=mean_difference(new - old for old, new in rates.values()).value if rates else None,
        interval=(low, high),
        tasks=len(pairs),
        left_out=left_out,
        ungraded=sum(task.planned - task.graded for pair in pairs for task in pair),
        a=_side(a, [old for old, _ in rates.values()]),
        b=_side(b, [new for _, new in rates.values()]),
        fixed=[task_id for task_id, (old, new) in rates.items() if new > old],
        broken=[task_id for task_id, (old, new) in rates.items() if new < old],
        warnings=list(_warnings(a, b)),
    )


def _pairs(a: Results, b: Results, common_only: bool) -> tuple[list[tuple[TaskResult, TaskResult]], int]:
    """Tasks are matched by their content, since releases of a suite reuse ids."""
    if a.suite.domain != b.suite.domain:
        raise InputError(f"the runs are of different domains: {a.suite.domain} and {b.suite.domain}")
    if a.suite.data_hash != b.suite.data_hash:
        raise InputError(
            f"the runs used different databases: {a.suite.name} {a.suite.data_hash} "
            f"and {b.suite.name} {b.suite.data_hash}"
        )
    in_b = {task.hash: task for task in b.tasks if task.hash}
    pairs = [(task, in_b[task.hash]) for task in a.tasks if task.hash in in_b]
    ids_a, ids_b = ({task.id for task in results.tasks} for results in (a, b))
    left_out = len(ids_a | ids_b) - len(pairs)
    if pairs and (common_only or not left_out):
        return pairs, left_out
    counts = {
        "with the same id but other content": len(ids_a & ids_b) - len(pairs),
        "only in the first": len(ids_a - ids_b),
        "only in the second": len(ids_b - ids_a),
    }
    found = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    way_out = f"add --common-tasks to compare the {len(pairs)} that they share" if pairs else "they share none"
    raise InputError(f"the runs have different tasks ({found}); {way_out}")


def _side(results: Results, rates: Sequence[float]) -> Side:
    return Side(
        agent=results.agent,
        score=mean_score(rates).value if rates else None,
        cost_per_task=results.cost_per_task,
        cost_per_pass=results.cost_per_pass,
        latency=results.latency,
    )


def _warnings(a: Results, b: Results) -> Iterator[str]:
    """What else, beside the agent, could account for a difference."""
    settings = {
        "user": (a.user, b.user),
        "suite": (a.suite.name, b.suite.name),
        "variant": (a.suite.variant, b.suite.variant),
        "wording": (a.suite.wording, b.suite.wording),
        "solo mode": (a.solo, b.solo),
    }
    for name, (old, new) in settings.items():
        if old != new:
            yield f"the {name} differs too: {old} in A, {new} in B"
    for label, results, other in (("A", a, b), ("B", b, a)):
        if results.self_check:
            yield f"{label} is a self-check, not a score"
        yield from (f"{label}: {warning}" for warning in results.warnings if warning not in other.warnings)
    yield from (f"A and B: {warning}" for warning in a.warnings if warning in b.warnings)
