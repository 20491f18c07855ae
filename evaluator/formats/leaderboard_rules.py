"""What tau2-bench's leaderboard asks of an entry, and what makes an entry custom."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evaluator.formats.tau2_export import model_arguments
from evaluator.options import RunOptions, is_model
from evaluator.results.grouping import grouped
from evaluator.results.records import Results
from evaluator.results.scoreboard import results_of
from evaluator.storage.saved import SavedRun
from servers.core.errors import InputError
from servers.core.suite import Rules
from servers.core.suites.official.releases import RELEASES

_DOMAINS = {"airline": "airline", "retail": "retail", "telecom": "telecom", "banking": "banking_knowledge"}
_ORDINARY_OPTIONS = {
    *(f"{party}{ending}" for party in ("agent", "user") for ending in ("", "_llm", "_llm_args")),
    *("judge", "judge_llm_args", "split", "task_ids", "num_tasks", "num_trials", "seed", "policy_text"),
}
"""With these, and those that cannot change a result, a run may still be standard. Any other option is disclosed."""


@dataclass
class Entry:
    """One domain's run."""

    run: SavedRun
    results: Results

    @property
    def domain(self) -> str:
        """By the leaderboard's name."""
        return _DOMAINS[self.results.suite.domain]


def checked_entries(runs: Sequence[SavedRun]) -> list[list[Entry]]:
    """The runs of each agent. If any of them breaks a rule, one error names all that is missing."""
    by_agent = grouped(runs, lambda run: (run.header.options.agent, run.header.options.agent_llm))
    agents = [[Entry(run, results_of(run)) for run in own] for own in by_agent.values()]
    problems = [f"{e.run.path} {problem}" for entries in agents for e in entries for problem in _faults(e)]
    problems += [problem for entries in agents for problem in _mismatches(entries)]
    if problems:
        raise InputError(f"this is not ready for the leaderboard: {'; '.join(problems)}")
    return agents


def departures(entries: Sequence[Entry]) -> list[str]:
    """Each way in which the runs differ from a model in tau2-bench's own loop, with its own prompts and tools."""
    return list(dict.fromkeys(reason for entry in entries for reason in _departures(entry)))


def modified_prompts(entry: Entry) -> bool:
    """An agent with its own loop has its own prompt. Tool results count too, since a model reads them."""
    return not is_model(entry.results.agent) or entry.results.suite.wording != "official"


def _faults(entry: Entry) -> Iterator[str]:
    run, results, stamp = entry.run, entry.results, entry.results.suite
    version = RELEASES["tau3"].version
    if not run.is_ours:
        yield "was not played by tau-mcp, so its prompts and settings are not known"
        return
    if results.self_check:
        yield "is a self-check, not a score (name your agent with --agent or --agent-llm)"
    if results.stress:
        yield "was played under --stress, and the leaderboard's scores are without it"
    if results.solo or not is_model(results.user):
        yield "needs a model as its user (--user-llm MODEL, and no --solo)"
    if ungraded := results.planned - results.graded:
        yield f"has {ungraded:,} of {results.planned:,} episodes without a verdict (play them with --resume)"
    if run.header.options.fork_from:
        yield "is a fork of another run"
    if stamp.domain not in _DOMAINS or stamp.variant == "workflow":
        yield f"is not of one of the leaderboard's domains ({', '.join(_DOMAINS)}, and not telecom's workflow variant)"
    elif (stamp.name, stamp.version, stamp.official) != ("tau3", version, True):
        yield f"used the suite {stamp.name} {stamp.version}, and needs tau3 {version} unchanged (--suite tau3)"
    else:
        yield from _faults_of_tasks(run)


def _faults_of_tasks(run: SavedRun) -> Iterator[str]:
    base = {task.id: task.hash for task in run.suite().select("base")}
    if missing := [name for name in base if name not in run.tasks]:
        yield f"lacks {len(missing):,} of the {len(base):,} tasks of the base split, such as {missing[0]!r}"
    if others := [task.id for task in run.tasks.values() if base.get(task.id) != task.hash]:
        yield f"has tasks that are not those of the base split, such as {others[0]!r}"
    if unjudged := sum(bool(graded.verdict.unjudged) for graded in run.graded()):
        yield f"has episodes that no judge has checked, {unjudged:,} in all (`evaluator grade RUN --judge MODEL`)"


def _mismatches(entries: Sequence[Entry]) -> Iterator[str]:
    agent = entries[0].results.agent
    for domain, count in Counter(entry.results.suite.domain for entry in entries).items():
        if count > 1:
            yield f"{agent} has {count} runs of {domain}, and may have one"
    first, *others = (_settings(entry) for entry in entries)
    for entry, settings in zip(entries[1:], others, strict=True):
        for name in (name for name in first if settings[name] != first[name]):
            yield f"{entries[0].run.path} and {entry.run.path} differ in {name}: {first[name]} and {settings[name]}"


def _settings(entry: Entry) -> dict[str, object]:
    arguments = {f"the {party}'s arguments": model_arguments(entry.run.header, party) for party in ("agent", "user")}
    return {"the user": entry.results.user, **arguments}


def _departures(entry: Entry) -> Iterator[str]:
    header, results = entry.run.header, entry.results
    if not is_model(results.agent):
        yield f"the agent ({str(results.agent).partition(':')[0]}) is not a model in the standard loop"
    if header.suite.wording != "official":
        yield f"the wording of {entry.domain} is not all official ({header.suite.wording_label})"
    if header.source.settings:
        yield f"the tools of {entry.domain} have the settings {header.source.settings}"
    if count := results.endings.get("agent_stop"):
        yield f"the agent ended {count:,} conversations of {entry.domain} itself, and they were graded"
    standard = {"max_steps": Rules.max_steps, "max_errors": Rules.max_errors}
    left_out = _ORDINARY_OPTIONS | RunOptions.marked("resume_may_change")
    for name, value in header.options.model_dump(exclude=left_out, exclude_defaults=True).items():
        if value != standard.get(name):
            yield f"the option {name} was set" + (f" to {value}" if isinstance(value, int | float) else "")
