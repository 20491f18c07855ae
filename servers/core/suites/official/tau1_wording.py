"""The user's prompt and the tool descriptions of the original tau-bench, read from the user's copy."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from servers.core.prompts import TAU1_USER, Wording
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.releases import TAU1_USER_FILE
from servers.core.suites.official.syntax import NotLiteral, assignments, data_of, definition, parse, returned, text_of
from servers.core.tools import Tool, ToolText


def read_wording(checkout: Checkout, tools: Sequence[Tool]) -> tuple[Wording, list[str]]:
    """The copy's wording, with ours for what it lacks, and the names of the parts that could not be read."""
    texts, user = {}, None
    for tool in tools:
        with suppress(NotLiteral, LookupError, TypeError, AttributeError):
            texts[tool.name] = _tool_text(checkout.folder / "tools" / f"{tool.name}.py", tool)
    if checkout.root:
        with suppress(NotLiteral):
            user = _user_prompt(checkout.root / TAU1_USER_FILE)
    wording = Wording(agent="{policy}", user=user or TAU1_USER, plain_scenario=True, tools=texts)
    if not texts and not user:
        return wording, []
    unread = [tool.name for tool in tools if tool.name not in texts] + ([] if user else ["the user's prompt"])
    return replace(wording, origin="modified" if unread else "unverified"), unread


def _user_prompt(path: Path) -> str:
    method = definition(parse(path), "LLMUserSimulationEnv", "build_system_prompt")
    variables = {"instruction": "{scenario}"}
    for name, value in assignments(method):
        variables[name] = text_of(value, variables)
    return text_of(returned(method), variables)


def _tool_text(path: Path, tool: Tool) -> ToolText:
    function = data_of(returned(definition(parse(path), "get_info")))["function"]
    parameters = function["parameters"]["properties"]
    nested = {
        type_name: _descriptions(theirs.get("items", {}).get("properties", {}))
        for name, theirs in parameters.items()
        for type_name in re.findall(r"#/\$defs/(\w+)", str(tool.schema["properties"].get(name)))
    }
    return ToolText(str(function["description"]), _descriptions(parameters), nested)


def _descriptions(properties: dict[str, dict[str, object]]) -> dict[str, str]:
    return {name: str(schema["description"]) for name, schema in properties.items() if "description" in schema}
