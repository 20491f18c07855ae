"""Carrying out a `RunPlan`: open its folder, take over what earlier attempts saved, and play the rest."""

import logging
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from client.models.limits import cost_of
from client.models.litellm_setup import connections
from evaluator.grading import Verdict
from evaluator.grading.floor import do_nothing_floor
from evaluator.reports.html import with_report
from evaluator.results.crashes import crashed, problem_of
from evaluator.results.records import EpisodeResult, Results
from evaluator.results.scoreboard import Scoreboard, results_of
from evaluator.run.fixed_url import holding
from evaluator.run.plan import RunPlan
from evaluator.run.resume import warn_of_moved_servers
from evaluator.run.schedule import OpenWorkers, own_workers, play_missing
from evaluator.run.slow_tools import running_tools
from evaluator.run.solving import solve_tasks
from evaluator.run.workers.local import for_each
from evaluator.storage.episode_log import EpisodeLog
from evaluator.storage.saved import Graded, SavedRun
from evaluator.storage.withholding import withholding
from servers.core.episode import Episode
from servers.core.errors import InputError
from servers.core.io.held_folder import FolderLost
from servers.core.io.printing import plain
from servers.core.suites.saved import save_suite

_log = logging.getLogger("evaluator")


class RunStopped(InputError):
    """The first episodes all ended in the same error or crash. `results` has what was played."""

    def __init__(self, message: str, results: Results) -> None:
        super().__init__(plain(message))
        self.results = results


async def execute(
    plan: RunPlan, on_result: Callable[[EpisodeResult], None] = lambda result: None, workers: OpenWorkers = own_workers
) -> Results:
    """`on_result` also hears of the episodes that an earlier attempt finished."""
    suite, budget = plan.player.suite, plan.limits.budget
    await solve_tasks(plan)
    plan.header.floor = await running_tools(suite, lambda: do_nothing_floor(suite, plan.tasks))
    saved = SavedRun(plan.folder.path, plan.header, plan.tasks_by_id, lambda: suite, plan.folder.episodes)
    board = Scoreboard(saved)

    def count(graded: Graded) -> None:
        on_result(board.add(graded))

    async with connections(), holding(plan):
        if not plan.resuming:
            plan.folder.check_vacant()
            await plan.check_models()
        with _writing(plan) as log, _saying_how_to_resume(plan):
            done = await _take_over(plan, log, count) if plan.resuming else set()
            broken = await play_missing(plan, done, workers, log, count) if len(done) < plan.header.planned else []
            if broken and not plan.holds_only_crashes():
                _set_aside(log, [graded.episode for graded in broken if graded.verdict.reward is not None])
    if broken:
        raise RunStopped(
            f"stopped, since the first {len(broken)} episodes all ended in the same way: {problem_of(broken[0])} "
            f"(mend the cause, then repeat the command with {_resume_flags(plan)} to play them again)",
            with_report(saved, results_of(saved)),
        )
    results = board.results()
    if budget.exhausted and results.graded < results.planned:
        spent = f"${budget.spent:.4f} spent, and --max-cost is ${budget.limit:g}"
        results.warnings.append(f"stopped with {spent}; to go on, raise it and add {_resume_flags(plan)}")
    return with_report(saved, results)


@contextmanager
def _writing(plan: RunPlan) -> Iterator[EpisodeLog]:
    with plan.folder.writing() if plan.resuming else plan.folder.starting(plan.header, plan.tasks) as log:
        if plan.resuming:
            was = plan.check_resumable()
            warn_of_moved_servers(was, plan.header)
            plan.header.created = was.created
            if was.files is not None and plan.keeps_episodes():
                plan.header.files = was.files  # without those that the agent has written since, such as a log
            if plan.header.sandboxed and not was.sandboxed and plan.keeps_episodes():
                plan.header.sandboxed = False
                plan.header.warnings.append("before a resume the agent had no sandbox, so it could read the answers")
        save_suite(plan.player.suite, plan.folder.path)
        with withholding(plan.folder, log, plan.tasks_by_id, needed=bool(plan.exposure)):
            yield log


async def _take_over(plan: RunPlan, log: EpisodeLog, count: Callable[[Graded], None]) -> set[str]:
    """Count the episodes that earlier attempts played, and give their ids. One whose grading failed is graded again."""
    done, ungraded, cost = set(), set(), 0.0
    for graded in plan.kept_episodes():
        done.add(graded.episode.id)
        cost += cost_of(graded.episode)
        if graded.verdict.error:
            ungraded.add(graded.episode.id)
        else:
            count(graded)
    if len(done) < plan.header.planned or ungraded:
        await plan.check_models()
    plan.folder.write_header(plan.header)  # more trials, new limits, or data that has moved
    if plan.holds_only_crashes():
        _set_aside(log, [episode for episode, _ in plan.folder.episodes() if crashed(episode)])
    plan.limits.budget.carry_over(max(cost, plan.folder.spent()))

    async def grade_again(graded: Graded) -> None:
        if not plan.limits.budget.exhausted:
            graded = await plan.player.grade(plan.tasks_by_id[graded.episode.task_id], graded.episode)
            log.add(graded.episode, graded.verdict)
        count(graded)

    again = (graded for graded in plan.kept_episodes() if graded.episode.id in ungraded)
    await for_each(again, grade_again, min(len(ungraded), plan.options.max_concurrency))
    return done


def _set_aside(log: EpisodeLog, episodes: list[Episode]) -> None:
    """Save them again as errors, which have no score and which a resume plays again."""
    for episode in episodes:
        error = Verdict(error=episode.problem or episode.ending)
        log.add(episode.model_copy(update={"ending": "infrastructure_error"}), error)


@contextmanager
def _saying_how_to_resume(plan: RunPlan) -> Iterator[None]:
    advice = f"what had finished is saved; to go on, repeat the command with {_resume_flags(plan)}"
    try:
        yield
    except FolderLost:
        raise
    except InputError as error:
        raise InputError(f"{error} ({advice})") if plan.folder.holds_episodes else error from None
    except BaseException:
        _log.warning(advice)
        raise


def _resume_flags(plan: RunPlan) -> str:
    return f"--resume --out {shlex.quote(plan.options.out or str(plan.folder.path))}"
