"""The strict verdict: the reference's, with its known false passes and false fails mended."""

from evaluator.grading.outcome import Outcome
from evaluator.grading.reference import reference_checks
from evaluator.grading.verdict import Check


def strict_checks(outcome: Outcome) -> list[Check]:
    checks = reference_checks(outcome, outcome.target.store.diff(outcome.final.store))
    done = [call for call in outcome.episode.calls if call.ok]
    hand_over = outcome.suite.domain.conventions.hand_over
    if any(action.name == hand_over for action in outcome.task.actions):
        passed = any(call.tool == hand_over for call in done)
        checks.append(
            Check(component="HAND_OVER", name=hand_over, passed=passed, reason="" if passed else "never made")
        )
    for key in outcome.task.evidence or []:
        passed = any(key in call.output for call in done)
        checks.append(Check(component="EVIDENCE", name=key, passed=passed, reason="" if passed else "never looked up"))
    return checks
