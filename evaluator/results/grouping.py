"""Sorting runs by agent and by suite, so that like is set beside like."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from evaluator.options import RunOptions
from evaluator.storage.saved import SavedRun

T = TypeVar("T")
Key = TypeVar("Key")
_Runs = Mapping[str, SavedRun]


@dataclass(frozen=True)
class Groups:
    """Each label leads to the names of its runs, in the order given. An agent and a suite share at most one run."""

    agents: dict[str, list[str]]
    suites: dict[str, list[str]]
    """Runs that can be compared: they have one domain and one database, and share tasks."""

    def run_of(self, agent: str, suite: str) -> str | None:
        return next((name for name in self.agents[agent] if name in self.suites[suite]), None)


def group(runs: _Runs) -> Groups:
    suites = _by_suite(runs)
    suite_of = {name: label for label, names in suites.items() for name in names}
    agents: dict[str, list[str]] = {}
    for label, names in grouped(runs, lambda name: _row_label(runs[name].header.options)).items():
        parts = _without_repeats({name: runs[name] for name in names}, suite_of)
        agents |= {f"{label} ({part})" if len(parts) > 1 else label: members for part, members in parts.items()}
    return Groups(agents, suites)


def agent_label(options: RunOptions) -> str:
    """A model's name if our loop drove it, and otherwise the agent's SPEC with any model that it was given."""
    agent = options.agent or "unknown"
    if agent.startswith("llm:"):
        return agent.removeprefix("llm:")
    return f"{agent} with {options.agent_llm}" if options.agent_llm else agent


def _row_label(options: RunOptions) -> str:
    """Stressed runs have a row of their own, so that no mean mixes them with others."""
    return agent_label(options) + (f" under stress ({' '.join(options.stress)})" if options.stress else "")


def distinct_names(paths: Iterable[Path]) -> dict[Path, str]:
    """The last parts of each path, and as many of them as it takes to tell it from the others."""
    parts = {path: path.resolve().parts for path in paths}
    endings = Counter(each[start:] for each in set(parts.values()) for start in range(len(each)))

    def name(each: tuple[str, ...]) -> str:
        own = (each[-length:] for length in range(1, len(each)) if endings[each[-length:]] == 1)
        return Path(*next(own, each)).as_posix()

    return {path: name(each) for path, each in parts.items()}


def _by_suite(runs: _Runs) -> dict[str, list[str]]:
    """A suite is labelled by its domain, and also by its variant or its own name where a domain has several."""
    groups: list[tuple[set[tuple[object, ...]], list[str]]] = []
    by_variant = _variants_count_as_domains(runs)
    for name, run in runs.items():
        stamp = run.header.suite
        tasks: set[tuple[object, ...]] = {
            (stamp.domain, stamp.data_hash, by_variant and stamp.variant, task.hash) for task in run.tasks.values()
        }
        if alike := next((each for each in groups if each[0] & tasks), None):
            alike[0].update(tasks)
            alike[1].append(name)
        else:
            groups.append((tasks, [name]))
    firsts = [(names[0], runs[names[0]].header.suite) for _, names in groups]
    choices = [
        (s.domain, *(f"{s.domain} ({detail})" for detail in (s.name, s.variant, f"as in {name}") if detail))
        for name, s in firsts
    ]
    uses = Counter(label for labels in choices for label in set(labels))
    labels = [min(labels, key=uses.__getitem__) for labels in choices]
    return {label: names for label, (_, names) in zip(labels, groups, strict=True)}


def _variants_count_as_domains(runs: _Runs) -> bool:
    """They do where one agent's folder has both beside other domains, as with telecom and telecom-workflow."""
    played = {
        (run.path.parent, agent_label(run.header.options), run.header.suite.domain, run.header.suite.variant)
        for run in runs.values()
    }
    return len({each[:3] for each in played}) < len(played) and len({each[2] for each in played}) > 1


def _without_repeats(runs: _Runs, suite_of: Mapping[str, str]) -> Mapping[str, list[str]]:
    """An agent that played a suite twice, as before and after a change, is split by folder, or else by run."""

    def has_repeats(names: Sequence[str]) -> bool:
        return len({suite_of[name] for name in names}) < len(names)

    if not has_repeats(list(runs)):
        return {"": list(runs)}
    folders = distinct_names(run.path.parent for run in runs.values())
    by_folder = grouped(runs, lambda name: folders[runs[name].path.parent])
    if len(by_folder) == len(runs) or any(map(has_repeats, by_folder.values())):
        return {name: [name] for name in runs}
    return by_folder


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    """Keys and items keep the order in which they came."""
    groups: dict[Key, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
