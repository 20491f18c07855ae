"""The prompts and tool descriptions of tau2-bench, read from the user's copy and checked against their digests."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from servers.core.io.files import read_text
from servers.core.prompts import Wording
from servers.core.suites.official import releases
from servers.core.suites.official.digests import files_digest, known, text_digest, tool_digest
from servers.core.suites.official.syntax import NotLiteral, assigned, assignments, definition, parse, text_of
from servers.core.tools import ToolText

_GUIDELINES = {"user": "simulation_guidelines.md", "user_with_tools": "simulation_guidelines_tools.md"}
USER_FRAME = "{global_user_sim_guidelines_with_persona}\n\n<scenario>\n{instructions}\n</scenario>"
_AGENT_CONSTANTS = ("AGENT_INSTRUCTION", "SYSTEM_PROMPT", "AGENT_SOLO_INSTRUCTION", "SYSTEM_PROMPT_SOLO")
_TOOL_DECORATOR = re.compile(r"\bis_(discoverable_)?tool\b")


def read_wording(root: Path | None, domain: str) -> tuple[Wording, list[str]]:
    """The copy's wording, with ours for what it lacks, and the names of the parts that are not as released."""
    if root is None:
        return Wording(), []
    guidelines = {name: root / releases.GUIDELINES_FOLDER / file for name, file in _GUIDELINES.items()}
    guidelines = {name: path for name, path in guidelines.items() if path.exists()}
    changed = [path.name for path in guidelines.values() if files_digest([path]) != known()["guidelines"][path.name]]
    if not (root / "src/tau2").is_dir():
        return Wording(**_user_prompts(USER_FRAME, guidelines)), changed

    agent_file = parse(root / releases.AGENT_FILE)
    constants = _constants(agent_file, *_AGENT_CONSTANTS)
    for text in _constants(parse(root / releases.USER_FILE), "SYSTEM_PROMPT").values():
        constants["user SYSTEM_PROMPT"] = text
    judge_prompts = _judge_prompts(parse(root / releases.JUDGE_FILE))
    tools = _tool_texts(root, domain)
    with suppress(NotLiteral):
        tools["done"] = _tool_text(definition(agent_file, "add_stop_tool", "done"))

    changed += [file for name, file in _GUIDELINES.items() if name not in guidelines]
    changed += [name for name, digest in known()["prompts"].items() if text_digest(constants.get(name, "")) != digest]
    changed += [] if judge_prompts else ["the judge's prompt"]
    for name, digest in known()["tools"].get(domain, {}).items():
        if name not in tools or tool_digest(tools[name]) != digest:
            changed.append(name)
    user_prompts = _user_prompts(constants.get("user SYSTEM_PROMPT", USER_FRAME), guidelines)
    prompts = _agent_prompts(constants) | user_prompts | judge_prompts
    return Wording(**prompts, tools=tools, origin="modified" if changed else "official"), changed


def _constants(module: ast.Module, *names: str) -> dict[str, str]:
    constants = {}
    for name in names:
        with suppress(NotLiteral):
            constants[name] = text_of(assigned(module, name), {})
    return constants


def _formatted(template: str, **values: str) -> str:
    """As `str.format`, which would also reach into the values' attributes. An unknown placeholder is a KeyError."""
    return re.sub(r"\{\{|\}\}|\{(\w+)\}", lambda found: values[found[1]] if found[1] else found[0][0], template)


def _agent_prompts(constants: dict[str, str]) -> dict[str, Any]:
    prompts, ours = {}, {"domain_policy": "{policy}", "ticket": "{ticket}"}
    with suppress(KeyError):
        instruction = constants["AGENT_INSTRUCTION"]
        prompts["agent"] = _formatted(constants["SYSTEM_PROMPT"], agent_instruction=instruction, **ours)
    with suppress(KeyError):
        instruction = _formatted(
            constants["AGENT_SOLO_INSTRUCTION"], stop_function_name="done", stop_token="###STOP###"
        )
        prompts["solo"] = _formatted(constants["SYSTEM_PROMPT_SOLO"], agent_instruction=instruction, **ours)
    return prompts


def _user_prompts(frame: str, guidelines: dict[str, Path]) -> dict[str, Any]:
    prompts = {}
    for name, path in guidelines.items():
        text = read_text(path).replace("<PERSONA_GUIDELINES>", "")
        with suppress(KeyError):
            prompts[name] = _formatted(frame, global_user_sim_guidelines_with_persona=text, instructions="{scenario}")
    return prompts


def _judge_prompts(module: ast.Module) -> dict[str, Any]:
    ours = {"trajectory_str": "{conversation}", "nl_assertions": "{assertions}"}
    try:
        method = definition(module, "NLAssertionsEvaluator", "evaluate_nl_assertions")
        return {
            "judge": text_of(assigned(method, "system_prompt"), {}),
            "judge_request": text_of(assigned(method, "user_prompt"), ours),
        }
    except NotLiteral:
        return {}


def _tool_texts(root: Path, domain: str) -> dict[str, ToolText]:
    models = _classes(root, domain, releases.MODEL_FILES)
    nested = {model.name: dict(_field_texts(model)) for model in models}
    types = {model.name: text for model in models if (text := ast.get_docstring(model))}
    return {
        method.name: replace(_tool_text(method), nested=nested, types=types)
        for toolkit in _classes(root, domain, releases.TOOL_FILES)
        for method in toolkit.body
        if isinstance(method, ast.FunctionDef)
        and any(_TOOL_DECORATOR.search(ast.unparse(decorator)) for decorator in method.decorator_list)
    }


def _classes(root: Path, domain: str, files: tuple[str, ...]) -> list[ast.ClassDef]:
    modules = [parse(root / file.format(domain=domain)) for file in files]
    return [node for module in modules for node in module.body if isinstance(node, ast.ClassDef)]


def _tool_text(function: ast.FunctionDef | ast.ClassDef) -> ToolText:
    """A docstring may describe arguments that its function does not have. Those are never shown."""
    text = ToolText.from_docstring(function.name, ast.get_docstring(function, clean=False))
    arguments = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    return replace(text, parameters={name: about for name, about in text.parameters.items() if name in arguments})


def _field_texts(model: ast.ClassDef) -> Iterator[tuple[str, str]]:
    for name, value in assignments(model):
        for keyword in value.keywords if isinstance(value, ast.Call) else []:
            if keyword.arg == "description":
                with suppress(NotLiteral):
                    yield name, text_of(keyword.value, {})
