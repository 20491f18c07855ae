"""Carrying out `RunPlan`s: open their folders, take over what earlier attempts saved, and play the rest."""

import logging
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from client.models.connections import connections
from client.models.limits import cost_of
from evaluator.grading import Verdict
from evaluator.grading.floor import do_nothing_floor
from evaluator.reports.html import with_report
from evaluator.results.crashes import crashed, problem_of
from evaluator.results.records import EpisodeResult, Results
from evaluator.results.scoreboard import Scoreboard, results_of
from evaluator.run.fixed_url import holding
from evaluator.run.plan import RunPlan
from evaluator.run.resume import warn_of_moved_servers
from evaluator.run.schedule import Schedule, play_missing
from evaluator.run.slow_tools import running_tools
from evaluator.run.solving import keeping_suite, solve_tasks
from evaluator.run.workers.local import for_each
from evaluator.storage.batch import listing
from evaluator.storage.episode_log import EpisodeLog
from evaluator.storage.saved import Graded, SavedRun
from evaluator.storage.withholding import withholding
from servers.core.episode import Episode
from servers.core.errors import InputError
from servers.core.io.held_folder import FolderLost

_log = logging.getLogger("evaluator")


class Finished(NamedTuple):
    run: SavedRun
    results: Results
    stopped: str | None = None
    """What to tell the user if the first episodes all ended in the same error or crash."""


async def execute(plans: Sequence[RunPlan], on_result: Callable[[EpisodeResult], None]) -> list[Finished]:
    """Every run is checked before any is played. `on_result` also hears of the episodes that earlier attempts saved."""
    with ExitStack() as servers:
        for server in filter(None, (plan.player.suite.external for plan in plans)):
            servers.enter_context(server.in_use())
        return await _execute(plans, on_result)


async def _execute(plans: Sequence[RunPlan], on_result: Callable[[EpisodeResult], None]) -> list[Finished]:
    attempts = [_Attempt(plan, on_result) for plan in plans]
    for attempt in attempts:
        await attempt.prepare()
    async with connections(), holding(plans[0]):
        for plan in plans:
            if not plan.resuming:
                plan.folder.check_vacant()
                await _check_models(plan)
        with ExitStack() as stack:
            exposed = any(plan.exposure for plan in plans)
            logs = [stack.enter_context(_writing(plan, exposed)) for plan in plans]
            if batch := plans[0].batch:
                stack.enter_context(listing(batch, [plan.folder for plan in plans]))
            stack.enter_context(_saying_how_to_resume(plans))
            opened = list(zip(attempts, logs, strict=True))
            schedules = [await attempt.take_over(log) for attempt, log in opened]
            for attempt, log in opened:  # only now is it known what all the runs have spent
                await attempt.grade_again(log)
            await play_missing(schedules)
            for (attempt, log), schedule in zip(opened, schedules, strict=True):
                attempt.note_broken(schedule.broken(), log)
    return [attempt.finish() for attempt in attempts]


class _Attempt:
    """One run's part in a command. Its methods are called in the order in which they stand."""

    def __init__(self, plan: RunPlan, on_result: Callable[[EpisodeResult], None]) -> None:
        self._plan, self._on_result, suite = plan, on_result, plan.player.suite
        self._saved = SavedRun(plan.folder.path, plan.header, plan.tasks_by_id, lambda: suite, plan.folder.episodes)
        self._board = Scoreboard(self._saved)
        self._ungraded: set[str] = set()
        self._broken: list[Graded] = []

    async def prepare(self) -> None:
        plan, suite = self._plan, self._plan.player.suite
        await solve_tasks(plan)
        plan.header.floor = await running_tools(suite, lambda: do_nothing_floor(suite, plan.tasks))

    async def take_over(self, log: EpisodeLog) -> Schedule:
        """Count the episodes that earlier attempts played, and give what is left to play."""
        plan, done, cost = self._plan, set(), 0.0
        for graded in plan.kept_episodes():
            done.add(graded.episode.id)
            cost += cost_of(graded.episode)
            if graded.verdict.error:
                self._ungraded.add(graded.episode.id)
            else:
                self._count(graded)
        if plan.resuming:
            if len(done) < plan.header.planned or self._ungraded:
                await _check_models(plan)
            plan.folder.write_header(plan.header)  # more trials, new limits, or data that has moved
            if plan.holds_only_crashes():
                _set_aside(log, [episode for episode, _ in plan.folder.episodes() if crashed(episode)])
            plan.limits.budget.carry_over(max(cost, plan.folder.spent()))
        return Schedule(plan, done, log, self._count)

    async def grade_again(self, log: EpisodeLog) -> None:
        """The kept episodes whose grading had failed."""
        plan = self._plan

        async def grade(graded: Graded) -> None:
            if not plan.limits.budget.exhausted:
                graded = await plan.player.grade(plan.tasks_by_id[graded.episode.task_id], graded.episode)
                log.add(graded.episode, graded.verdict)
            self._count(graded)

        again = (graded for graded in plan.kept_episodes() if graded.episode.id in self._ungraded)
        await for_each(again, grade, min(len(self._ungraded), plan.options.max_concurrency))

    def note_broken(self, broken: list[Graded], log: EpisodeLog) -> None:
        self._broken = broken
        if broken and not self._plan.holds_only_crashes():
            _set_aside(log, [graded.episode for graded in broken if graded.verdict.reward is not None])

    def finish(self) -> Finished:
        saved, broken, budget, flags = self._saved, self._broken, self._plan.limits.budget, _resume_flags(self._plan)
        if broken:
            why = (
                f"stopped, since the first {len(broken)} episodes all ended in the same way: {problem_of(broken[0])} "
                f"(mend the cause, then repeat the command with {flags} to play them again)"
            )
            return Finished(saved, with_report(saved, results_of(saved)), why)
        results = self._board.results()
        if budget.exhausted and results.graded < results.planned:
            spent = f"${budget.spent_by_all:.4f} spent, and --max-cost is ${budget.limit:g}"
            results.warnings.append(f"stopped with {spent}; to go on, raise it and add {flags}")
        return Finished(saved, with_report(saved, results))

    def _count(self, graded: Graded) -> None:
        self._on_result(self._board.add(graded))


async def _check_models(plan: RunPlan) -> None:
    async with holding(plan):
        await plan.check_models()


@contextmanager
def _writing(plan: RunPlan, exposed: bool) -> Iterator[EpisodeLog]:
    """`exposed` says that an agent, of this run or of another in its batch, could read the folder."""
    with plan.folder.writing() if plan.resuming else plan.folder.starting(plan.header, plan.tasks) as log:
        if plan.resuming:
            was = plan.check_resumable()
            warn_of_moved_servers(was, plan.header)
            plan.header.created, plan.header.model_arguments = was.created, was.model_arguments
            if was.files is not None and plan.keeps_episodes():
                plan.header.files = was.files  # without those that the agent has written since, such as a log
            if plan.header.sandboxed and not was.sandboxed and plan.keeps_episodes():
                plan.header.sandboxed = False
                plan.header.warnings.append("before a resume the agent had no sandbox, so it could read the answers")
        with keeping_suite(plan, exposed), withholding(plan.folder, log, plan.tasks_by_id, needed=exposed):
            yield log


def _set_aside(log: EpisodeLog, episodes: list[Episode]) -> None:
    """Save them again as errors, which have no score and which a resume plays again."""
    for episode in episodes:
        error = Verdict(error=episode.problem or episode.ending)
        log.add(episode.model_copy(update={"ending": "infrastructure_error"}), error)


@contextmanager
def _saying_how_to_resume(plans: Sequence[RunPlan]) -> Iterator[None]:
    advice = f"what had finished is saved; to go on, repeat the command with {_resume_flags(plans[0])}"
    try:
        yield
    except FolderLost:
        raise
    except InputError as error:
        saved_some = any(plan.folder.holds_episodes for plan in plans)
        raise InputError(f"{error} ({advice})") if saved_some else error from None
    except BaseException:
        _log.warning(advice)
        raise


def _resume_flags(plan: RunPlan) -> str:
    return f"--resume --out {shlex.quote(str(plan.batch or plan.options.out or plan.folder.path))}"
