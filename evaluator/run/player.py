"""A run's suite, participants and judge, ready to play and grade any of its episodes."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace

from client.fork import Fork
from client.keys import hide_remembered_in
from client.loop import EpisodeLoop
from client.models.connections import connections
from client.models.limits import Limits
from client.models.model import Model
from client.participant import Participant
from client.transcript import Transcript
from evaluator.grading import Verdict
from evaluator.options import RunOptions
from evaluator.run.judge import judge_and_grade
from evaluator.run.participants import attached, make_participants
from evaluator.storage.saved import Graded
from servers.core.episode import FINISHED, Episode
from servers.core.serving.backend import Backend
from servers.core.serving.faults import StressedBackend
from servers.core.serving.http import LOOPBACK, HttpServer, serve_http
from servers.core.stress.rates import Rates
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World

UNJUDGED = "the run stopped before the judge had answered"


@dataclass(frozen=True)
class EpisodePlayer:
    suite: Suite
    agent: Participant
    user: Participant
    judge: Model | None = None
    limits: Limits = field(default_factory=Limits)
    """The same that the models were given."""
    timeout: float | None = None
    fork: Fork | None = None
    """Where each episode starts, if not at the beginning."""
    address: attached.Address = (LOOPBACK, 0, None)
    stress: Rates = field(default_factory=dict)
    http_server: HttpServer | None = None

    @classmethod
    def of(
        cls,
        suite: Suite,
        options: RunOptions,
        limits: Limits,
        agent: Participant | None = None,
        fork: Fork | None = None,
    ) -> "EpisodePlayer":
        """`options` must have been through `with_specs`."""
        agent, user, judge = make_participants(options, limits, agent)
        address = attached.address(options)
        return cls(
            options.adapt(suite), agent, user, judge, limits, options.timeout, fork, address, options.stress_rates
        )

    @property
    def participants(self) -> list[Participant]:
        return [self.agent] if self.suite.rules.solo else [self.agent, self.user]

    def models(self, tasks: Sequence[Task]) -> dict[str, Model]:
        """Those that playing these tasks will call, by role."""
        parties = {role: each.model for role, each in zip(("agent", "user"), self.participants, strict=False)}
        judge = self.judge if any(task.needs_judge for task in tasks) else None
        return {role: model for role, model in {**parties, "judge": judge}.items() if model}

    @asynccontextmanager
    async def open(self) -> AsyncIterator["EpisodePlayer"]:
        """This player, with an HTTP server if a participant needs one and it has none yet."""
        needed = not self.http_server and any(participant.has_own_client for participant in self.participants)
        async with connections(), serve_http(*self.address) if needed else nullcontext(self.http_server) as server:
            yield replace(self, http_server=server)

    def begin(self, task: Task, trial: int = 0, seed: int | None = None) -> EpisodeLoop:
        world, transcript = World(self.suite, task), Transcript(self.suite.rules, task.history)
        if self.fork:
            self.fork.replay(world, transcript)
        backend = Backend(world, admit=hide_remembered_in)
        if self.stress:
            backend = StressedBackend(world, admit=hide_remembered_in, rates=self.stress, seed=seed)
        episode = task, trial, seed, backend, transcript
        return EpisodeLoop(
            self.suite, self.agent, self.user, *episode, self.limits.budget, self.timeout, self.http_server, self.fork
        )

    async def play(self, task: Task, trial: int, seed: int) -> Graded:
        """A conversation that needs the judge comes back with the error `UNJUDGED`, to be saved before `grade`."""
        episode = await self.begin(task, trial, seed).play()
        if episode.tool_usage.cost is None:  # this stops a run that has a limit, which a tool call could not do
            self.limits.budget.charge(None)
        if self.judge and task.needs_judge and episode.ending in FINISHED:
            return Graded(task, episode, Verdict(error=UNJUDGED))
        return await self.grade(task, episode)

    async def grade(self, task: Task, episode: Episode) -> Graded:
        return Graded(task, episode, await judge_and_grade(self.judge, self.suite, task, episode))
