"""Chat models of any provider, through litellm."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from client.cache import Reply, ReplyCache
from client.endings import Ended, Outage
from client.faults import Fault
from client.keys import hide_remembered_in, is_secret, redact, remember, without_keys
from client.library import load_litellm, unlogged
from client.pacing import Pace, backoff, wait
from client.probe import server_objects
from servers.core.episode import Usage
from servers.core.errors import InputError, located

__all__ = ["Chat", "ContextOverflow", "Model", "Traffic", "load_litellm", "redact", "settings_of"]

Chat = Sequence[Mapping[str, Any]]
"""Messages in OpenAI's chat format."""

ADDRESSES = ("api_base", "base_url")
_DELIVERY = (*ADDRESSES, "timeout", "num_retries", "max_retries", "ssl_verify", "enable_prompt_caching")
_OURS = ("model", "messages", "tools", "stream")
_FATAL = {"key": "the key is missing or was turned down", "credit": "out of credit", "model": "unknown model"}
_CHECK_SECONDS = 30
_MOST_TRIES = 100


class ContextOverflow(Ended):
    def __init__(self, problem: str) -> None:
        super().__init__("context_window_exceeded", problem)


@dataclass
class Traffic:
    """What the models of one run share."""

    pace: Pace = field(default_factory=Pace)
    cache: Path | None = None
    permit: Callable[[], None] = lambda: None
    """Raises if a conversation may make no more requests. The judge of one that has finished does not ask."""
    charge: Callable[[float | None], None] = lambda cost: None
    """Hears the cost of each request that was answered."""


def settings_of(arguments: Mapping[str, Any] | None) -> dict[str, Any]:
    """The arguments that can change a model's replies: not keys, prices, or how requests are delivered."""
    chosen = {"temperature": 0.0, **without_keys(arguments or {})}
    return {name: value for name, value in chosen.items() if not (name in _DELIVERY or is_secret(name))}


class Model:
    """A model with its own arguments, such as `api_base` and `temperature`."""

    def __init__(self, name: str, arguments: Mapping[str, Any] | None = None) -> None:
        self.name = name
        self.arguments = dict(arguments or {})
        if not ("claude" in name and self.arguments.keys() & {"thinking", "reasoning_effort"}):  # which refuses it
            self.arguments.setdefault("temperature", 0.0)
        self.traffic = Traffic()
        self._settings = settings_of(arguments)
        self._answered = 0
        self._retries = self.arguments.pop("num_retries", self.arguments.pop("max_retries", None))
        if not isinstance(self._retries, int | None):
            raise InputError(f"model {name}: num_retries must be a whole number")
        if taken := [argument for argument in _OURS if self.arguments.pop(argument, None)]:
            raise InputError(f"model {name}: {taken[0]!r} cannot be set in a model's arguments")

    async def check(self, called_late: bool = False) -> None:
        """Refuse, before the first episode, a model that cannot work.

        A provider is asked for a few tokens. A server that the user named may be playing a script, so it is only asked
        for its models, and the first real request tells the rest. If that is `called_late`, as a judge's is, a doubt
        that the list raises is settled now.
        """
        model, provider = self.route
        if self._cache:
            if self._cache.has_replies:  # a repeat needs no network
                return
            self._cache.prepare()
        if address := self._address:
            key = self.arguments.get("api_key") or _variable(provider, "API_KEY")
            with located(f"model {self.name}"):
                objects = await server_objects(address, model, key, self.arguments)
            if not (called_late and (objects or not key)):
                return
        try:
            await self._send([{"role": "user", "content": "Say OK."}], {"max_tokens": 16, "timeout": _CHECK_SECONDS})
        except _Failed as failed:
            if failed.fault.kind in _FATAL or "connect" in failed.fault.message.lower():
                raise InputError(self._problem(failed.fault)) from None

    async def complete(self, chat: Chat, usage: Usage, take: int = 0, **request: Any) -> dict[str, Any]:
        """The model's next message, in OpenAI's format. What it cost is added to `usage`.

        To ask the same again in the hope of another answer, give a new `take`: the cache keeps takes apart.
        """
        if self._cache and (kept := self._cache.get([chat, take, request])):
            usage.add(kept.usage.model_copy(update={"cost": 0.0}))
            return kept.message
        reply = await self._persist(chat, request)
        usage.add(reply.usage)
        return self._cache.add([chat, take, request], reply) if self._cache else reply.message

    def forget(self, chat: Chat, take: int = 0, **request: Any) -> None:
        """Drop a useless reply from the cache, where it would make every resume fail in the same way."""
        if self._cache:
            self._cache.remove([chat, take, request])

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """In US dollars, without any discount for cached prompts. None if it is not known."""
        names = "input_cost_per_token", "output_cost_per_token"
        prices = self.arguments
        if not any(name in prices for name in names):
            model, provider = self.route
            try:
                prices = load_litellm().get_model_info(self.arguments.get("base_model", model), provider)
            except Exception:
                return None
        for_input, for_output = (prices.get(name) for name in names)
        if isinstance(for_input, int | float) and isinstance(for_output, int | float):
            return input_tokens * for_input + output_tokens * for_output
        return None

    @cached_property
    def route(self) -> tuple[str, str]:
        """The model's name at its provider, and litellm's name for the provider."""
        litellm = load_litellm()
        try:
            model, provider, *_ = litellm.get_llm_provider(
                self.name, self.arguments.get("custom_llm_provider"), self.arguments.get("api_base")
            )
        except litellm.BadRequestError:
            raise InputError(f"unknown model {self.name!r}; name it as PROVIDER/MODEL, like openai/gpt-4.1") from None
        remember(_variable(provider, "API_KEY") or "")
        return model, provider

    @cached_property
    def _address(self) -> str | None:
        """Where the user has said that the model is, if not at its provider's usual place."""
        named = [self.arguments.get(name) for name in ADDRESSES]
        found = [*named, _variable(self.route[1], "BASE_URL"), _variable(self.route[1], "API_BASE")]
        return next((str(address) for address in found if address), None)

    @cached_property
    def _server(self) -> tuple[str, str | None]:
        return self.name, without_keys(self._address)

    @cached_property
    def _cache(self) -> ReplyCache | None:
        return ReplyCache(self.traffic.cache, [self._server, self._settings]) if self.traffic.cache else None

    async def _persist(self, chat: Chat, request: Mapping[str, Any]) -> Reply:
        """Send one request until it is answered. A 429 uses up no retry while other requests are getting through."""
        retried, answered = 0, self._answered
        for _ in range(_MOST_TRIES):
            try:
                return await self._send(chat, request)
            except _Failed as failed:
                fault = failed.fault
            if (seconds := backoff(fault, retried, self._retries)) is None:
                break
            if fault.kind == "rate_limit":
                self.traffic.pace.hold(self._server, seconds)
                retried += answered == self._answered
                answered = self._answered
            else:
                retried += 1
                await wait(seconds)
        failure = InputError if fault.kind in _FATAL else ContextOverflow if fault.kind == "overflow" else Outage
        raise failure(self._problem(fault))

    async def _send(self, chat: Chat, request: Mapping[str, Any]) -> Reply:
        """One HTTP request: with `num_retries` at 0, neither litellm nor OpenAI's client tries again."""
        defaults = {"drop_params": True, "enable_prompt_caching": True, "num_retries": 0}
        await self.traffic.pace.turn(self._server)
        try:
            with unlogged():
                response = await load_litellm().acompletion(
                    self.name, chat, **{**defaults, **request, **self.arguments}
                )
        except Exception as error:
            raise _Failed(Fault.of(error)) from None
        if not response.choices:
            raise _Failed(Fault("passing", "the answer holds no message"))
        self._answered += 1
        message = response.choices[0].message.model_dump(exclude_none=True)
        reply = Reply(message=hide_remembered_in(message), usage=_usage(response))
        if reply.usage.cost == 0 and self.price(1, 1) is None:  # what litellm gives for some providers' unknown models
            reply.usage.cost = None
        self.traffic.charge(reply.usage.cost)
        return reply

    def _problem(self, fault: Fault) -> str:
        cause = {**_FATAL, "rate_limit": "rate limited"}.get(fault.kind)
        return ": ".join(filter(None, [f"model {self.name}", cause, fault.message]))


class _Failed(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def _variable(provider: str, name: str) -> str | None:
    return os.environ.get(f"{provider.upper()}_{name}")


def _usage(response: Any) -> Usage:
    """A server that counts no tokens has not said that the request was free."""
    tokens = getattr(response, "usage", None)
    if not (tokens and tokens.prompt_tokens):
        return Usage(requests=1, cost=None)
    cost = response._hidden_params.get("response_cost")
    return Usage(requests=1, input_tokens=tokens.prompt_tokens, output_tokens=tokens.completion_tokens or 0, cost=cost)
