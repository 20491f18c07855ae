"""Whose fault an agent function's exception is: the agent's own, its provider's, or that of the set-up."""

from collections.abc import Iterable, Mapping
from typing import Any

from client.endings import Outage
from client.models.failures import ModelFailure
from servers.core.errors import InputError


def raise_unless_agents_fault(requests: Iterable[Mapping[str, Any]]) -> None:
    """Takes what `failed_requests` found. Raises `InputError` to stop the run, or `Outage` for one episode."""
    faults = [fault for request in requests if _is_beyond_agent(fault := fault_of(request), request)]
    for fault in faults:
        if fault.stops_run:
            raise InputError(f"the agent's provider: {fault}")
    if faults:
        raise Outage(f"the agent's provider: {faults[0]}")


def raise_if_reported(reason: str | None) -> None:
    """Takes what the agent gave to `conversation.outage`, if it called that."""
    if reason is not None:
        raise Outage(f"the agent reported an outage: {reason}")


def fault_of(request: Mapping[str, Any]) -> ModelFailure:
    status = request["status"] or (503 if request["unreachable"] else 400)
    return ModelFailure.of_answer(status, request["headers"], request["text"])


def _is_beyond_agent(fault: ModelFailure, request: Mapping[str, Any]) -> bool:
    """A 404 or a refused argument means a wrong set-up only when it is a model's provider that answered so."""
    if request["status"] and request["to_model"] and fault.stops_run:
        return True
    return fault.kind in ("key", "credit", "rate_limit", "passing")
