"""What is costly to build is built on first use, and only once though many episodes' threads ask at the same time."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import TypeVar

T = TypeVar("T")


def once(build: Callable[[], T]) -> Callable[[], T]:
    """A build that fails is tried again by the next caller."""
    lock, cached = Lock(), cache(build)

    def built() -> T:
        with lock:
            return cached()

    return built
