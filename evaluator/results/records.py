"""The outcome of a run in numbers: what `--json` prints and `Harness.run` returns."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from evaluator.grading.floor import Floor
from evaluator.results.metrics import Estimate, Latency, Tally
from evaluator.results.recorded import Agreement
from evaluator.storage.saved import Graded
from servers.core.episode import Ending, Usage
from servers.core.suites.source import SuiteStamp

Score = Literal["reward", "strict"]


@dataclass(frozen=True, slots=True)
class EpisodeResult:
    """The fields from `cause` to `simulator_faults` are those of the verdict."""

    id: str
    task_id: str
    trial: int
    reward: int | None
    strict: int | None
    partial_credit: float | None
    ending: Ending
    reason: str | None
    """Why it failed, or could not be run or graded."""
    cause: str | None
    first_wrong_call: int | None
    explanation: str | None
    disagreement: list[str]
    conduct: list[str]
    simulator_faults: list[str]
    seconds: float

    @classmethod
    def of(cls, graded: Graded) -> "EpisodeResult":
        episode, verdict = graded.episode, graded.verdict
        return cls(
            **episode.model_dump(include={"id", "task_id", "trial", "ending", "seconds"}),
            **verdict.model_dump(include=set(cls.__slots__)),
            reason=verdict.error or "\n".join(check.reason or check.name for check in verdict.failures) or None,
        )

    @property
    def passed_both(self) -> bool:
        return self.reward == self.strict == 1


@dataclass(slots=True)
class TaskResult:
    id: str
    hash: str | None
    """None where a results file has conversations of the task, but not the task."""
    tags: list[str]
    planned: int
    graded: int = 0
    passes: int = 0
    strict_passes: int = 0
    cost: float | None = None
    """The agent's, in US dollars, over the graded trials. None where the price is unknown."""
    turn_seconds: Annotated[list[float], Field(exclude=True)] = field(default_factory=list, repr=False, compare=False)
    """How long each of the agent's turns took in those trials. It is not printed."""

    def tally(self, score: Score = "reward") -> Tally:
        return Tally(self.passes if score == "reward" else self.strict_passes, self.graded)

    def bounds(self, score: Score = "reward") -> tuple[float, float]:
        """The pass rate had every trial without a verdict failed, and had every one passed."""
        passes = self.tally(score).passes
        return passes / self.planned, (passes + self.planned - self.graded) / self.planned


class Side(BaseModel):
    """Its figures are those of the tasks that are graded in both runs."""

    name: str
    path: str | None
    agent: str | None
    score: float | None
    cost_per_task: float | None
    cost_per_pass: float | None
    latency: Latency | None = None
    stress: list[str] = []
    stress_causes: dict[str, int] = {}
    """How many of its failures have each of the causes that only stress brings about."""


class Comparison(BaseModel):
    score: Score
    verdict: Literal["better", "worse", "no_clear_difference"]
    """Of B against A, by whether the interval leaves out zero."""
    difference: float | None
    """B's score less A's."""
    interval: tuple[float, float]
    """At 95%, and widened so that it holds however the ungraded episodes would have gone."""
    regressed: bool
    """Whether B did worse on these very tasks, beyond the luck of the trials. `verdict` speaks of tasks in general."""
    p_value: float
    """Of the test behind `regressed`."""
    tasks: int
    left_out: int
    """Tasks that only one run has, or that differ between the two."""
    ungraded: int
    a: Side
    b: Side
    fixed: list[str]
    """Tasks that B passes more often than A."""
    broken: list[str]
    warnings: list[str]
    stress_cost: float | None = None
    """If the runs are of one agent, and only one was under stress: the plain score less the stressed one."""


class GateResult(BaseModel):
    passed: bool
    """False if a condition was missed, and also if some episodes have no verdict."""
    missed: list[str]
    comparisons: list[Comparison] = []


class Results(BaseModel):
    recorded: Agreement | None = None
    """For a results file that has verdicts of its own: how ours compare."""
    suite: SuiteStamp
    agent: str | None
    user: str | None
    solo: bool
    self_check: bool
    """The agent played the tasks' own answers, so this is no score."""
    stress: list[str] = []
    """Each kind of `--stress` with its rate, as in `lost_reply=0.3`."""
    stress_hits: dict[str, int] = {}
    """How many calls each kind hit."""
    sandboxed: bool | None = None
    """Whether the answers were hidden from the agent in every episode. None for an agent that our own loop drives."""
    planned: int
    graded: int
    errors: int
    crash: str | None = None
    """The commonest crash, if every episode crashed. They then count as errors, and the run has no score."""
    pass_hat_k: dict[str, float]
    """Over the graded episodes, like `pass_at_k`, `estimates` and the means."""
    pass_at_k: dict[str, float]
    estimates: dict[str, Estimate]
    """With 95% intervals: `pass^1`, `pass@1`, `pass^2` and so on, and `strict`, which is pass^1 by that verdict."""
    bounds: tuple[float, float] | None
    """With episodes that are errors or missing: the mean reward had they all failed, and had they all passed."""
    mean_reward: float | None
    mean_strict: float | None
    mean_partial_credit: float | None
    floor: Floor | None
    causes: dict[str, int]
    """Of the episodes that fail either verdict, the commonest first."""
    user_failures: int = 0
    """Episodes without the reward that had a fault of the simulated user. The scores still count them as failures."""
    flaky: list[str]
    """Tasks that both passed and failed."""
    endings: dict[Ending, int]
    usage: dict[str, Usage]
    """For the agent, the user and the judge apart, and for `tools` if they called a model."""
    cost_per_task: float | None
    """The agent's, in US dollars, for one trial of a task. None where the price is unknown."""
    cost_per_pass: float | None
    latency: Latency | None = None
    """Of the agent's turns in the graded episodes. None where no turn was timed."""
    warnings: list[str]
    gate: GateResult | None = None
    """With a baseline: how the run did against it."""
    out: str | None = None
    report: str | None = None
    tasks: list[TaskResult]
    episodes: list[EpisodeResult]

    @property
    def disagreements(self) -> list[str]:
        """Where we do not bear out what a results file recorded. It is said before anything else."""
        return self.recorded.warnings if self.recorded else []
