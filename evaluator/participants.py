"""From a SPEC such as `llm:openai/gpt-4.1` to a participant."""

from collections.abc import Callable, Mapping
from pathlib import Path

from client.agents.noop import Noop
from client.llm import LLM
from client.models import Model
from client.participant import Participant
from client.reference import Reference
from client.replay import Replay
from client.users.scripted import ScriptedUser
from evaluator.formats import read_episodes
from evaluator.options import RunOptions
from servers.core.errors import InputError, unknown

Maker = Callable[[str, RunOptions], Participant]
"""Takes what follows the first colon of a SPEC."""


def _replay(path: str, options: RunOptions) -> Participant:
    return Replay(read_episodes(Path(path)))


def _llm_user(model: str, options: RunOptions) -> Participant:
    """A user that runs on the agent's model for want of its own is reached in the same way."""
    borrowed = options.user_llm_args is None and f"llm:{model}" == options.agent
    return LLM(Model(model, options.agent_llm_args if borrowed else options.user_llm_args))


AGENTS: dict[str, Maker] = {
    "reference": lambda rest, options: Reference(),
    "noop": lambda rest, options: Noop(),
    "llm:MODEL": lambda model, options: LLM(Model(model, options.agent_llm_args)),
    "replay:FILE": _replay,
}
USERS: dict[str, Maker] = {
    "llm:MODEL": _llm_user,
    "scripted": lambda rest, options: ScriptedUser(),
    "replay:FILE": _replay,
    "reference": lambda rest, options: Reference(),
}
_UPSTREAM_NAMES = ("llm", "llm_agent", "llm_agent_solo", "user_simulator", "dummy_user")
"""What tau2-bench's users pass to `--agent` and `--user`, along with a model."""


def with_specs(options: RunOptions) -> RunOptions:
    """The options with `agent` and `user` spelled out."""
    agent = _spec("agent", options.agent, options.agent_llm) or "reference"
    user = _spec("user", options.user, options.user_llm)
    if user is None:
        user = agent if agent.startswith("llm:") or agent == "reference" else "scripted"
    return options.model_copy(update={"agent": agent, "user": user})


def make_agent(options: RunOptions) -> Participant:
    return _make("agent", options.agent or "", AGENTS, options)


def make_user(options: RunOptions) -> Participant:
    return _make("user", options.user or "", USERS, options)


def _spec(party: str, spec: str | None, model: str | None) -> str | None:
    if spec is not None and spec not in _UPSTREAM_NAMES:
        if model and spec.startswith("llm:") and spec != f"llm:{model}":
            raise InputError(f"--{party} and --{party}-llm name different models")
        return spec
    if spec is not None and party == "agent" and not model:
        raise InputError(f"--agent {spec} needs --agent-llm MODEL")
    return model and f"llm:{model}"


def _make(party: str, spec: str, makers: Mapping[str, Maker], options: RunOptions) -> Participant:
    kind, _, rest = spec.partition(":")
    form = next((form for form in makers if form.partition(":")[0] == kind), None)
    if form is None:
        raise unknown(party, kind, makers)
    if bool(rest) != (":" in form):
        raise InputError(f"write the {party} as {form}")
    return makers[form](rest, options)
