"""What tools spend on models of their own, such as for embeddings, is reported to whoever ran the tool."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from servers.core.episode import Usage

_REQUESTS: ContextVar[list[tuple[str, Usage]]] = ContextVar("requests")


def report_usage(model: str, usage: Usage) -> None:
    """A tool that starts threads must run them in copies of its context, or their requests are not counted."""
    _REQUESTS.get([]).append((model, usage))


@contextmanager
def metered() -> Iterator[list[tuple[str, Usage]]]:
    """Gives a list that gains the model's name and the usage of each request that is made inside."""
    requests: list[tuple[str, Usage]] = []
    token = _REQUESTS.set(requests)
    try:
        yield requests
    finally:
        _REQUESTS.reset(token)
