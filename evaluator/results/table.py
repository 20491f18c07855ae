"""The table of several runs: agents by domains, and each agent's mean over the domains."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from pydantic import BaseModel

from evaluator.results.grouping import Groups, group
from evaluator.results.metrics import Estimate, mean_of_means
from evaluator.results.records import GateResult, Results
from evaluator.storage.saved import SavedRun


class Scores(BaseModel):
    """The fields mean what they do in `Results`. With `bounds`, some episodes have no verdict: show those instead."""

    planned: int
    graded: int
    errors: int
    pass_hat_k: dict[str, float] = {}
    estimates: dict[str, Estimate] = {}
    """With 95% intervals: `pass^1`, `pass^2` and so on, and `strict`."""
    bounds: tuple[float, float] | None = None
    cost_per_task: float | None = None
    median_latency: float | None = None
    """Of the agent's turns, in seconds."""


class Cell(Scores):
    run: str
    """The run's name."""
    tasks: int


class Row(Scores):
    """An agent. Its scores are means in which every domain counts the same. It has none if it lacks a domain."""

    agent: str
    self_check: bool
    cells: dict[str, Cell]
    """By the labels in `Table.suites`."""


class Table(BaseModel):
    suites: list[str]
    rows: list[Row]
    warnings: list[str]
    """What else, beside the agent, differs within a column."""


class BatchResults(BaseModel):
    """What `--json` prints for several runs, and what `Harness.run` returns for a batch."""

    planned: int
    graded: int
    errors: int
    runs: list[Results]
    names: list[str]
    """Of `runs`, in the same order."""
    suites: list[str]
    overall: list[Row]
    warnings: list[str]
    """Those about the whole. Each run has its own, too."""
    gate: GateResult | None = None
    """With a baseline: how the runs did against it."""
    out: str | None = None
    report: str | None = None

    @classmethod
    def of(cls, runs: Mapping[str, SavedRun], results: Mapping[str, Results]) -> "BatchResults":
        table = table_of(group(runs), results)
        return cls(
            **_totals(list(results.values())).model_dump(exclude_unset=True),
            runs=list(results.values()),
            names=list(results),
            suites=table.suites,
            overall=table.rows,
            warnings=table.warnings,
        )

    @property
    def by_name(self) -> dict[str, Results]:
        return dict(zip(self.names, self.runs, strict=True))

    @property
    def all_warnings(self) -> list[str]:
        return [*by_run({name: run.warnings for name, run in self.by_name.items()}), *self.warnings]

    @property
    def table(self) -> Table:
        return Table(suites=self.suites, rows=self.overall, warnings=self.all_warnings)


def by_run(texts: Mapping[str, Sequence[str]]) -> list[str]:
    """What is said of each run, once, after the names of the runs that it is about unless that is all of them."""
    names: dict[str, list[str]] = {}
    for name, said in texts.items():
        for text in dict.fromkeys(said):
            names.setdefault(text, []).append(name)
    return [text if len(runs) == len(texts) else f"{', '.join(runs)}: {text}" for text, runs in names.items()]


def table_of(groups: Groups, results: Mapping[str, Results]) -> Table:
    rows = []
    for agent in groups.agents:
        names = {suite: name for suite in groups.suites if (name := groups.run_of(agent, suite))}
        runs = [results[name] for name in names.values()]
        cells = {
            suite: Cell(run=name, tasks=len(results[name].tasks), **dict(_mean([results[name]])))
            for suite, name in names.items()
        }
        scores = _mean(runs) if len(names) == len(groups.suites) else _totals(runs)
        rows.append(Row(agent=agent, self_check=any(run.self_check for run in runs), cells=cells, **dict(scores)))
    return Table(suites=list(groups.suites), rows=rows, warnings=list(_warnings(groups, results)))


def _totals(runs: Sequence[Results]) -> Scores:
    return Scores(
        planned=sum(run.planned for run in runs),
        graded=sum(run.graded for run in runs),
        errors=sum(run.errors for run in runs),
    )


def _mean(runs: Sequence[Results]) -> Scores:
    scores = _totals(runs)
    graded = [[task for task in run.tasks if task.graded] for run in runs]
    for k in range(1, min(len(run.pass_hat_k) for run in runs) + 1):
        estimate = mean_of_means([[task.tally().all_pass(k) for task in tasks] for tasks in graded])
        scores.estimates[f"pass^{k}"], scores.pass_hat_k[str(k)] = estimate, estimate.value
    if all(graded):
        scores.estimates["strict"] = mean_of_means([[t.tally("strict").all_pass() for t in tasks] for tasks in graded])
    if any(run.bounds for run in runs):
        lows, highs = zip(*(run.bounds or (run.pass_hat_k["1"],) * 2 for run in runs), strict=True)
        scores.bounds = fmean(lows), fmean(highs)
    scores.cost_per_task = _mean_if_known([run.cost_per_task for run in runs])
    scores.median_latency = _mean_if_known([run.latency.median if run.latency else None for run in runs])
    return scores


def _mean_if_known(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None


def _warnings(groups: Groups, results: Mapping[str, Results]) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for suite, names in groups.suites.items():
        settings = [_settings(results[name]) for name in names if not results[name].self_check]
        for setting, value in settings[0].items() if settings else ():
            if any(other[setting] != value for other in settings):
                places.setdefault(setting, []).append(suite)
    for setting, suites in places.items():
        yield f"the runs on {', '.join(suites)} differ in their {setting}, which may account for a gap between agents"


def _settings(run: Results) -> dict[str, object]:
    return {
        "tasks": {task.hash for task in run.tasks},
        "user": run.user,
        "variant": run.suite.variant,
        "wording": run.suite.wording,
        "solo mode": run.solo,
    }
