"""Giving an official suite its wording, and saying where the user's copy departs from the release."""

from collections.abc import Sequence
from dataclasses import replace

from servers.core.prompts import TAU1_USER, Origin, Wording
from servers.core.suite import Suite
from servers.core.suites.official.releases import RELEASES

OWN_WORDING = (
    "this copy has no Python sources, so tau-mcp's own wording stands in for the official prompts and tool "
    "descriptions, and a model's scores may differ from published ones"
)
_MOST_NAMED = 5


def as_found(suite: Suite, wording: Wording, changed_wording: Sequence[str], changed_data: Sequence[str]) -> Suite:
    release = RELEASES[suite.name]
    warnings = []
    if changed_data:
        warnings.append(
            f"this copy's data is NOT that of {release.suite} {release.version}, so scores cannot be compared with "
            f"published ones. It differs in {_some(changed_data)}"
        )
    if changed_wording:
        warnings.append(
            f"this copy's wording is NOT that of {release.suite} {release.version}, so scores may differ from "
            f"published ones. Changed or missing: {_some(changed_wording)}"
        )
    policy_changed = any(name.endswith(".md") for name in changed_data)
    if wording.origin == "own":
        warnings.append(OWN_WORDING)
    elif policy_changed:
        wording = replace(wording, origin="modified")
    tools = {tool.name for tool in (*suite.domain.agent_tools, *suite.domain.user_tools)}
    unchanged: Origin = "unverified" if suite.name == "tau1" else "official"
    wording = wording.with_parts(
        prompts="modified" if set(changed_wording) - tools else _prompts_origin(wording, unchanged),
        policy="modified" if policy_changed else "official",
        tool_descriptions="modified" if set(changed_wording) & tools else _tools_origin(wording, tools, unchanged),
        tool_results="official",
    )
    domain = replace(
        suite.domain,
        agent_tools=[wording.reword(tool) for tool in suite.domain.agent_tools],
        user_tools=[wording.reword(tool) for tool in suite.domain.user_tools],
    )
    version = f"{release.version}+modified" if changed_data else release.version
    return replace(suite, domain=domain, version=version, wording=wording, warnings=tuple(warnings))


def with_own_results(suite: Suite) -> Suite:
    """For a domain whose tools answer in prose. Ours tell the same as the official ones, in other sentences."""
    return replace(suite, wording=suite.wording.with_parts(tool_results="own"))


def _prompts_origin(wording: Wording, unchanged: Origin) -> Origin:
    """A copy without Python sources may still have the user's guidelines."""
    if wording.origin != "own":
        return unchanged
    return "own" if wording.user in (Wording.user, TAU1_USER) else "partly official"


def _tools_origin(wording: Wording, tools: set[str], unchanged: Origin) -> Origin:
    if tools.isdisjoint(wording.tools):
        return "own"
    return unchanged if tools.issubset(wording.tools) else "partly official"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
