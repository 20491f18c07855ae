"""Grading saved episodes afresh, without their agent."""

from collections.abc import Callable
from contextlib import nullcontext

import anyio

from client.models import Model
from evaluator.folder import RunFolder
from evaluator.judge import judge_and_grade
from evaluator.saved import Graded, SavedRun
from servers.core.errors import first_cause

_JUDGED_AT_ONCE = 8


def regrade(run: SavedRun, on_graded: Callable[[Graded], object], keep_judgements: bool = True) -> None:
    """With the judge's saved answers, or without any. Nothing is written."""
    for episode, saved in run.episodes():
        task = run.tasks.get(episode.task_id)
        if not keep_judgements:
            episode.judgements = None
        never_judged = (
            keep_judgements and saved and saved.error and task and task.needs_judge and not episode.judgements
        )
        on_graded(Graded(task, episode, saved if saved and never_judged else run.grade(episode)))


async def rejudge(run: SavedRun, judge: Model, on_graded: Callable[[Graded], object]) -> None:
    """Ask a judge anew. In a run folder its answers are saved, so that the next grading needs no model."""
    if any(task.needs_judge for task in run.tasks.values()):
        await judge.check()
    suite, folder, episodes = run.suite(), RunFolder(run.path), run.episodes()

    async def work() -> None:
        for episode, _ in episodes:
            task = run.tasks.get(episode.task_id)
            verdict = await judge_and_grade(judge, suite, task, episode) if task else run.grade(episode)
            if log and task and task.needs_judge and not verdict.error:
                log.add(episode, verdict)
            on_graded(Graded(task, episode, verdict))

    with folder.writing() if folder.holds_run else nullcontext() as log:
        try:
            async with anyio.create_task_group() as workers:
                for _ in range(_JUDGED_AT_ONCE):
                    workers.start_soon(work)
        except BaseExceptionGroup as group:
            raise first_cause(group) from None
