"""Which kinds of stress a run is under, and how often each strikes."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from servers.core.errors import InputError, unknown
from servers.core.message import StressKind

Rates = Mapping[StressKind, float]
DEFAULT_RATES: Rates = {"unavailable": 0.2, "lost_reply": 0.3, "slow": 0.2, "distractors": 0.5, "planted": 0.3}


def read_rates(settings: Iterable[str]) -> dict[StressKind, float]:
    """Each setting is `KIND` or `KIND=RATE`. The kinds come back in one fixed order, without those at a rate of 0."""
    given: dict[str, float | None] = {}
    for setting in settings:
        name, has_rate, rate = setting.partition("=")
        if (name := name.strip().replace("-", "_")) not in DEFAULT_RATES:
            raise unknown("kind of stress", name, DEFAULT_RATES)
        if name in given:
            raise InputError(f"{name} is given twice")
        given[name] = _rate(name, rate.strip()) if has_rate else None
    rates = {
        kind: usual if given[kind] is None else given[kind] for kind, usual in DEFAULT_RATES.items() if kind in given
    }
    return {kind: rate for kind, rate in rates.items() if rate}


def written(rates: Rates) -> list[str]:
    """As `read_rates` reads them."""
    return [f"{kind}={rate:g}" for kind, rate in rates.items()]


def _rate(kind: str, text: str) -> float:
    with suppress(ValueError):
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 <= rate <= 1:
            return rate
    raise InputError(f"the rate of {kind} must be from 0 to 1, as in {kind}=0.3")
