"""A run before it starts: its tasks, participants, folder and warnings. Nothing here writes to the folder."""

import re
from collections.abc import Iterator
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex

from client.keys import without_keys
from client.models.limits import Budget, Limits
from client.models.pacing import RateLimit
from client.participant import Participant
from evaluator.catalog import OURS
from evaluator.options import RunOptions
from evaluator.results.crashes import common_crash
from evaluator.results.scoreboard import no_judge
from evaluator.run.estimate import CostEstimate, estimate
from evaluator.run.fork import ForkSource
from evaluator.run.participants import with_specs
from evaluator.run.participants.answers import Answers, confine
from evaluator.run.participants.named_files import digests
from evaluator.run.player import EpisodePlayer
from evaluator.run.resume import check_resumable
from evaluator.run.selection import refused_writes, select_tasks, split_warnings, suite_warnings
from evaluator.run.workers.ray.connection import check_for_ray
from evaluator.storage.folder import RUNS_FOLDER, RunFolder
from evaluator.storage.saved import Graded, Header, Outline
from servers.core.episode import episode_id
from servers.core.errors import InputError
from servers.core.external import refuse_untouched
from servers.core.suite import Suite
from servers.core.suites.source import SuiteSpec, SuiteStamp


class RunPlan:
    """Building one checks the input. Runs that are given the same `limits` share a rate limit and a budget."""

    def __init__(
        self,
        source: SuiteSpec,
        suite: Suite,
        options: RunOptions,
        agent: Participant | None = None,
        original: ForkSource | None = None,
        limits: Limits | None = None,
        batch: Path | None = None,
    ) -> None:
        given = original.defaults_for(options) if original else options
        self.options = options = with_specs(given)
        self.source = source.resolved(suite)
        """With any keys in it, unlike the header's."""
        kind = (options.agent or "").partition(":")[0]
        self.folder = RunFolder(Path(options.out).expanduser() if options.out else new_folder(suite.domain.name, kind))
        self.batch = batch
        """The folder of the batch that this run is part of."""
        self.limits = (limits or limits_for(options)).share(self.folder.record_spent)
        fork = original.fork(suite, options) if original else None
        self.player = EpisodePlayer.of(suite, options, self.limits, agent, fork)
        self.tasks = [original.task] if original else select_tasks(suite, options, self.player.participants)
        self.tasks_by_id = {task.id: task for task in self.tasks}
        prompted = bool(self.player.models(self.tasks)) or self.player.agent.has_own_client
        answers = Answers.of(
            self.source, suite, options, batch or self.folder.path, original.run.path if original else None
        )
        self.exposure = confine(self.player.agent, answers, options)
        """Why the agent could read the answers, if it could."""
        self.header = Header(
            release=version("tau-mcp"),
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            source=self.source.model_copy(update={"settings": without_keys(source.settings)}),
            suite=SuiteStamp.of(suite),
            outline=None if source.server in OURS else Outline.of(suite),
            options=options.safe_to_save(),
            default_agent=given.agent is None and options.agent == "reference",
            files=digests(options),
            sandboxed=not self.exposure if self.player.agent.has_own_client else None,
            planned=len(self.tasks) * options.num_trials,
            warnings=[
                *suite_warnings(suite, prompted),
                *split_warnings(suite, options.split),
                *refused_writes(suite, self.tasks),
                *([self.exposure] if self.exposure else []),
            ],
        )
        if options.ray:
            check_for_ray(options, self.player)
        if options.resume and not options.out:
            raise InputError("--resume needs the run's folder: add --out DIR")
        self.resuming = options.resume and self.folder.holds_run
        if self.resuming or options.baseline:
            refuse_untouched(suite, "--dry-run with --resume or --baseline")

    def advice(self) -> Iterator[str]:
        """What to tell the user before the first episode."""
        yield from self.header.warnings
        if self.player.judge is None and (judged := sum(task.needs_judge for task in self.tasks)):
            yield no_judge(judged)

    def estimate(self) -> CostEstimate:
        """Needs no key and no network."""
        if self.resuming:
            self.check_resumable()
        to_run = self.header.planned - sum(1 for _ in self.kept_episodes())
        return estimate(self.player, self.tasks, self.header.planned, to_run)

    async def check_models(self) -> None:
        """Refuse a participant or a judge that cannot work, and a cost limit that cannot be kept to."""
        models = self.player.models(self.tasks)
        for model in models.values():
            if self.options.max_cost and model.route and model.price(1, 1) is None:
                raise InputError(
                    f"--max-cost needs a price for {model.name}: add input_cost_per_token and output_cost_per_token, "
                    "in dollars, to its arguments"
                )
        for name, usage in self.player.suite.trial_requests:
            if self.options.max_cost and usage.cost is None:
                raise InputError(
                    f"--max-cost needs a price and token counts for {name}, which the tools call: "
                    "choose a model with a listed price, or leave out the limit"
                )
        for participant in self.player.participants:
            await participant.check()
        if "judge" in models and models["judge"] is not models.get("user"):
            await models["judge"].check(called_late=True)
        self.header.model_arguments = {role: await model.sent_arguments() for role, model in models.items()}

    def check_resumable(self) -> Header:
        """Gives the header that the run started with."""
        return check_resumable(self.folder, self.header, self.tasks_by_id, self.keeps_episodes())

    def kept_episodes(self) -> Iterator[Graded]:
        """The episodes of earlier attempts that need not be played again."""
        for episode, verdict in self.folder.episodes() if self.resuming and not self.holds_only_crashes() else ():
            planned = episode.task_id in self.tasks_by_id and 0 <= episode.trial < self.options.num_trials
            sound = episode.id == episode_id(episode.task_id, episode.trial)
            if planned and sound and episode.ending != "infrastructure_error":
                yield Graded(self.tasks_by_id[episode.task_id], episode, verdict)

    def keeps_episodes(self) -> bool:
        return not self.holds_only_crashes() and any(
            episode.ending != "infrastructure_error" for episode, _ in self.folder.episodes()
        )

    def holds_only_crashes(self) -> bool:
        return common_crash(episode for episode, _ in self.folder.episodes()) is not None


def limits_for(options: RunOptions) -> Limits:
    cache = Path(options.cache).expanduser() if options.cache else None
    return Limits(RateLimit(options.max_rpm), Budget(options.max_cost), cache)


def new_folder(*words: str) -> Path:
    """Where a run or a batch is saved without `--out`."""
    name = "-".join([f"{datetime.now():%Y%m%d-%H%M%S}", *words, token_hex(2)])
    return Path(RUNS_FOLDER, re.sub(r"[^\w-]+", "-", name))
