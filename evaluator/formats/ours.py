"""Run folders, and the logs of Worlds that were served alone."""

from functools import cache
from pathlib import Path

from evaluator.catalog import open_suite
from evaluator.folder import RunFolder
from evaluator.options import RunOptions
from evaluator.saved import Header, SavedRun
from servers.core.call_log import read_call_log
from servers.core.episode import Episode
from servers.core.errors import InputError
from servers.core.suite import Suite


def open_run(folder: RunFolder, data: str | None) -> SavedRun:
    header = folder.header()
    return SavedRun(folder.path, header, folder.tasks(), cache(lambda: _suite(header, data)), folder.episodes)


def open_call_log(path: Path, data: str | None) -> SavedRun:
    served, calls = read_call_log(path)
    task = served.task
    if task is None:
        raise InputError(f"{path} was served without --task, so there is no target to grade it against")
    unheard = "a server alone does not hear the conversation, so the facts that the agent must state count as not given"
    header = Header(
        source=served.source,
        suite=served.suite,
        options=RunOptions(agent="external", user="external"),
        planned=1,
        warnings=[unheard] if task.criteria.communicate_info else [],
    )
    episode = Episode(id=task.id, task_id=task.id, ending="agent_stop", calls=calls, changes=served.changes)
    return SavedRun(path, header, {task.id: task}, cache(lambda: _suite(header, data)), lambda: iter([(episode, None)]))


def _suite(header: Header, data: str | None) -> Suite:
    """The tasks were saved with the run. The database was not, so it must be the same one."""
    source = header.source
    if data and source.suite != "builtin":
        source = source.model_copy(update={"data": data})
    suite = open_suite(source, grading_only=True)
    if suite.data_hash != header.suite.data_hash:
        raise InputError(
            f"the run used another database ({header.suite.data_hash}) than the {suite.name} suite has here "
            f"({suite.data_hash}); name the right copy with --data, or use release {header.release}"
        )
    return header.options.adapt(suite)
