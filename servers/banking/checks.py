"""The checks that tools make. Each failure is a `SoftRefusal`, which the official suite does not flag as an error."""

from math import isfinite
from typing import Any, get_args

from servers.core.errors import SoftRefusal


def check(condition: object, refusal: str) -> None:
    if not condition:
        raise SoftRefusal(refusal)


def need(**arguments: object) -> None:
    """Refuse an argument that is empty, null, zero or false."""
    for name, value in arguments.items():
        check(value, f"{name} must not be empty")


def not_null(**arguments: object) -> None:
    for name, value in arguments.items():
        check(value is not None, f"{name} must not be null")


def one_of(value: str, literal: Any) -> str:
    choices = get_args(literal)
    check(value in choices, f"{value!r} is not one of: {', '.join(choices)}")
    return value


def number(value: Any) -> float:
    """The value as a float. Numeric text will do."""
    try:
        converted = float(value)
    except (TypeError, ValueError):
        raise SoftRefusal(f"{value!r} is not a number") from None
    check(isfinite(converted), f"{value!r} is not a finite number")
    return converted


def positive(value: Any) -> float:
    check(number(value) > 0, f"{value!r} is not above zero")
    return number(value)


def whole_dollars(value: Any) -> int:
    check(positive(value).is_integer(), f"{value!r} is not a whole number of dollars")
    return int(number(value))


def check_digits(text: str, count: int, what: str) -> None:
    check(text.isdigit() and len(text) == count, f"{what} must be {count} digits")
