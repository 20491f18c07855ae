"""Running a benchmark from Python."""

import asyncio
import logging
from collections.abc import Sequence
from os import PathLike, fspath
from typing import Any, get_args

from anyio.from_thread import start_blocking_portal

from client.agents.function import AgentFunction, Conversation, FunctionAgent
from client.keys import load_keys
from evaluator.catalog import open_suite
from evaluator.options import RunOptions
from evaluator.reports.phrases import UNDECIDED
from evaluator.results.records import Results, Score
from evaluator.results.table import BatchResults, by_run
from evaluator.run.batch import BatchPlan, Benchmark, Contender, each_agent, each_source
from evaluator.run.estimate import CostEstimate
from evaluator.run.fork import ForkSource
from servers.core.errors import InputError, unknown
from servers.core.io.printing import plain
from servers.core.io.stopping import run_until_stopped
from servers.core.suites.source import SuiteSpec
from servers.core.task import Task

__all__ = ["Conversation", "Harness", "InputError", "TauBench"]

StrPath = str | PathLike[str]
_FLAG_ALIASES = {
    flag.removeprefix("--").replace("-", "_"): name
    for name, option in RunOptions.declared().items()
    for flag in option.flags
}
_log = logging.getLogger("evaluator")


class TauBench:
    """One domain's suite: the built-in one or, with `dataset_path`, the official one found there.

    With `"all"` or a list of domains it holds a suite of each, and `Harness` runs them as a batch.
    """

    def __init__(
        self,
        domain: str | Sequence[str],
        dataset_path: StrPath | None = None,
        *,
        suite: StrPath | None = None,
        split: str | None = None,
        variant: str | None = None,
        variant_args: dict[str, Any] | None = None,
        solo: bool = False,
        server_python: StrPath | None = None,
    ) -> None:
        def spec_of(server: str) -> SuiteSpec:
            paths = {"suite": _text(suite), "data": _text(dataset_path), "server_python": _text(server_python)}
            return SuiteSpec(server=server, **paths, variant=variant, settings=variant_args or {}, solo=solo)

        sources = each_source(_several(domain, "domain"), spec_of)
        self._parts = [Benchmark(source, open_suite(source), split) for source in sources]
        self._split = split

    def name(self) -> str:
        return f"tau-bench:{'+'.join(part.suite.domain.name for part in self._parts)}"

    def tasks(self) -> list[Task]:
        return [task for part in self._parts for task in part.suite.select(self._split)]


class Harness:
    """Runs an agent on a benchmark.

    Args:
        agent: A function, sync or async, that is called once an episode with a `Conversation`; or a SPEC.
        benchmark: The tasks.
        score: The verdict by which the run is compared with a `baseline`. The answer is in the results' `gate`.
        **options: Those of `evaluator run`, with underscores: `user`, `judge`, `num_trials`, `task_ids`, `out`, ...

    `agent`, `benchmark` and `agent_llm` may be lists. More than one run makes a batch, which gives `BatchResults`.
    """

    def __init__(
        self,
        agent: AgentFunction | str | Sequence[AgentFunction | str],
        benchmark: TauBench | Sequence[TauBench],
        *,
        score: Score = "reward",
        **options: Any,
    ) -> None:
        if score not in get_args(Score):
            raise unknown("score", score, get_args(Score))
        self._score = score
        self._benchmarks = benchmarks_in(benchmark)
        self._contenders = [
            Contender(chosen, FunctionAgent(each) if callable(each) else None)
            for each in _several(agent, "agent")
            for chosen in each_agent(_by_field_name({**options, "agent": _spec(each)}))
        ]

    def estimate(self) -> CostEstimate:
        """What `--dry-run` prints."""
        return self._plan().estimate()

    async def arun(self) -> Results | BatchResults:
        results = await self._plan().play()
        runs = {"": results} if isinstance(results, Results) else results.by_name
        crash = "every episode crashed, so there is no score: "
        for warning in by_run({name: [crash + run.crash] if run.crash else [] for name, run in runs.items()}):
            _log.warning("%s", plain(warning))
        if results.gate and not results.gate.passed:
            _log.warning("gate missed: %s", plain("; ".join(results.gate.missed) or UNDECIDED))
        return results

    def run(self) -> Results | BatchResults:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            with start_blocking_portal() as portal:  # in a notebook, this thread's event loop is taken
                return portal.call(self.arun)
        return run_until_stopped(self.arun)

    def _plan(self) -> BatchPlan:
        load_keys()
        (source, suite, _), options = self._benchmarks[0], self._contenders[0].options
        original = ForkSource.named_in(options, source.data, source.server, source.resolved(suite).suite)
        plan = BatchPlan(self._benchmarks, self._contenders, original, self._score)
        for advice in plan.advice():
            _log.warning(plain(advice))
        return plan


def benchmarks_in(given: TauBench | Sequence[TauBench]) -> list[Benchmark]:
    return [part for each in _several(given, "benchmark") for part in _checked(each)._parts]


def run_options(**options: Any) -> RunOptions:
    return RunOptions.of(**_by_field_name(options))


def _checked(benchmark: object) -> TauBench:
    if not isinstance(benchmark, TauBench):
        raise InputError(f"the benchmark must be a TauBench, not a {type(benchmark).__name__}")
    return benchmark


def _by_field_name(options: dict[str, Any]) -> dict[str, Any]:
    for alias, name in _FLAG_ALIASES.items():
        if alias in options and options.get(name, options[alias]) != options[alias]:
            raise InputError(f"{name} and {alias} are the same option, and were given different values")
    return {_FLAG_ALIASES.get(name, name): _text(value) for name, value in options.items()}


def _spec(agent: AgentFunction | str) -> str:
    return f"function:{getattr(agent, '__name__', type(agent).__name__)}" if callable(agent) else agent


def _several(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        return [value]
    if not value:
        raise InputError(f"{name} is an empty list")
    return list(value)


def _text(value: Any) -> Any:
    return fspath(value) if isinstance(value, PathLike) else value
