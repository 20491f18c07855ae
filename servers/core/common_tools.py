"""Tools that several domains offer, followed by the arithmetic behind `calculate`."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from servers.core.errors import Refusal
from servers.core.tools import tool
from servers.core.world import World

MAX_LENGTH = 2_000
MAX_BITS = 20_000
"""The size limit of any integer in a calculation. A result must fit a double, which has 1,024."""

_ALPHABET = frozenset("0123456789+-*/(). ")
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


@tool("generic")
def calculate(world: World, expression: str) -> str:
    """Work out an arithmetic expression.

    Args:
        expression: Numbers, + - * /, parentheses and spaces, as in '(120 - 35.5) * 2'.
    """
    return str(round(evaluate(expression), 2))


@tool("generic")
def transfer_to_human_agents(world: World, summary: str) -> str:
    """Hand the user over to a person.

    Do this only if the user asks for one, or if the policy and your tools leave no way to solve the problem.

    Args:
        summary: The user's problem, in brief.
    """
    return "Transfer successful"


@tool("think")
def think(world: World, thought: str) -> str:
    """Note down a step of reasoning. It looks nothing up and changes nothing.

    Args:
        thought: What to note.
    """
    return ""


@tool("generic")
def done(world: World) -> str:
    """Close the ticket, once nothing is left to do."""
    return "###STOP###"


def evaluate(expression: str) -> float:
    """The value of an arithmetic expression. It is parsed, and never run as Python."""
    if not _ALPHABET.issuperset(expression):
        raise Refusal("Invalid characters in expression")
    if len(expression) > MAX_LENGTH:
        raise Refusal(f"The expression is longer than {MAX_LENGTH} characters")
    try:
        return float(_value(ast.parse(expression.strip(), mode="eval").body))
    except SyntaxError:
        raise Refusal("The expression is not valid arithmetic") from None
    except (RecursionError, MemoryError):
        raise Refusal("The expression is nested too deeply") from None
    except ZeroDivisionError:
        raise Refusal("Division by zero") from None
    except OverflowError:
        raise Refusal("The result is too large") from None


def _value(node: ast.expr) -> int | float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=op, operand=operand):
            result = _OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left=left, op=op, right=right):
            a, b = _value(left), _value(right)
            if isinstance(op, ast.Pow) and isinstance(a, int) and isinstance(b, int) and _too_high(a, b):
                raise Refusal("The power is too large")
            result = _OPERATORS[type(op)](a, b)
        case _:
            raise SyntaxError
    if not isinstance(result, int | float):
        raise Refusal("The result is not a real number")
    if isinstance(result, int) and result.bit_length() > MAX_BITS:
        raise OverflowError
    return result


def _too_high(base: int, exponent: int) -> bool:
    return abs(base) > 1 and (base.bit_length() - 1) * exponent > MAX_BITS
