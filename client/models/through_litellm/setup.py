"""litellm, set up to be quiet, to fetch nothing by itself, and to hold any number of requests at once."""

import gc
import logging
import os
import warnings
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from client.keys import redact
from servers.core.io.files import gc_paused

_SETTINGS = {
    "LITELLM_OFFLINE_MODE": "true",  # no downloads of prices, tokenizers or beta headers
    "LITELLM_MODE": "PRODUCTION",  # `.env` has been read already
    "AIOHTTP_CONNECTOR_LIMIT": "100000",  # not 0, which leaves aiohttp's own limit of 100
    "AIOHTTP_CONNECTOR_LIMIT_PER_HOST": "100000",
}


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


@cache
def load_litellm() -> Any:
    """Importing litellm takes seconds, so it waits until a model is used."""
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)
    with gc_paused():
        import litellm

        gc.freeze()  # or every full collection walks its million objects again
    warnings.filterwarnings("ignore", ".* the `ReadOnly` qualifier")  # pydantic, on litellm's types
    litellm.suppress_debug_info = True
    log = logging.getLogger("LiteLLM")  # its own handler writes to standard output
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting("litellm: %(message)s"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.getLevelNamesMapping().get(os.environ.get("LITELLM_LOG", "").upper(), logging.CRITICAL))
    return litellm


def cost_of(response: Any) -> Any:
    """What litellm reckons that a request cost. It keeps this under a private name."""
    return response._hidden_params.get("response_cost")


def unlogged() -> AbstractContextManager[None]:
    """After each call litellm builds a record for its callbacks, in a background task, even when there are none."""
    litellm = load_litellm()
    skip = getattr(getattr(litellm, "_internal_context", None), "internal_sub_call", nullcontext)
    callbacks = [*litellm.callbacks, *litellm.success_callback, *litellm.failure_callback]
    return skip() if all(callback == "cache" for callback in callbacks) else nullcontext()  # "cache" is its own


async def close_litellms_clients() -> None:
    if load_litellm.cache_info().currsize:
        litellm = load_litellm()
        try:
            await litellm.close_litellm_async_clients()
        finally:
            litellm.in_memory_llm_clients_cache.flush_cache()
