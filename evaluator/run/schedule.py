"""Playing the missing episodes of one run or of several, many at once, until they are done or the budget is spent."""

from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from itertools import chain, takewhile, zip_longest
from typing import Protocol

from client.models.limits import LimitReached
from evaluator.results.crashes import FIRST_FEW, FirstEpisodes, newly_broken
from evaluator.run.estimate import estimate
from evaluator.run.fixed_url import holding
from evaluator.run.plan import RunPlan
from evaluator.run.player import UNJUDGED
from evaluator.run.selection import Job, jobs
from evaluator.run.workers.local import allow_open_files, for_each
from evaluator.run.workers.ray.connection import connected
from evaluator.storage.episode_log import EpisodeLog
from evaluator.storage.saved import Graded
from servers.core.episode import Episode, episode_id
from servers.core.errors import ungrouped
from servers.core.task import Task

_FILES_AN_EPISODE, _SPARE_FILES = 10, 256


class Workers(Protocol):
    """An `EpisodePlayer` in this process, or `RayWorkers`."""

    async def play(self, task: Task, trial: int, seed: int) -> Graded: ...

    async def grade(self, task: Task, episode: Episode) -> Graded: ...


class Schedule:
    """A run's episodes whose ids are not in `done`. Each is saved and passed to `count` as it finishes."""

    def __init__(self, plan: RunPlan, done: Collection[str], log: EpisodeLog, count: Callable[[Graded], None]) -> None:
        self.plan, self._done, self._log, self._count = plan, done, log, count
        self.left = plan.header.planned - len(done)
        self._guess = estimate(plan.player, plan.tasks, 1, 1).cost if plan.options.max_cost and self.left else None
        self._first = FirstEpisodes(0)

    def begin(self, at_once: int) -> Iterator[Job]:
        """Episodes that were tried before come last, so that tasks which always go wrong cannot stop every resume."""
        plan, done = self.plan, self._done
        tried = {name for name, _ in plan.folder.lines() if name not in done}
        fresh = (job for job in jobs(plan.tasks, plan.options) if (id_ := _id_of(job)) not in done and id_ not in tried)
        retried = (job for job in jobs(plan.tasks, plan.options) if _id_of(job) in tried)
        self._first = FirstEpisodes(min(self.left - len(tried) if done else self.left, max(at_once, FIRST_FEW)))
        return takewhile(lambda job: not (plan.limits.budget.exhausted or self._first.broken), chain(fresh, retried))

    async def play(self, job: Job, workers: Workers) -> None:
        with suppress(LimitReached):
            async with self._first.turn() as worth_playing:
                if worth_playing:
                    async with self.plan.limits.budget.room(self._guess or 0):
                        graded = await self._play_and_save(job, workers)
                    self._first.add(graded)

    def broken(self) -> list[Graded]:
        """The first episodes if they all ended in the same way, in which case no others were played."""
        resumed = self._done and self.left
        return self._first.broken or (newly_broken(self.plan.folder.episodes(), self._done) if resumed else [])

    async def _play_and_save(self, job: Job, workers: Workers) -> Graded:
        graded = await workers.play(*job)
        try:
            if graded.verdict.error == UNJUDGED:
                self._log.add(graded.episode, graded.verdict)  # it is paid for, and a judge can take minutes
                graded = await workers.grade(job[0], graded.episode)
        finally:
            self._log.add(graded.episode, graded.verdict)
            self.plan.limits.budget.settle(graded.episode)
            self._count(graded)
        return graded


async def play_missing(schedules: Sequence[Schedule]) -> None:
    """Runs take turns, which spreads the requests over their models. A fixed URL serves one run after another."""
    unfinished = [schedule for schedule in schedules if schedule.left]
    with ungrouped():
        if unfinished and not unfinished[0].plan.options.mcp_at:
            await _play_together(unfinished)
        else:
            for schedule in unfinished:
                async with holding(schedule.plan):
                    await _play_together([schedule])


async def _play_together(schedules: Sequence[Schedule]) -> None:
    plans = [schedule.plan for schedule in schedules]
    limits = [
        each.most_at_once for plan in plans for each in (*plan.player.participants, plan.player.suite.external) if each
    ]
    at_once = min(sum(schedule.left for schedule in schedules), plans[0].options.max_concurrency, *filter(None, limits))
    allow_open_files(at_once * _FILES_AN_EPISODE + _SPARE_FILES)
    rounds = zip_longest(*(schedule.begin(at_once) for schedule in schedules))
    pending = ((n, job) for each in rounds for n, job in enumerate(each) if job)

    async def play(numbered: tuple[int, Job]) -> None:
        n, job = numbered
        await schedules[n].play(job, workers[n])

    async with _open_workers(plans, at_once) as workers:
        await for_each(pending, play, at_once)


@asynccontextmanager
async def _open_workers(plans: Sequence[RunPlan], at_once: int) -> AsyncIterator[Sequence[Workers]]:
    """What plays each plan's episodes. They all share one set of Ray workers, or one HTTP server."""
    if address := plans[0].options.ray:
        with connected(address):
            from evaluator.run.workers.ray.pool import ray_workers

            async with ray_workers(plans, at_once) as pools:
                yield pools
    else:
        async with AsyncExitStack() as stack:
            players, http_server = [], None
            for plan in plans:
                players.append(await stack.enter_async_context(replace(plan.player, http_server=http_server).open()))
                http_server = players[-1].http_server
            yield players


def _id_of(job: Job) -> str:
    return episode_id(job[0].id, job[1])
