"""The outcome of a run in numbers: what `--json` prints and `Harness.run` returns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel

from evaluator.grading import Verdict
from evaluator.metrics import Tally, pass_hat_k
from evaluator.saved import Graded, Header
from servers.core.episode import Ending, Episode, Usage
from servers.core.source import SuiteStamp

_HIGHEST_K = 32


@dataclass(frozen=True, slots=True)
class EpisodeResult:
    id: str
    task_id: str
    trial: int
    reward: int | None
    strict: int | None
    partial_credit: float | None
    ending: Ending
    reason: str | None
    """Why it failed, or could not be run or graded."""


class Results(BaseModel):
    suite: SuiteStamp
    agent: str | None
    user: str | None
    self_check: bool
    """The agent played the tasks' own answers, so this is no score."""
    planned: int
    graded: int
    errors: int
    pass_hat_k: dict[str, float]
    """Over the graded episodes."""
    bounds: tuple[float, float] | None
    """With episodes that are errors or missing: the mean reward had they all failed, and had they all passed."""
    mean_reward: float | None
    mean_strict: float | None
    mean_partial_credit: float | None
    endings: dict[Ending, int]
    usage: dict[str, Usage]
    """For the agent, the user and the judge apart."""
    warnings: list[str]
    out: str | None
    episodes: list[EpisodeResult]


class Scoreboard:
    """Takes episodes as they finish, and keeps no transcripts."""

    def __init__(self, header: Header, episodes: Iterable[Graded] = ()) -> None:
        self._header = header
        self._episodes: list[EpisodeResult] = []
        self._usage = {"agent": Usage(), "user": Usage(), "judge": Usage()}
        self._unjudged = 0
        for graded in episodes:
            self.add(graded.episode, graded.verdict)

    def add(self, episode: Episode, verdict: Verdict) -> EpisodeResult:
        failure = next((check.reason or check.name for check in verdict.failures), None)
        result = EpisodeResult(
            episode.id,
            episode.task_id,
            episode.trial,
            verdict.reward,
            verdict.strict,
            verdict.partial_credit,
            episode.ending,
            verdict.error or failure,
        )
        self._episodes.append(result)
        self._usage["agent"].add(episode.agent_usage)
        self._usage["user"].add(episode.user_usage)
        self._usage["judge"].add(episode.judge_usage)
        self._unjudged += bool(verdict.unjudged)
        return result

    def results(self, out: str | None = None, task_order: Iterable[str] = ()) -> Results:
        """Episodes are listed by trial and then in `task_order`, or without one as they came."""
        header, episodes = self._header, self._episodes
        if place := {task_id: n for n, task_id in enumerate(task_order)}:
            episodes.sort(key=lambda episode: (episode.trial, place.get(episode.task_id, 0)))
        graded = [episode for episode in episodes if episode.reward is not None]
        passes, open_ = sum(episode.reward or 0 for episode in graded), header.planned - len(graded)
        tallies = _tallies(graded)
        highest_k = min((tally.trials for tally in tallies), default=0)
        return Results(
            suite=header.suite,
            agent=header.options.agent,
            user=header.options.user,
            self_check=header.options.agent == "reference",
            planned=header.planned,
            graded=len(graded),
            errors=len(episodes) - len(graded),
            pass_hat_k={
                str(k): pass_hat_k(tallies, k)
                for k in range(1, min(highest_k, header.options.num_trials, _HIGHEST_K) + 1)
            },
            bounds=(passes / header.planned, (passes + open_) / header.planned) if open_ > 0 else None,
            mean_reward=_mean([episode.reward for episode in graded]),
            mean_strict=_mean([episode.strict for episode in graded]),
            mean_partial_credit=_mean([episode.partial_credit for episode in graded]),
            endings=Counter(episode.ending for episode in episodes),
            usage=self._usage,
            warnings=[*header.warnings, *self._judge_warning()],
            out=out,
            episodes=episodes,
        )

    def _judge_warning(self) -> list[str]:
        text = f"natural-language assertions were left out of {self._unjudged} episodes, for want of a judge"
        return [text] if self._unjudged else []


def _tallies(graded: Iterable[EpisodeResult]) -> list[Tally]:
    rewards: defaultdict[str, list[int]] = defaultdict(list)
    for episode in graded:
        rewards[episode.task_id].append(episode.reward or 0)
    return [Tally(sum(values), len(values)) for values in rewards.values()]


def _mean(values: Sequence[float | None]) -> float | None:
    return fmean(value or 0 for value in values) if values else None
