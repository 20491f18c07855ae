"""The ways things go wrong, kept apart because each is handled differently."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from pydantic import ValidationError

_MOST_CHOICES_LISTED = 12


class Refusal(Exception):
    """A tool declines a call. The caller reads the message and can act on it."""


class SoftRefusal(Refusal):
    """A refusal that is not flagged as an error on suites with the quirk `unflagged_refusals`."""


class InputError(ValueError):
    """Bad usage or bad input. The message names the cause, and the command line exits with status 2."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a mistyped name, with what would have worked."""
    names = list(choices)
    if len(names) <= _MOST_CHOICES_LISTED:
        hint = f"choose {listed(names, 'or')}" if names else "there are none"
    else:
        nearest = get_close_matches(str(name)[:200], names, n=3, cutoff=0.3) or names[:3]
        hint = f"nearest: {listed(nearest, 'or')}"
    return InputError(f"unknown {kind} {name!r}; {hint}")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where any bad input that is found inside was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@contextmanager
def os_errors(path: object, verb: str = "written") -> Iterator[None]:
    """Report a failure of the file system as bad input that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be {verb}: {error.strerror}") from None


def missing_extra(feature: str, extra: str) -> InputError:
    """The error for a feature whose optional dependencies are not installed."""
    return InputError(f'{feature} needs an extra: run pip install ".[{extra}]" in tau-mcp\'s folder')


@contextmanager
def validating(prefix: str = "") -> Iterator[None]:
    """Report a failed validation as bad input. The message is the prefix, followed by the first problem."""
    try:
        yield
    except ValidationError as error:
        raise InputError(prefix + explain(error)) from None


def explain(error: ValidationError) -> str:
    """The first problem of a failed validation, on one line, without the offending value."""
    problem = error.errors(include_url=False)[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]


def first_cause(error: BaseException) -> BaseException:
    """The exception inside the groups that task groups wrap around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


@contextmanager
def ungrouped() -> Iterator[None]:
    """Raise the first exception of a task group by itself, so that callers can catch it as usual."""
    try:
        yield
    except BaseExceptionGroup as group:
        raise first_cause(group) from None


def listed(names: list[str], joint: str) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {joint} {names[-1]}"
