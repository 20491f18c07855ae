"""From what a user names on the command line to a Suite."""

from dataclasses import replace

from servers.core.checkout import suite_in
from servers.core.common_tools import done
from servers.core.domain import Domain
from servers.core.errors import InputError, unknown
from servers.core.files import gc_paused
from servers.core.suite import Suite, SuiteOptions


def load_suite(domain: Domain, name: str | None = None, options: SuiteOptions | None = None) -> Suite:
    """The named suite. With no name, it is the official one in `options.data`, or else `builtin`."""
    options = options or SuiteOptions()
    name = name or (suite_in(options.data) if options.data else "builtin")
    if name not in domain.suites:
        raise unknown(f"{domain.name} suite", name, domain.suites)
    if name == "builtin" and options.data:
        raise InputError("the builtin suite reads no data folder; leave out --data or --suite")
    with gc_paused():
        suite = domain.suites[name](domain, options)
    if options.variant and suite.variant is None:
        raise InputError(f"the {name} suite of {domain.name} has no variants, so {options.variant!r} cannot be used")
    return _solo(suite) if options.solo else suite


def _solo(suite: Suite) -> Suite:
    domain = suite.domain
    tasks = [task for task in suite.tasks if task.ticket and not any(m.is_speech for m in task.history)]
    if not domain.user_tools or not tasks:
        raise InputError(f"the {suite.name} suite of {domain.name} has no solo mode")
    return replace(
        suite,
        domain=replace(domain, agent_tools=[*domain.agent_tools, *domain.user_tools, done]),
        tasks=tasks,
        rules=replace(suite.rules, solo=True, ending_tools={done.name: "agent_stop"}),
    )
