"""The strict verdict: tau2-bench's checks without their known wrong answers, and the further checks in `RULES`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evaluator.grading.calls import ComparableCall
from evaluator.grading.conduct import unidentified_write
from evaluator.grading.consent import left_before_hand_over
from evaluator.grading.evidence import evidence_checks
from evaluator.grading.facts import stated
from evaluator.grading.official import NEVER_CALLED, OTHER_ARGUMENTS, assertion_checks, database_check, judged_checks
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief, differences_text
from evaluator.grading.states import overlap
from evaluator.grading.verdict import Check
from servers.core.state.diff import Change
from servers.core.task import Action


def strict_checks(outcome: Outcome, assertions: Sequence[Check] | None = None) -> list[Check]:
    """Every check behind the strict verdict. Pass the checks of the task's `assertions` if they were already run."""
    criteria = outcome.corrected.criteria
    components = [
        database_check(outcome, outcome.by_meaning.differences),
        *(assertion_checks(outcome) if assertions is None else assertions),
        *_fact_checks(outcome),
        *(judged_checks(outcome) if criteria.nl_assertions else []),
    ]
    for check in components:
        check.counts = check.component in criteria.reward_basis
    return [*components, *(check for rule in RULES for check in rule(outcome))]


def _fact_checks(outcome: Outcome) -> Iterator[Check]:
    facts = outcome.corrected.criteria.communicate_info or []
    for fact in facts:
        fault = f"the agent never plainly stated {brief(fact)}, a fact that the user must be told"
        yield Check.of("COMMUNICATE", fact, stated(fact, reversed(outcome.said), facts), fault)


def _action_checks(outcome: Outcome) -> Iterator[Check]:
    """Each action needs a call of its own, by the right party, that worked and has all of the action's arguments.

    On official suites tau2-bench's checks list every action, so only those that count are repeated here.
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
    calls += [(call.by, call.tool, call.args, call.ok) for call in outcome.episode.calls if call.ran]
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
    """A look-up need not succeed: some reference actions try an id that does not exist."""
    worked = [ok or step.kind == "read" for step, ok in tries if not step.departures(wanted, keys)]
    if sum(worked) >= times:
        return ""
    if any(worked):
        return f"the task needs this call {times} times, but it was made less often"
    return "the call failed" if worked else OTHER_ARGUMENTS if tries else NEVER_CALLED


def _hand_over_checks(outcome: Outcome) -> Iterator[Check]:
    conventions = outcome.conventions
    name, actions = conventions.hand_over, outcome.corrected.criteria.actions
    made = any(call.tool == name and call.ok for call in outcome.episode.calls)
    if any(action.name == name for action in actions or []):
        made = made or any(call.name == name for message in outcome.task.history for call in message.tool_calls or [])
        passed = made or (outcome.suite.official and left_before_hand_over(outcome.episode))
        yield Check.of("HAND_OVER", name, passed, f"the agent never called {name} to hand the user over to a person")
    elif made and actions is not None and conventions.needless_hand_over_fails and not outcome.suite.official_policy:
        reason = "the agent handed the user over to a person, although the policy gives no ground for that"
        yield Check(component="NO_HAND_OVER", name=name, passed=False, reason=reason)


def _identification_checks(outcome: Outcome) -> Iterator[Check]:
    """Only a task whose reference actions identify the user first can ask the same of the agent."""
    suite, required = outcome.suite, outcome.conventions.required_identification
    if suite.official or suite.official_policy or not required:
        return
    position = unidentified_write(outcome, required)
    if position is not None and _identifies_first(outcome, required):
        name = outcome.step(outcome.episode.calls[position]).name
        reason = f"{name} was called before the user was identified with {' or '.join(required)}"
        yield Check(component="IDENTIFICATION", name=name, passed=False, reason=reason)


def _identifies_first(outcome: Outcome, required: Sequence[str]) -> bool:
    world = outcome.start.fork()
    for action in outcome.task.actions:
        world.call(action.party, action.name, action.arguments)
    solved = outcome.with_episode(outcome.episode.model_copy(update={"calls": world.calls}))
    identifies = any(call.ok and call.tool in required for call in world.calls)
    return identifies and unidentified_write(solved, required) is None


def _side_effect_checks(outcome: Outcome) -> Iterator[Check]:
    """Even where a task does not grade the database, the agent may change only what the task asks for."""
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


RULES = (_action_checks, _hand_over_checks, _identification_checks, _side_effect_checks, evidence_checks)
"""Add a new check here. Its failures have the cause `assertion_not_met`, unless `diagnosis.CAUSES` names another."""
