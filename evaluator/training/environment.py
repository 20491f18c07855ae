"""Where rollouts come from: the tasks of some benchmarks or an endless stream of fresh ones, a user, and a judge."""

import logging
from collections.abc import Sequence
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any

from client.keys import load_keys
from evaluator.api import StrPath, TauBench, benchmarks_in, run_options
from evaluator.catalog import open_suite
from evaluator.options import RunOptions
from evaluator.run.batch import BatchPlan, Benchmark, Contender
from evaluator.run.participants import with_specs
from evaluator.run.plan import limits_for
from evaluator.run.workers.local import allow_open_files
from evaluator.training.held_keys import restored, withheld
from evaluator.training.recorder import start_runs
from evaluator.training.rollout import Rollout
from evaluator.training.supply import Caller, TaskSupply
from servers.core.errors import InputError, missing_extra, unknown
from servers.core.task import Task

if TYPE_CHECKING:
    from evaluator.training.gym import GymEnv

_OPTIONS = sorted(RunOptions.marked("training"))
_REQUESTS_AT_ONCE = 1 << 16
_log = logging.getLogger("evaluator")


class Environment:
    """Opens any number of rollouts, which are independent of each other. It can be pickled, without its keys.

    Args:
        benchmark: The suite, and the split to take tasks from. It may be a list, or have several domains.
        fresh_tasks: Generate tasks without end from `seed`, in place of the benchmark's own.
        out: Save each rollout that ends in this folder, as a run or, for several benchmarks, as a batch.
        **options: As for `evaluator run`: `user`, `user_llm_args`, `judge`, `max_steps`, `policy`, `task_ids`, ...
    """

    def __init__(
        self,
        benchmark: TauBench | Sequence[TauBench],
        *,
        fresh_tasks: bool = False,
        out: StrPath | None = None,
        **options: Any,
    ) -> None:
        for name in options.keys() - _OPTIONS:
            raise unknown("option", name, [*_OPTIONS, "out"])
        benchmarks, chosen = benchmarks_in(benchmark), with_specs(run_options(agent="caller", out=out, **options))
        chosen.cache = chosen.cache and str(Path(chosen.cache).expanduser().absolute())
        self._open(benchmarks, chosen, fresh_tasks)
        self._next_seed = 0
        if chosen.out:
            recorders = start_runs(BatchPlan(benchmarks, [Contender(chosen, Caller())]))
            for supply, recorder in zip(self._supplies, recorders, strict=True):
                supply.recorder = recorder
        for warning in dict.fromkeys(advice for supply in self._supplies for advice in supply.advice()):
            _log.warning(warning)

    def task(self, number: int) -> Task:
        """The benchmarks' tasks in order, round and round, or a fresh task of each benchmark in turn."""
        return self._numbered(number)[1]

    async def reset(
        self, task: Task | str | None = None, *, seed: int | None = None, domain: str | None = None
    ) -> Rollout:
        """A new rollout, at the agent's first turn.

        Args:
            task: A task or its id. By default `self.task(seed)`.
            seed: Also sent to the user's model. By default 0, then 1, and so on.
            domain: The domain of `task`, where several could have it.
        """
        if task is None and domain is not None:
            raise InputError("`domain` says whose task is meant, so it needs a task")
        if seed is None:
            seed, self._next_seed = self._next_seed, self._next_seed + 1
        seed = index(seed)
        supply, task = self._numbered(seed) if task is None else self._named(task, domain)
        rollout = Rollout(supply.player.begin(task, seed=seed), supply.player.judge, supply.recorder)
        await rollout._advance(None)
        return rollout

    def gym(self) -> "GymEnv":
        """A new Gymnasium environment, which plays one of these rollouts at a time."""
        try:
            from evaluator.training.gym import GymEnv
        except ModuleNotFoundError:
            raise missing_extra("Gymnasium", "gym") from None
        player = self._supplies[0].player
        return GymEnv(self, deterministic=not (player.user.model or player.judge))

    def __getstate__(self) -> dict[str, Any]:
        """The names of its suites, which a copy loads again."""
        benchmarks = [
            (source.model_copy(update={"settings": withheld(source.settings)}), suite.hash, split)
            for source, suite, split in (supply.benchmark for supply in self._supplies)
        ]
        return {
            "benchmarks": benchmarks,
            "options": self._options.model_copy(update={name: withheld(each) for name, each in _args(self._options)}),
            "fresh": not self._tasks,
            "next_seed": self._next_seed,
            "recorders": [supply.recorder for supply in self._supplies],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        load_keys()
        benchmarks, options = [], state["options"]
        for saved, digest, split in state["benchmarks"]:
            suite = open_suite(source := saved.model_copy(update={"settings": restored(saved.settings)}))
            if suite.hash != digest:
                raise InputError(f"the {suite.name} suite of {suite.domain.name} has changed since it was pickled")
            benchmarks.append(Benchmark(source, suite, split))
        options = options.model_copy(update={name: restored(each) for name, each in _args(options)})
        self._open(benchmarks, options, state["fresh"])
        self._next_seed = state["next_seed"]
        for supply, recorder in zip(self._supplies, state["recorders"], strict=True):
            supply.recorder = recorder

    def _open(self, benchmarks: Sequence[Benchmark], options: RunOptions, fresh: bool) -> None:
        load_keys()
        self._options, limits = options, limits_for(options)
        self._supplies = [TaskSupply(benchmark, options, limits, fresh) for benchmark in benchmarks]
        self._tasks = [(supply, task) for supply in self._supplies for task in supply.tasks]
        if self._supplies[0].player.user.model:
            allow_open_files(_REQUESTS_AT_ONCE)

    def _numbered(self, number: int) -> tuple[TaskSupply, Task]:
        if self._tasks:
            return self._tasks[number % len(self._tasks)]
        position, turn = divmod(number, len(self._supplies))
        return self._supplies[turn], self._supplies[turn].fresh_task(position)

    def _named(self, task: Task | str, domain: str | None) -> tuple[TaskSupply, Task]:
        if not (supplies := [supply for supply in self._supplies if domain in (None, supply.domain)]):
            raise unknown("domain", str(domain), [supply.domain for supply in self._supplies])
        if not isinstance(task, Task):
            supplies = [supply for supply in supplies if str(task) in supply.by_id] or supplies[:1]
            task = supplies[0].player.suite.task(str(task))
        elif len(supplies) > 1:
            likeness = [supply.likeness(task) for supply in supplies]
            supplies = [supply for supply, each in zip(supplies, likeness, strict=True) if each == max(likeness)]
        if len(supplies) > 1:
            raise InputError(f"task {task.id!r} could be of several benchmarks; give `domain`, or choose it by `seed`")
        return supplies[0], task


def _args(options: RunOptions) -> list[tuple[str, dict[str, Any]]]:
    """The arguments of each model that has any, by the name of their option."""
    return [(name, arguments) for name, arguments in options if name.endswith("_llm_args") and arguments]
