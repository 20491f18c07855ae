"""From a SPEC such as `llm:openai/gpt-4.1` to a participant."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from client.agents.external import ExternalAgent
from client.agents.preset import PRESETS
from client.agents.relay import RelayedAgent
from client.models.limits import Limits
from client.models.model import Model
from client.models.prices import Prices
from client.models.proxy.traffic import Accounting
from client.participant import Participant
from client.participants.human import Human
from client.participants.llm import LLM
from client.participants.noop import Noop
from client.participants.reference import Reference
from client.participants.replay import Replay
from evaluator.formats import read_episodes
from evaluator.options import RunOptions
from evaluator.run.participants import attached
from evaluator.run.participants.services import is_service, service
from servers.core.errors import InputError
from servers.core.io.printing import show

_ATTACHED: dict[str, Callable[[str, RunOptions], Participant]] = {
    "cmd:COMMAND": partial(attached.command, "cmd"),
    "chat:COMMAND": partial(attached.command, "chat"),
    "acp:COMMAND": partial(attached.command, "acp"),
    "python:FILE:NAME": attached.python,
    "a2a:URL": attached.a2a,
    "preset:FILE": lambda path, options: attached.preset(Path(path), options),
    "external": lambda rest, options: ExternalAgent(show),
}
"""What makes each kind of agent that has its own MCP client, from the rest of its SPEC and the run's options."""
_BUILT_IN: dict[str, Callable[[str], Participant]] = {
    "reference": lambda rest: Reference(),
    "noop": lambda rest: Noop(),
    "scripted": lambda rest: _scripted_user(),
    "replay:FILE": lambda path: Replay(read_episodes(Path(path))),
    "human": lambda rest: Human(show),
}
AGENTS = (
    "reference",
    "noop",
    "llm:MODEL",
    "replay:FILE",
    "http://HOST/PATH",
    "https://HOST/PATH",
    *_ATTACHED,
    *PRESETS,
    "human",
)
USERS = ("llm:MODEL", "scripted", "replay:FILE", "reference", "human")
_UPSTREAM_NAMES = ("llm", "llm_agent", "llm_agent_solo", "user_simulator", "dummy_user")
"""What tau2-bench's users pass to `--agent` and `--user`, along with a model."""


class Choice(NamedTuple):
    """Who plays a role, and the arguments for its model if it is one."""

    spec: str
    arguments: dict[str, Any] | None


def _scripted_user() -> Participant:
    from client.participants.scripted.scripted import ScriptedUser  # its many patterns take a while to compile

    return ScriptedUser()


def with_specs(options: RunOptions) -> RunOptions:
    """The options with `agent` and `user` spelled out."""
    agent = _spec("agent", options.agent, options.agent_llm) or "reference"
    user = _spec("user", options.user, options.user_llm)
    if user is None:
        otherwise = f"llm:{options.agent_llm}" if options.agent_llm and not is_service(agent) else "scripted"
        user = agent if agent.startswith("llm:") or agent == "reference" else otherwise
    return options.model_copy(update={"agent": agent, "user": user})


def resolve(options: RunOptions) -> dict[str, Choice]:
    """The agent, the user and the judge, from options that have been through `with_specs`, as saved ones have."""
    agent = Choice(options.agent or "", options.agent_llm_args)
    user = Choice(options.user or "", agent.arguments if user_borrows(options) else options.user_llm_args)
    if options.judge or not user.spec.startswith("llm:"):
        judge = Choice(options.judge or "none", options.judge_llm_args)
    else:
        judge = user if options.judge_llm_args is None else Choice(user.spec, options.judge_llm_args)
    return {"agent": agent, "user": user, "judge": judge}


def user_borrows(options: RunOptions) -> bool:
    """A user that runs on the agent's model, and has no arguments of its own, uses the agent's."""
    shared = options.user in (options.agent, f"llm:{options.agent_llm}") and not is_service(options.agent)
    return shared and options.user_llm_args is None


def make_participants(
    options: RunOptions, limits: Limits, agent: Participant | None = None
) -> tuple[Participant, Participant, Model | None]:
    """The agent, the user and the judge. An `agent` that is given takes the place of the one in the options."""
    chosen = resolve(options)
    user = _make("user", chosen["user"], USERS, options, limits)
    for flag, kind in ("continue", "chat:"), ("python", "python:"):
        if getattr(options, f"agent_{flag}") and not chosen["agent"].spec.startswith(kind):
            raise InputError(f"--agent-{flag} is only for an agent that is written as {kind}...")
    for flag in "request", "reply", "header", "wait":
        if getattr(options, f"agent_{flag}") and not is_service(chosen["agent"].spec):
            raise InputError(f"--agent-{flag} is only for an agent that is a service's URL")
    agent = agent or _make("agent", chosen["agent"], AGENTS, options, limits)
    if isinstance(agent, RelayedAgent):
        agent.patience = options.agent_timeout or agent.patience
        prices = Prices(options.agent_llm_args)
        agent.accounting = Accounting(limits, prices, options.agent_llm, proxied=not options.no_model_proxy)
    if chosen["judge"] is chosen["user"]:
        return agent, user, user.model
    spec, arguments = chosen["judge"]
    return agent, user, None if spec == "none" else Model(spec.removeprefix("llm:"), arguments, limits=limits)


def _spec(party: str, spec: str | None, model: str | None) -> str | None:
    if spec is not None and spec not in _UPSTREAM_NAMES:
        if model and spec.startswith("llm:") and spec != f"llm:{model}":
            raise InputError(f"--{party} and --{party}-llm name different models")
        if model and party == "user" and not spec.startswith("llm:"):
            raise InputError(f"--user {spec.partition(':')[0]} has no model; leave out --user or --user-llm")
        return spec
    if spec is not None and party == "agent" and not model:
        raise InputError(f"--agent {spec} needs --agent-llm MODEL")
    return model and f"llm:{model}"


def _make(party: str, choice: Choice, forms: Collection[str], options: RunOptions, limits: Limits) -> Participant:
    kind, _, rest = choice.spec.partition(":")
    form = next((form for form in forms if form.partition(":")[0] == kind), None)
    if form is None:
        raise InputError(f"unknown {party} {kind!r}; choose one of {', '.join(forms)}")
    if bool(rest) != (":" in form):
        raise InputError(f"write the {party} as {form}")
    if kind in ("http", "https"):
        return service(choice.spec, options, limits)
    if kind == "llm":
        return LLM(Model(rest, choice.arguments, needs_tools=party == "agent", limits=limits))
    if kind in PRESETS:
        return attached.preset(PRESETS[kind], options)
    return _ATTACHED[form](rest, options) if form in _ATTACHED else _BUILT_IN[form](rest)
