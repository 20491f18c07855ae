"""Reading the verdict of an installed tau2-bench as checks. A fork may have components that we have never heard of."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from evaluator.grading.causes.diagnosis import Diagnosis, diagnose
from evaluator.grading.official import action_check, fact_check, judged_checks
from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import call_text, differences_text
from evaluator.grading.verdict import Check, Verdict, failures
from servers.core.episode import Judgement
from servers.core.external import ExternalServer, GradingServer, Solved

_ROUNDING = 1e-6


def with_target(outcome: Outcome, server: GradingServer, theirs: Mapping[str, Any] | None) -> Outcome:
    """The reference actions are played only if the verdict does not say that the episode ended at their target."""
    suite, task, episode = outcome.suite, outcome.task, outcome.episode
    if theirs and database_matches(theirs) and task.criteria.actions is not None and task.id in server.starts:
        solved = Solved(start=server.starts[task.id], calls=episode.calls, target=episode.changes)
    else:
        solved = server.solution(suite, task)
    return Outcome(replace(suite, external=ExternalServer({task.id: solved})), task, episode)


def is_pass(score: Any) -> bool:
    return isinstance(score, int | float) and score >= 1 - _ROUNDING


def database_matches(theirs: Mapping[str, Any]) -> bool:
    return bool((theirs.get("db_check") or {}).get("db_match"))


def judgements_in(theirs: Mapping[str, Any]) -> list[Judgement]:
    answers = theirs.get("nl_assertions") or []
    return [Judgement(assertion=a["nl_assertion"], met=a["met"], reason=a.get("justification") or "") for a in answers]


def score_as_they_do(outcome: Outcome, verdict: Verdict, theirs: Mapping[str, Any]) -> Diagnosis | None:
    """Their reward decides, with the judge's saved answers. `strict` is the same, as we know no errata of theirs."""
    passed, scores = is_pass(theirs["reward"]), theirs.get("reward_breakdown") or {}
    basis = theirs.get("reward_basis") or outcome.task.criteria.reward_basis
    verdict.external, verdict.checks = dict(theirs), [*_checks(outcome, theirs), *judged_checks(outcome)]
    for check in verdict.checks:
        stands = check.passed or not passed or check.component == "NL_ASSERTION"
        check.counts = check.component in basis and stands
    explained = {check.component for check in verdict.failures}
    unexplained = {name: score for name, score in scores.items() if not (is_pass(score) or name in explained)}
    for name, score in () if passed else (unexplained or ({} if explained else {"REWARD": theirs["reward"]})).items():
        reason = f"tau2-bench gave {name} a score of {score}"
        verdict.checks.append(Check(component=name, name=name, passed=False, reason=reason))
    verdict.reward = verdict.strict = int(not verdict.failures)
    if verdict.reward:
        return None
    faults = failures(verdict.checks)
    if (database := next((c for c in faults if c.component == "DB"), None)) and not outcome.by_meaning.differences:
        return Diagnosis("other_form", database.reason)
    return diagnose(outcome, faults)


def _checks(outcome: Outcome, theirs: Mapping[str, Any]) -> Iterator[Check]:
    if theirs.get("db_check"):
        reason = differences_text(outcome.exact.differences) or "tau2-bench's hash of the database differs"
        yield Check.of("DB", "database", database_matches(theirs), reason)
    for entry in theirs.get("env_assertions") or []:
        name = call_text(entry["env_assertion"]["func_name"], entry["env_assertion"].get("arguments") or {})
        yield Check.of("ENV_ASSERTION", name, entry["met"], f"{name} is not met")
    for entry in theirs.get("action_checks") or []:
        tool = entry["action"]["name"]
        tried = any(call.ran and call.tool == tool for call in outcome.episode.calls)
        yield action_check(tool, entry["action"].get("arguments") or {}, entry["action_match"], tried)
    for entry in theirs.get("communicate_checks") or []:
        yield fact_check(entry["info"], entry["met"])
