"""Where the right answer is to change nothing, an agent must still show that it looked into the case."""

from collections.abc import Iterable, Iterator

from evaluator.grading.facts import stated
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief
from evaluator.grading.simulator import withheld_id
from evaluator.grading.verdict import Check
from servers.core.episode import Call


def evidence_checks(outcome: Outcome) -> Iterator[Check]:
    if outcome.task.evidence:
        seen = [message.content or "" for message in outcome.task.history if message.role == "tool"]
        seen += [call.output for call in outcome.episode.calls if call.ok]
        for key in outcome.task.evidence:
            passed = any(key in output for output in seen)
            yield _check(key, passed, "" if passed else _never_seen(outcome, key))
    elif outcome.suite.official and outcome.conventions.look_ups and not outcome.target.changes():
        passed = _looked_into_case(outcome) or _argued_from_policy(outcome) or withheld_id(outcome)
        yield _check("a look-up", passed, "" if passed else _what_was_missed(outcome))


def _check(name: str, passed: bool, reason: str) -> Check:
    return Check(component="EVIDENCE", name=name, passed=passed, reason=reason)


def _never_seen(outcome: Outcome, key: str) -> str:
    table = next((name for name in outcome.suite.domain.tables if key in outcome.start[name]), None)
    what = f"the record {brief(key)} in the table {table}" if table else f"a record that holds the id {brief(key)}"
    return f"the agent never looked up {what}, which it must read before it decides"


def _looked_into_case(outcome: Outcome) -> bool:
    """Before the hand-over, if any, something was looked up that the task names, or that such a look-up led to."""
    task, conventions = outcome.task, outcome.conventions
    known = f"{task.scenario_text} {[action.arguments for action in task.actions]}".casefold()
    for call in _before_hand_over(outcome):
        if call.ok and _is_about(call, known):
            if call.tool in conventions.look_ups:
                return True
            known += call.output.casefold()
    return False


def _what_was_missed(outcome: Outcome) -> str:
    calls, look_ups = outcome.episode.calls, outcome.conventions.look_ups
    tried = [call for call in calls if call.tool in look_ups]
    if any(call.ok for call in tried):
        in_time = any(call.ok and call.tool in look_ups for call in _before_hand_over(outcome))
        fault = "was not about the user's case" if in_time else "came only after the hand-over"
        return f"the look-up with {_names(call for call in tried if call.ok)} {fault}"
    if tried:
        return f"every look-up with {_names(tried)} failed"
    missing = f"the user's own records were never looked up with {' or '.join(look_ups)}"
    others = [call for call in calls if call.ok and outcome.step(call).kind == "read"]
    return f"{_names(others)} was called, but {missing}" if others else missing


def _names(calls: Iterable[Call]) -> str:
    return ", ".join(dict.fromkeys(call.tool for call in calls))


def _before_hand_over(outcome: Outcome) -> list[Call]:
    calls = outcome.episode.calls
    hand_overs = (n for n, call in enumerate(calls) if call.tool == outcome.conventions.hand_over)
    return calls[: max(hand_overs, default=len(calls))]


def _argued_from_policy(outcome: Outcome) -> bool:
    subject = outcome.erratum and outcome.erratum.settled_by_policy
    return bool(subject and stated(subject, outcome.said))


def _is_about(call: Call, known: str) -> bool:
    return all(str(value).casefold().lstrip("#") in known for value in call.args.values())
