"""Run folders, and the logs of Worlds that were served alone."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from evaluator.catalog import is_server_file, open_suite
from evaluator.formats.reopening import data_at_hand, reopen_suite
from evaluator.grading import Verdict
from evaluator.options import RunOptions
from evaluator.results.crashes import common_crash
from evaluator.storage.folder import RunFolder
from evaluator.storage.saved import Header, SavedRun
from evaluator.storage.sealing import fingerprint, unsealed_suite
from servers.core.episode import Episode
from servers.core.errors import InputError
from servers.core.serving.call_log import read_call_log
from servers.core.suite import OWN_SUITES, Suite
from servers.core.suites.saved import SUITE_FILE, SavedSuite
from servers.core.suites.taskfile.reading import file_suite
from servers.core.task import Task


def open_run(folder: RunFolder, data: str | None, python: str | None = None) -> SavedRun:
    header, withheld = folder.header(), folder.withheld()
    header.source.server_python = python  # never the saved one, since a folder may come from anyone
    if header.open_ended:
        header.planned = sum(1 for _ in folder.lines()) or 1
    folder.known_tasks = tasks = _withheld_tasks(folder, header, withheld, data) if withheld else folder.tasks()
    suite = cache(lambda: _suite(folder.path, header, tasks, data))
    run = SavedRun(folder.path, header, tasks, suite, folder.episodes)
    if common_crash(episode for episode, _ in folder.episodes()):  # then no episode has a score
        run.episodes = lambda: ((each, Verdict(error=each.problem or each.ending)) for each, _ in folder.episodes())
    return run


def open_call_log(path: Path, data: str | None, python: str | None = None) -> SavedRun:
    served, calls = read_call_log(path)
    served.source.server_python = python
    task = served.task
    if task is None:
        raise InputError(f"{path} was served without --task, so there is no target to grade it against")
    unheard = "a server alone does not hear the conversation, so the facts that the agent must state are not checked"
    header = Header(
        source=served.source,
        suite=served.suite,
        options=RunOptions(agent="external", user="external"),
        planned=1,
        warnings=[unheard] if task.criteria.communicate_info else [],
    )
    episode = Episode(
        id=task.id, task_id=task.id, ending="agent_stop", unheard=True, calls=calls, changes=served.changes
    )
    suite = cache(lambda: _suite(path, header, {task.id: task}, data))
    return SavedRun(path, header, {task.id: task}, suite, lambda: iter([(episode, None)]))


def _withheld_tasks(
    folder: RunFolder, header: Header, fingerprints: Mapping[str, str], data: str | None
) -> dict[str, Task]:
    """The tasks of a run without a sandbox that is still going or was killed, taken from its suite."""
    source = header.source.model_copy(update={"data": data_at_hand(header.source, data)})
    try:
        if is_server_file(source.server):
            suite = _without_server(folder.path)
        else:
            suite = open_suite(header.source if header.suite.name in OWN_SUITES else source, grading_only=True)
        tasks = {name: suite.task(name) for name in fingerprints}
        if changed := [name for name, task in tasks.items() if fingerprint(task) != fingerprints[name]]:
            raise InputError(f"task {changed[0]!r} has changed since the run began")
    except InputError as error:
        raise InputError(
            f"{folder.path} does not hold its tasks until the run has ended, so its suite is needed: {error}"
        ) from None
    return tasks


def _without_server(folder: Path) -> Suite:
    """An own server's task file, read over the tools and the state that the run saved."""
    saved = SavedSuite.read(folder)
    if saved.task_file is None:
        raise InputError(f"{SUITE_FILE} names no task file; finish the run with --resume")
    return file_suite(saved.suite([]), saved.task_file)


def _suite(folder: Path, header: Header, tasks: Mapping[str, Task], data: str | None) -> Suite:
    if (folder / SUITE_FILE).is_file():
        return header.options.adapt(unsealed_suite(folder, tasks).suite(tasks.values()))
    return header.options.adapt(reopen_suite(header.source, header.suite, tasks.values(), data))
