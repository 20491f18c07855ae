"""Test any MCP agent, unchanged, on tau-bench. The names in `__all__` are the public interface."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from client.agents.function import Conversation
    from evaluator.api import Harness, TauBench
    from evaluator.audit.contract import check_contract
    from evaluator.results.records import EpisodeResult, Results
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
    "EpisodeResult": "evaluator.results.records",
    "Harness": "evaluator.api",
    "InputError": "servers.core.errors",
    "Results": "evaluator.results.records",
    "Rollout": "evaluator.training.rollout",
    "TauBench": "evaluator.api",
    "check_contract": "evaluator.audit.contract",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evaluator' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def _refuse_shadowed_packages() -> None:
    """`client` and `servers` are common names in other projects. Such a file would be imported in place of ours."""
    home = Path(__file__).resolve().parents[1]
    for name in ("client", "servers"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise ImportError(
                f"{spec.origin} hides tau-mcp's own `{name}` package. Rename it, or run your agent in a process of "
                "its own with `evaluator run --agent python:FILE:NAME`."
            )


_refuse_shadowed_packages()
