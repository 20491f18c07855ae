"""Where rollouts come from: a benchmark's tasks or an endless stream of fresh ones, a user, and a judge."""

import logging
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from itertools import count
from operator import index
from typing import TYPE_CHECKING, Any

from client.keys import load_keys
from client.participant import Participant, PartyContext, Speaker
from evaluator.api import TauBench, run_options
from evaluator.options import RunOptions
from evaluator.results.scoreboard import no_judge
from evaluator.run.participants import with_specs
from evaluator.run.plan import limits_for
from evaluator.run.player import EpisodePlayer
from evaluator.run.selection import select_tasks, split_warnings
from evaluator.run.workers.local import allow_open_files
from evaluator.training.rollout import Rollout
from servers.core.errors import InputError, missing_extra, unknown
from servers.core.external import refuse_external
from servers.core.generation.scenarios import generate
from servers.core.task import Task

if TYPE_CHECKING:
    from evaluator.training.gym import GymEnv

_OPTIONS = sorted(RunOptions.marked("training"))
_REQUESTS_AT_ONCE = 1 << 16
_log = logging.getLogger("evaluator")


class _Caller(Participant):
    def open(self, context: PartyContext) -> AbstractAsyncContextManager[Speaker]:
        raise AssertionError("the agent's messages come through `Rollout.step`")


class Environment:
    """Opens any number of rollouts, which are independent of each other.

    Args:
        benchmark: The suite, and the split to take tasks from.
        fresh_tasks: Generate tasks without end from `seed`, in place of the benchmark's own.
        **options: As for `evaluator run`: `user`, `user_llm_args`, `judge`, `max_steps`, `policy`, `task_ids`, ...
    """

    def __init__(self, benchmark: TauBench, *, fresh_tasks: bool = False, **options: Any) -> None:
        for name in options.keys() - _OPTIONS:
            raise unknown("option", name, _OPTIONS)
        refuse_external(benchmark._suite, "training")
        load_keys()
        self._options = with_specs(run_options(benchmark, agent="caller", **options))
        self._player = EpisodePlayer.of(benchmark._suite, self._options, limits_for(self._options), _Caller())
        self._suite = suite = self._player.suite
        self._numbers = count()
        self._tasks = [] if fresh_tasks else select_tasks(suite, self._options, self._player.participants)
        if fresh_tasks:
            _check_fresh(self._player, self._options)
        if self._player.user.model:
            allow_open_files(_REQUESTS_AT_ONCE)
        for warning in self._advice():
            _log.warning(warning)

    def task(self, number: int) -> Task:
        """The benchmark's tasks in order, round and round, or the fresh task at that position."""
        if self._tasks:
            return self._tasks[number % len(self._tasks)]
        assert self._suite.templates is not None
        return next(generate(self._suite, self._suite.templates, 1, self._options.seed, start=number))

    async def reset(self, task: Task | str | None = None, *, seed: int | None = None) -> Rollout:
        """A new rollout, at the agent's first turn.

        Args:
            task: A task or its id. By default `self.task(seed)`.
            seed: Also sent to the user's model. By default 0, then 1, and so on.
        """
        seed = next(self._numbers) if seed is None else index(seed)
        if not isinstance(task, Task):
            task = self.task(seed) if task is None else self._suite.task(str(task))
        rollout = Rollout(self._player.begin(task, seed=seed), self._player.judge)
        await rollout._advance(None)
        return rollout

    def gym(self) -> "GymEnv":
        """A new Gymnasium environment, which plays one of these rollouts at a time."""
        try:
            from evaluator.training.gym import GymEnv
        except ModuleNotFoundError:
            raise missing_extra("Gymnasium", "gym") from None
        return GymEnv(self, deterministic=not (self._player.user.model or self._player.judge))

    def _advice(self) -> Iterator[str]:
        yield from self._suite.warnings
        yield from split_warnings(self._suite, self._options.split)
        if self._player.judge is None and (judged := sum(task.needs_judge for task in self._tasks)):
            yield no_judge(judged)


def _check_fresh(player: EpisodePlayer, options: RunOptions) -> None:
    suite = player.suite
    if suite.templates is None:
        raise InputError(f"the {suite.name} suite of {suite.domain.name} has no templates to generate tasks from")
    if options.split or options.task_ids or options.num_tasks:
        raise InputError("fresh_tasks takes the place of split, task_ids and num_tasks")
