"""Grading saved episodes afresh, without their agent."""

from collections.abc import Callable
from contextlib import nullcontext

from client.models.connections import connections
from client.models.model import Model
from evaluator.formats.reopening import DomainAbsent
from evaluator.grading import Verdict
from evaluator.run.judge import judge_and_grade
from evaluator.run.workers.local import for_each
from evaluator.storage.folder import RunFolder
from evaluator.storage.saved import Graded, SavedRun
from servers.core.episode import Episode

_JUDGED_AT_ONCE = 8


def regrade(run: SavedRun, on_graded: Callable[[Graded], object], keep_judgements: bool = True) -> None:
    """With the judge's saved answers, or without any. Nothing is written."""
    try:
        run.suite()
    except DomainAbsent as absent:
        if not (keep_judgements and run.is_ours):
            raise
        run.header.warnings.append(f"nothing was graded again, and these are the verdicts that the run saved: {absent}")
        for graded in run.graded():
            on_graded(graded)
        return
    run.header.floor = None  # it is graded anew, like the rest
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
    folder, suite = RunFolder(run.path), run.suite()
    run.header.floor = None

    async def judge_one(saved: tuple[Episode, Verdict | None]) -> None:
        episode = saved[0]
        task = run.tasks.get(episode.task_id)
        verdict = await judge_and_grade(judge, suite, task, episode) if task else run.grade(episode)
        if log and task and task.needs_judge and not verdict.error:
            log.add(episode, verdict)
        on_graded(Graded(task, episode, verdict))

    async with connections():
        if any(task.needs_judge for task in run.tasks.values()):
            await judge.check()
        with folder.writing() if folder.holds_run else nullcontext() as log:
            await for_each(run.episodes(), judge_one, _JUDGED_AT_ONCE)
