"""Chat models: on a server that the user names, or of any provider through litellm."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import anyio

from client.endings import Ended, Outage
from client.keys import remember, without_keys
from client.models.arguments import address_of, settings_of, variable, with_defaults
from client.models.cache import Reply, ReplyCache
from client.models.direct.named_server import NamedServer, named_server
from client.models.failures import ModelFailure, RequestFailed
from client.models.limits import Limits
from client.models.pacing import backoff, counted_if_answered, wait
from client.models.preflight import address_mistake, server_objects
from client.models.prices import PRICES, Prices, Tokens
from client.models.replies import Chat
from client.models.through_litellm import ollama
from client.models.through_litellm.dropped_arguments import why_not_sent
from client.models.through_litellm.sending import listed_prices, send
from client.models.through_litellm.setup import load_litellm
from servers.core.episode import Usage
from servers.core.errors import InputError, located

_OURS = ("model", "messages", "tools")
_SOME_TOOLS = [{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in "fg"]
_REQUEST_SECONDS = 600
_CHECK_SECONDS = 30
_MOST_TRIES = 100


class ContextOverflow(Ended):
    def __init__(self, problem: str) -> None:
        super().__init__("context_window_exceeded", problem)


class Model:
    """A model with its own arguments, such as `api_base` and `temperature`."""

    def __init__(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        needs_tools: bool = False,
        limits: Limits | None = None,
    ) -> None:
        self.name, self.limits = name, limits or Limits()
        self.arguments = with_defaults(name, arguments or {})
        self._needs_tools = needs_tools
        self._chosen = set(arguments or {})
        self._use_litellm = self.arguments.pop("use_litellm", False)
        self._rehearsed: set[bool] = set()
        self._ollama_context = ollama.Context()
        self._settings = settings_of(arguments)
        self._answered = 0
        self._retries = self.arguments.pop("num_retries", self.arguments.pop("max_retries", None))
        if not isinstance(self._retries, int | None):
            raise InputError(f"model {name}: num_retries must be a whole number")
        if not isinstance(self._use_litellm, bool):
            raise InputError(f"model {name}: use_litellm must be true or false")
        timeout = self.arguments.get("timeout")
        if not (timeout is None or (isinstance(timeout, int | float) and timeout > 0)):
            raise InputError(f"model {name}: timeout must be a number of seconds above 0")
        if taken := [argument for argument in _OURS if self.arguments.pop(argument, None)]:
            raise InputError(f"model {name}: {taken[0]!r} cannot be set in a model's arguments")

    async def check(self, called_late: bool = False) -> None:
        """Refuse, before the first episode, a model that cannot work.

        A provider is asked for a few tokens. A server that the user named may be playing a script, so it is only asked
        for its models, and the first real request tells the rest. If that is `called_late`, as a judge's is, a doubt
        that the list raises is settled now.
        """
        model, provider = self.route
        await self._refuse_dropped_arguments(self._needs_tools)
        if self._cache:
            if self._cache.has_replies:  # a repeat needs no network
                return
            self._cache.prepare()
        if address := self._address:
            key = self.arguments.get("api_key") or variable(provider, "API_KEY")
            with located(f"model {self.name}"):
                objects = await server_objects(address, model, key, self.arguments)
            if not (called_late and (objects or not key)):
                return
        try:
            await self._send([{"role": "user", "content": "Say OK."}], {"max_tokens": 16, "timeout": _CHECK_SECONDS})
        except RequestFailed as failed:
            failure = failed.failure
            about_this_check = failure.kind == "argument" and "tokens" in failure.message.lower()
            if (failure.stops_run and not about_this_check) or "connect" in failure.message.lower():
                raise InputError(self._problem(failure)) from None

    async def sent_arguments(self) -> dict[str, Any]:
        """With keys hidden, and without our default temperature if litellm leaves it out for this model."""
        sent = dict(self.arguments)
        is_default = "temperature" in sent.keys() - self._chosen
        if is_default and not self.direct and await why_not_sent(ollama.with_native_tools(self.name), self.route, sent):
            del sent["temperature"]
        return dict(without_keys(sent))

    async def complete(self, chat: Chat, usage: Usage, **request: Any) -> dict[str, Any]:
        """The model's next message, in OpenAI's format. What it cost is added to `usage`."""
        if self._cache and (kept := self._cache.get(_cache_key(chat, request))):
            usage.add(kept.usage.model_copy(update={"cost": 0.0}))
            return kept.message
        reply = await self._persist(chat, request)
        self.limits.budget.charge(reply.usage.cost)
        usage.add(reply.usage)
        return self._cache.add(_cache_key(chat, request), reply) if self._cache else reply.message

    def forget(self, chat: Chat, **request: Any) -> None:
        """Drop a useless reply from the cache, where it would make every resume fail in the same way."""
        if self._cache:
            self._cache.remove(_cache_key(chat, request))

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """In US dollars, without any discount for cached prompts. None if it is not known."""
        if server := self.direct:
            return Prices(self.arguments, server.provider).cost(Tokens(input_tokens, output_tokens), [server.model])
        prices = self.arguments
        if not any(name in prices for name in PRICES):
            model, provider = self.route
            if provider == ollama.PROVIDER:
                return 0.0
            prices = dict(listed_prices(self.arguments.get("base_model", model), provider))
        for_input, for_output = (prices.get(name) for name in PRICES)
        if isinstance(for_input, int | float) and isinstance(for_output, int | float):
            return input_tokens * for_input + output_tokens * for_output
        return None

    @cached_property
    def direct(self) -> NamedServer | None:
        """Its server, if requests go there without litellm."""
        return None if self._use_litellm else named_server(self.name, self.arguments)

    @cached_property
    def route(self) -> tuple[str, str]:
        """The model's name at its provider, and litellm's name for the provider."""
        model, provider = (self.direct.model, self.direct.provider) if self.direct else self._litellms_route()
        remember(variable(provider, "API_KEY") or "")
        return model, provider

    def _litellms_route(self) -> tuple[str, str]:
        litellm = load_litellm()
        try:
            model, provider, *_ = litellm.get_llm_provider(
                ollama.with_native_tools(self.name),
                self.arguments.get("custom_llm_provider"),
                self.arguments.get("api_base"),
            )
        except litellm.BadRequestError:
            raise InputError(f"unknown model {self.name!r}; name it as PROVIDER/MODEL, like openai/gpt-4.1") from None
        return model, provider

    @cached_property
    def _address(self) -> str | None:
        return address_of(self.route[1], self.arguments)

    @cached_property
    def _server(self) -> tuple[str, str | None]:
        return self.name, without_keys(self._address)

    @cached_property
    def _cache(self) -> ReplyCache | None:
        return ReplyCache(self.limits.cache, [self._server, self._settings]) if self.limits.cache else None

    async def _refuse_dropped_arguments(self, with_tools: bool) -> None:
        """litellm may leave out our own defaults, such as the seed, but not the tools or what the user asked for."""
        if self.direct or with_tools in self._rehearsed:
            return
        chosen = {name: value for name, value in self.arguments.items() if name in self._chosen}
        if with_tools:
            chosen["tools"] = _SOME_TOOLS
        if reason := await why_not_sent(ollama.with_native_tools(self.name), self.route, chosen):
            raise InputError(
                f"model {self.name}: litellm would not send the request as it is: {reason} Change the model or its "
                "arguments. If the model does take an argument, list its name in the argument allowed_openai_params"
            )
        self._rehearsed.add(with_tools)

    async def _persist(self, chat: Chat, request: Mapping[str, Any]) -> Reply:
        """Send one request until it is answered. A 429 uses up no retry while other requests are getting through."""
        await self._refuse_dropped_arguments("tools" in request)
        retried, answered = 0, self._answered
        for _ in range(_MOST_TRIES):
            try:
                return await self._send(chat, request)
            except RequestFailed as failed:
                failure = failed.failure
            if (seconds := backoff(failure, retried, self._retries)) is None:
                break
            if failure.kind == "rate_limit":
                self.limits.pace.hold(self._server, seconds)
                retried += answered == self._answered
                answered = self._answered
            else:
                retried += 1
                await wait(seconds)
        error = InputError if failure.stops_run else ContextOverflow if failure.kind == "overflow" else Outage
        raise error(self._problem(failure))

    async def _send(self, chat: Chat, request: Mapping[str, Any]) -> Reply:
        """One try. The timeout is a deadline for the whole reply, whereas litellm's starts anew with every byte."""
        arguments = {**request, **self.arguments}
        seconds = arguments["timeout"] = arguments.get("timeout") or _REQUEST_SECONDS
        if self.route[1] == ollama.PROVIDER:
            arguments = self._ollama_context.added_to(arguments, chat)
        await self.limits.pace.turn(self._server)
        try:
            with counted_if_answered(self.name), anyio.fail_after(seconds):
                reply = await self._by_its_path(chat, arguments)
        except TimeoutError:
            raise RequestFailed(
                ModelFailure("passing", f"timed out: no whole reply came in {seconds:g} seconds")
            ) from None
        except RequestFailed as failed:
            if failed.failure.kind != "needs_stream" or arguments.get("stream"):
                raise
            self.arguments["stream"] = True
            return await self._send(chat, request)
        self._answered += 1
        if reply.usage.cost == 0:  # litellm gives 0 for some unknown models, and no cost for a reply in an error
            reply.usage.cost = self.price(reply.usage.input_tokens, reply.usage.output_tokens)
        return reply

    async def _by_its_path(self, chat: Chat, arguments: Mapping[str, Any]) -> Reply:
        if not self.direct:
            return await send(ollama.with_native_tools(self.name), chat, arguments)
        from client.models.direct import sending  # with aiohttp, which a run without models need not load

        return await sending.send(self.direct, chat, arguments)

    def _problem(self, failure: ModelFailure) -> str:
        if failure.kind == "model" and self._address:
            problem = address_mistake(self._address) or f"{failure} (asked at {without_keys(self._address)})"
            return f"model {self.name}: {problem}"
        if failure.kind == "argument" and "temperature" in failure.message and "temperature" not in self._chosen:
            return f'model {self.name}: {failure} (0 is the default; give "temperature": null to send none)'
        return f"model {self.name}: {failure}"


def _cache_key(chat: Chat, request: Mapping[str, Any]) -> object:
    """Its form is part of the cache's format: any change makes the replies that people have kept unreachable."""
    return [chat, 0, request]
