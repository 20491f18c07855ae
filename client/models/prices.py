"""What a request cost, from its token counts and the table that comes with litellm. It does not import litellm."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

from servers.core.io.files import read_json

_TABLE = "litellm/model_prices_and_context_window_backup.json"
_INPUT, _OUTPUT = "input_cost_per_token", "output_cost_per_token"
PRICES = _INPUT, _OUTPUT
_CACHE_READ, _CACHE_WRITE = "cache_read_input_token_cost", "cache_creation_input_token_cost"
_LONG_PROMPT = re.compile(rf"{_INPUT}(_above_(\d+)k_tokens)")


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    """The whole prompt, with what was read from a cache or written to one."""
    output: int = 0
    """With any reasoning."""
    cache_read: int = 0
    cache_written: int = 0
    cache_written_for_an_hour: int = 0
    """A part of `cache_written`, for which Anthropic charges more."""
    tier: str = ""
    """The provider's tier of service, such as `flex` or `priority`."""


@dataclass(frozen=True)
class Prices:
    arguments: Mapping[str, Any]
    """A model's arguments. Prices among them take the place of the listed ones."""
    provider: str | None = None
    """If it is known, only its own models' prices count."""

    def cost(self, tokens: Tokens, models: Iterable[str]) -> float | None:
        """In US dollars, for the first of these names that has a price. None if none has."""
        given = _rates(self.arguments)
        if _INPUT in given and _OUTPUT in given:
            return _cost(tokens, given)
        if self.provider:
            names = (model for model in models if listed_provider(model) == self.provider)
        else:
            names = (name for model in models for name in (model, f"gemini/{model}", model.partition("/")[2]))
        return next((_cost(tokens, _listed()[name].rates) for name in names if name in _listed()), None)


def listed_provider(model: str) -> str | None:
    """litellm's name for the provider that sells this model, if the table has a price for it."""
    return listing.provider if (listing := _listed().get(model)) else None


def _cost(tokens: Tokens, rates: Mapping[str, float]) -> float:
    """The table has other rates for long prompts and for tiers of service, under names with a suffix."""
    steps = {
        int(step[2]) * 1000: step[1] for name in rates if "_above_" in name and (step := _LONG_PROMPT.fullmatch(name))
    }
    long = steps.get(max((size for size in steps if tokens.input > size), default=0), "")

    def rate(*names: str) -> float:
        suffixes = f"{long}_{tokens.tier}", long, ""
        return next((rates[name + end] for name in names for end in suffixes if name + end in rates), 0.0)

    return (
        max(0, tokens.input - tokens.cache_read - tokens.cache_written) * rate(_INPUT)
        + tokens.cache_read * rate(_CACHE_READ, _INPUT)
        + max(0, tokens.cache_written - tokens.cache_written_for_an_hour) * rate(_CACHE_WRITE, _INPUT)
        + tokens.cache_written_for_an_hour * rate(f"{_CACHE_WRITE}_above_1hr", _CACHE_WRITE, _INPUT)
        + tokens.output * rate(_OUTPUT)
    )


class _Listing(NamedTuple):
    provider: str | None
    rates: dict[str, float]


@cache
def _listed() -> dict[str, _Listing]:
    table = read_json(Path(str(distribution("litellm").locate_file(_TABLE))))
    return {
        model: _Listing(entry.get("litellm_provider"), _rates(entry))
        for model, entry in table.items()
        if _INPUT in entry
    }


def _rates(entry: Mapping[str, Any]) -> dict[str, float]:
    return {name: rate for name, rate in entry.items() if "cost" in name and isinstance(rate, int | float)}
