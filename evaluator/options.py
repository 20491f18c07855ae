"""The options of a run, whether they come from the command line or from `Harness`.

To add one, give `RunOptions` a field and list its flag in docs/reference.md. The flag, its help and how a resume, a
fork and training treat it all follow from the field. `--help` imports this module, so keep its imports light.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError, field_validator

from client.keys import names_a_model, without_keys
from servers.core.errors import InputError, explain, unknown
from servers.core.io.files import read_text

if TYPE_CHECKING:
    from servers.core.suite import Suite

MOST_TRIALS = 1_000_000
_LARGEST_POLICY = 8 << 20

Mark = Literal[
    "resume_may_change",  # it cannot change a result, so a resumed run may be given another value
    "fork_keeps",  # a fork takes it from the original run, unless it is given again
    "fork_keeps_with_agent",  # the same, but only if the fork keeps the original's agent
    "training",  # `Environment` accepts it too
    "selects_tasks",  # `evaluator tasks` and `evaluator audit` have its flag too
]

# The headings of `evaluator run --help`.
_PARTIES, _ATTACHED = "agent, user and judge", "agents that have their own MCP client"
_FORKS, _TASKS, _EPISODES, _SPENDING, _FOLDER = "forks", "tasks", "episodes", "spending", "run folder"


@dataclass(frozen=True)
class Option:
    group: str
    flags: list[str]
    metavar: str | None
    help: str
    marks: Sequence[Mark]


def _option(group: str, usage: str, help: str, *marks: Mark, default: Any = None, **limits: Any) -> Any:
    """`usage` is each spelling of the flag and then the name of its value. The `limits` are those of `Field`."""
    flags = [word for word in usage.split() if word.startswith("--")]
    metavar = next((word for word in usage.split() if word not in flags), None)
    field = Field(default, **limits)
    field.metadata.append(Option(group, flags, metavar, help, marks))
    return field


class RunOptions(BaseModel):
    """The fields are flat, and keep their names, because `run.json` stores them."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    agent: str | None = _option(
        _PARTIES,
        "--agent SPEC",
        "the agent to test: llm:MODEL, python:FILE:NAME, cmd:COMMAND, chat:COMMAND, acp:COMMAND, a2a:URL, claude, "
        "codex, gemini, opencode, qwen, preset:FILE, external, human, replay:FILE, noop or reference (default: the "
        "`reference` agent, which plays each task's reference actions as a self-check)",
        "fork_keeps_with_agent",
    )
    agent_llm: str | None = _option(
        _PARTIES, "--agent-llm MODEL", "the agent's model, by its litellm name", "fork_keeps_with_agent"
    )
    agent_llm_args: dict[str, Any] = _option(
        _PARTIES,
        "--agent-llm-args JSON",
        "arguments for the agent's model, such as api_base and temperature",
        default={},
    )
    user: str | None = _option(
        _PARTIES,
        "--user SPEC",
        "who plays the user: llm:MODEL, scripted, human, replay:FILE or reference (default: the agent's model if it"
        " has one, reference for the `reference` agent, and otherwise scripted)",
        "training",
    )
    user_llm: str | None = _option(_PARTIES, "--user-llm MODEL", "the user's model, by its litellm name", "training")
    user_llm_args: dict[str, Any] | None = _option(
        _PARTIES,
        "--user-llm-args JSON",
        "arguments for the user's model (default: the agent's, if they share a model)",
        "training",
    )
    judge: str | None = _option(
        _PARTIES,
        "--judge MODEL|none",
        "the model that checks assertions written in words (default: the user's model)",
        "fork_keeps",
        "training",
    )
    judge_llm_args: dict[str, Any] | None = _option(
        _PARTIES,
        "--judge-llm-args JSON",
        "arguments for the judge's model (default: the user's, unless --judge is given)",
        "training",
    )

    agent_continue: str | None = _option(
        _ATTACHED,
        "--agent-continue COMMAND",
        "the command for a chat: agent's turns after its first",
        "fork_keeps_with_agent",
    )
    agent_env: list[str] = _option(
        _ATTACHED,
        "--agent-env NAME[=VALUE]",
        "pass these variables to the agent, which does not inherit your environment",
        "fork_keeps_with_agent",
        default=[],
    )
    agent_python: str | None = _option(
        _ATTACHED,
        "--agent-python PATH",
        "the interpreter for a python: agent (default: this one)",
        "fork_keeps_with_agent",
    )
    agent_timeout: PositiveFloat | None = _option(
        _ATTACHED,
        "--agent-timeout SECONDS",
        "how long to wait for the agent's next reply or tool call (default: 300, or 1800 for external)",
        "fork_keeps_with_agent",
    )
    listen: str | None = _option(
        _ATTACHED,
        "--listen [HOST:]PORT",
        "where to serve the episodes' tools (default: a free port on 127.0.0.1)",
        "resume_may_change",
    )
    public_url: str | None = _option(
        _ATTACHED,
        "--public-url URL",
        "the address at which agents reach that port, such as a tunnel's",
        "resume_may_change",
    )

    policy: str | None = _option(
        _PARTIES,
        "--policy FILE",
        "give the agent this policy in place of the suite's",
        "resume_may_change",
        "fork_keeps",
        "training",
    )
    policy_text: str | None = _option(_PARTIES, "", "what the policy's file held when the run began", "fork_keeps")
    fork_from: str | None = _option(
        _FORKS, "--from RUN:EPISODE", "continue a saved episode, with the options that it had"
    )
    at_turn: PositiveInt | None = _option(
        _FORKS, "--at-turn N", "the first turn to play again, as `evaluator show` numbers them"
    )

    split: str | None = _option(
        _TASKS,
        "--task-split-name --split NAME",
        "use this named set of tasks, such as train or test (default: base)",
        "selects_tasks",
    )
    task_ids: list[str] | None = _option(
        _TASKS, "--task-ids ID", "use only these tasks", "selects_tasks", "training", min_length=1
    )
    num_tasks: PositiveInt | None = _option(
        _TASKS, "--num-tasks N", "use only the first N tasks", "selects_tasks", "training"
    )
    num_trials: PositiveInt = _option(_EPISODES, "--num-trials N", "play each task N times", default=1, le=MOST_TRIALS)
    seed: int = _option(
        _EPISODES, "--seed N", "draw each trial's seed from this one", "fork_keeps", "training", default=300
    )
    max_steps: PositiveInt | None = _option(
        _EPISODES,
        "--max-steps N",
        "end an episode after N steps (default: the suite's limit, usually 200)",
        "fork_keeps",
        "training",
    )
    max_errors: PositiveInt | None = _option(
        _EPISODES,
        "--max-errors N",
        "end an episode after N failed tool calls (default: the suite's limit, usually 10)",
        "fork_keeps",
        "training",
    )
    timeout: PositiveFloat | None = _option(
        _EPISODES, "--timeout SECONDS", "end an episode after this long", "fork_keeps"
    )

    max_concurrency: PositiveInt = _option(
        _EPISODES, "--max-concurrency N", "play up to N episodes at once", "resume_may_change", default=8, le=100_000
    )
    max_cost: PositiveFloat | None = _option(
        _SPENDING,
        "--max-cost DOLLARS",
        "stop when the run has spent this much on models, counting earlier attempts",
        "resume_may_change",
        allow_inf_nan=False,
    )
    max_rpm: PositiveFloat | None = _option(
        _SPENDING,
        "--max-rpm N",
        "send at most N model requests a minute",
        "resume_may_change",
        "training",
        allow_inf_nan=False,
    )
    cache: str | None = _option(
        _SPENDING, "--cache DIR", "save model replies in this folder, and reuse them", "resume_may_change", "training"
    )
    ray: str | None = _option(
        _EPISODES,
        "--ray local|ADDRESS",
        "play the episodes on Ray workers, here or on a cluster",
        "resume_may_change",
        min_length=1,
    )
    out: str | None = _option(
        _FOLDER, "--out --save-to DIR", "save the run here (default: a new folder in ./runs)", "resume_may_change"
    )
    resume: bool = _option(
        _FOLDER,
        "--resume --auto-resume",
        "play only the episodes that are missing from --out, or that ended in an outage",
        "resume_may_change",
        default=False,
    )

    @field_validator("agent_env", mode="before")
    @classmethod
    def _env_may_be_a_mapping(cls, env: Any) -> Any:
        return [f"{name}={value}" for name, value in env.items()] if isinstance(env, Mapping) else env

    @classmethod
    def declared(cls) -> dict[str, Option]:
        fields = cls.model_fields.items()
        return {name: each for name, field in fields for each in field.metadata if isinstance(each, Option)}

    @classmethod
    def marked(cls, mark: Mark) -> set[str]:
        return {name for name, option in cls.declared().items() if mark in option.marks}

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

    def adapt(self, suite: "Suite") -> "Suite":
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
