"""Why an episode failed: the first wrong call if there is one, and else the first thing that was left undone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluator.grading.calls import ComparableCall
from evaluator.grading.conduct import unidentified_write
from evaluator.grading.official import OTHER_ARGUMENTS
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief, difference_text
from evaluator.grading.states import equivalent, field_of, overlap
from evaluator.grading.strict import side_effects
from evaluator.grading.verdict import Cause, Check
from servers.core.episode import Call
from servers.core.message import ENDED_EARLY, early_end
from servers.core.state.diff import ABSENT, Change, deeper_than, diff
from servers.core.tools import Kind

CAUSES: dict[str, Cause] = {
    "HAND_OVER": "missing_hand_over",
    "EVIDENCE": "missing_look_up",
    "COMMUNICATE": "fact_not_given",
}
"""The cause of a failure, by the component of the check that failed."""
_LIMITS = ("max_steps", "too_many_errors", "timeout", "context_window_exceeded")


class Diagnosis(NamedTuple):
    cause: Cause
    explanation: str
    first_wrong_call: int | None = None


@dataclass(eq=False)
class _Write:
    position: int
    call: Call
    step: ComparableCall

    def touches(self, paths: Sequence[str]) -> bool:
        written = {field_of(change.path) for change in self.call.changes}
        return any(overlap(field, path) for field in written for path in paths)


def diagnose_ending(outcome: Outcome, reason: str) -> Diagnosis:
    differences = _wrong_fields(outcome)
    position = _from_state(outcome, differences).first_wrong_call if differences else None
    if outcome.episode.ending == "user_error":
        return Diagnosis("simulator_fault", reason, position)
    limited = outcome.episode.ending in _LIMITS or any(words in reason for words in ENDED_EARLY.values())
    return Diagnosis("limit" if limited else "crash", reason, position)


def with_early_ends(outcome: Outcome, diagnosis: Diagnosis) -> Diagnosis:
    """A reply that the agent did not get to finish opens the explanation, and is the cause of anything left undone."""
    reasons = (message.finish_reason for message in outcome.episode.messages if message.role == "assistant")
    if reason := next(filter(None, reasons), None):
        undone = diagnosis.first_wrong_call is None and diagnosis.cause.startswith(("missing_", "fact_"))
        cause: Cause = "reply_ended_early" if undone else diagnosis.cause
        return diagnosis._replace(cause=cause, explanation=f"{early_end('agent', reason)}; {diagnosis.explanation}")
    return diagnosis


def diagnose(outcome: Outcome, failures: Sequence[Check]) -> Diagnosis:
    """`failures` are those of the strict verdict."""
    failed = {check.component: check for check in failures}
    if early := failed.get("IDENTIFICATION"):
        position = unidentified_write(outcome, outcome.conventions.required_identification)
        return Diagnosis("unidentified_write", early.reason, position)
    if "DB" in failed or "SIDE_EFFECTS" in failed:
        return _from_state(outcome, _wrong_fields(outcome))
    if needless := failed.get("NO_HAND_OVER"):
        return Diagnosis("extra_hand_over", needless.reason, _first_of(outcome, needless.name))
    if "ENV_ASSERTION" in failed and outcome.task.actions:
        found = _from_calls(outcome, outcome.fair_target.store.diff(outcome.final.store))
        if found:
            return found
    check = failed.get("HAND_OVER", failures[0])
    if check.component == "ACTION":
        return _from_action(outcome, check)
    judged = check.component == "NL_ASSERTION"
    reason = f"the judge found that this assertion was not met: {brief(check.name)}" if judged else check.reason
    return Diagnosis(CAUSES.get(check.component, "assertion_not_met"), reason)


def _wrong_fields(outcome: Outcome) -> list[Change]:
    return outcome.by_meaning.differences if "DB" in outcome.task.criteria.reward_basis else side_effects(outcome)


def _first_of(outcome: Outcome, name: str) -> int | None:
    calls = enumerate(outcome.episode.calls)
    return next((n for n, call in calls if call.ran and outcome.step(call).name == name), None)


def _from_action(outcome: Outcome, check: Check) -> Diagnosis:
    name = check.name.partition("(")[0]
    if check.reason.endswith(OTHER_ARGUMENTS):
        return Diagnosis("wrong_argument", check.reason, _first_of(outcome, name))
    tool = outcome.suite.domain.tools("agent").get(name) or outcome.suite.domain.tools("user").get(name)
    return Diagnosis(_left_undone(outcome, name, tool.kind if tool else None), check.reason)


def _left_undone(outcome: Outcome, name: str, kind: Kind | None) -> Cause:
    if name == outcome.conventions.hand_over:
        return "missing_hand_over"
    return "missing_look_up" if kind == "read" else "missing_write"


def _from_state(outcome: Outcome, differences: Sequence[Change]) -> Diagnosis:
    """Where no call differs from the reference actions, or the task has only a target state, the fields must tell."""
    if found := _from_calls(outcome, differences):
        return found
    for write in _writes(outcome, outcome.episode.calls):
        for difference in differences:
            if any(overlap(change.path, difference.path) for change in write.call.changes):
                cause: Cause = "extra_write" if difference in outcome.by_meaning.unrequested else "wrong_argument"
                return Diagnosis(cause, f"after {write.step.name}, {difference_text(difference)}", write.position)
    return Diagnosis("missing_write", difference_text(differences[0]))


def _from_calls(outcome: Outcome, differences: Sequence[Change]) -> Diagnosis | None:
    """Of the writes that only one side made, those matter that touch a field which came out wrong."""
    if outcome.task.target_state is not None:
        return None
    paths = outcome.by_meaning.under_both_names([change.path for change in differences])
    made = _writes(outcome, outcome.episode.calls)
    surplus, missing = _unpaired(outcome, made, _writes(outcome, outcome.fair_target.calls))
    if outcome.conventions.generated_values:  # other calls, such as other SQL, may have made the same changes
        missing = [due for due in missing if due.touches(paths)]
    if wrong := next((write for write in surplus if write.touches(paths)), None):
        cause: Cause = "extra_hand_over" if wrong.step.name == outcome.conventions.hand_over else "extra_write"
        was_due = _is_among(outcome, wrong, _writes(outcome, outcome.fair_target.calls))
        fault = "was called more often than the task needs" if was_due else "should not have been called"
        extra = Diagnosis(cause, f"{wrong.step} {fault}", wrong.position)
        asked = [change.path for due in outcome.fair_target.calls for change in due.changes]
        went_too_far = outcome.conventions.generated_values and not was_due and wrong.touches(asked)
        return _wrong_argument(outcome, wrong, missing) or (None if went_too_far else extra)
    if not (undone := next((due for due in missing if due.touches(paths)), None)):
        return None
    fields = [change.path for change in undone.call.changes]
    for write in surplus:  # it got some of the fields right, and left the others as they were
        if write.touches(fields) and (partly_right := _wrong_argument(outcome, write, [undone])):
            return partly_right
    cause = _left_undone(outcome, undone.step.name, undone.step.kind)
    if refused := next((write for write in made if not write.call.ok and write.step.name == undone.step.name), None):
        failed = Diagnosis(cause, f"{undone.step.name} failed: {brief(refused.call.output)}", refused.position)
        return _wrong_argument(outcome, refused, missing) or failed
    by_user = undone.call.by == "user" and not outcome.suite.rules.solo
    party = "user" if by_user else "agent"
    if _is_among(outcome, undone, made):
        return Diagnosis(cause, f"the {party} called {undone.step}, but not when or as often as the task needs")
    return Diagnosis(cause, f"the {party} never called {undone.step}")


def repeats_one_of(outcome: Outcome, call: Call, writes: Sequence[Call]) -> bool:
    """Whether it is the same write as one of these, but for its free text."""
    return _is_among(outcome, _Write(0, call, outcome.step(call)), _writes(outcome, writes))


def _is_among(outcome: Outcome, write: _Write, among: Sequence[_Write]) -> bool:
    return any(other.step.name == write.step.name and not _departures(outcome, other, write) for other in among)


def _unpaired(outcome: Outcome, made: list[_Write], due: list[_Write]) -> tuple[list[_Write], list[_Write]]:
    """The writes that only the episode made, and those that only the reference actions made."""
    surplus, missing = [write for write in made if write.call.changes], []
    for wanted in due:
        alike = (write for write in surplus if write.call.ok and write.step.name == wanted.step.name)
        if match := next((write for write in alike if not _departures(outcome, write, wanted)), None):
            surplus.remove(match)
        elif wanted.call.changes:
            missing.append(wanted)
    return surplus, missing


def _wrong_argument(outcome: Outcome, write: _Write, missing: Sequence[_Write]) -> Diagnosis | None:
    alike = [(_departures(outcome, write, due), due) for due in missing if due.step.name == write.step.name]
    keys, due = min(alike, key=lambda pair: len(pair[0]), default=([], write))
    details = "; ".join(_argument_text(key, due.step[key], _as_read(write, due, key)) for key in keys[:2])
    return Diagnosis("wrong_argument", f"{write.step.name}, {details}", write.position) if keys else None


def _argument_text(key: str, wanted: Any, found: Any) -> str:
    """Of a list of objects, only the first field that differs."""
    if deeper_than(wanted, 1) or wanted is ABSENT or found is ABSENT:
        return difference_text(next(diff(wanted, found, key)))
    return difference_text(Change(path=key, op="replace", before=wanted, after=found))


def _departures(outcome: Outcome, write: _Write, due: _Write) -> list[str]:
    """An argument is free text if it ends the name of such a field in a table that the call writes to."""
    keys = write.step.departures(due.step, any_order=True)
    keys = [key for key in keys if not equivalent(_as_read(write, due, key), due.step[key], any_order=True)]
    tables = {change.path.split("/")[1] for change in due.call.changes}
    free = [field for field in outcome.conventions.free_text if field.split("/")[1] in tables]
    return [key for key in keys if not any(field.endswith(key) for field in free)]


def _as_read(write: _Write, due: _Write, key: str) -> Any:
    """An argument without the fields that the reference action does not give, such as the price of a flight.

    Tools pass over such fields, so they are not what went wrong.
    """
    found, wanted = write.step[key], due.step[key]
    if not all(isinstance(value, list) and all(isinstance(x, dict) for x in value) for value in (found, wanted)):
        return found
    known = {name for entry in wanted for name in entry}
    return [{name: value for name, value in entry.items() if name in known or not known} for entry in found]


def _writes(outcome: Outcome, calls: Sequence[Call]) -> list[_Write]:
    return [_Write(n, call, outcome.step(call)) for n, call in enumerate(calls) if outcome.mutates(call)]
