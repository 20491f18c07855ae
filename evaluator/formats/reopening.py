"""The suite that saved results came from, on a machine that may have none of the files that the run read."""

import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from evaluator.catalog import OURS, find_domain, is_server_file, open_suite
from servers.core.errors import InputError
from servers.core.suite import OWN_SUITES, Suite
from servers.core.suites.loading import solo_suite
from servers.core.suites.saved import SUITE_FILE
from servers.core.suites.source import SuiteSpec, SuiteStamp, is_installed
from servers.core.task import Task


class DomainAbsent(InputError):
    """The code of somebody's own domain is not on this machine. Grading needs it, and reading verdicts does not."""


def data_at_hand(source: SuiteSpec, data: str | None) -> str | None:
    return data or (source.data if source.data and Path(source.data).is_dir() else None)


def reopen_suite(source: SuiteSpec, stamp: SuiteStamp | None, tasks: Iterable[Task], data: str | None) -> Suite:
    """The tasks were saved, so a task file is never read again. The database was not, so it must be the same one.

    `data` names the official data. Without it, the run's own copy is used if it is here, and otherwise the fetched one.
    """
    if is_installed(source.server):
        return _reopen_installed(source.model_copy(update={"data": data_at_hand(source, data)}), stamp)
    if is_server_file(source.server):
        raise DomainAbsent(f"the folder has no {SUITE_FILE}, and {source.server} is never started to read results")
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
    base = {"suite": name, "data": None if name in OWN_SUITES else data, "solo": source.solo and not from_file}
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


def _reopen_installed(source: SuiteSpec, stamp: SuiteStamp | None) -> Suite:
    if not (source.server_python and shutil.which(source.server_python)):
        raise DomainAbsent(f"grading {source.server} needs its installation; name its Python with --server-python")
    suite = open_suite(source, grading_only=True)
    if stamp and (suite.version, suite.data_hash) != (stamp.version, stamp.data_hash):
        raise InputError(
            f"the run used tau2-bench {stamp.version} with the database {stamp.data_hash}, but this is {suite.version} "
            f"with {suite.data_hash}; name the run's own with --server-python and --data"
        )
    return suite
