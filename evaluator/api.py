"""Running a benchmark from Python."""

import asyncio
import logging
from os import PathLike, fspath
from typing import Any

from anyio.from_thread import start_blocking_portal

from client.agents.function import AgentFunction, Conversation, FunctionAgent
from client.keys import load_keys
from evaluator.catalog import open_suite
from evaluator.options import RunOptions
from evaluator.results.records import Results
from evaluator.run.estimate import CostEstimate
from evaluator.run.fork import ForkSource
from evaluator.run.plan import RunPlan
from evaluator.run.run import execute
from evaluator.run.stopping import run_until_stopped
from servers.core.errors import InputError
from servers.core.io.printing import plain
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
    """One domain's suite: the built-in one or, with `dataset_path`, the official one found there."""

    def __init__(
        self,
        domain: str,
        dataset_path: StrPath | None = None,
        *,
        suite: StrPath | None = None,
        split: str | None = None,
        variant: str | None = None,
        variant_args: dict[str, Any] | None = None,
        solo: bool = False,
    ) -> None:
        self._source = SuiteSpec(
            server=domain,
            suite=_text(suite),
            data=_text(dataset_path),
            variant=variant,
            settings=variant_args or {},
            solo=solo,
        )
        self._suite = open_suite(self._source)
        self._split = split

    def name(self) -> str:
        return f"tau-bench:{self._suite.domain.name}"

    def tasks(self) -> list[Task]:
        return self._suite.select(self._split)


class Harness:
    """Runs an agent on a benchmark.

    Args:
        agent: A function, sync or async, that is called once an episode with a `Conversation`; or a SPEC.
        benchmark: The tasks.
        **options: Those of `evaluator run`, with underscores: `user`, `judge`, `num_trials`, `task_ids`, `out`, ...
    """

    def __init__(self, agent: AgentFunction | str, benchmark: TauBench, **options: Any) -> None:
        self._benchmark = benchmark
        self._agent = FunctionAgent(agent) if callable(agent) else None
        spec = f"function:{getattr(agent, '__name__', type(agent).__name__)}" if callable(agent) else agent
        self._options = run_options(benchmark, agent=spec, **options)

    def estimate(self) -> CostEstimate:
        """What `--dry-run` prints."""
        return self._plan().estimate()

    async def arun(self) -> Results:
        results = await execute(self._plan())
        if results.crash:
            _log.warning("every episode crashed, so there is no score: %s", plain(results.crash))
        return results

    def run(self) -> Results:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            with start_blocking_portal() as portal:  # in a notebook, this thread's event loop is taken
                return portal.call(self.arun)
        return run_until_stopped(self.arun)

    def _plan(self) -> RunPlan:
        load_keys()
        source, suite = self._benchmark._source, self._benchmark._suite
        original = ForkSource.named_in(self._options, source.data, source.server, source.resolved(suite).suite)
        plan = RunPlan(source, suite, self._options, self._agent, original)
        for advice in plan.advice():
            _log.warning(plain(advice))
        return plan


def run_options(benchmark: TauBench, **options: Any) -> RunOptions:
    if not isinstance(benchmark, TauBench):
        raise InputError(f"the benchmark must be a TauBench, not a {type(benchmark).__name__}")
    for alias, name in _FLAG_ALIASES.items():
        if alias in options and options.get(name, options[alias]) != options[alias]:
            raise InputError(f"{name} and {alias} are the same option, and were given different values")
    named = {_FLAG_ALIASES.get(name, name): _text(value) for name, value in options.items()}
    return RunOptions.of(**named | {"split": named.get("split") or benchmark._split})


def _text(value: Any) -> Any:
    return fspath(value) if isinstance(value, PathLike) else value
