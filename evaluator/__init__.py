"""Test any MCP agent, unchanged, on tau-bench. The names in `__all__` are the public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evaluator.shadowing import refuse_shadowed_packages

if TYPE_CHECKING:
    from client.agents.function import Conversation
    from evaluator.api import Harness, TauBench
    from evaluator.contract import check_contract
    from evaluator.results import EpisodeResult, Results
    from evaluator.training.environment import Environment
    from evaluator.training.rollout import Rollout
    from servers.core.errors import InputError

__all__ = [
    "Conversation",
    "Environment",
    "EpisodeResult",
    "Harness",
    "InputError",
    "Results",
    "Rollout",
    "TauBench",
    "check_contract",
]

_HOMES = {  # imported on first use, so that `evaluator --help` loads none of them
    "Conversation": "client.agents.function",
    "Environment": "evaluator.training.environment",
    "EpisodeResult": "evaluator.results",
    "Harness": "evaluator.api",
    "InputError": "servers.core.errors",
    "Results": "evaluator.results",
    "Rollout": "evaluator.training.rollout",
    "TauBench": "evaluator.api",
    "check_contract": "evaluator.contract",
}

refuse_shadowed_packages()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evaluator' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
