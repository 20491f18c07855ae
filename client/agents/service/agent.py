"""The conversation with a service: one HTTP request for each of its turns."""

import json
import math
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import anyio

from client.agents.relay import Relay, RemoteAgent, news
from client.agents.service.formats import ServiceFormat
from client.endings import Ended, Outage
from client.keys import without_keys
from client.models.cache import Reply
from client.models.direct.openai_answers import usage_in
from client.models.direct.plain_http import HttpFailed, fetch, open_session, post
from client.models.limits import Limits
from client.models.model import ContextOverflow
from client.models.pacing import backoff, wait
from client.models.prices import Prices
from client.participant import PartyContext, Speaker
from servers.core.episode import Usage
from servers.core.errors import InputError
from servers.core.message import Message, early_end
from servers.core.serving.routing import session_headers

_TURNED_AWAY = (429, 503)
_NOT_UP = (502, 503, 504)
_WRONG_ADDRESS = (404, 405, 501)
_SECONDS_FOR_CHECK, _SECONDS_BETWEEN_CHECKS = 15, 0.2
_HOW_TO_LOG_IN = "pass what it needs with --agent-header 'Authorization: Bearer $VARIABLE'"


@dataclass(eq=False)
class ServiceAgent(RemoteAgent):
    url: str
    format: ServiceFormat
    headers: Mapping[str, str]
    limits: Limits
    prices: Prices
    model_name: str | None
    """For pricing the tokens of an answer that names no model with a price."""
    seconds_to_start: float
    show: Callable[[str], None]

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        async def speak_or_be_down(seen: Sequence[Message]) -> Message:
            """From outside, a service that hangs cannot be told from one that is down."""
            try:
                return await speak(seen)
            except Ended as ended:
                raise Outage(str(ended)) if ended.ending == "timeout" else ended from None

        async with super().open(context) as speak:
            yield speak_or_be_down

    async def check(self) -> None:
        """Wait for it to come up, since it may need our tools to start. A GET is no turn, and costs nothing."""
        deadline = anyio.current_time() + self.seconds_to_start
        for tries in count():
            if not (problem := await self._why_down()):
                return
            if anyio.current_time() >= deadline:
                raise InputError(f"{self._name} is down: {problem} (--agent-wait gives it longer to start)")
            if not tries:
                self.show(f"waiting up to {self.seconds_to_start:g} seconds for {self._name} to start")
            await anyio.sleep(_SECONDS_BETWEEN_CHECKS)

    async def run(self, context: PartyContext, relay: Relay) -> None:
        with context.publish(expects_calls=False) as mcp_url:
            values: dict[str, Any] = {"session": context.session, "policy": context.policy, "mcp_url": mcp_url}
            while (text := await relay.hear()) is not None:
                body = self.format.request(values | {"message": text, "messages": _history(context, relay)})
                reply = await self._persist(context, relay, body)
                self._count(context, reply.usage)
                relay.say(self._speech(context, reply.message))

    @property
    def _name(self) -> str:
        return f"the service at {without_keys(self.url)}"

    async def _why_down(self) -> str | None:
        """Servers answer a GET in many ways, so most answers say only that something is there."""
        try:
            with anyio.move_on_after(_SECONDS_FOR_CHECK):
                async with open_session() as session:
                    response, _ = await fetch(session, "GET", self.url, self.headers)
                if response.status == 401:
                    raise InputError(f"{self._name} answered 401; {_HOW_TO_LOG_IN}")
                return f"it answered {response.status}" if response.status in _NOT_UP else None
        except HttpFailed as failed:
            return failed.failure.message
        return f"it did not answer in {_SECONDS_FOR_CHECK} seconds"

    async def _persist(self, context: PartyContext, relay: Relay, body: Any) -> Reply:
        """Send a turn again only if the service has surely dropped it, and none of its tools has run."""
        calls, retried = len(context.endpoint.backend.calls), 0
        while True:
            self.limits.budget.permit()
            with relay.excused():
                await self.limits.pace.turn(self.url)
            try:
                return await context.remote_turn(partial(self._send, context, body))
            except HttpFailed as failed:
                acted = len(context.endpoint.backend.calls) > calls
                dropped = not failed.sent or failed.status in _TURNED_AWAY or self.format.sends_history
                again = dropped and not (acted or failed.may_go_on or failed.status in _WRONG_ADDRESS)
                if not again or (seconds := backoff(failed.failure, retried)) is None:
                    raise self._ending(failed, acted) from None
            retried += 1
            with relay.excused():
                await wait(seconds)

    async def _send(self, context: PartyContext, body: Any) -> Reply:
        """On a connection of its own, since one that the server closes as it is reused would lose the turn."""
        headers = {**self.headers, **session_headers(context.session)}
        try:
            async with open_session() as session:
                answer = await post(session, self.url, json.dumps(body).encode(), headers)
            return Reply(message=self.format.reply(answer), usage=usage_in(answer, self.prices, self.model_name))
        except HttpFailed as failed:
            if failed.may_go_on and context.fixed_url:
                context.fixed_url.router.lost_track()
            raise

    def _ending(self, failed: HttpFailed, acted: bool) -> Exception:
        failure, status = failed.failure, failed.status
        what = f"answered {status}" if status else "failed"
        problem = f"{self._name} {what}: {failure.message}".removesuffix(": ")
        if status in (401, 403) and failure.kind == "key":
            return InputError(f"{problem}; {_HOW_TO_LOG_IN}")
        if failure.kind == "needs_stream":
            return InputError(f"""{problem}; add --agent-llm-args '{{"stream": true}}'""")
        if failure.stops_run or status in _WRONG_ADDRESS:
            return InputError(problem)
        if failure.kind == "overflow" and status != 413:  # which is a limit of its web server, and not of its model
            return ContextOverflow(problem)
        return Outage(problem + ("; the turn was not sent again, because its tools had run" if acted else ""))

    def _count(self, context: PartyContext, usage: Usage) -> None:
        if not context.usage.requests:
            context.usage.cost = 0.0
        context.usage.add(usage)
        if usage.cost is None and usage.input_tokens and self.limits.budget.limit < math.inf:
            raise InputError(
                "--max-cost needs a price for the service's tokens: name its model with --agent-llm, or add "
                "input_cost_per_token and output_cost_per_token, in dollars, to --agent-llm-args"
            )
        self.limits.budget.charge(usage.cost or 0)

    def _speech(self, context: PartyContext, message: Mapping[str, Any]) -> str:
        text: str = message.get("refusal") or message.get("content") or ""
        if message.get("tool_calls") and not text:
            raise InputError(
                f"{self._name} asked us to run a tool, but a service must call its tools itself, over MCP; "
                "to test a bare model, use --agent-llm with an api_base"
            )
        if reason := message.get("finish_reason"):
            context.notes.append(early_end("agent", reason))
        return text


def _history(context: PartyContext, relay: Relay) -> list[dict[str, str]]:
    """The policy and all that was said. The service's own tool calls are left out, as a chat window would."""
    policy = [{"role": "system", "content": context.policy}] if context.policy else []
    said = [{"role": each.role, "content": each.content} for each in relay.seen if each.is_speech and each.content]
    if context.suite.rules.solo:
        return [*policy, {"role": "user", "content": news(context, (), first=True)}, *said]
    return [*policy, *said]
