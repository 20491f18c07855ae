"""The strict verdict: the reference's, with its known false passes and false fails mended."""

from collections.abc import Iterator

from evaluator.grading.facts import stated
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief
from evaluator.grading.reference import action_checks, assertion_checks, database_check, judged_checks
from evaluator.grading.verdict import Check


def strict_checks(outcome: Outcome) -> list[Check]:
    checks = [
        database_check(outcome, outcome.by_meaning.differences),
        *assertion_checks(outcome),
        *action_checks(outcome),
        *_fact_checks(outcome),
        *judged_checks(outcome),
    ]
    for check in checks:
        check.counts = check.component in outcome.task.criteria.reward_basis
    return [*checks, *_hand_over_checks(outcome), *_evidence_checks(outcome)]


def _fact_checks(outcome: Outcome) -> Iterator[Check]:
    for fact in outcome.task.criteria.communicate_info or []:
        passed = stated(fact, reversed(outcome.said))
        reason = "" if passed else f"the agent never stated {brief(fact)}"
        yield Check(component="COMMUNICATE", name=fact, passed=passed, reason=reason)


def _hand_over_checks(outcome: Outcome) -> Iterator[Check]:
    conventions = outcome.suite.domain.conventions
    name = conventions.hand_over
    made = any(call.tool == name and call.ok for call in outcome.episode.calls)
    if any(action.name == name for action in outcome.task.actions):
        yield Check(
            component="HAND_OVER", name=name, passed=made, reason="" if made else "the user was not handed over"
        )
    elif made and outcome.task.actions and conventions.needless_hand_over_fails and not outcome.suite.official:
        yield Check(component="HAND_OVER", name=name, passed=False, reason="the policy gives no ground to hand over")


def _evidence_checks(outcome: Outcome) -> Iterator[Check]:
    for key in outcome.task.evidence or []:
        passed = any(key in call.output for call in outcome.episode.calls if call.ok)
        yield Check(
            component="EVIDENCE", name=key, passed=passed, reason="" if passed else f"{key} was never looked up"
        )
