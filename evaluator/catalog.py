"""Finds a domain by name: one of ours, one that a package registers, or `module:name`."""

import sys
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from traceback import extract_tb

from client.keys import hide_remembered_in, load_keys, redact, remember
from client.models.tool_models import ToolModels
from evaluator.server_keys import part_of_suite, possible_keys
from servers.core.domain import Domain
from servers.core.errors import InputError, unknown
from servers.core.metering import metered
from servers.core.suite import Suite
from servers.core.suites.source import SuiteSpec, is_installed
from servers.external.config import ServerFile

OURS = ("airline", "banking", "mock", "retail", "telecom")
ENTRY_POINT_GROUP = "tau_mcp.domains"
_OTHER_SERVERS = (
    "For an MCP server of your own, name a .toml file that describes it. "
    "For a domain of an installed tau2-bench, use --server tau2:DOMAIN --server-python PATH"
)
_ALIASES = {"banking_knowledge": ("banking", None), "telecom-workflow": ("telecom", "workflow")}
"""tau2-bench's names, as our domain and variant."""


def open_suite(source: SuiteSpec, *, grading_only: bool = False, may_reset: bool = True) -> Suite:
    """Commands that play nothing turn `may_reset` off, so that an own server's shared store is left as it is."""
    if is_server_file(source.server):
        return _own_suite(source, may_reset)
    if is_installed(source.server):
        from servers.external.tau2.suite import open_installed

        load_keys()  # its tools may call models
        return open_installed(source, grading_only=grading_only)
    server, variant = _ALIASES.get(source.server, (source.server, None))
    source = source.model_copy(update={"variant": source.variant or variant})
    try:
        with metered() as requests:
            suite = source.load(find_domain(server), ToolModels(), grading_only=grading_only)
        return replace(suite, trial_requests=requests) if requests else suite
    except Exception as error:
        if server in OURS or isinstance(error, InputError):
            raise
        place = extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
        raise InputError(f"server {server!r} cannot load its suite: {cause}") from error


def is_server_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def _own_suite(source: SuiteSpec, may_reset: bool) -> Suite:
    from servers.external.loading import own_suite  # it loads mcp, which reading saved results does without

    load_keys()
    keys = possible_keys(ServerFile.read(Path(source.server).expanduser()))
    try:
        suite = own_suite(source, may_reset, partial(hide_remembered_in, also=keys))
    except InputError as error:
        _suspect(keys)
        raise InputError(redact(str(error))) from None  # it may quote what the server printed
    keys -= part_of_suite(keys, suite)  # in place, for the server's answers too
    _suspect(keys)
    return suite


def _suspect(keys: set[str]) -> None:
    for key in keys:
        remember(key, surely=False)


def find_domain(name: str) -> Domain:
    name = _ALIASES[name][0] if name in _ALIASES else name
    if name in OURS:
        domain: Domain = import_module(f"servers.{name}").DOMAIN
        return domain
    registered = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
    if name not in registered and ":" not in name:
        raise InputError(f"{unknown('server', name, [*OURS, *registered])}. {_OTHER_SERVERS}")
    if is_installed(name):
        raise InputError(f"{name} reads only its own runs, and whole results files of tau2-bench")
    return _import_domain(registered.get(name, name))


def _import_domain(target: str) -> Domain:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # last, so that nothing there hides an installed package
    try:
        found = resolve_name(target)
    except Exception as error:
        raise InputError(f"server {target!r} cannot be imported: {type(error).__name__}: {error}") from error
    if not isinstance(found, Domain):
        raise InputError(f"server {target!r} is a {type(found).__name__}, not a servers.core.Domain")
    return found
