"""A run: every trial of the chosen tasks, many at once, each saved as it finishes."""

import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from datetime import datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from random import Random

import anyio

from client.conversation import episode_id
from client.participant import Participant
from evaluator.arena import Arena
from evaluator.floor import do_nothing_floor
from evaluator.folder import EpisodeLog, RunFolder
from evaluator.forks import Original
from evaluator.judge import judge_and_grade
from evaluator.options import RunOptions
from evaluator.participants import with_specs
from evaluator.reports.html import with_report
from evaluator.results import EpisodeResult, Results
from evaluator.saved import Graded, Header, SavedRun
from evaluator.scoreboard import Scoreboard
from servers.core.errors import InputError, first_cause
from servers.core.source import Source, SuiteStamp
from servers.core.suite import Suite
from servers.core.task import Task

_FREE_ON_RESUME = {"policy", "listen", "public_url", "max_concurrency", "out", "resume"}
"""Options that cannot change a result."""


class Run:
    """Building one checks the input and writes nothing."""

    def __init__(
        self,
        source: Source,
        suite: Suite,
        options: RunOptions,
        agent: Participant | None = None,
        original: Original | None = None,
    ) -> None:
        self.options = options = with_specs(original.defaults_for(options) if original else options)
        self.arena = Arena.of(suite, options, agent, original.fork(suite, options) if original else None)
        self.tasks = [original.task] if original else select_tasks(suite, options, self.arena.participants)
        self.header = Header(
            release=version("tau-mcp"),
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            source=source.resolved(suite),
            suite=SuiteStamp.of(suite),
            options=options.safe_to_save(),
            planned=len(self.tasks) * options.num_trials,
            warnings=list(suite.warnings),
        )
        if options.resume and not options.out:
            raise InputError("--resume needs the run's folder: add --out DIR")
        self.folder = RunFolder(Path(options.out) if options.out else _new_folder(self.header))

    def advice(self) -> Iterator[str]:
        """What to tell the user before the first episode."""
        yield from self.header.warnings
        if self.arena.judge is None and (judged := sum(task.needs_judge for task in self.tasks)):
            yield f"{judged} tasks have natural-language assertions, which are left out without --judge MODEL"

    async def execute(self, on_result: Callable[[EpisodeResult], None] = lambda result: None) -> Results:
        """`on_result` also hears of the episodes that an earlier attempt finished."""
        self._check_folder()
        await self._check_participants()
        suite, tasks = self.arena.match.suite, {task.id: task for task in self.tasks}
        self.header.floor = do_nothing_floor(suite, self.tasks)
        saved = SavedRun(self.folder.path, self.header, tasks, lambda: suite, self.folder.episodes)
        board = Scoreboard(saved)
        with self.folder.writing() as log:
            self._check_folder()  # again, now that nobody else can change it
            if not self.folder.holds_run:
                self.folder.create(self.header, self.tasks)
            done = set()
            async for graded in self._finished_before(log):
                done.add(graded.episode.id)
                on_result(board.add(graded))

            def save(graded: Graded) -> None:
                log.add(graded.episode, graded.verdict)
                on_result(board.add(graded))

            await self._play(self._pending(done), self.header.planned - len(done), save)
        return with_report(saved, board.results())

    async def _check_participants(self) -> None:
        for participant in self.arena.participants:
            await participant.check()
        if self.arena.judge and any(task.needs_judge for task in self.tasks):
            await self.arena.judge.check()

    def _check_folder(self) -> None:
        if not self.folder.holds_run:
            return
        if not self.options.resume:
            raise InputError(
                f"{self.folder.path} already holds a run; add --resume to continue it, or name another --out"
            )
        was, now = _settings(self.folder.header()), _settings(self.header)
        if changed := [f"{name} was {was[name]!r}, now {now[name]!r}" for name in now if was[name] != now[name]]:
            raise InputError(f"cannot resume {self.folder.path}: {'; '.join(changed)}")

    async def _finished_before(self, log: EpisodeLog) -> AsyncIterator[Graded]:
        """An episode that only its grading failed is graded again, not played again."""
        tasks = {task.id: task for task in self.tasks}
        for episode, verdict in self.folder.episodes():
            if episode.ending == "infrastructure_error":
                continue
            if verdict.error:
                verdict = await judge_and_grade(
                    self.arena.judge, self.arena.match.suite, tasks[episode.task_id], episode
                )
                log.add(episode, verdict)
            yield Graded(tasks[episode.task_id], episode, verdict)

    def _pending(self, done: set[str]) -> Iterator[tuple[Task, int, int]]:
        """Task, trial and seed, in the reference's order and with its seeds."""
        seeds = Random(self.options.seed)
        for trial in range(self.options.num_trials):
            seed = seeds.randint(0, 1_000_000)
            yield from ((task, trial, seed) for task in self.tasks if episode_id(task.id, trial) not in done)

    async def _play(self, pending: Iterator[tuple[Task, int, int]], left: int, save: Callable[[Graded], None]) -> None:
        async def work(arena: Arena) -> None:
            for task, trial, seed in pending:
                save(await arena.play(task, trial, seed))

        limits = [participant.most_at_once for participant in self.arena.participants]
        try:
            async with self.arena.open() as arena, anyio.create_task_group() as workers:
                for _ in range(min(left, self.options.max_concurrency, *filter(None, limits))):
                    workers.start_soon(work, arena)
        except BaseExceptionGroup as group:
            raise first_cause(group) from None


def select_tasks(suite: Suite, options: RunOptions, participants: Sequence[Participant]) -> list[Task]:
    """A recording narrows the choice to the tasks that it holds, unless the user named the tasks."""
    known = [participant.task_ids for participant in participants if participant.task_ids is not None]
    tasks = (
        suite.tasks
        if known and not (options.split or options.task_ids)
        else suite.select(options.split, options.task_ids)
    )
    playable = [task for task in tasks if all(task.id in ids for ids in known)]
    if options.task_ids and len(playable) < len(tasks):
        raise InputError(f"the recording lacks task {next(task.id for task in tasks if task not in playable)!r}")
    if not playable:
        raise InputError(
            "there is no task to run: the selection is empty" + (", or not in the recording" if known else "")
        )
    return playable[: options.num_tasks]


def _settings(header: Header) -> dict[str, object]:
    suite = {f"suite {name}": value for name, value in header.suite.model_dump(exclude={"data_hash"}).items()}
    source = header.source.model_dump(include={"settings", "solo"})
    return suite | source | header.options.model_dump(exclude=_FREE_ON_RESUME)


def _new_folder(header: Header) -> Path:
    agent = (header.options.agent or "").partition(":")[0]
    name = re.sub(r"[^\w-]+", "-", f"{datetime.now():%Y%m%d-%H%M%S}-{header.suite.domain}-{agent}")
    paths = (Path("runs", name if n == 1 else f"{name}-{n}") for n in count(1))
    return next(path for path in paths if not path.exists())
