"""Whether one run did better than another, task by task."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import fsum
from statistics import fmean

from evaluator.grading.verdict import STRESS_CAUSES
from evaluator.results.metrics import Latency, mean_difference
from evaluator.results.records import Comparison, Results, Score, Side, TaskResult
from evaluator.results.trial_noise import LEVEL, p_value
from servers.core.errors import InputError


def compare(
    a: Results,
    b: Results,
    score: Score = "reward",
    common_only: bool = False,
    names: tuple[str, str] = ("A", "B"),
    level: float = LEVEL,
) -> Comparison:
    """`level` is the largest p-value that counts as a regression."""
    for label, results in zip(names, (a, b), strict=True):
        if results.crash:
            raise InputError(f"{label} has no score to compare, since every episode crashed: {results.crash}")
    pairs = shared_tasks(a, b, common_only)
    low = mean_difference(new.bounds(score)[0] - old.bounds(score)[1] for old, new in pairs).low
    high = mean_difference(new.bounds(score)[1] - old.bounds(score)[0] for old, new in pairs).high
    graded = [(old, new) for old, new in pairs if old.graded and new.graded]
    rates = {old.id: (old.tally(score).all_pass(), new.tally(score).all_pass()) for old, new in graded}
    p = p_value((old.tally(score), new.tally(score)) for old, new in graded)
    difference = mean_difference(new - old for old, new in rates.values()).value if rates else None
    return Comparison(
        score=score,
        verdict="better" if low > 0 else "worse" if high < 0 else "no_clear_difference",
        difference=difference,
        interval=(low, high),
        regressed=p <= level,
        p_value=p,
        tasks=len(pairs),
        left_out=len({task.id for task in (*a.tasks, *b.tasks)}) - len(pairs),
        ungraded=sum(task.planned - task.graded for pair in pairs for task in pair),
        a=_side(names[0], a, [old for old, _ in graded], score),
        b=_side(names[1], b, [new for _, new in graded], score),
        fixed=[task_id for task_id, (old, new) in rates.items() if new > old],
        broken=[task_id for task_id, (old, new) in rates.items() if new < old],
        warnings=list(_warnings(a, b, *names)),
        stress_cost=_stress_cost(a, b, difference),
    )


def _stress_cost(a: Results, b: Results, difference: float | None) -> float | None:
    if difference is None or a.agent != b.agent or bool(a.stress) == bool(b.stress):
        return None
    return difference if a.stress else 0 - difference


def shared_tasks(a: Results, b: Results, common_only: bool) -> list[tuple[TaskResult, TaskResult]]:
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
        return pairs
    counts = {
        "with the same id but other content": len(ids_a & ids_b) - len(pairs),
        "only in the first": len(ids_a - ids_b),
        "only in the second": len(ids_b - ids_a),
    }
    found = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    way_out = f"add --common-tasks to compare the {len(pairs)} that they share" if pairs else "they share none"
    raise InputError(f"the runs have different tasks ({found}); {way_out}")


def _side(name: str, results: Results, tasks: Sequence[TaskResult], score: Score) -> Side:
    costs = [task.cost for task in tasks if task.cost is not None]
    cost = fsum(costs) if tasks and len(costs) == len(tasks) else None
    passes = sum(task.passes for task in tasks)
    ids = {task.id for task in tasks}
    causes = Counter(each.cause for each in results.episodes if each.task_id in ids and not getattr(each, score))
    return Side(
        name=name,
        path=results.out,
        agent=results.agent,
        score=fmean(task.tally(score).all_pass() for task in tasks) if tasks else None,
        cost_per_task=None if cost is None else cost / sum(task.graded for task in tasks),
        cost_per_pass=cost / passes if cost is not None and passes else None,
        latency=Latency.of(seconds for task in tasks for seconds in task.turn_seconds),
        stress=results.stress,
        stress_causes={cause: causes[cause] for cause in STRESS_CAUSES if causes[cause]},
    )


def _warnings(a: Results, b: Results, first: str, second: str) -> Iterator[str]:
    """What else, beside the agent, could account for a difference."""
    settings = {
        "user": (a.user, b.user),
        "suite": (a.suite.name, b.suite.name),
        "variant": (a.suite.variant, b.suite.variant),
        "wording": (a.suite.wording, b.suite.wording),
        "solo mode": (a.solo, b.solo),
    }
    if a.agent != b.agent or (a.stress and b.stress):  # otherwise the stress is what is being compared
        settings["stress"] = " ".join(a.stress) or "none", " ".join(b.stress) or "none"
    for name, (old, new) in settings.items():
        if old != new:
            yield f"the {name} differs too: {old} in {first}, {new} in {second}"
    for label, results, other in ((first, a, b), (second, b, a)):
        if results.self_check:
            yield f"{label} is a self-check, not a score"
        yield from (f"{label}: {warning}" for warning in results.warnings if warning not in other.warnings)
    yield from (f"{first} and {second}: {warning}" for warning in a.warnings if warning in b.warnings)
