"""A reward that tells a near miss from a poor try, and never pays for doing nothing."""

from collections import Counter

from evaluator.grading import Verdict

BEST_FAILURE = 0.5
_DATABASE = "DB"


def shaped_reward(verdict: Verdict, idle: Verdict) -> float:
    """1 for passing both verdicts. A failure earns a share of `BEST_FAILURE`.

    `idle` is the verdict on an agent that only apologises, so the checks that it fails are the work to be done. The
    share is the work that was done, out of all the work and all the other checks that the episode broke.
    """
    if verdict.reward and verdict.strict:
        return 1.0
    work = _checks(idle, passed=False)
    done = (_checks(verdict, passed=True) - _checks(idle, passed=True)) & work
    broken = _checks(verdict, passed=False) - work
    credit = float(done.total())
    if any(component == _DATABASE for component, _ in work - done):
        credit += max(0, (verdict.partial_credit or 0) - (idle.partial_credit or 0))
    return BEST_FAILURE * credit / max(work.total() + broken.total(), 1)


def _checks(verdict: Verdict, passed: bool) -> Counter[tuple[str, str]]:
    checks = verdict.strict_checks or verdict.checks
    return Counter((check.component, check.name) for check in checks if check.counts and check.passed == passed)
