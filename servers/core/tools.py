"""A tool is a typed function of a World. Its signature gives the schema, and its docstring what the model reads."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from servers.core.errors import Refusal, explain, unknown

Kind = Literal["read", "write", "generic", "think"]
Function = Callable[..., Any]


@dataclass(frozen=True)
class ToolText:
    """What a model is told about a tool."""

    description: str
    parameters: Mapping[str, str] = field(default_factory=dict)
    nested: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Type name, then field, to description, for the objects inside arguments."""
    types: Mapping[str, str] = field(default_factory=dict)
    """Type name to description, for those objects themselves."""

    @classmethod
    def from_docstring(cls, name: str, docstring: str | None) -> "ToolText":
        """Read a Google-style docstring. `Returns:` and `Raises:` are not shown."""
        parsed = docstring_parser.parse(docstring or "")
        parts = [part for part in (parsed.short_description, parsed.long_description) if part]
        return cls("\n\n".join(parts) or name, {p.arg_name: p.description for p in parsed.params if p.description})


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    function: Function
    """Takes the World, then the caller's arguments by name. Returns text or JSON, or raises `Refusal`."""
    kind: Kind
    mutates: bool
    """Whether it can change the World. Only such calls run again when a conversation is replayed."""
    slow: bool = False
    """Run it in a worker thread, so that it does not hold up other episodes."""
    listed: bool = True
    """An unlisted tool can be called by one who knows its name."""
    reworded: ToolText | None = None
    """Shown in place of the docstring."""
    writes_files: bool = False
    """It changes files of its own, outside the World, so it is not advertised as read-only."""

    @cached_property
    def text(self) -> ToolText:
        return self.reworded or ToolText.from_docstring(self.name, inspect.getdoc(self.function))

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = self._model.model_json_schema(schema_generator=_UnsortedSchema)
        del schema["additionalProperties"]
        for name, property_ in schema["properties"].items():
            _drop_null_option(property_)
            if name in self.text.parameters:
                property_["description"] = self.text.parameters[name]
        for name, definition in schema.get("$defs", {}).items():
            definition.setdefault("title", name)
            if name in self.text.types:
                definition["description"] = self.text.types[name]
            for key, description in self.text.nested.get(name, {}).items():
                if key in definition.get("properties", {}):
                    definition["properties"][key]["description"] = description
        return schema

    def check_names(self, arguments: Mapping[str, Any]) -> None:
        """Refuse a missing or surplus argument."""
        for name in arguments:
            if name not in self.parameters:
                raise Refusal(f"{self.name} has no argument {name!r}")
        missing = [repr(name) for name, p in self.parameters.items() if name not in arguments and p.default is p.empty]
        if missing:
            raise Refusal(f"{self.name} needs the argument{'s' if missing[1:] else ''} {', '.join(missing)}")

    def convert(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as their declared types (`"2"` and `2.0` become the integer 2). A misfit is refused."""
        try:
            values = self._model.model_validate(arguments)
        except ValidationError as error:
            raise Refusal(f"Invalid argument {explain(error)}") from None
        return dict(zip(self.parameters, values.__dict__.values(), strict=True))

    @cached_property
    def _model(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {  # aliased, since an argument may share its name with an attribute of BaseModel
            f"field_{name}": (hints.get(name, Any), Field(... if p.default is p.empty else p.default, alias=name))
            for name, p in self.parameters.items()
        }
        return create_model("parameters", __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)


def tool(kind: Kind, *, mutates: bool | None = None, slow: bool = False) -> Callable[[Function], Tool]:
    """Make a function a tool. Unless told otherwise, only a `write` mutates."""
    if callable(kind):
        raise TypeError(f'{kind.__name__} needs a kind, as in @tool("read") or @tool("write")')
    if kind not in get_args(Kind):
        raise unknown("kind of tool", kind, get_args(Kind))

    def decorate(function: Function) -> Tool:
        return Tool(function.__name__, function, kind, kind == "write" if mutates is None else mutates, slow)

    return decorate


class _UnsortedSchema(GenerateJsonSchema):
    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value


def _drop_null_option(property_: dict[str, Any]) -> None:
    """Show `x: str | None = None` as an optional string, which more providers accept than a union with null."""
    options = property_.get("anyOf", [])
    if property_.get("default", ...) is None and len(options) == 2 and options[1] == {"type": "null"}:
        property_.update(property_.pop("anyOf")[0])
