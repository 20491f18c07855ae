"""Playing a run's missing episodes, many at once, until they are done or the budget is spent."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from itertools import chain, takewhile
from typing import Protocol

from client.models.limits import LimitReached
from evaluator.results.crashes import FIRST_FEW, FirstEpisodes, newly_broken
from evaluator.run.estimate import estimate
from evaluator.run.plan import RunPlan
from evaluator.run.player import UNJUDGED
from evaluator.run.selection import Job, jobs
from evaluator.run.workers.local import allow_open_files, for_each
from evaluator.run.workers.ray.connection import connected
from evaluator.storage.episode_log import EpisodeLog
from evaluator.storage.saved import Graded
from servers.core.episode import Episode, episode_id
from servers.core.errors import first_cause
from servers.core.task import Task

_FILES_AN_EPISODE, _SPARE_FILES = 10, 256


class Workers(Protocol):
    """An `EpisodePlayer` in this process, or `RayWorkers`."""

    async def play(self, task: Task, trial: int, seed: int) -> Graded: ...

    async def grade(self, task: Task, episode: Episode) -> Graded: ...


OpenWorkers = Callable[[RunPlan, int], AbstractAsyncContextManager[Workers]]
"""Given a plan and how many of its episodes may be under way at once, it provides the workers."""


@asynccontextmanager
async def own_workers(plan: RunPlan, at_once: int) -> AsyncIterator[Workers]:
    """Workers for this run alone."""
    if plan.options.ray:
        with connected(plan.options.ray):
            from evaluator.run.workers.ray.pool import ray_workers

            async with ray_workers(plan, at_once) as pool:
                yield pool
    else:
        async with plan.player.open() as player:
            yield player


async def play_missing(
    plan: RunPlan, done: Collection[str], open_workers: OpenWorkers, log: EpisodeLog, count: Callable[[Graded], None]
) -> list[Graded]:
    """Play the episodes whose ids are not in `done`, and save and `count` each as it finishes.

    Returns the first episodes if they all ended in the same way, in which case no others were played.
    """
    budget, left = plan.limits.budget, plan.header.planned - len(done)
    guess = estimate(plan.player, plan.tasks, 1, 1).cost if plan.options.max_cost else None
    limits = [participant.most_at_once for participant in plan.player.participants]
    limits.append(server.most_at_once if (server := plan.player.suite.external) else None)
    at_once = min(left, plan.options.max_concurrency, *filter(None, limits))
    allow_open_files(at_once * _FILES_AN_EPISODE + _SPARE_FILES)

    # Episodes that were tried before come last, so that tasks which always go wrong cannot stop every resume.
    tried = {name for name, _ in plan.folder.lines() if name not in done}
    fresh = (job for job in jobs(plan.tasks, plan.options) if (name := _id_of(job)) not in done and name not in tried)
    retried = (job for job in jobs(plan.tasks, plan.options) if _id_of(job) in tried)
    first = FirstEpisodes(min(left - len(tried) if done else left, max(at_once, FIRST_FEW)))
    pending = takewhile(lambda job: not (budget.exhausted or first.broken), chain(fresh, retried))

    async def play_and_save(job: Job) -> Graded:
        graded = await workers.play(*job)
        try:
            if graded.verdict.error == UNJUDGED:
                log.add(graded.episode, graded.verdict)  # it is paid for, and a judge can take minutes
                graded = await workers.grade(job[0], graded.episode)
        finally:
            log.add(graded.episode, graded.verdict)
            budget.settle(graded.episode)
            count(graded)
        return graded

    async def play_in_turn(job: Job) -> None:
        with suppress(LimitReached):
            async with first.turn() as worth_playing:
                if worth_playing:
                    async with budget.room(guess or 0):
                        graded = await play_and_save(job)
                    first.add(graded)

    try:
        async with open_workers(plan, at_once) as workers:
            await for_each(pending, play_in_turn, at_once)
    except BaseExceptionGroup as group:
        raise first_cause(group) from None
    return first.broken or (newly_broken(plan.folder.episodes(), done) if done else [])


def _id_of(job: Job) -> str:
    return episode_id(job[0].id, job[1])
