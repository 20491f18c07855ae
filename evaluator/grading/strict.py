"""The strict verdict: the reference's, with its known false passes and false fails mended."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evaluator.grading.calls import ComparableCall
from evaluator.grading.consent import left_before_hand_over
from evaluator.grading.evidence import evidence_checks
from evaluator.grading.facts import stated
from evaluator.grading.official import OTHER_ARGUMENTS, assertion_checks, database_check, judged_checks
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief, differences_text
from evaluator.grading.states import overlap
from evaluator.grading.verdict import Check
from servers.core.state.diff import Change
from servers.core.task import Action


def strict_checks(outcome: Outcome, assertions: Sequence[Check] | None = None) -> list[Check]:
    """`assertions` saves running the task's assertions a second time."""
    criteria = outcome.corrected.criteria
    components = [
        database_check(outcome, outcome.by_meaning.differences),
        *(assertion_checks(outcome) if assertions is None else assertions),
        *_fact_checks(outcome),
        *(judged_checks(outcome) if criteria.nl_assertions else []),
    ]
    for check in components:
        check.counts = check.component in criteria.reward_basis
    return [
        *components,
        *_action_checks(outcome),
        *_hand_over_checks(outcome),
        *_side_effect_checks(outcome),
        *evidence_checks(outcome),
    ]


def _fact_checks(outcome: Outcome) -> Iterator[Check]:
    facts = outcome.corrected.criteria.communicate_info or []
    for fact in facts:
        passed = stated(fact, reversed(outcome.said), facts)
        reason = "" if passed else f"the agent never plainly stated {brief(fact)}"
        yield Check(component="COMMUNICATE", name=fact, passed=passed, reason=reason)


def _action_checks(outcome: Outcome) -> Iterator[Check]:
    """Each action needs a call of its own, by the right party, that worked and has all of the action's arguments.

    On official suites the reference's checks list every action, so only those that count are repeated here.
    """
    graded = "ACTION" in outcome.task.criteria.reward_basis
    unrecorded = outcome.conventions.unrecorded if outcome.suite.official else ()
    if outcome.suite.official and not (graded or unrecorded):
        return
    made, asked = _steps_made(outcome), Counter[str]()
    for action in outcome.corrected.actions:
        wanted = ComparableCall.of(outcome.suite.domain, action.party, action.name, action.arguments)
        counts = graded or wanted.name in unrecorded
        if counts or not outcome.suite.official:
            asked[name := str(wanted)] += 1
            tries = made.get((wanted.name, "agent" if outcome.suite.rules.solo else action.party), [])
            fault = _action_fault(wanted, _compared(outcome, action, wanted), tries, asked[name])
            yield Check(
                component="ACTION", name=name, passed=not fault, counts=counts, reason=fault and f"{name}: {fault}"
            )


def _steps_made(outcome: Outcome) -> dict[tuple[str, str], list[tuple[ComparableCall, bool]]]:
    """By tool and party, each with whether it worked."""
    calls = [(m.party, call.name, call.arguments, True) for m in outcome.task.history for call in m.tool_calls or []]
    calls += [(call.by, call.tool, call.args, call.ok) for call in outcome.episode.calls]
    made: dict[tuple[str, str], list[tuple[ComparableCall, bool]]] = {}
    for party, name, arguments, ok in calls:
        step = ComparableCall.of(outcome.suite.domain, party, name, arguments)
        made.setdefault((step.name, party), []).append((step, ok))
    return made


def _compared(outcome: Outcome, action: Action, wanted: ComparableCall) -> list[str]:
    keys = action.compare_args
    if keys is None or (wanted.name != action.name and "arguments" in keys):
        keys = list(wanted.arguments)
    return [key for key in keys if (wanted.name, key) != (outcome.conventions.hand_over, "summary")]


def _action_fault(wanted: ComparableCall, keys: list[str], tries: list[tuple[ComparableCall, bool]], times: int) -> str:
    """A look-up need not succeed: some reference solutions try an id that does not exist."""
    worked = [ok or step.kind == "read" for step, ok in tries if not step.departures(wanted, keys)]
    if sum(worked) >= times:
        return ""
    if any(worked):
        return f"called fewer than {times} times"
    return "the call failed" if worked else OTHER_ARGUMENTS if tries else "never called"


def _hand_over_checks(outcome: Outcome) -> Iterator[Check]:
    conventions = outcome.conventions
    name, actions = conventions.hand_over, outcome.corrected.criteria.actions
    made = any(call.tool == name and call.ok for call in outcome.episode.calls)
    if any(action.name == name for action in actions or []):
        made = made or any(call.name == name for message in outcome.task.history for call in message.tool_calls or [])
        passed = made or (outcome.suite.official and left_before_hand_over(outcome.episode))
        yield Check(component="HAND_OVER", name=name, passed=passed, reason="" if passed else "no hand-over was made")
    elif made and actions is not None and conventions.needless_hand_over_fails and not outcome.suite.official_policy:
        yield Check(component="NO_HAND_OVER", name=name, passed=False, reason="the policy gives no ground to hand over")


def _side_effect_checks(outcome: Outcome) -> Iterator[Check]:
    """A task that leaves the database ungraded has no leave from the official policy to change other things."""
    official = outcome.suite.official or outcome.suite.official_policy
    if official and "DB" not in outcome.task.criteria.reward_basis and outcome.task.actions:
        found = side_effects(outcome)
        yield Check(component="SIDE_EFFECTS", name="database", passed=not found, reason=differences_text(found))


def side_effects(outcome: Outcome) -> list[Change]:
    """A record of who the user is does not count: policies ask for one, even where reference actions make none."""
    if not (found := outcome.by_meaning.unrequested):
        return []
    conventions, calls = outcome.conventions, outcome.episode.calls
    allowed = [change.path for call in calls if call.tool in conventions.identifying_tools for change in call.changes]
    allowed += conventions.may_also_change(outcome.start) if conventions.may_also_change else []
    return [change for change in found if not any(overlap(change.path, path) for path in allowed)]
