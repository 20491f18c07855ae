"""A run's suite, participants and judge, ready to play and grade any of its episodes."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from client.fork import Fork
from client.loop import Match
from client.models.litellm_setup import connections
from client.models.model import Model, Traffic
from client.models.pacing import RateLimit
from client.participant import Participant
from evaluator.grading import Verdict
from evaluator.options import RunOptions
from evaluator.run import attached_agents
from evaluator.run.judge import judge_and_grade
from evaluator.run.participants import make_agent, make_user
from evaluator.storage.saved import Graded
from servers.core.episode import FINISHED, Episode, Usage
from servers.core.serving.http import serve_http
from servers.core.suite import Suite
from servers.core.task import Task

UNJUDGED = "the run stopped before the judge had answered"


@dataclass(frozen=True)
class Arena:
    match: Match
    judge: Model | None
    address: attached_agents.Address
    traffic: Traffic

    @classmethod
    def of(
        cls, suite: Suite, options: RunOptions, agent: Participant | None = None, fork: Fork | None = None
    ) -> "Arena":
        """`options` must have been through `with_specs`."""
        user = make_user(options)
        match = Match(options.adapt(suite), make_agent(options, agent), user, options.timeout, fork=fork)
        judge = _judge(options, user.model)
        traffic = Traffic(RateLimit(options.max_rpm), Path(options.cache).expanduser() if options.cache else None)
        for model in filter(None, [match.agent.model, user.model, judge]):
            model.traffic = traffic
        return cls(match, judge, attached_agents.address(options), traffic)

    @property
    def participants(self) -> list[Participant]:
        return [self.match.agent] if self.match.suite.rules.solo else [self.match.agent, self.match.user]

    def models(self, tasks: Sequence[Task]) -> dict[str, Model]:
        """Those that playing these tasks will call, by role."""
        parties = {role: each.model for role, each in zip(("agent", "user"), self.participants, strict=False)}
        judge = self.judge if any(task.needs_judge for task in tasks) else None
        return {role: model for role, model in {**parties, "judge": judge}.items() if model}

    @asynccontextmanager
    async def open(self) -> AsyncIterator["Arena"]:
        """This arena, with an HTTP server for the participants that need one."""
        needed = any(participant.has_own_client for participant in self.participants)
        async with connections(), serve_http(*self.address) if needed else nullcontext() as http_server:
            yield replace(self, match=replace(self.match, http_server=http_server))

    async def play(self, task: Task, trial: int, seed: int | None) -> Graded:
        """A conversation that needs the judge comes back with the error `UNJUDGED`, to be saved before `grade`."""
        episode = await self._converse(task, trial, seed)
        if self.judge and task.needs_judge and episode.ending in FINISHED:
            return Graded(task, episode, Verdict(error=UNJUDGED))
        return await self.grade(task, episode)

    async def grade(self, task: Task, episode: Episode) -> Graded:
        return Graded(task, episode, await judge_and_grade(self.judge, self.match.suite, task, episode))

    async def _converse(self, task: Task, trial: int, seed: int | None) -> Episode:
        """What the tools spend on models is charged as it happens, like what the participants spend."""
        live = self.match.begin(task, trial, seed)

        def count(usage: Usage) -> None:
            live.tool_usage.add(usage)
            self.traffic.charge(usage.cost or 0)

        live.backend.on_usage = count
        episode = await live.play()
        if episode.tool_usage.cost is None:  # this stops a run that has a limit, which a tool call could not do
            self.traffic.charge(None)
        return episode


def _judge(options: RunOptions, users_model: Model | None) -> Model | None:
    if options.judge == "none":
        return None
    if options.judge:
        return Model(options.judge.removeprefix("llm:"), options.judge_llm_args)
    if users_model and options.judge_llm_args is not None:
        return Model(users_model.name, options.judge_llm_args)
    return users_model
