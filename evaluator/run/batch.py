"""All that one command plays: a run for each agent on each suite. Several are saved together, as a batch."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from client.keys import without_keys
from client.participant import Participant
from evaluator.catalog import OURS
from evaluator.formats.several import open_all
from evaluator.options import RunOptions
from evaluator.reports.html import report
from evaluator.results.grouping import agent_label
from evaluator.results.records import EpisodeResult, Results, Score
from evaluator.results.table import BatchResults, by_run
from evaluator.run.baseline import Baseline
from evaluator.run.estimate import CostEstimate
from evaluator.run.fork import ForkSource
from evaluator.run.participants import user_borrows, with_specs
from evaluator.run.plan import RunPlan, limits_for, new_folder
from evaluator.run.run import Finished, execute
from evaluator.storage.batch import BATCH_FILE
from evaluator.storage.folder import REPORT_FILE, RunFolder
from servers.core.errors import InputError, located
from servers.core.io.files import write_atomically
from servers.core.io.printing import plain
from servers.core.suite import Suite
from servers.core.suites.source import SuiteSpec

MOST_RUNS = 200
_ALL = ("airline", "retail", "telecom", "banking")
_LONGEST_NAME = 60


class Contender(NamedTuple):
    options: RunOptions
    agent: Participant | None = None
    """It takes the place of the agent in the options."""


class Benchmark(NamedTuple):
    source: SuiteSpec
    suite: Suite
    split: str | None = None
    """Used unless the options name one."""


class RunStopped(InputError):
    """A run's first episodes all ended in the same error or crash. `results` has what was played."""

    def __init__(self, message: str, results: Results | BatchResults) -> None:
        super().__init__(plain(message))
        self.results = results


def each_source(servers: Sequence[str], spec_of: Callable[[str], SuiteSpec]) -> list[SuiteSpec]:
    """`all` stands for the benchmark's domains. Of ours, only the domain that has the variant is given it."""
    names = dict.fromkeys(name for server in servers for name in (_ALL if server == "all" else [server]))
    sources = [spec_of(name) for name in names]
    if len(sources) == 1:
        return sources
    from servers.telecom.official import VARIANTS

    owner = "telecom" if sources[0].variant in VARIANTS else "banking"
    others = {name for name in names if name.removeprefix("tau2:") in set(OURS) - {owner}}
    if others == names.keys():  # loading then says that they have no such variant
        return sources
    return [s.model_copy(update={"variant": None, "settings": {}}) if s.server in others else s for s in sources]


def each_agent(given: Mapping[str, Any]) -> list[RunOptions]:
    """The options for each `agent` with each `agent_llm`. Either may be one value or a list."""
    agents, models = (_listed(given.get(name)) for name in ("agent", "agent_llm"))
    return [RunOptions.of(**{**given, "agent": agent, "agent_llm": model}) for agent in agents for model in models]


class BatchPlan:
    """Building one checks the input. A single run is saved by itself, unless `--out` is a batch that it belongs in."""

    def __init__(
        self,
        benchmarks: Sequence[Benchmark],
        contenders: Sequence[Contender],
        original: ForkSource | None = None,
        score: Score = "reward",
    ) -> None:
        options, count = contenders[0].options, len(benchmarks) * len(contenders)
        out = Path(options.out).expanduser() if options.out else None
        self.folder = (out or new_folder("batch")) if count > 1 or (out and (out / BATCH_FILE).is_file()) else None
        """None for a single run."""
        if self.folder:
            _check_batch(self.folder, options, count)
        self.plans: dict[str, RunPlan] = {}
        limits = limits_for(options)
        for name, (source, suite, split), (options, agent) in _named_pairs(benchmarks, _with_like_users(contenders)):
            own = {"split": options.split or split, "out": str(self.folder / name) if self.folder else options.out}
            options = options.model_copy(update={key: value for key, value in own.items() if value})
            with located(name) if self.folder else nullcontext():
                self.plans[name] = RunPlan(source, suite, options, agent, original, limits, self.folder)
        self._baseline = Baseline.of(list(self.plans.values()), score)

    @property
    def planned(self) -> int:
        return sum(plan.header.planned for plan in self.plans.values())

    def advice(self) -> list[str]:
        """What to tell the user before the first episode."""
        advice = by_run({name: list(plan.advice()) for name, plan in self.plans.items()})
        if len({plan.options.user for plan in self.plans.values() if not plan.source.solo} - {"reference"}) > 1:
            advice.append("the agents face different users; to compare them, name one with --user-llm or --user")
        return advice + (self._baseline.warnings if self._baseline else [])

    def estimate(self) -> CostEstimate:
        return CostEstimate.total([plan.estimate() for plan in self.plans.values()])

    async def play(self, on_result: Callable[[EpisodeResult], None] = lambda result: None) -> Results | BatchResults:
        """A run that is broken from the start stops alone. `RunStopped` is raised once the others have finished."""
        finished = dict(zip(self.plans, await execute(list(self.plans.values()), on_result), strict=True))
        results = _together(self.folder, finished) if self.folder else next(iter(finished.values())).results
        if self._baseline:
            results.gate = self._baseline.judge([each.results for each in finished.values()])
        if stopped := by_run({name: [each.stopped] if each.stopped else [] for name, each in finished.items()}):
            raise RunStopped("; ".join(stopped), results)
        return results


def _together(folder: Path, finished: Mapping[str, Finished]) -> BatchResults:
    """The report covers the whole folder, with any runs that earlier commands put there."""
    runs = {name: each.run for name, each in finished.items()}
    results = BatchResults.of(runs, {name: each.results for name, each in finished.items()})
    results.out = str(folder)
    try:
        write_atomically(folder / REPORT_FILE, report(open_all([folder])))
        results.report = str(folder / REPORT_FILE)
    except Exception as error:
        results.warnings.append(f"the results are saved, but the batch has no report: {error}")
    return results


def _check_batch(folder: Path, options: RunOptions, count: int) -> None:
    if count > MOST_RUNS:
        raise InputError(f"that would be {count:,} runs, and a batch holds at most {MOST_RUNS}")
    if options.fork_from:
        raise InputError("--from continues one episode with one agent, so it cannot be part of a batch")
    if options.resume and not options.out:
        raise InputError("--resume needs the batch's folder: add --out DIR")
    if folder.is_file() or RunFolder(folder).holds_run:
        raise InputError(f"{folder} is a file or a single run, and a batch is a folder of runs; name another --out")
    if (folder / REPORT_FILE).exists() and not (folder / BATCH_FILE).exists():
        raise InputError(f"{folder} has a {REPORT_FILE} that a batch would overwrite; name another --out")


def _with_like_users(contenders: Sequence[Contender]) -> list[Contender]:
    """A user on an agent's model borrows that agent's arguments. It must then have them for the other agents too."""
    spelled = [with_specs(contender.options) for contender in contenders]
    borrowed = {options.user: options.agent_llm_args for options in spelled if user_borrows(options)}
    return [
        Contender(options.model_copy(update={"user_llm_args": borrowed[full.user]}), agent)
        if borrowed.get(full.user) and not user_borrows(full)
        else Contender(options, agent)
        for (options, agent), full in zip(contenders, spelled, strict=True)
    ]


def _named_pairs(
    benchmarks: Sequence[Benchmark], contenders: Sequence[Contender]
) -> Iterator[tuple[str, Benchmark, Contender]]:
    """A run is named AGENT/DOMAIN. The same command gives the same names, which is how a resume finds its runs."""
    agents: dict[str, Contender] = {}
    for contender in contenders:
        agents[_folder_name(_public_label(contender.options), agents)] = contender
    domains: dict[str, Benchmark] = {}
    for benchmark in benchmarks:
        domains[_folder_name(benchmark.suite.domain.name, domains)] = benchmark
    return ((f"{agent}/{domain}", domains[domain], agents[agent]) for agent in agents for domain in domains)


def _public_label(options: RunOptions) -> str:
    """A command or a URL may hold a key, so a digest stands in for it."""
    options = with_specs(options)
    kind, _, rest = (options.agent or "").partition(":")
    if rest and kind not in ("llm", "python", "function", "replay", "preset"):
        options = options.model_copy(update={"agent": f"{kind}-{_digest(without_keys(rest))}"})
    return agent_label(options.safe_to_save())


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:6]


def _folder_name(label: str, taken: Collection[str]) -> str:
    """Lower case, since some file systems do not tell the cases apart."""
    name = re.sub(r"[^a-z0-9_.]+", "-", label.lower())[:_LONGEST_NAME].strip("-.") or "unnamed"
    while name in (*taken, BATCH_FILE, REPORT_FILE):
        name += f"-{_digest(label)}"
    return name


def _listed(value: Any) -> list[Any]:
    return (list(dict.fromkeys(value)) or [None]) if isinstance(value, list | tuple) else [value]
