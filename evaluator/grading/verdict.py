"""What grading gives back: scores, and the checks behind them, each with a reason that a person can act on."""

from pydantic import BaseModel, Field

from servers.core.diff import Change


class Check(BaseModel):
    component: str
    """One of a task's reward components, or `ENDING`, or a rule of the strict verdict."""
    name: str
    passed: bool
    counts: bool = True
    """False for a check that is reported but lies outside the task's reward basis."""
    reason: str = ""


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

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.counts and not check.passed]


def score(checks: list[Check]) -> int:
    return int(all(check.passed for check in checks if check.counts))
