"""The options of a run, whether they come from the command line or from `Harness`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError, field_validator

from client.keys import names_a_model, without_keys
from servers.core.errors import InputError, explain, unknown
from servers.core.io.files import read_text
from servers.core.suite import Suite

MOST_TRIALS = 1_000_000
_LARGEST_POLICY = 8 << 20


class RunOptions(BaseModel):
    """Each field is the flag of `evaluator run` with the same name."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    agent: str | None = None
    agent_llm: str | None = None
    agent_llm_args: dict[str, Any] = Field(default_factory=dict)
    user: str | None = None
    user_llm: str | None = None
    user_llm_args: dict[str, Any] | None = None
    judge: str | None = None
    judge_llm_args: dict[str, Any] | None = None

    agent_continue: str | None = None
    agent_env: list[str] = Field(default_factory=list)
    agent_python: str | None = None
    agent_timeout: PositiveFloat | None = None
    listen: str | None = None
    public_url: str | None = None

    policy: str | None = None
    policy_text: str | None = None
    """No flag: what the file held when the run began."""
    fork_from: str | None = None
    """`--from`."""
    at_turn: PositiveInt | None = None

    split: str | None = None
    task_ids: list[str] | None = Field(default=None, min_length=1)
    num_tasks: PositiveInt | None = None
    num_trials: PositiveInt = Field(default=1, le=MOST_TRIALS)
    seed: int = 300
    max_steps: PositiveInt | None = None
    max_errors: PositiveInt | None = None
    timeout: PositiveFloat | None = None

    max_concurrency: PositiveInt = Field(default=8, le=100_000)
    max_cost: PositiveFloat | None = Field(default=None, allow_inf_nan=False)
    max_rpm: PositiveFloat | None = Field(default=None, allow_inf_nan=False)
    cache: str | None = None
    ray: str | None = Field(default=None, min_length=1)
    out: str | None = None
    resume: bool = False

    @field_validator("agent_env", mode="before")
    @classmethod
    def _env_may_be_a_mapping(cls, env: Any) -> Any:
        return [f"{name}={value}" for name, value in env.items()] if isinstance(env, Mapping) else env

    @classmethod
    def of(cls, **values: Any) -> "RunOptions":
        """An option that is None has its default."""
        for name in values.keys() - cls.model_fields.keys():
            raise unknown("option", name, cls.model_fields)
        try:
            options = cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            raise InputError(explain(error)) from None
        if options.policy is not None:
            options.policy_text = read_text(Path(options.policy), _LARGEST_POLICY)
            if not options.policy_text.strip():
                raise InputError(f"{options.policy}: the policy is empty")
        return options

    def adapt(self, suite: Suite) -> Suite:
        """The suite with these limits and this policy. Its tasks, and so its hash, stay the same."""
        if limits := self.model_dump(include={"max_steps", "max_errors"}, exclude_none=True):
            suite = replace(suite, rules=replace(suite.rules, **limits))
        if policy := self.policy_text:
            suite = replace(suite, task_policy=lambda task: policy, wording=suite.wording.with_parts(policy="own"))
        return suite

    def safe_to_save(self) -> "RunOptions":
        values = self.model_dump() | {"agent_env": list(map(_saved_variable, self.agent_env))}
        return self.model_validate({name: without_keys(value) for name, value in values.items()})


def _saved_variable(setting: str) -> str:
    """Its name alone, unless it says which model the agent uses."""
    name, given, value = setting.partition("=")
    return f"{name}={value if given else os.environ.get(name, '')}" if names_a_model(name) else name
