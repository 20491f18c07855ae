"""The five reward components, exactly as tau2-bench v1.0.1 computes them, its leniencies included."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import brief, call_text, differences_text
from evaluator.grading.verdict import Check
from servers.core.errors import Refusal
from servers.core.state.diff import ABSENT, Change
from servers.core.task import Action, Task

OTHER_ARGUMENTS = "the tool was called only with other arguments"
NEVER_CALLED = "the task needs this call, but the tool was never called"


def official_checks(outcome: Outcome) -> list[Check]:
    if outcome.task.evaluation_criteria is None and outcome.task.target_state is None:
        return []
    checks = [
        database_check(outcome, outcome.exact.differences),
        *assertion_checks(outcome),
        *_action_checks(outcome),
        *_communicate_checks(outcome),
        *judged_checks(outcome),
    ]
    for check in checks:
        check.counts = check.component in outcome.task.criteria.reward_basis
    return checks


def sets_target(task: Task) -> bool:
    return any(part is not None for part in (task.criteria.actions, task.criteria.env_assertions, task.target_state))


def database_check(outcome: Outcome, differences: Sequence[Change]) -> Check:
    if not sets_target(outcome.task):
        return Check(component="DB", name="database", passed=True, reason="the task sets no target")
    return Check(component="DB", name="database", passed=not differences, reason=differences_text(differences))


def assertion_checks(outcome: Outcome) -> Iterator[Check]:
    """An assertion about a record that does not exist fails. tau2-bench gives up grading there."""
    world = outcome.final.fork()
    for assertion in outcome.task.criteria.env_assertions or []:
        try:
            found = world.invoke(assertion)
        except Refusal as refusal:
            found = str(refusal)
        name, passed = call_text(assertion.func_name, assertion.arguments), found is assertion.assert_value
        fault = f"{name}: expected {brief(assertion.assert_value)}, found {brief(found)}"
        yield Check.of("ENV_ASSERTION", name, passed, fault)


def _action_checks(outcome: Outcome) -> Iterator[Check]:
    """Who made a call, when, and whether it worked are all ignored."""
    made = [(call.name, call.arguments) for message in outcome.task.history for call in message.tool_calls or []]
    made += [(call.tool, call.args) for call in outcome.episode.calls if call.ran]
    for action in outcome.task.actions:
        tries = [arguments for name, arguments in made if name == action.name]
        passed = any(_matches(action, arguments) for arguments in tries)
        yield action_check(action.name, action.arguments, passed, bool(tries))


def action_check(tool: str, arguments: Mapping[str, Any], passed: bool, tried: bool) -> Check:
    name = call_text(tool, arguments)
    return Check.of("ACTION", name, passed, f"{name}: {OTHER_ARGUMENTS if tried else NEVER_CALLED}")


def _matches(action: Action, arguments: Mapping[str, Any]) -> bool:
    keys = arguments.keys() if action.compare_args is None else action.compare_args
    return all(arguments.get(key, ABSENT) == action.arguments.get(key, ABSENT) for key in keys)


def _communicate_checks(outcome: Outcome) -> Iterator[Check]:
    """A plain substring test, in which only the agent's text loses its commas."""
    for fact in outcome.task.criteria.communicate_info or []:
        yield fact_check(fact, any(fact.lower() in text.lower().replace(",", "") for text in outcome.written))


def fact_check(fact: str, said: bool) -> Check:
    return Check.of("COMMUNICATE", fact, said, f"the agent never said {brief(fact)}, a fact that the user must be told")


def judged_checks(outcome: Outcome) -> Iterator[Check]:
    for judgement in outcome.episode.judgements or []:
        yield Check(component="NL_ASSERTION", name=judgement.assertion, passed=judgement.met, reason=judgement.reason)
