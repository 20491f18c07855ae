"""Reading text and data out of Python files by parsing them. Nothing in them is ever run."""

import ast
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from servers.core.errors import InputError
from servers.core.io.files import read_text

MAX_SOURCE_BYTES = 16 << 20


class NotLiteral(Exception):
    """What was looked for is missing, or only running the file would give its value."""


def parse(path: Path) -> ast.Module:
    """The file's syntax tree. A file that does not exist reads as an empty one."""
    text = read_text(path, MAX_SOURCE_BYTES) if path.exists() else ""
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes in the file's own strings
            return ast.parse(text)
    except SyntaxError as error:
        raise InputError(f"{path}: not valid Python: {error.msg} (line {error.lineno})") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{path}: cannot be parsed as Python") from None


def definition(scope: ast.AST, *names: str) -> ast.ClassDef | ast.FunctionDef:
    """The class or function that has the last name, inside those that have the others."""
    for node in ast.walk(scope):
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == names[0]:
            return definition(node, *names[1:]) if names[1:] else node
    raise NotLiteral(names[0])


def assignments(scope: ast.Module | ast.ClassDef | ast.FunctionDef) -> Iterator[tuple[str, ast.expr]]:
    for statement in scope.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                yield name, value


def assigned(scope: ast.Module | ast.ClassDef | ast.FunctionDef, name: str) -> ast.expr:
    if (value := dict(assignments(scope)).get(name)) is None:
        raise NotLiteral(name)
    return value


def returned(function: ast.ClassDef | ast.FunctionDef) -> ast.expr:
    match function.body[-1]:
        case ast.Return(ast.expr() as value):
            return value
    raise NotLiteral(function.name)


def text_of(node: ast.expr, variables: Mapping[str, str]) -> str:
    """The text that an expression builds from literals and the given variables, none of which is None."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Name(name) if name in variables:
            return variables[name]
        case ast.JoinedStr(parts):
            return "".join(text_of(part, variables) for part in parts)
        case ast.BinOp(left, ast.Add(), right):
            return text_of(left, variables) + text_of(right, variables)
        case ast.Call(ast.Attribute(inner, "strip"), []):
            return text_of(inner, variables).strip()
        case ast.IfExp(ast.Compare(ops=[ast.Is()]), _, inner) | ast.IfExp(body=inner) | ast.FormattedValue(inner):
            return text_of(inner, variables)
    raise NotLiteral(f"line {node.lineno}")


def data_of(node: ast.expr) -> Any:
    """A literal as JSON, in which a call with keywords alone, such as `Task(id=1)`, stands for an object."""
    match node:
        case ast.Call(ast.Name(), [], keywords) if all(keyword.arg for keyword in keywords):
            return {keyword.arg: data_of(keyword.value) for keyword in keywords}
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            return {str(data_of(key)): data_of(value) for key, value in zip(keys, values, strict=True) if key}
        case ast.List(items) | ast.Tuple(items):
            return [data_of(item) for item in items]
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
    raise NotLiteral(f"line {node.lineno}")
