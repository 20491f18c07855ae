"""Grading: a pure function of a task and a saved episode. `grade` gives the Verdict.

Where a new check goes:

- A check that can fail an episode goes in `strict.py`. Write a function that takes an `Outcome` and yields `Check`s,
  and add it to `RULES` at the end of that file.
- A warning that changes no score goes in `conduct.py` if it is about the agent, or in `simulator.py` for the user.
- `official.py` takes no new check, since it must give exactly tau2-bench's verdicts.
"""

from typing import Any

from evaluator.grading.causes.diagnosis import Diagnosis, diagnose, diagnose_ending, with_early_ends
from evaluator.grading.causes.disagreement import why_kinder, why_stricter
from evaluator.grading.causes.stress import obedience, with_stress
from evaluator.grading.conduct import conduct
from evaluator.grading.official import official_checks, sets_target
from evaluator.grading.outcome import Outcome
from evaluator.grading.simulator import deciding_fault, simulator_faults
from evaluator.grading.strict import strict_checks
from evaluator.grading.their_verdict import score_as_they_do, with_target
from evaluator.grading.verdict import Check, Verdict, failures
from servers.core.episode import FINISHED, Episode
from servers.core.external import GradingServer
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World

__all__ = ["Check", "Outcome", "Verdict", "earns_reward", "grade"]


def grade(
    suite: Suite, task: Task, episode: Episode, start: World | None = None, theirs: dict[str, Any] | None = None
) -> Verdict:
    """A failure of grading itself gives a verdict with an `error`, so that it costs one episode and not the run.

    `start` is the task's untouched World, if the caller has one: it saves building another. Likewise, `theirs` is
    the verdict of a server that gives its own.
    """
    if episode.ending == "infrastructure_error":
        return Verdict(error=episode.problem or "the episode could not be run")
    outcome = Outcome(suite, task, episode)
    if start:
        outcome.start = start
    try:
        if isinstance(server := suite.external, GradingServer):
            if theirs is None and episode.ending in FINISHED:
                theirs = server.verdict(task, episode, None).fields
            return _verdict(with_target(outcome, server, theirs), theirs)
        return _verdict(outcome.in_targets_terms(), None)
    except Exception as error:
        return Verdict(error=f"grading failed: {type(error).__name__}: {error}")


def earns_reward(outcome: Outcome) -> bool:
    """The reward of a finished episode, without the work of explaining it."""
    outcome = outcome.in_targets_terms()
    checks, comparison = (
        (official_checks, outcome.exact) if outcome.suite.official else (strict_checks, outcome.by_meaning)
    )
    if "DB" in outcome.task.criteria.reward_basis and sets_target(outcome.task) and comparison.differs:
        return False
    return not failures(checks(outcome))


def _verdict(outcome: Outcome, theirs: dict[str, Any] | None) -> Verdict:
    verdict = Verdict(conduct=[*conduct(outcome), *obedience(outcome)])
    if outcome.episode.ending not in FINISHED:
        diagnosis: Diagnosis | None = _score_cut_short(outcome, verdict)
    else:
        diagnosis = score_as_they_do(outcome, verdict, theirs) if theirs else _score(outcome, verdict)
        if outcome.task.needs_judge and outcome.episode.judgements is None:
            verdict.unjudged = len(outcome.task.criteria.nl_assertions or [])
    verdict.simulator_faults = simulator_faults(outcome, diagnosis.first_wrong_call if diagnosis else None)
    if verdict.reward and outcome.episode.unheard and _asks_only_for_facts(outcome, verdict):
        return Verdict(error="not checked: the task asks only for facts, which a server alone does not hear")
    if diagnosis:
        explained = with_stress(outcome, with_early_ends(outcome, diagnosis))
        verdict.cause, verdict.explanation, verdict.first_wrong_call = explained
        _blame_simulator(outcome, verdict, diagnosis)
    if outcome.suite.official or not verdict.reward:
        comparison = outcome.exact if outcome.suite.official else outcome.by_meaning
        verdict.differences, verdict.partial_credit = comparison.differences, comparison.credit
    else:
        verdict.partial_credit = 1.0
    return verdict


def _asks_only_for_facts(outcome: Outcome, verdict: Verdict) -> bool:
    """Whether, with its facts left out, the task wants nothing but that the database stays as it is."""
    criteria = outcome.task.criteria
    counted = {check.component for check in (*verdict.checks, *verdict.strict_checks) if check.counts}
    wants_facts = bool(criteria.communicate_info) and "COMMUNICATE" in criteria.reward_basis
    return wants_facts and counted <= {"DB"} and not outcome.target.store.diff(outcome.start.store)


def _blame_simulator(outcome: Outcome, verdict: Verdict, diagnosis: Diagnosis) -> None:
    """The scores stand."""
    made_wrong_call = diagnosis.first_wrong_call is not None
    if verdict.simulator_faults and (
        fault := deciding_fault(outcome, verdict.simulator_faults, diagnosis.cause, made_wrong_call)
    ):
        verdict.cause, verdict.explanation = "simulator_fault", fault.partition(": ")[2]


def _score_cut_short(outcome: Outcome, verdict: Verdict) -> Diagnosis:
    ending = outcome.episode.ending
    reason = outcome.episode.problem or f"the conversation was cut short, and ended with {ending}"
    verdict.reward = verdict.strict = 0
    verdict.checks = [Check(component="ENDING", name=ending, passed=False, reason=reason)]
    return diagnose_ending(outcome, reason)


def _score(outcome: Outcome, verdict: Verdict) -> Diagnosis | None:
    if outcome.suite.official:
        verdict.checks = official_checks(outcome)
        assertions = [check for check in verdict.checks if check.component == "ENV_ASSERTION"]
        verdict.strict_checks = strict_checks(outcome, assertions)
    else:
        verdict.checks = strict_checks(outcome)
    for check in (*verdict.checks, *verdict.strict_checks):
        if outcome.episode.unheard and check.component == "COMMUNICATE":
            check.counts, check.reason = False, "not checked: a server alone does not hear the conversation"
    faults = failures(verdict.strict_checks or verdict.checks)
    verdict.reward, verdict.strict = int(not verdict.failures), int(not faults)
    if faults:
        verdict.disagreement = why_stricter(faults) if verdict.reward else []
        return diagnose(outcome, faults)
    if not verdict.reward:
        verdict.disagreement = why_kinder(outcome, verdict.failures)
        return Diagnosis("other_form", verdict.disagreement[0])
    return None
