"""Giving an official suite its wording, and saying where the user's copy departs from the release."""

from collections.abc import Sequence
from dataclasses import replace

from servers.core.official.releases import RELEASES
from servers.core.suite import Suite
from servers.core.wording import Wording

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
    if wording.origin == "own":
        warnings.append(OWN_WORDING)
    elif any(name.endswith(".md") for name in changed_data):  # a policy
        wording = replace(wording, origin="modified")
    domain = replace(
        suite.domain,
        agent_tools=[wording.reword(tool) for tool in suite.domain.agent_tools],
        user_tools=[wording.reword(tool) for tool in suite.domain.user_tools],
    )
    version = f"{release.version}+modified" if changed_data else release.version
    return replace(suite, domain=domain, version=version, wording=wording, warnings=tuple(warnings))


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
