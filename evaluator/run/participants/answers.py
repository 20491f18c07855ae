"""Where a run's answers can be read, and putting an agent's processes in a sandbox that hides those places."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import cache_from_source
from pathlib import Path

import servers
from client.agents.function import FunctionAgent
from client.agents.processes.program import ProgramAgent
from client.agents.processes.sandbox import Hidden, Sandbox
from client.participant import Participant
from evaluator.catalog import OURS
from evaluator.formats.tau2 import RESULTS_FILE
from evaluator.options import RunOptions
from evaluator.storage.batch import BATCH_FILE, runs_in
from evaluator.storage.folder import EPISODES_FILE, HEADER_FILE, REPORT_FILE, RUN_FILES, RUNS_FOLDER
from servers.core.serving.call_log import CALLS_FILE, STATE_FILE
from servers.core.suite import OWN_SUITES, Suite
from servers.core.suites.loading import task_file
from servers.core.suites.official.checkout import DOMAINS_IN_DATA
from servers.core.suites.official.fetch import cache_folder
from servers.core.suites.official.releases import RELEASES
from servers.core.suites.source import SuiteSpec

_OF_RESULTS = (*RUN_FILES, REPORT_FILE, STATE_FILE, CALLS_FILE, RESULTS_FILE, "simulations")
_OF_A_DOMAIN = ("tasks", "tasks*.json", "tasks*.py", "split_tasks.json", "*db.json", "*db.toml", "data", "__pycache__")
_OF_A_CHECKOUT = (".git", "data/tau2/results", "data/simulations", "historical_trajectories", "few_shot_data")
_OF_THE_REPLY_CACHE = ("[0-9a-f]" * 32,)
_DEPTH_OF_RUNS = 3


@dataclass(frozen=True)
class Answers:
    """The places that hold a run's answers. It is sent to Ray workers, which look for them on their own machine."""

    named: Sequence[Hidden]
    saved: Sequence[Path]
    """The runs, batches and recordings that the options name."""
    runs: Path
    """The default folder of runs."""
    out: Path
    builtin: str | None
    """The domain of ours whose generated data the run uses."""

    @classmethod
    def of(cls, source: SuiteSpec, suite: Suite, options: RunOptions, out: Path, forked: Path | None) -> "Answers":
        kind, _, recording = (options.user or "").partition(":")
        saved = [out, *([forked] if forked else []), *([Path(recording)] if kind == "replay" else [])]
        if options.baseline:
            baseline = Path(options.baseline).expanduser()
            saved += [baseline, *runs_in(baseline)]
        saved = [_whole_run(path.expanduser().absolute()) for path in saved]
        named = []
        if file := task_file(source.suite, suite.domain):
            named.append(Hidden(file))
        if suite.external:
            named += (Hidden(path.absolute()) for path in suite.external.private_paths)
        if options.cache:
            named.append(Hidden(Path(options.cache).expanduser().absolute(), _OF_THE_REPLY_CACHE))
        if source.data:
            named += _official_data(Path(source.data))
        if tau2_data := os.environ.get("TAU2_DATA_DIR"):
            named += _data_folder(Path(tau2_data).absolute())
        is_builtin = suite.domain.name in OURS and not source.data and source.suite not in RELEASES
        builtin = suite.domain.name if is_builtin else None
        return cls(named, saved, Path(RUNS_FOLDER).absolute(), out.absolute(), builtin)

    def __call__(self) -> Iterator[Hidden]:
        yield from self.named
        yield from map(_results, self.saved)
        yield from _runs_under(self.runs, _DEPTH_OF_RUNS)
        yield from (_results(entry) for entry in _entries(self.out.parent) if _is_run(entry) or _runs_of_batch(entry))
        yield Hidden(cache_folder(), [f"{suite}-*" for suite in RELEASES])
        if self.builtin:
            for package in (Path(servers.__file__).with_name(self.builtin) / name for name in OWN_SUITES):
                yield from map(Hidden, (package, Path(f"{package}.py"), Path(cache_from_source(f"{package}.py"))))


def confine(agent: Participant, answers: Answers, options: RunOptions) -> str | None:
    """Give the agent a sandbox. Returns a warning if it could read files and there is no sandbox for it."""
    if not agent.has_own_client:
        return None
    if isinstance(agent, FunctionAgent):
        return "the agent is a function in this process, so it has no sandbox and could read the answers"
    if not isinstance(agent, ProgramAgent):
        return "the agent is started elsewhere, so it has no sandbox, and on this machine it could read the answers"
    sandbox = Sandbox(answers)
    why = "--no-sandbox" if options.no_sandbox else sandbox.obstacle(agent.program.needed_paths())
    if why:
        return f"the agent has no sandbox ({why}), so it could read the answers"
    agent.sandbox = sandbox
    return None


def _whole_run(path: Path) -> Path:
    return path.parent if path.name in _OF_RESULTS and _is_run(path.parent) else path


def _is_run(folder: Path) -> bool:
    """Of `evaluator run`, or of `evaluator serve`."""
    marks = (HEADER_FILE, EPISODES_FILE), (STATE_FILE, CALLS_FILE)
    return any(all(os.path.isfile(folder / name) for name in names) for names in marks)  # noqa: PTH113 (never raises)


def _runs_of_batch(folder: Path) -> list[Path]:
    """Any other folder has none."""
    if not os.path.isfile(folder / BATCH_FILE):  # noqa: PTH113 (never raises)
        return []
    return [run for agent in _entries(folder) for run in _entries(agent) if _is_run(run)]


def _results(path: Path) -> Hidden:
    """Where the agent needs something in the folder, only our files and a batch's runs are hidden."""
    return Hidden(path, [*_OF_RESULTS, *map(_results, _runs_of_batch(path))])


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []


def _runs_under(folder: Path, depth: int) -> list[Hidden]:
    """A folder that holds nothing but runs is hidden as one, which is quicker and covers runs that start later."""
    found, entries = [], _entries(folder)
    for entry in entries:
        if _is_run(entry) or _runs_of_batch(entry):
            found.append(_results(entry))
        elif depth > 1:
            found += _runs_under(entry, depth - 1)
    only_runs = found and {hidden.path for hidden in found} == set(entries) and not any(map(Path.is_symlink, entries))
    return [Hidden(folder, found)] if only_runs else found


def _official_data(data: Path) -> Iterator[Hidden]:
    """`--data` is a checkout, or a data folder or a domain's folder that may lie in one."""
    for release in RELEASES.values():
        if any((data / marker).is_file() for marker in release.markers):
            yield Hidden(data, _OF_A_DOMAIN)
        for root in data.parents:
            if root / release.domains_folder == data.parent:
                yield from _checkout(root)
    yield from _checkout(data)
    yield from _data_folder(data)


def _data_folder(data: Path) -> Iterator[Hidden]:
    """tau2-bench's `data`, in its checkout or copied out under any name."""
    if (domains := data / DOMAINS_IN_DATA).is_dir():
        yield from (Hidden(folder, _OF_A_DOMAIN) for folder in domains.glob("*/"))
        yield from (Hidden(data / name.removeprefix("data/")) for name in _OF_A_CHECKOUT)
        yield from _checkout(data.parent)


def _checkout(root: Path) -> Iterator[Hidden]:
    """Its code stays in view, since agents are often developed in one."""
    for release in RELEASES.values():
        if (domains := root / release.domains_folder).is_dir():
            yield from (Hidden(folder, _OF_A_DOMAIN) for folder in domains.glob("*/"))
            yield from (Hidden(root / name) for name in _OF_A_CHECKOUT)
