"""A run: every trial of the chosen tasks, many at once, each saved as it finishes."""

import logging
import re
import shlex
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import datetime
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from client.conversation import episode_id
from client.keys import without_keys
from client.library import connections
from client.participant import Participant
from evaluator.advice import no_judge, refused_writes, suite_warnings
from evaluator.arena import Arena
from evaluator.budget import Budget, LimitReached, cost_of
from evaluator.cluster.connection import check_for_ray, connected
from evaluator.episode_log import EpisodeLog
from evaluator.estimate import CostEstimate, estimate
from evaluator.floor import do_nothing_floor
from evaluator.folder import RunFolder
from evaluator.forks import Original
from evaluator.judge import judge_and_grade
from evaluator.options import RunOptions
from evaluator.participants import with_specs
from evaluator.reports.html import with_report
from evaluator.results import EpisodeResult, Results
from evaluator.resuming import check_resumable, warn_of_moved_servers
from evaluator.saved import Graded, Header, SavedRun
from evaluator.scoreboard import Scoreboard
from evaluator.selection import Job, jobs, select_tasks, split_warnings
from evaluator.workers import allow_open_files, for_each
from servers.core.errors import InputError, first_cause
from servers.core.source import Source, SuiteStamp
from servers.core.suite import Suite

if TYPE_CHECKING:
    from evaluator.cluster.pool import Pool

Save = Callable[[Graded], None]
_FILES_AN_EPISODE, _SPARE_FILES = 8, 256
_log = logging.getLogger("evaluator")


class Run:
    """Building one checks the input and writes nothing."""

    budget: Budget
    """There once the run is executing."""

    def __init__(
        self,
        source: Source,
        suite: Suite,
        options: RunOptions,
        agent: Participant | None = None,
        original: Original | None = None,
    ) -> None:
        self.options = options = with_specs(original.defaults_for(options) if original else options)
        self.source = source.resolved(suite)
        """With any keys in it, unlike the header's."""
        self.arena = Arena.of(suite, options, agent, original.fork(suite, options) if original else None)
        self.tasks = [original.task] if original else select_tasks(suite, options, self.arena.participants)
        prompted = bool(self.arena.models(self.tasks)) or self.arena.match.agent.needs_url
        self.header = Header(
            release=version("tau-mcp"),
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            source=self.source.model_copy(update={"settings": without_keys(source.settings)}),
            suite=SuiteStamp.of(suite),
            options=options.safe_to_save(),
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
        if self.options.max_cost and self.arena.match.agent.needs_url:
            yield "--max-cost counts the user and the judge only: what this agent spends on its own model is not seen"

    def estimate(self) -> CostEstimate:
        """Needs no key and no network, and writes nothing."""
        if self._resuming:
            check_resumable(self.folder, self.header, self._tasks)
        to_run = self.header.planned - sum(1 for _ in self._saved())
        return estimate(self.arena, self.tasks, self.header.planned, to_run)

    async def execute(self, on_result: Callable[[EpisodeResult], None] = lambda result: None) -> Results:
        """`on_result` also hears of the episodes that an earlier attempt finished."""
        suite = self.arena.match.suite
        self.header.floor = do_nothing_floor(suite, self.tasks)
        saved = SavedRun(self.folder.path, self.header, self._tasks, lambda: suite, self.folder.episodes)
        board = Scoreboard(saved)
        async with connections():
            if not self._resuming:
                self.folder.check_vacant()
                await self._check_models()
            with self._writing() as log, self._saying_how_to_resume():
                await self._complete(log, lambda graded: on_result(board.add(graded)))
        results = board.results()
        if self.budget.exhausted and results.graded < results.planned:
            spent = f"${self.budget.spent:.4f} spent, and --max-cost is ${self.budget.limit:g}"
            results.warnings.append(f"stopped with {spent}; to go on, raise it and add {self._resume_flags}")
        return with_report(saved, results)

    async def _complete(self, log: EpisodeLog, count: Save) -> None:
        """Play what is missing. An episode of which only the grading failed is graded again, not played again."""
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
        if left:
            missing = (job for job in jobs(self.tasks, self.options) if episode_id(job[0].id, job[1]) not in done)
            await self._play(takewhile(lambda job: not self.budget.exhausted, missing), left, save)

    async def _play(self, pending: Iterator[Job], left: int, save: Save) -> None:
        """The only part that plays episodes. `pending` runs dry early when the cost limit is reached."""
        limits = [participant.most_at_once for participant in self.arena.participants]
        at_once = min(left, self.options.max_concurrency, *filter(None, limits))
        allow_open_files(at_once * _FILES_AN_EPISODE + _SPARE_FILES)

        async def play(job: Job) -> None:
            with suppress(LimitReached):
                async with self.budget.room():
                    save(await arena.play(*job, keep_unjudged=save))

        try:
            async with self._on_ray(self.options.ray, at_once) if self.options.ray else self.arena.open() as arena:
                await for_each(pending, play, at_once)
        except BaseExceptionGroup as group:
            raise first_cause(group) from None

    @asynccontextmanager
    async def _on_ray(self, address: str, at_once: int) -> AsyncIterator["Pool"]:
        with connected(address):
            from evaluator.cluster.pool import open_pool

            async with open_pool(self.source, self.arena, self.tasks, self.options, self.budget, at_once) as pool:
                yield pool

    def _saved(self) -> Iterator[Graded]:
        """The episodes of earlier attempts that need not be played again."""
        for episode, verdict in self.folder.episodes() if self._resuming else ():
            planned = episode.task_id in self._tasks and 0 <= episode.trial < self.options.num_trials
            sound = episode.id == episode_id(episode.task_id, episode.trial)
            if planned and sound and episode.ending != "infrastructure_error":
                yield Graded(self._tasks[episode.task_id], episode, verdict)

    @contextmanager
    def _writing(self) -> Iterator[EpisodeLog]:
        with self.folder.writing() if self._resuming else self.folder.starting(self.header, self.tasks) as log:
            if self._resuming:
                was = check_resumable(self.folder, self.header, self._tasks)
                warn_of_moved_servers(was, self.header)
                self.header.created = was.created
            yield log

    async def _check_models(self) -> None:
        models = self.arena.models(self.tasks)
        for model in models.values():
            if self.options.max_cost and model.route and model.price(1, 1) is None:
                raise InputError(
                    f"--max-cost needs a price for {model.name}: add input_cost_per_token and output_cost_per_token, "
                    "in dollars, to its arguments"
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
        except InputError as error:
            raise InputError(f"{error} ({advice})") if self.folder.holds_episodes else error from None
        except BaseException:
            _log.warning(advice)
            raise

    @property
    def _resume_flags(self) -> str:
        return f"--resume --out {shlex.quote(str(self.folder.path))}"


def _new_folder(header: Header) -> Path:
    agent = (header.options.agent or "").partition(":")[0]
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{header.suite.domain}-{agent}-{token_hex(2)}"
    return Path("runs", re.sub(r"[^\w-]+", "-", name))
