"""The two schemas of a task, read so that no field is misspelt or dropped unnoticed."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError, create_model

from servers.core.errors import InputError, unknown
from servers.core.message import Message
from servers.core.task import Criteria, Instructions, Task, UserScenario

Model = TypeVar("Model", bound=BaseModel)

_RESHAPED = ("id", "user_scenario", "evaluation_criteria", "start_state", "target_state")
SHARED_FIELDS = [name for name, field in Task.model_fields.items() if name not in _RESHAPED and not field.exclude]
"""Those that are the same in both schemas."""

_TAU2_NOTES = ("annotations", "issues")
_BASIS = {"env_assertions": "ENV_ASSERTION", "nl_assertions": "NL_ASSERTION"}


class _PlainFields(Criteria):
    task_id: str
    domain: str | None = None
    instruction: str | Instructions
    persona: str | None = None
    initial_db_state: Any = None
    target_db_state: Any = None

    def task(self) -> Task:
        """The same task, as yet without its two states."""
        criteria = {name: getattr(self, name) for name in Criteria.model_fields}
        if "reward_basis" not in self.model_fields_set:
            criteria["reward_basis"] = list(self._default_basis())
        return Task(
            id=self.task_id,
            user_scenario=UserScenario(persona=self.persona, instructions=self.instruction),
            evaluation_criteria=Criteria(**criteria),
            **{name: getattr(self, name) for name in SHARED_FIELDS},
        )

    def _default_basis(self) -> Iterator[str]:
        if self.target_db_state is not None or self.actions is not None:
            yield "DB"
        elif not (self.env_assertions or self.nl_assertions or self.communicate_info):
            raise InputError("target_db_state: give it or `actions`; {} means that nothing may change")
        yield "COMMUNICATE"
        yield from (component for name, component in _BASIS.items() if getattr(self, name))


_shared: dict[str, Any] = {
    name: (Task.model_fields[name].annotation, Task.model_fields[name]) for name in SHARED_FIELDS
}
PlainTask = create_model("PlainTask", __base__=_PlainFields, **_shared)


def is_plain(raw: dict[str, Any]) -> bool:
    return "user_scenario" not in raw and "evaluation_criteria" not in raw


def validated(model: type[Model], raw: dict[str, Any], ignored: list[str] | None = None) -> Model:
    """An unknown field is an error. Given `ignored`, one that resembles no real field is listed there instead."""
    try:
        return model.model_validate(_tidied(raw, model, "", ignored))
    except ValidationError as error:
        raise InputError(deepest_problem(error)) from None


def deepest_problem(error: ValidationError, *place: str) -> str:
    """Where a value fits no member of a union, the member that it came closest to explains best."""
    problem = max(error.errors(include_url=False), key=lambda problem: len(problem["loc"]))
    path = [*place, *(str(part) for part in problem["loc"] if part not in ("str", "Instructions"))]
    needs_quotes = problem["type"] == "string_type" and isinstance(problem["input"], int | float)
    return f"{'.'.join(path)}: {problem['msg']}{'; put it in quotes' if needs_quotes else ''}"


def _tidied(value: Any, kind: Any, place: str, ignored: list[str] | None) -> Any:
    """With whole numbers turned to text where text is wanted, and without the fields that are null."""
    if isinstance(value, list):
        return [_tidied(item, kind, f"{place}{n}.", ignored) for n, item in enumerate(value)]
    if kind is str and isinstance(value, int | float):
        if type(value) is not int:  # 1.10 has already become 1.1
            raise InputError(f"{place[:-1]}: expected text; put it in quotes")
        return str(value)
    if kind in (str, Message) or not isinstance(value, dict):  # messages come with much that is not needed
        return value
    kinds, fields = _kinds(kind), {}
    for name, item in value.items():
        if item is None:
            continue
        if name in kinds:
            fields[name] = _tidied(item, kinds[name], f"{place}{name}.", ignored) if kinds[name] else item
        elif nearest := get_close_matches(name[:200].lower(), kinds, n=1, cutoff=0.7):
            raise InputError(f"unknown field {place + name!r}; did you mean {nearest[0]}?")
        elif ignored is None:
            raise unknown("field", place + name, kinds)
        elif name not in _TAU2_NOTES:
            ignored.append(place + name)
    return fields


@cache
def _kinds(model: type[BaseModel]) -> dict[str, Any]:
    """What each field holds, alone or in a list: a model, `str`, or None for anything else."""
    kinds = {}
    for name, field in model.model_fields.items():
        members = list(_members(field.annotation))
        models = [member for member in members if isinstance(member, type) and issubclass(member, BaseModel)]
        kinds[name] = models[0] if models else str if str in members else None
    return kinds


def _members(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) in (list, Union, UnionType):
        for argument in get_args(annotation):
            yield from _members(argument)
    else:
        yield get_origin(annotation) or annotation
