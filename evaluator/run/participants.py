"""From a SPEC such as `llm:openai/gpt-4.1` to a participant."""

from collections.abc import Callable, Mapping
from pathlib import Path

from client.agents.external import ExternalAgent
from client.agents.preset import PRESETS
from client.agents.relay import RelayedAgent
from client.models.limits import Limits
from client.models.model import Model
from client.participant import Participant
from client.participants.human import Human
from client.participants.llm import LLM
from client.participants.noop import Noop
from client.participants.reference import Reference
from client.participants.replay import Replay
from client.participants.scripted.scripted import ScriptedUser
from evaluator.formats import read_episodes
from evaluator.options import RunOptions
from evaluator.run import attached_agents
from servers.core.errors import InputError

Maker = Callable[[str, RunOptions, Limits], Participant]
"""Takes what follows the first colon of a SPEC, then the options and the limits of the run."""


def _replay(path: str, options: RunOptions, limits: Limits) -> Participant:
    return Replay(read_episodes(Path(path)))


def _llm_user(model: str, options: RunOptions, limits: Limits) -> Participant:
    """A user that runs on the agent's model for want of its own is reached in the same way."""
    borrowed = options.user_llm_args is None and (f"llm:{model}" == options.agent or model == options.agent_llm)
    return LLM(Model(model, options.agent_llm_args if borrowed else options.user_llm_args, limits=limits))


def _preset(path: Path) -> Maker:
    return lambda rest, options, limits: attached_agents.preset(path, options)


AGENTS: dict[str, Maker] = {
    "reference": lambda rest, options, limits: Reference(),
    "noop": lambda rest, options, limits: Noop(),
    "llm:MODEL": lambda model, options, limits: LLM(
        Model(model, options.agent_llm_args, needs_tools=True, limits=limits)
    ),
    "replay:FILE": _replay,
    "cmd:COMMAND": lambda rest, options, limits: attached_agents.command(rest, options),
    "chat:COMMAND": lambda rest, options, limits: attached_agents.chat(rest, options),
    "acp:COMMAND": lambda rest, options, limits: attached_agents.acp(rest, options),
    "python:FILE:NAME": lambda rest, options, limits: attached_agents.python(rest, options),
    "a2a:URL": lambda rest, options, limits: attached_agents.a2a(rest, options),
    **{name: _preset(path) for name, path in PRESETS.items()},
    "preset:FILE": lambda path, options, limits: attached_agents.preset(Path(path), options),
    "external": lambda rest, options, limits: ExternalAgent(attached_agents.show),
    "human": lambda rest, options, limits: Human(attached_agents.show),
}
USERS: dict[str, Maker] = {
    "llm:MODEL": _llm_user,
    "scripted": lambda rest, options, limits: ScriptedUser(),
    "replay:FILE": _replay,
    "reference": lambda rest, options, limits: Reference(),
    "human": lambda rest, options, limits: Human(attached_agents.show),
}
_UPSTREAM_NAMES = ("llm", "llm_agent", "llm_agent_solo", "user_simulator", "dummy_user")
"""What tau2-bench's users pass to `--agent` and `--user`, along with a model."""


def with_specs(options: RunOptions) -> RunOptions:
    """The options with `agent` and `user` spelled out."""
    agent = _spec("agent", options.agent, options.agent_llm) or "reference"
    user = _spec("user", options.user, options.user_llm)
    if user is None:
        otherwise = f"llm:{options.agent_llm}" if options.agent_llm else "scripted"
        user = agent if agent.startswith("llm:") or agent == "reference" else otherwise
    return options.model_copy(update={"agent": agent, "user": user})


def make_participants(
    options: RunOptions, limits: Limits, agent: Participant | None = None
) -> tuple[Participant, Participant, Model | None]:
    """The agent, the user and the judge. An `agent` that is given takes the place of the one in the options."""
    user = _make("user", options.user or "", USERS, options, limits)
    return _agent(options, limits, agent), user, _judge(options, limits, user.model)


def _agent(options: RunOptions, limits: Limits, ready_made: Participant | None) -> Participant:
    spec = options.agent or ""
    for flag, given, kind in [
        ("continue", options.agent_continue, "chat:"),
        ("python", options.agent_python, "python:"),
    ]:
        if given and not spec.startswith(kind):
            raise InputError(f"--agent-{flag} is only for an agent that is written as {kind}...")
    agent = ready_made or _make("agent", spec, AGENTS, options, limits)
    if isinstance(agent, RelayedAgent) and options.agent_timeout:
        agent.patience = options.agent_timeout
    return agent


def _judge(options: RunOptions, limits: Limits, users_model: Model | None) -> Model | None:
    if options.judge == "none":
        return None
    if options.judge:
        return Model(options.judge.removeprefix("llm:"), options.judge_llm_args, limits=limits)
    if users_model and options.judge_llm_args is not None:
        return Model(users_model.name, options.judge_llm_args, limits=limits)
    return users_model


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


def _make(party: str, spec: str, makers: Mapping[str, Maker], options: RunOptions, limits: Limits) -> Participant:
    kind, _, rest = spec.partition(":")
    form = next((form for form in makers if form.partition(":")[0] == kind), None)
    if form is None:
        raise InputError(f"unknown {party} {kind!r}; choose one of {', '.join(makers)}")
    if bool(rest) != (":" in form):
        raise InputError(f"write the {party} as {form}")
    return makers[form](rest, options, limits)
