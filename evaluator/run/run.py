"""A run: every trial of the chosen tasks, many at once, each saved as it finishes."""

import logging
import re
import shlex
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import datetime
from functools import partial
from importlib.metadata import version
from itertools import chain, takewhile
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from client.keys import without_keys
from client.models.limits import Budget, LimitReached, cost_of
from client.models.litellm_setup import connections
from client.participant import Participant
from evaluator.catalog import OURS
from evaluator.grading import Verdict
from evaluator.grading.floor import do_nothing_floor
from evaluator.options import RunOptions
from evaluator.reports.html import with_report
from evaluator.results.crashes import FIRST_FEW, FirstEpisodes, common_crash, crashed, problem_of
from evaluator.results.records import EpisodeResult, Results
from evaluator.results.scoreboard import Scoreboard, no_judge, results_of
from evaluator.run.estimate import CostEstimate, estimate
from evaluator.run.fork import ForkSource
from evaluator.run.judge import judge_and_grade
from evaluator.run.named_files import digests
from evaluator.run.participants import with_specs
from evaluator.run.plan import Job, jobs, refused_writes, select_tasks, split_warnings, suite_warnings
from evaluator.run.player import UNJUDGED, Arena
from evaluator.run.resume import check_resumable, warn_of_moved_servers
from evaluator.run.slow_tools import running_tools
from evaluator.run.workers.local import allow_open_files, for_each
from evaluator.run.workers.ray.connection import check_for_ray, connected
from evaluator.storage.episode_log import EpisodeLog
from evaluator.storage.folder import RunFolder
from evaluator.storage.saved import Graded, Header, Outline, SavedRun
from servers.core.episode import episode_id
from servers.core.errors import InputError, first_cause
from servers.core.io.held_folder import FolderLost
from servers.core.io.printing import plain
from servers.core.suite import Suite
from servers.core.suites.source import SuiteSpec, SuiteStamp

if TYPE_CHECKING:
    from evaluator.run.workers.ray.pool import RayWorkers

Save = Callable[[Graded], None]
_FILES_AN_EPISODE, _SPARE_FILES = 8, 256
_log = logging.getLogger("evaluator")


class RunStopped(InputError):
    """The first episodes all ended in the same error or crash. `results` has what was played."""

    def __init__(self, message: str, results: Results) -> None:
        super().__init__(plain(message))
        self.results = results


class Run:
    """Building one checks the input and writes nothing."""

    budget: Budget
    """There once the run is executing."""

    def __init__(
        self,
        source: SuiteSpec,
        suite: Suite,
        options: RunOptions,
        agent: Participant | None = None,
        original: ForkSource | None = None,
    ) -> None:
        given = original.defaults_for(options) if original else options
        self.options = options = with_specs(given)
        self.source = source.resolved(suite)
        """With any keys in it, unlike the header's."""
        self.arena = Arena.of(suite, options, agent, original.fork(suite, options) if original else None)
        self.tasks = [original.task] if original else select_tasks(suite, options, self.arena.participants)
        prompted = bool(self.arena.models(self.tasks)) or self.arena.match.agent.has_own_client
        self.header = Header(
            release=version("tau-mcp"),
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            source=self.source.model_copy(update={"settings": without_keys(source.settings)}),
            suite=SuiteStamp.of(suite),
            outline=None if source.server in OURS else Outline.of(suite),
            options=options.safe_to_save(),
            default_agent=given.agent is None and options.agent == "reference",
            files=digests(options),
            planned=len(self.tasks) * options.num_trials,
            warnings=[
                *suite_warnings(suite, prompted),
                *split_warnings(suite, options.split),
                *refused_writes(suite, self.tasks),
            ],
        )
        if options.ray:
            check_for_ray(options, self.arena)
        if options.resume and not options.out:
            raise InputError("--resume needs the run's folder: add --out DIR")
        self.folder = RunFolder(Path(options.out).expanduser() if options.out else _new_folder(self.header))
        self._resuming = options.resume and self.folder.holds_run
        self._tasks = {task.id: task for task in self.tasks}

    def advice(self) -> Iterator[str]:
        """What to tell the user before the first episode."""
        yield from self.header.warnings
        if self.arena.judge is None and (judged := sum(task.needs_judge for task in self.tasks)):
            yield no_judge(judged)
        if self.options.max_cost and self.arena.match.agent.has_own_client:
            yield "--max-cost does not see what this agent spends on its own model"

    def estimate(self) -> CostEstimate:
        """Needs no key and no network, and writes nothing."""
        if self._resuming:
            self._check_resumable()
        to_run = self.header.planned - sum(1 for _ in self._saved())
        return estimate(self.arena, self.tasks, self.header.planned, to_run)

    async def execute(self, on_result: Callable[[EpisodeResult], None] = lambda result: None) -> Results:
        """`on_result` also hears of the episodes that an earlier attempt finished."""
        suite = self.arena.match.suite
        self.header.floor = await running_tools(suite, lambda: do_nothing_floor(suite, self.tasks))
        saved = SavedRun(self.folder.path, self.header, self._tasks, lambda: suite, self.folder.episodes)
        board = Scoreboard(saved)
        async with connections():
            if not self._resuming:
                self.folder.check_vacant()
                await self._check_models()
            with self._writing() as log, self._saying_how_to_resume():
                broken = await self._complete(log, lambda graded: on_result(board.add(graded)))
                if broken and not self._only_crashes():
                    _set_aside(log, [graded for graded in broken if graded.verdict.reward is not None])
        if broken:
            raise RunStopped(
                f"stopped, since the first {len(broken)} episodes all ended in the same way: {problem_of(broken[0])} "
                f"(mend the cause, then repeat the command with {self._resume_flags} to play them again)",
                with_report(saved, results_of(saved)),
            )
        results = board.results()
        if self.budget.exhausted and results.graded < results.planned:
            spent = f"${self.budget.spent:.4f} spent, and --max-cost is ${self.budget.limit:g}"
            results.warnings.append(f"stopped with {spent}; to go on, raise it and add {self._resume_flags}")
        return with_report(saved, results)

    async def _complete(self, log: EpisodeLog, count: Save) -> list[Graded]:
        """Play what is missing. An episode of which only the grading failed is graded again, not played again.

        Returns the first episodes if they all ended in the same way, in which case no others were played.
        """
        done, ungraded, cost = set(), set(), 0.0
        for graded in self._saved():
            done.add(graded.episode.id)
            cost += cost_of(graded.episode)
            if graded.verdict.error:
                ungraded.add(graded.episode.id)
            else:
                count(graded)
        left = self.header.planned - len(done)
        if self._resuming:
            if left or ungraded:
                await self._check_models()
            self.folder.write_header(self.header)  # more trials, new limits, or data that has moved
            if self._only_crashes():
                _set_aside(log, [Graded(None, *saved) for saved in self.folder.episodes() if crashed(saved[0])])
        self._open_budget(max(cost, self.folder.spent()))

        async def grade_again(graded: Graded) -> None:
            if not self.budget.exhausted:
                task = self._tasks[graded.episode.task_id]
                graded.verdict = await judge_and_grade(self.arena.judge, self.arena.match.suite, task, graded.episode)
                log.add(graded.episode, graded.verdict)
            count(graded)

        def save(graded: Graded) -> None:
            log.add(graded.episode, graded.verdict)
            self.budget.settle(graded.episode)
            count(graded)

        if ungraded:
            again = (graded for graded in self._saved() if graded.episode.id in ungraded)
            await for_each(again, grade_again, min(len(ungraded), self.options.max_concurrency))
        if not left:
            return []
        # Episodes that were tried before come last, so that tasks which always go wrong cannot stop every resume.
        tried = {name for name, _ in self.folder.lines()} - done
        every = partial(jobs, self.tasks, self.options)
        fresh = (job for job in every() if (name := episode_id(job[0].id, job[1])) not in done and name not in tried)
        retried = (job for job in every() if episode_id(job[0].id, job[1]) in tried)
        pending = takewhile(lambda job: not self.budget.exhausted, chain(fresh, retried))
        return await self._play(pending, left, log, save, watched=left - len(tried) if done else left)

    async def _play(self, pending: Iterator[Job], left: int, log: EpisodeLog, save: Save, watched: int) -> list[Graded]:
        """The only part that plays episodes. `pending` runs dry early when the cost limit is reached."""
        limits = [participant.most_at_once for participant in self.arena.participants]
        at_once = min(left, self.options.max_concurrency, *filter(None, limits))
        allow_open_files(at_once * _FILES_AN_EPISODE + _SPARE_FILES)

        first = FirstEpisodes(min(watched, max(at_once, FIRST_FEW)))

        async def play_and_save(job: Job) -> Graded:
            graded = await arena.play(*job)
            try:
                if graded.verdict.error == UNJUDGED:
                    log.add(graded.episode, graded.verdict)  # it is paid for, and a judge can take minutes
                    graded = await arena.grade(job[0], graded.episode)
            finally:
                save(graded)
            return graded

        async def play(job: Job) -> None:
            with suppress(LimitReached):
                async with first.turn() as worth_playing:
                    if worth_playing:
                        async with self.budget.room():
                            graded = await play_and_save(job)
                        first.add(graded)

        try:
            async with self._on_ray(self.options.ray, at_once) if self.options.ray else self.arena.open() as arena:
                await for_each(takewhile(lambda job: not first.broken, pending), play, at_once)
        except BaseExceptionGroup as group:
            raise first_cause(group) from None
        return first.broken

    @asynccontextmanager
    async def _on_ray(self, address: str, at_once: int) -> AsyncIterator["RayWorkers"]:
        with connected(address):
            from evaluator.run.workers.ray.pool import ray_workers

            async with ray_workers(self.source, self.arena, self.tasks, self.options, self.budget, at_once) as pool:
                yield pool

    def _saved(self) -> Iterator[Graded]:
        """The episodes of earlier attempts that need not be played again."""
        for episode, verdict in self.folder.episodes() if self._resuming and not self._only_crashes() else ():
            planned = episode.task_id in self._tasks and 0 <= episode.trial < self.options.num_trials
            sound = episode.id == episode_id(episode.task_id, episode.trial)
            if planned and sound and episode.ending != "infrastructure_error":
                yield Graded(self._tasks[episode.task_id], episode, verdict)

    def _only_crashes(self) -> bool:
        return common_crash(episode for episode, _ in self.folder.episodes()) is not None

    def _keeps_episodes(self) -> bool:
        return not self._only_crashes() and any(
            episode.ending != "infrastructure_error" for episode, _ in self.folder.episodes()
        )

    def _check_resumable(self) -> Header:
        return check_resumable(self.folder, self.header, self._tasks, self._keeps_episodes())

    @contextmanager
    def _writing(self) -> Iterator[EpisodeLog]:
        with self.folder.writing() if self._resuming else self.folder.starting(self.header, self.tasks) as log:
            if self._resuming:
                was = self._check_resumable()
                warn_of_moved_servers(was, self.header)
                self.header.created = was.created
                if was.files is not None and self._keeps_episodes():
                    self.header.files = was.files  # without those that the agent has written since, such as a log
            yield log

    async def _check_models(self) -> None:
        models = self.arena.models(self.tasks)
        for model in models.values():
            if self.options.max_cost and model.route and model.price(1, 1) is None:
                raise InputError(
                    f"--max-cost needs a price for {model.name}: add input_cost_per_token and output_cost_per_token, "
                    "in dollars, to its arguments"
                )
        for name, usage in self.arena.match.suite.trial_requests:
            if self.options.max_cost and usage.cost is None:
                raise InputError(
                    f"--max-cost needs a price and token counts for {name}, which the tools call: "
                    "choose a model with a listed price, or leave out the limit"
                )
        for participant in self.arena.participants:
            await participant.check()
        if "judge" in models and models["judge"] is not models.get("user"):
            await models["judge"].check(called_late=True)

    def _open_budget(self, earlier: float) -> None:
        guess = estimate(self.arena, self.tasks, 1, 1).cost if self.options.max_cost else None
        self.budget = Budget(self.options.max_cost, earlier, guess or 0, self.folder.record_spent)
        self.arena.traffic.permit, self.arena.traffic.charge = self.budget.permit, self.budget.charge

    @contextmanager
    def _saying_how_to_resume(self) -> Iterator[None]:
        advice = f"what had finished is saved; to go on, repeat the command with {self._resume_flags}"
        try:
            yield
        except FolderLost:
            raise
        except InputError as error:
            raise InputError(f"{error} ({advice})") if self.folder.holds_episodes else error from None
        except BaseException:
            _log.warning(advice)
            raise

    @property
    def _resume_flags(self) -> str:
        return f"--resume --out {shlex.quote(self.options.out or str(self.folder.path))}"


def _set_aside(log: EpisodeLog, episodes: list[Graded]) -> None:
    """Save them again as errors, which have no score and which a resume plays again."""
    for graded in episodes:
        error = Verdict(error=graded.episode.problem or graded.episode.ending)
        log.add(graded.episode.model_copy(update={"ending": "infrastructure_error"}), error)


def _new_folder(header: Header) -> Path:
    agent = (header.options.agent or "").partition(":")[0]
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{header.suite.domain}-{agent}-{token_hex(2)}"
    return Path("runs", re.sub(r"[^\w-]+", "-", name))
