"""One benchmark of an environment: its tasks, its user and judge, and where its rollouts are saved."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager

from client.models.limits import Limits
from client.participant import Participant, PartyContext, Speaker
from evaluator.options import RunOptions
from evaluator.results.scoreboard import no_judge
from evaluator.run.batch import Benchmark
from evaluator.run.player import EpisodePlayer
from evaluator.run.selection import select_tasks, split_warnings
from evaluator.training.recorder import Recorder
from servers.core.errors import InputError
from servers.core.external import refuse_external
from servers.core.generation.scenarios import generate
from servers.core.task import Instructions, Task


class Caller(Participant):
    def open(self, context: PartyContext) -> AbstractAsyncContextManager[Speaker]:
        raise AssertionError("the agent's messages come through `Rollout.step`")


class TaskSupply:
    def __init__(self, benchmark: Benchmark, options: RunOptions, limits: Limits, fresh: bool) -> None:
        source, suite, split = benchmark
        refuse_external(suite, "training")
        if fresh and suite.templates is None:
            raise InputError(f"the {suite.name} suite of {suite.domain.name} has no templates to generate tasks from")
        if fresh and (split or options.task_ids or options.num_tasks):
            raise InputError("fresh_tasks takes the place of split, task_ids and num_tasks")
        self.benchmark = Benchmark(source.resolved(suite), suite, split)
        self.domain = suite.domain.name
        self.player = EpisodePlayer.of(suite, options, limits, Caller())
        self._options = options.model_copy(update={"split": split})
        self.tasks = [] if fresh else select_tasks(self.player.suite, self._options, self.player.participants)
        self.by_id = {task.id: task for task in suite.tasks}
        self.recorder: Recorder | None = None

    def fresh_task(self, number: int) -> Task:
        suite = self.player.suite
        assert suite.templates is not None
        return next(generate(suite, suite.templates, 1, self._options.seed, start=number))

    def likeness(self, task: Task) -> int:
        """How surely a task is one of its own, from 0 to 3. Ids alone do not tell, since every suite counts from 0."""
        own, number = self.by_id.get(task.id), task.id.removeprefix(f"{self._options.seed}-")
        if own is task:
            return 3
        if own and own.hash == task.hash:
            return 2
        told = task.user_scenario.instructions
        if not (isinstance(told, Instructions) and told.domain == self.domain):
            return 0
        return 2 if not self.tasks and number.isdecimal() and self.fresh_task(int(number)).hash == task.hash else 1

    def advice(self) -> Iterator[str]:
        yield from self.player.suite.warnings
        yield from split_warnings(self.player.suite, self._options.split)
        if self.player.judge is None and (judged := sum(task.needs_judge for task in self.tasks)):
            yield no_judge(judged)
