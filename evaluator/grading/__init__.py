"""Grading: a pure function of a task and a saved episode."""

from evaluator.grading.outcome import Outcome
from evaluator.grading.reference import reference_checks
from evaluator.grading.strict import strict_checks
from evaluator.grading.verdict import Check, Verdict, score
from servers.core.episode import FINISHED, Episode
from servers.core.suite import Suite
from servers.core.task import Task

__all__ = ["Check", "Verdict", "grade"]


def grade(suite: Suite, task: Task, episode: Episode) -> Verdict:
    """A failure of grading itself gives a verdict with an `error`, so that it costs one episode and not the run."""
    if episode.ending == "infrastructure_error":
        return Verdict(error=episode.problem or "the episode could not be run")
    try:
        return _verdict(Outcome(suite, task, episode))
    except Exception as error:
        return Verdict(error=f"grading failed: {type(error).__name__}: {error}")


def _verdict(outcome: Outcome) -> Verdict:
    suite, task, episode = outcome.suite, outcome.task, outcome.episode
    comparison = outcome.exact if suite.official else outcome.by_meaning
    differences, credit = comparison.differences, comparison.credit
    if episode.ending not in FINISHED:
        reason = episode.problem or "the conversation was cut short"
        cut_short = Check(component="ENDING", name=episode.ending, passed=False, reason=reason)
        return Verdict(reward=0, strict=0, partial_credit=credit, checks=[cut_short], differences=differences)
    strict = strict_checks(outcome)
    checks = reference_checks(outcome, differences) if suite.official else strict
    unjudged = task.needs_judge and episode.judgements is None
    return Verdict(
        reward=score(checks),
        strict=score(strict),
        partial_credit=credit,
        checks=checks,
        strict_checks=strict if suite.official else [],
        differences=differences,
        unjudged=len(task.criteria.nl_assertions or []) if unjudged else 0,
    )
