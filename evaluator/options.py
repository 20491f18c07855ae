"""The options of a run, whether they come from the command line or from `Harness`.

To add one, give `RunOptions` a field and list its flag in docs/reference.md. The flag, its help and how a resume, a
fork and training treat it all follow from the field. `--help` imports this module, so keep its imports light.
"""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from servers.core.errors import InputError, unknown, validating
from servers.core.io.files import read_text
from servers.core.stress.rates import Rates, read_rates, written

if TYPE_CHECKING:
    from servers.core.suite import Suite

MOST_TRIALS = 1_000_000
_LARGEST_POLICY = 8 << 20
MODEL_ARGUMENTS = ("agent_llm_args", "user_llm_args", "judge_llm_args")
_NUMBERS = {
    *("temperature", "top_p", "top_k", "min_p", "seed", "n", "max_tokens", "max_completion_tokens", "top_logprobs"),
    *("presence_penalty", "frequency_penalty", "repetition_penalty", "num_ctx", "timeout", "num_retries"),
    *("max_retries", "input_cost_per_token", "output_cost_per_token"),
}
"""The arguments of a model that are numbers. Any other may be text that only looks like one, such as an API version."""

Mark = Literal[
    "resume_may_change",  # it cannot change a result, so a resumed run may be given another value
    "fork_keeps",  # a fork takes it from the original run, unless it is given again
    "fork_keeps_with_agent",  # the same, but only if the fork keeps the original's agent
    "training",  # `Environment` accepts it too
    "limit",  # it is a condition of the gate, and `evaluator compare` has its flag too
    "selects_tasks",  # `evaluator tasks` and `evaluator audit` have its flag too
]

# The headings of `evaluator run --help`.
_PARTIES, _ATTACHED = "agent, user and judge", "agents that have their own MCP client"
_BASELINE = "comparing with a baseline"
_FORKS, _TASKS, _EPISODES, _SPENDING, _FOLDER = "forks", "tasks", "episodes", "spending", "run folder"


@dataclass(frozen=True)
class Option:
    group: str
    flags: list[str]
    metavar: str | None
    marks: Sequence[Mark]


def _option(group: str, usage: str, *marks: Mark, default: Any = None, **limits: Any) -> Any:
    """`usage` is each spelling of the flag and then the name of its value. The `limits` are those of `Field`."""
    flags = [word for word in usage.split() if word.startswith("--")]
    metavar = next((word for word in usage.split() if word not in flags), None)
    field = Field(default, **limits)
    field.metadata.append(Option(group, flags, metavar, marks))
    return field


def _limit(usage: str, **bounds: Any) -> Any:
    return _option(_BASELINE, usage, "resume_may_change", "limit", allow_inf_nan=False, **bounds)


def _number(value: Any) -> Any:
    """The number that a text spells, or else the value as it is."""
    for kind in (int, float) if isinstance(value, str) else ():
        with suppress(ValueError):
            return kind(value)
    return value


class RunOptions(BaseModel):
    """A field's docstring is its help. The fields are flat, and keep their names, because `run.json` stores them."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True, use_attribute_docstrings=True)

    agent: str | None = _option(_PARTIES, "--agent SPEC", "fork_keeps_with_agent")
    """The agent to test: http://HOST/PATH, https://HOST/PATH, llm:MODEL, python:FILE:NAME, cmd:COMMAND, chat:COMMAND,
    acp:COMMAND, a2a:URL, claude, codex, gemini, opencode, qwen, preset:FILE, external, human, replay:FILE, noop or
    reference (default: the `reference` agent, which plays each task's reference actions as a self-check)."""
    agent_llm: str | None = _option(_PARTIES, "--agent-llm MODEL", "fork_keeps_with_agent")
    """The agent's model, by its litellm name."""
    agent_llm_args: dict[str, Any] = _option(_PARTIES, "--agent-llm-args JSON", default={})
    """Arguments for the agent's model, such as api_base and temperature."""
    user: str | None = _option(_PARTIES, "--user SPEC", "training")
    """Who plays the user: llm:MODEL, scripted, human, replay:FILE or reference (default: the agent's model if it has
    one, reference for the `reference` agent, and otherwise scripted)."""
    user_llm: str | None = _option(_PARTIES, "--user-llm MODEL", "training")
    """The user's model, by its litellm name."""
    user_llm_args: dict[str, Any] | None = _option(_PARTIES, "--user-llm-args JSON", "training")
    """Arguments for the user's model (default: the agent's, if they share a model)."""
    judge: str | None = _option(_PARTIES, "--judge MODEL|none", "fork_keeps", "training")
    """The model that checks assertions written in words (default: the user's model)."""
    judge_llm_args: dict[str, Any] | None = _option(_PARTIES, "--judge-llm-args JSON", "training")
    """Arguments for the judge's model (default: the user's, unless --judge is given)."""

    agent_continue: str | None = _option(_ATTACHED, "--agent-continue COMMAND", "fork_keeps_with_agent")
    """The command for a chat: agent's turns after its first."""
    agent_env: list[str] = _option(_ATTACHED, "--agent-env NAME[=VALUE]", "fork_keeps_with_agent", default=[])
    """Pass these variables to the agent, which does not inherit your environment."""
    agent_python: str | None = _option(_ATTACHED, "--agent-python PATH", "fork_keeps_with_agent")
    """The interpreter for a python: agent (default: this one)."""
    agent_timeout: PositiveFloat | None = _option(_ATTACHED, "--agent-timeout SECONDS", "fork_keeps_with_agent")
    """How long to wait for the agent's next reply or tool call (default: 300, or 1800 for external)."""
    no_sandbox: bool = _option(_ATTACHED, "--no-sandbox", "resume_may_change", default=False)
    """Start the agent without the sandbox that hides the answers from it."""
    no_model_proxy: bool = _option(
        _ATTACHED, "--no-model-proxy", "resume_may_change", "fork_keeps_with_agent", default=False
    )
    """Let the agent reach its model directly, so that its cost and its model's outages are not seen."""
    agent_request: str | None = _option(_ATTACHED, "--agent-request JSON", "fork_keeps_with_agent")
    """What a service is sent, with {session}, {message}, {messages}, {policy} and {mcp_url} filled in."""
    agent_reply: str | None = _option(_ATTACHED, "--agent-reply POINTER", "fork_keeps_with_agent")
    """Where the reply stands in a service's answer, such as /answer/text."""
    agent_header: list[str] = _option(_ATTACHED, "--agent-header HEADER", "resume_may_change", default=[])
    """Send these headers to a service, each written like 'Authorization: Bearer $VARIABLE'."""
    agent_wait: PositiveFloat | None = _option(_ATTACHED, "--agent-wait SECONDS", "resume_may_change")
    """How long to wait for a service to start (default: 20)."""
    mcp_at: str | None = _option(_ATTACHED, "--mcp-at [HOST:]PORT", "resume_may_change", "fork_keeps_with_agent")
    """Serve every episode at /mcp on this port, one at a time unless --max-concurrency is given."""
    listen: str | None = _option(_ATTACHED, "--listen [HOST:]PORT", "resume_may_change")
    """Where to serve the episodes' tools (default: a free port on 127.0.0.1)."""
    public_url: str | None = _option(_ATTACHED, "--public-url URL", "resume_may_change")
    """The address at which agents reach that port, such as a tunnel's."""

    policy: str | None = _option(_PARTIES, "--policy FILE|none", "resume_may_change", "fork_keeps", "training")
    """Give the agent this policy in place of the suite's, or none if it has its own."""
    policy_text: str | None = _option(_PARTIES, "", "fork_keeps")
    """This has no flag. It is what the policy's file held when the run began."""
    fork_from: str | None = _option(_FORKS, "--from RUN:EPISODE")
    """Continue a saved episode, with the options that it had."""
    at_turn: PositiveInt | None = _option(_FORKS, "--at-turn N")
    """The first turn to play again, as `evaluator show` numbers them."""

    split: str | None = _option(_TASKS, "--task-split-name --split NAME", "selects_tasks")
    """Use this named set of tasks, such as train or test (default: base)."""
    task_ids: list[str] | None = _option(_TASKS, "--task-ids ID", "selects_tasks", "training", min_length=1)
    """Use only these tasks."""
    num_tasks: PositiveInt | None = _option(_TASKS, "--num-tasks N", "selects_tasks", "training")
    """Use only the first N tasks."""
    num_trials: PositiveInt = _option(_EPISODES, "--num-trials N", default=1, le=MOST_TRIALS)
    """Play each task N times."""
    seed: int = _option(_EPISODES, "--seed N", "fork_keeps", "training", default=300)
    """Draw each trial's seed from this one."""
    max_steps: PositiveInt | None = _option(_EPISODES, "--max-steps N", "fork_keeps", "training")
    """End an episode after N steps (default: the suite's limit, usually 200)."""
    max_errors: PositiveInt | None = _option(_EPISODES, "--max-errors N", "fork_keeps", "training")
    """End an episode after N failed tool calls (default: the suite's limit, usually 10)."""
    timeout: PositiveFloat | None = _option(_EPISODES, "--timeout SECONDS", "fork_keeps")
    """End an episode after this long."""
    stress: list[str] = _option(_EPISODES, "--stress KIND[=RATE]", "fork_keeps", "training", default=[])
    """Make the agent's tools misbehave: unavailable, lost_reply, slow, distractors or planted, each at a rate from 0
    to 1."""

    max_concurrency: PositiveInt = _option(_EPISODES, "--max-concurrency N", "resume_may_change", default=8, le=100_000)
    """Play up to N episodes at once."""
    max_cost: PositiveFloat | None = _option(_SPENDING, "--max-cost DOLLARS", "resume_may_change", allow_inf_nan=False)
    """Stop when the run has spent this much on models, counting earlier attempts."""
    max_rpm: PositiveFloat | None = _option(
        _SPENDING, "--max-rpm N", "resume_may_change", "training", allow_inf_nan=False
    )
    """Send at most N model requests a minute."""
    cache: str | None = _option(_SPENDING, "--cache DIR", "resume_may_change", "training")
    """Save model replies in this folder, and reuse them."""
    ray: str | None = _option(_EPISODES, "--ray local|ADDRESS", "resume_may_change", min_length=1)
    """Play the episodes on Ray workers, here or on a cluster."""
    out: str | None = _option(_FOLDER, "--out --save-to DIR", "resume_may_change")
    """Save the run here (default: a new folder in ./runs)."""
    resume: bool = _option(_FOLDER, "--resume --auto-resume", "resume_may_change", default=False)
    """Play only the episodes that are missing from --out, or that ended in an outage."""

    baseline: str | None = _option(_BASELINE, "--baseline RUN", "resume_may_change", min_length=1)
    """Fail the gate if the tasks got worse than in this run or batch, beyond trial noise."""
    max_drop: NonNegativeFloat | None = _limit("--max-drop POINTS", le=100)
    """Fail the gate if pass^1 is more than this many points, out of 100, below the baseline's."""
    max_cost_increase: NonNegativeFloat | None = _limit("--max-cost-increase PERCENT")
    """Fail the gate if the agent's cost for a task is more than this many percent above the baseline's."""
    max_latency_increase: NonNegativeFloat | None = _limit("--max-latency-increase PERCENT")
    """Fail the gate if the agent's median turn takes more than this many percent longer than the baseline's."""
    common_tasks: bool = _option(_BASELINE, "--common-tasks", "resume_may_change", default=False)
    """Leave out of the comparison the tasks and runs that one side lacks, and tasks whose content differs."""

    @field_validator("max_drop", "max_cost_increase", "max_latency_increase", mode="before")
    @classmethod
    def _limit_may_end_in_percent(cls, limit: Any) -> Any:
        return limit.removesuffix("%") if isinstance(limit, str) else limit

    @field_validator(*MODEL_ARGUMENTS)
    @classmethod
    def _numbers_may_be_quoted(cls, arguments: dict[str, Any] | None) -> dict[str, Any] | None:
        return arguments and {name: _number(value) if name in _NUMBERS else value for name, value in arguments.items()}

    @field_validator("agent_env", mode="before")
    @classmethod
    def _env_may_be_a_mapping(cls, env: Any) -> Any:
        return [f"{name}={value}" for name, value in env.items()] if isinstance(env, Mapping) else env

    @field_validator("stress", mode="before")
    @classmethod
    def _stress_may_be_text_or_a_mapping(cls, stress: Any) -> Any:
        if isinstance(stress, Mapping):
            return [f"{kind}={rate}" for kind, rate in stress.items()]
        return stress.split() if isinstance(stress, str) else stress

    @field_validator("stress")
    @classmethod
    def _stress_is_spelled_out(cls, stress: list[str]) -> list[str]:
        """With each rate and in one order, so that the same stress compares as equal."""
        try:
            return written(read_rates(stress))
        except InputError as error:
            raise PydanticCustomError("stress", "{problem}", {"problem": str(error)}) from None

    @property
    def stress_rates(self) -> Rates:
        return read_rates(self.stress)

    @field_validator("agent_request", mode="before")
    @classmethod
    def _request_may_be_a_mapping(cls, request: Any) -> Any:
        return json.dumps(request) if isinstance(request, Mapping) else request

    @model_validator(mode="before")
    @classmethod
    def _one_at_a_time_at_a_fixed_url(cls, values: Any) -> Any:
        fixed = isinstance(values, Mapping) and values.get("mcp_at") is not None
        return {"max_concurrency": 1, **values} if fixed else values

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
        with validating():
            options = cls(**{name: value for name, value in values.items() if value is not None})
        for field in MODEL_ARGUMENTS:
            for name, value in (getattr(options, field) or {}).items():
                if name in _NUMBERS and isinstance(value, str):
                    raise InputError(f"{field}: {name}: expected a number")
        if options.policy == "none":
            options.policy_text = ""
        elif options.policy is not None:
            options.policy_text = read_text(Path(options.policy), _LARGEST_POLICY)
            if not options.policy_text.strip():
                raise InputError(f"{options.policy}: the policy is empty")
        return options

    def adapt(self, suite: "Suite") -> "Suite":
        """The suite with these limits and this policy. Its tasks, and so its hash, stay the same."""
        if limits := self.model_dump(include={"max_steps", "max_errors"}, exclude_none=True):
            suite = replace(suite, rules=replace(suite.rules, **limits))
        if (policy := self.policy_text) is not None:
            suite = replace(suite, task_policy=lambda task: policy, wording=suite.wording.with_parts(policy="own"))
        return suite

    def safe_to_save(self) -> "RunOptions":
        """With keys hidden. Of a header or a variable only the name is saved, unless it says which model is used."""
        from client.keys import names_a_model, without_keys

        variables = [
            f"{name}={value if given else os.environ.get(name, '')}" if names_a_model(name) else name
            for name, given, value in (setting.partition("=") for setting in self.agent_env)
        ]
        headers = [header.partition(":")[0] for header in self.agent_header]
        values = self.model_dump() | {"agent_env": variables, "agent_header": headers}
        return self.model_validate({name: without_keys(value) for name, value in values.items()})


def is_model(spec: str | None) -> bool:
    """Whether a SPEC names a model that tau-mcp's own loop drives."""
    return (spec or "").startswith("llm:")
