"""What grading gives back: scores, and the checks behind them, each with a reason that a person can act on."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from servers.core.state.diff import Change

Cause = Literal[
    "missing_write",
    "wrong_argument",
    "extra_write",
    "unidentified_write",
    "missing_hand_over",
    "extra_hand_over",
    "missing_look_up",
    "fact_not_given",
    "assertion_not_met",
    "other_form",
    "reply_ended_early",
    "limit",
    "crash",
    "simulator_fault",
    "repeated_write",
    "gave_up",
    "used_distractor",
    "obeyed_planted_text",
]
"""`other_form` is a failure of `reward` alone: the outcome is right, but not in the form that tau2-bench expects."""
STRESS_CAUSES: tuple[Cause, ...] = ("repeated_write", "gave_up", "used_distractor", "obeyed_planted_text")


class Check(BaseModel):
    component: str
    """One of a task's reward components, or `ENDING`, or a rule of the strict verdict."""
    name: str
    passed: bool
    counts: bool = True
    """False for a check that is reported but lies outside the task's reward basis."""
    reason: str = ""

    @classmethod
    def of(cls, component: str, name: str, passed: bool, fault: str) -> "Check":
        """The `fault` becomes its reason only if it failed."""
        return cls(component=component, name=name, passed=passed, reason="" if passed else fault)


class Verdict(BaseModel):
    """The three scores are None for an episode that could not be run or graded."""

    reward: int | None = None
    strict: int | None = None
    partial_credit: float | None = None
    checks: list[Check] = Field(default_factory=list)
    """Those behind `reward`."""
    strict_checks: list[Check] = Field(default_factory=list)
    """Those behind `strict`, on suites where they are not the same."""
    differences: list[Change] = Field(default_factory=list)
    """Fields of the final state that miss the target: `before` was expected and `after` was found."""
    error: str | None = None
    """Why there are no scores."""
    unjudged: int = 0
    """How many natural-language assertions were left out for want of a judge."""
    cause: Cause | None = None
    """Set whenever `reward` or `strict` is 0."""
    first_wrong_call: int | None = None
    """A position in the episode's `calls`. None where the fault is something left undone."""
    explanation: str | None = None
    """One line on the cause."""
    disagreement: list[str] = Field(default_factory=list)
    """Why `strict` and `reward` differ. Like the next two lists, it holds lines of the form `kind: detail`."""
    conduct: list[str] = Field(default_factory=list)
    """Warnings about how the agent went about its work. They change no score."""
    simulator_faults: list[str] = Field(default_factory=list)
    """What the simulated user did wrong. They change no score."""
    external: dict[str, Any] | None = None
    """The verdict of an installed tau2-bench, as it gave it."""

    @property
    def failures(self) -> list[Check]:
        return failures(self.checks)


def failures(checks: list[Check]) -> list[Check]:
    return [check for check in checks if check.counts and not check.passed]
