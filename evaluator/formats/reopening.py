"""The suite that saved results came from, on a machine that may have none of the files that the run read."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from evaluator.catalog import OURS, find_domain, open_suite
from servers.core.errors import InputError
from servers.core.suite import Suite
from servers.core.suites.loading import solo_suite
from servers.core.suites.source import SuiteSpec, SuiteStamp
from servers.core.task import Task


class DomainAbsent(InputError):
    """The code of somebody's own domain is not on this machine. Grading needs it, and reading verdicts does not."""


def data_at_hand(source: SuiteSpec, data: str | None) -> str | None:
    return data or (source.data if source.data and Path(source.data).is_dir() else None)


def reopen_suite(source: SuiteSpec, stamp: SuiteStamp | None, tasks: Iterable[Task], data: str | None) -> Suite:
    """The tasks were saved, so a task file is never read again. The database was not, so it must be the same one.

    `data` names the official data. Without it, the run's own copy is used if it is here, and otherwise the fetched one.
    """
    if ":" in source.server or (stamp and stamp.domain not in OURS):
        try:
            find_domain(source.server)
        except InputError as error:
            raise DomainAbsent(str(error)) from error
    file = PureWindowsPath(source.suite or "")  # which reads the paths of every system
    name = source.suite
    if from_file := bool(file.root):
        name = stamp.version.partition("-")[0] if stamp else None  # the suite that the file's tasks ran over
    data = data_at_hand(source, data)
    base = {"suite": name, "data": None if name == "builtin" else data, "solo": source.solo and not from_file}
    suite = open_suite(source.model_copy(update=base), grading_only=True)
    if stamp and suite.data_hash != stamp.data_hash:
        raise InputError(
            f"the run used another database ({stamp.data_hash}) than the {suite.name} suite has here "
            f"({suite.data_hash}); name the right copy with --data, or use the release that made the run"
        )
    if not from_file:
        return suite
    version = f"{suite.name}-{suite.version}"
    suite = replace(suite, name=file.name, version=version, tasks=list(tasks), splits={}, official=False)
    return solo_suite(suite) if source.solo else suite
