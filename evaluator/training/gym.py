"""Rollouts behind Gymnasium's interface. Observations and actions are text."""

import json
import string
import weakref
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import gymnasium
from anyio.from_thread import start_blocking_portal
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Text

from client.models.connections import connections
from evaluator.training.actions import Action, read_action
from evaluator.training.rollout import Rollout
from servers.core.errors import InputError, unknown

if TYPE_CHECKING:
    from evaluator.training.environment import Environment

_LONGEST_OBSERVATION, _LONGEST_ACTION = 1 << 22, 1 << 14
_OPTIONS = ("task_id", "domain")


class GymEnv(gymnasium.Env[str, Action]):
    """An observation is the JSON of a chat request: `messages` and `tools`. The reward comes with the last step.

    Gymnasium has no way to say that there is no reward, so an outage raises `ConnectionError`.
    """

    def __init__(self, environment: "Environment", deterministic: bool) -> None:
        self.observation_space = Text(_LONGEST_OBSERVATION, charset=string.printable)
        self.action_space = Text(_LONGEST_ACTION, charset=string.printable)
        self.spec = EnvSpec("TauBench-v0", lambda **no_options: environment.gym(), nondeterministic=not deterministic)
        self.rollout: Rollout | None = None
        self._has_ended = False
        self._environment = environment
        stack = ExitStack()  # one event loop for its whole life, in a thread, since a notebook's is taken
        self._portal = stack.enter_context(start_blocking_portal())
        stack.enter_context(self._portal.wrap_async_context_manager(connections()))
        self._close = weakref.finalize(self, stack.close)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """The task is drawn at random, unless `options` has a `task_id`, perhaps with its `domain`."""
        super().reset(seed=seed)
        options = options or {}
        for name in options.keys() - _OPTIONS:
            raise unknown("option", name, _OPTIONS)
        number = int(self.np_random.integers(1 << 31))
        self.rollout = rollout = self._portal.call(
            partial(self._environment.reset, options.get("task_id"), seed=number, domain=options.get("domain"))
        )
        self._has_ended = False  # a user may leave before the agent's first turn, which only a step can report
        return _observation(rollout), _info(rollout)

    def step(self, action: Action) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Takes what `Rollout.step` does, or the JSON of that."""
        if (rollout := self.rollout) is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not rollout.done or self._has_ended:
            self._portal.call(rollout.step, _unwrapped(action))
        self._has_ended = rollout.done
        terminated = rollout.done and not rollout.truncated
        return _observation(rollout), float(rollout.reward or 0), terminated, rollout.truncated, _info(rollout)

    def close(self) -> None:
        self._close()


def _unwrapped(action: Action) -> Action:
    """Text that is not the JSON of a message or of tool calls is for the user."""
    if isinstance(action, str):
        with suppress(ValueError, RecursionError, InputError):
            if isinstance(parsed := json.loads(action), dict | list) and parsed and read_action(parsed):
                return parsed
    return action


def _observation(rollout: Rollout) -> str:
    if rollout.error:
        raise ConnectionError(f"task {rollout.task.id!r} has no reward: {rollout.error}")
    return json.dumps({"messages": rollout.messages, "tools": rollout.tools})


def _info(rollout: Rollout) -> dict[str, Any]:
    about = {"task_id": rollout.task.id, "domain": rollout.domain}
    if rollout.episode is None:
        return about
    scores = rollout.verdict.model_dump(include={"reward", "strict", "partial_credit"})
    return {**about, "ending": rollout.episode.ending, **scores, "shaped_reward": rollout.shaped_reward}
