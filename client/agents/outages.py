"""Whose fault an agent function's exception is: the agent's own, its provider's, or that of the set-up."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from client.endings import Outage
from client.models.failures import ModelFailure
from servers.core.errors import InputError

_STATUS = re.compile(r"(?:error|code|status|http)\W{1,4}([45]\d\d)\b", re.IGNORECASE)
_NAMED_STATUSES = {
    401: r"authentication_?error|(invalid|incorrect|expired).(x-)?api.?key|api.?key (is )?(not valid|invalid|expired)",
    402: r"insufficient_quota|credit balance is too low",
    429: r"rate.?limit|too many requests|resource.exhausted|exceeded your current quota",
    503: r"overloaded|service.?unavailable|bad.?gateway|api(connection|timeout)error|connection error\.",
}


def raise_unless_agents_fault(requests: Iterable[Mapping[str, Any]]) -> None:
    """Takes what `failed_requests` found. Raises `InputError` to stop the run, or `Outage` for one episode."""
    faults = [fault for request in requests if _is_beyond_agent(fault := fault_of(request), request)]
    for fault in faults:
        if fault.stops_run:
            raise InputError(f"the agent's provider: {fault}")
    if faults:
        raise Outage(f"the agent's provider: {faults[0]}")


def raise_if_providers_words(text: str) -> None:
    """The same for an error that reaches us only as text, as A2A's and ACP's internal errors do."""
    named = (status for status, words in _NAMED_STATUSES.items() if re.search(words, text, re.IGNORECASE))
    if status := int(found[1]) if (found := _STATUS.search(text)) else next(named, None):
        raise_unless_agents_fault([{"status": status, "headers": {}, "text": text, "to_model": False}])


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
