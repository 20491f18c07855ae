"""`a2a:URL`: a deployed agent. A2A has no field for an MCP server, so the URL and the policy go in the metadata."""

import re
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import TypeVar
from uuid import uuid4

import anyio
import httpx
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import get_artifact_text, get_message_text, new_text_message
from a2a.types import Message, Role, SendMessageRequest, Task, TaskState
from a2a.utils.errors import InvalidParamsError, InvalidRequestError, TaskNotFoundError

from client.agents.function_runner import failed_requests
from client.agents.outages import fault_of, raise_if_providers_words
from client.agents.relay import Relay, RemoteAgent
from client.endings import AgentFault, Outage
from client.keys import redact
from client.models.pacing import backoff, wait
from client.participant import PartyContext
from servers.core.errors import InputError
from servers.core.serving.routing import session_headers

_Answer = TypeVar("_Answer")
_CARD_PATH = "/.well-known/agent-card.json"
_SECONDS_FOR_CARD = 30


class A2AAgent(RemoteAgent):
    def __init__(self, url: str, token: str | None = None) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("write the agent as a2a:URL, such as a2a:http://localhost:9999")
        self._url = url.removesuffix(_CARD_PATH)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def check(self) -> None:
        try:
            with anyio.fail_after(_SECONDS_FOR_CARD):
                async with self._http() as http:
                    await _persist(partial(self._client, http))
        except Exception as error:
            raise InputError(f"no A2A agent answers at {self._url}: {_why(error)}") from None

    async def run(self, context: PartyContext, relay: Relay) -> None:
        thread = _Thread()

        async def send(text: str) -> str:
            message = new_text_message(text, None, thread.context_id, thread.task_id, Role.ROLE_USER)
            message.metadata.update({"tau_mcp_url": url, "tau_policy": context.policy})
            try:
                request = partial(context.remote_turn, partial(_answer, client, message))
                return thread.reply(await _persist(request, relay))
            except Outage:
                if context.fixed_url:
                    context.fixed_url.router.lost_track()
                raise

        with context.publish(expects_calls=False) as url:
            async with self._http() as http:
                http.headers.update(session_headers(context.session))
                client = await _persist(partial(self._client, http), relay)
                first = True
                while (text := await relay.hear()) is not None:
                    try:
                        relay.say(await send(text))
                    except AgentFault as fault:
                        acted = any(call.by == "agent" for call in context.endpoint.backend.calls)
                        if acted or not (first and _refuses_context(fault)):
                            raise
                        thread.context_id = None
                        relay.say(await send(text))
                    first = False

    def _http(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(headers=self._headers, timeout=None)

    async def _client(self, http: httpx.AsyncClient) -> Client:
        config = ClientConfig(streaming=False, httpx_client=http, supported_protocol_bindings=["JSONRPC", "HTTP+JSON"])
        return await create_client(self._url, config)


async def _answer(client: Client, message: Message) -> Task | Message:
    (event,) = [event async for event in client.send_message(SendMessageRequest(message=message))]
    return event.task if event.HasField("task") else event.message


async def _persist(request: Callable[[], Awaitable[_Answer]], relay: Relay | None = None) -> _Answer:
    """Send it again only if the server turned it away: after a lost connection, the agent may have acted on it."""
    retried = 0
    while True:
        try:
            return await request()
        except Exception as error:
            why = f"the A2A request failed: {_why(error)}"
            failed = next(iter(failed_requests(error)), None)
            if failed and failed["status"] in (401, 403):
                raise InputError(f"{why}; pass a valid token with --agent-env A2A_TOKEN") from None
            if not failed:
                raise_if_providers_words(_why(error))
            if not (failed and (failed["unreachable"] or failed["status"] in (429, 502, 503, 504))):
                raise AgentFault(why) from error
            seconds = backoff(fault_of(failed), retried) if failed["status"] in (429, 503) else None
            if seconds is None:
                raise Outage(why) from None
        retried += 1
        with relay.excused() if relay else nullcontext():
            await wait(seconds)


def _refuses_context(fault: AgentFault) -> bool:
    refusals = InvalidParamsError, InvalidRequestError, TaskNotFoundError
    return isinstance(fault.__cause__, refusals) or bool(re.search(r"context|HTTP Error 4", str(fault), re.IGNORECASE))


class _Thread:
    """One A2A context. A task that asks for input is continued, and after any other answer a new one starts.

    We propose the context's id, since not every server gives one back. One that the server issues takes its place.
    """

    def __init__(self) -> None:
        self.context_id: str | None = str(uuid4())
        self.task_id: str | None = None
        self._read: set[tuple[str, str, str]] = set()

    def reply(self, answer: Task | Message) -> str:
        self.context_id = answer.context_id or self.context_id
        if isinstance(answer, Message):
            return get_message_text(answer)
        state, said = answer.status.state, get_message_text(answer.status.message)
        if state == TaskState.TASK_STATE_AUTH_REQUIRED:
            raise InputError(redact(f"the agent's A2A task needs authentication. {said}".strip()))
        if state not in (TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_INPUT_REQUIRED):
            if state == TaskState.TASK_STATE_FAILED:
                raise_if_providers_words(said)
            raise AgentFault(f"the agent's A2A task stopped in {TaskState.Name(state)}. {said}".strip())
        self.task_id = answer.id if state == TaskState.TASK_STATE_INPUT_REQUIRED else None
        artifacts = [(answer.id, artifact.artifact_id, get_artifact_text(artifact)) for artifact in answer.artifacts]
        texts = [artifact[2] for artifact in artifacts if artifact not in self._read]
        self._read.update(artifacts)
        return "\n\n".join(dict.fromkeys(filter(None, [*texts, said])))


def _why(error: Exception) -> str:
    return " ".join(redact(str(error)).split())[:400] or type(error).__name__
