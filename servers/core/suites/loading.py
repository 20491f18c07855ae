"""From what a user names on the command line to a Suite."""

import gc
import os
from dataclasses import replace
from pathlib import Path

from servers.core.common_tools import done
from servers.core.domain import Domain
from servers.core.errors import InputError, located, unknown
from servers.core.io.files import gc_paused
from servers.core.suite import OWN_SUITES, Suite, SuiteOptions
from servers.core.suites.official.checkout import suite_in
from servers.core.suites.taskfile.reading import file_suite, read_entries, suite_needed
from servers.core.task import Task

_found_frozen = False


def load_suite(domain: Domain, name: str | None = None, options: SuiteOptions | None = None) -> Suite:
    """The named suite, or that of a task file.

    With no name, it is the official suite in `options.data`, or else `builtin`. A task file runs over that same suite,
    unless its tasks name another.
    """
    options = options or SuiteOptions()
    path = task_file(name, domain)
    with gc_paused():
        suite = _from_file(domain, path, options) if path else _named(domain, name, options)
        _age_all_objects()
    return solo_suite(suite) if options.solo else suite


def _age_all_objects() -> None:
    """Move them straight into the oldest generation, or two collections walk the whole suite.

    That would thaw what the program has frozen. Frozen objects are looked for only until some are found, since
    counting them walks them all.
    """
    global _found_frozen
    _found_frozen = _found_frozen or gc.get_freeze_count() > 0
    if not _found_frozen:
        gc.freeze()
        gc.unfreeze()


def task_file(name: str | None, domain: Domain) -> Path | None:
    """The file that a suite's name stands for, if it stands for one."""
    if not name or name in domain.suites:
        return None
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user)
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises for a name that is too long)
        raise InputError(f"{path} is a folder; --suite takes a task file, and --data a checkout of the official data")
    return path if path.suffix or path.name != name or os.path.lexists(path) else None


def _from_file(domain: Domain, path: Path, options: SuiteOptions) -> Suite:
    entries = read_entries(path)
    if (name := suite_needed(entries)) is not None and name not in domain.suites:
        with located(str(path)):
            raise unknown(f"{domain.name} suite", name, domain.suites)
    return file_suite(_named(domain, name, options), path, entries)


def _named(domain: Domain, name: str | None, options: SuiteOptions) -> Suite:
    name = name or (suite_in(options.data) if options.data else "builtin")
    if name not in domain.suites:
        raise unknown(f"{domain.name} suite", name, domain.suites)
    if name in OWN_SUITES and options.data:
        raise InputError(f"the {name} suite reads no data folder; leave out --data or --suite")
    suite = domain.suites[name](domain, options)
    if options.variant and suite.variant is None:
        raise InputError(f"the {name} suite of {domain.name} has no variants, so {options.variant!r} cannot be used")
    return suite


def solo_suite(suite: Suite) -> Suite:
    domain = suite.domain
    tasks = [_alone(task, domain) for task in suite.tasks if _can_be_solo(task, suite)]
    if not domain.user_tools or not tasks:
        raise InputError(f"the {suite.name} suite of {domain.name} has no solo mode")
    return replace(
        suite,
        domain=replace(domain, agent_tools=[*domain.agent_tools, *domain.user_tools, suite.wording.reword(done)]),
        tasks=tasks,
        rules=replace(suite.rules, solo=True, ending_tools={done.name: "agent_stop"}),
    )


def _can_be_solo(task: Task, suite: Suite) -> bool:
    """tau2-bench also leaves out a task that has neither a starting state nor actions."""
    if not task.ticket or any(message.is_speech or message.role == "user" for message in task.history):
        return False
    return bool(task.initial_state or task.actions or not suite.official)


def _alone(task: Task, domain: Domain) -> Task:
    """A task that limits the agent's tools still leaves it the user's, and a way to finish."""
    if task.allowed_tools is None:
        return task
    user_tools = list(domain.tools("user")) if task.user_tools is None else task.user_tools
    return task.model_copy(update={"allowed_tools": [*task.allowed_tools, *user_tools, done.name]})
