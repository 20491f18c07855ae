"""Tools in chat format with every `$ref` written out, since chat templates and some frameworks drop `$defs`."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from jsonpointer import resolve_pointer

from client.chat_format import function_tool
from servers.core.tools import Tool

_DEFINITIONS = ("$defs", "definitions")
_MOST_REFERENCES = 1000
"""In one schema. References within references can multiply its size without bound."""


def chat_tools(tools: Iterable[Tool]) -> list[dict[str, Any]]:
    return [function_tool(tool.name, tool.text.description, inlined(tool.schema)) for tool in tools]


def inlined(schema: Mapping[str, Any]) -> dict[str, Any]:
    """A copy. A reference that cannot be written out, such as that of a type to itself, stays with the definitions."""
    followed, keeps_definitions = 0, False

    def expand(node: Any, inside: tuple[str, ...]) -> Any:
        nonlocal followed, keeps_definitions
        if isinstance(node, list):
            return [expand(item, inside) for item in node]
        if not isinstance(node, Mapping):
            return node
        fields = {name: expand(value, inside) for name, value in node.items()}
        if not isinstance(reference := node.get("$ref"), str):
            return fields
        target = resolve_pointer(schema, reference[1:], None) if reference.startswith("#/") else None
        if not isinstance(target, Mapping) or reference in inside or followed >= _MOST_REFERENCES:
            keeps_definitions = True
            return fields
        followed += 1
        del fields["$ref"]
        return expand(target, (*inside, reference)) | fields

    body: dict[str, Any] = expand({name: value for name, value in schema.items() if name not in _DEFINITIONS}, ())
    if keeps_definitions:
        body |= {name: deepcopy(schema[name]) for name in _DEFINITIONS if name in schema}
    return body
