"""A model's arguments: the defaults that we add, and which arguments can change a reply."""

import os
from collections.abc import Mapping
from typing import Any

from client.keys import is_secret, without_keys

ADDRESSES = ("api_base", "base_url")
_DELIVERY = (
    *ADDRESSES,
    *("timeout", "num_retries", "max_retries", "ssl_verify", "enable_prompt_caching", "stream", "stream_options"),
    "use_litellm",
)


def with_defaults(model: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The temperature is 0 unless one is given, or the model is a Claude that thinks, which refuses one."""
    thinks = "claude" in model and arguments.keys() & {"thinking", "reasoning_effort"}
    return dict(arguments) if thinks else {"temperature": 0.0, **arguments}


def address_of(provider: str, arguments: Mapping[str, Any]) -> str | None:
    """Where the user has said that a model is, if not at its provider's usual place."""
    found = [*map(arguments.get, ADDRESSES), variable(provider, "BASE_URL"), variable(provider, "API_BASE")]
    return next((str(address) for address in found if address), None)


def variable(provider: str, name: str) -> str | None:
    """litellm's `ollama_chat` and `cohere_chat` read the variables of Ollama and Cohere."""
    return os.environ.get(f"{provider.removesuffix('_chat').upper()}_{name}")


def is_setting(name: str) -> bool:
    """Whether an argument can change a model's replies. Keys, prices and how requests are delivered cannot."""
    return not (name in _DELIVERY or is_secret(name))


def settings_of(arguments: Mapping[str, Any] | None) -> dict[str, Any]:
    chosen = {"temperature": 0.0, **without_keys(arguments or {})}
    return {name: value for name, value in chosen.items() if is_setting(name)}
