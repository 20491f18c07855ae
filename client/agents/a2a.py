"""`a2a:URL`: a deployed agent. A2A has no field for an MCP server, so the URL and the policy go in the metadata."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import uuid4

import anyio
import httpx
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import get_artifact_text, get_message_text, new_text_message
from a2a.types import Message, Role, SendMessageRequest, Task, TaskState

from client.endings import AgentFault
from client.participant import Seat
from client.relay import Relay, RelayedAgent
from servers.core.errors import InputError

_CARD_PATH = "/.well-known/agent-card.json"
_SECONDS_FOR_CARD = 30


class A2AAgent(RelayedAgent):
    def __init__(self, url: str, token: str | None = None) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("write the agent as a2a:URL, such as a2a:http://localhost:9999")
        self._url = url.removesuffix(_CARD_PATH)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def check(self) -> None:
        try:
            with anyio.fail_after(_SECONDS_FOR_CARD):
                async with self._client():
                    pass
        except Exception as error:
            raise InputError(f"no A2A agent answers at {self._url}: {_why(error)}") from None

    async def run(self, seat: Seat, relay: Relay) -> None:
        thread = _Thread()
        with seat.publish() as url:
            try:
                async with self._client() as client:
                    while (text := await relay.hear()) is not None:
                        message = new_text_message(text, None, thread.context_id, thread.task_id, Role.ROLE_USER)
                        message.metadata.update({"tau_mcp_url": url, "tau_policy": seat.policy})
                        async for event in client.send_message(SendMessageRequest(message=message)):
                            relay.say(thread.reply(event.task if event.HasField("task") else event.message))
            except AgentFault:
                raise
            except Exception as error:
                raise AgentFault(f"the A2A request failed: {_why(error)}") from None

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[Client]:
        async with httpx.AsyncClient(headers=self._headers, timeout=None) as http:
            config = ClientConfig(
                streaming=False, httpx_client=http, supported_protocol_bindings=["JSONRPC", "HTTP+JSON"]
            )
            yield await create_client(self._url, config)


class _Thread:
    """One A2A context. A task that asks for input is continued, and after any other answer a new one starts."""

    def __init__(self) -> None:
        self.context_id = str(uuid4())
        self.task_id: str | None = None
        self._read: set[tuple[str, str, str]] = set()

    def reply(self, answer: Task | Message) -> str:
        self.context_id = answer.context_id or self.context_id
        if isinstance(answer, Message):
            return get_message_text(answer)
        state, said = answer.status.state, get_message_text(answer.status.message)
        if state not in (TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_INPUT_REQUIRED):
            raise AgentFault(f"the agent's A2A task stopped in {TaskState.Name(state)}. {said}".strip())
        self.task_id = answer.id if state == TaskState.TASK_STATE_INPUT_REQUIRED else None
        artifacts = [(answer.id, artifact.artifact_id, get_artifact_text(artifact)) for artifact in answer.artifacts]
        texts = [artifact[2] for artifact in artifacts if artifact not in self._read]
        self._read.update(artifacts)
        return "\n\n".join(dict.fromkeys(filter(None, [*texts, said])))


def _why(error: Exception) -> str:
    return " ".join(str(error).split())[:400] or type(error).__name__
