"""An agent or a user: opened for one episode, then asked for its next message until the episode ends."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    contextmanager,
    nullcontext,
)
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TypeVar

import mcp
import mcp_types

from client.models.model import Model
from client.models.pacing import Stopwatch
from client.models.proxy.traffic import ModelTraffic
from servers.core.episode import Usage
from servers.core.message import ROLE, Message, Party, ToolCall
from servers.core.prompts import agent_prompt, fill, user_prompt
from servers.core.serving.backend import Result
from servers.core.serving.endpoint import Endpoint, ExtraTool
from servers.core.serving.fixed_url import FixedUrl
from servers.core.serving.http import HttpServer
from servers.core.serving.protocol import endpoint_server, text_of
from servers.core.serving.routing import Route, new_session
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.tools import Tool

Speaker = Callable[[Sequence[Message]], Awaitable[Message]]
"""Given what its party has seen so far, gives the next message, or raises `Ended`.

Tool calls in the message are sent to the party's endpoint, and the speaker is then asked again. An agent with its own
MCP client makes its calls itself, and returns only speech.
"""

_Answer = TypeVar("_Answer")
_IN_PROCESS_REVISION = "2026-07-28"  # named, so that connecting needs no discovery request


@lru_cache(maxsize=64)
def _listing_of(tools: tuple[Tool, ...]) -> list[mcp_types.Tool]:
    """Empty until the first party with these tools fills it."""
    return []


@dataclass(eq=False)
class PartyContext:
    """What a participant is given for one episode."""

    suite: Suite
    task: Task
    """Without its answers, unless the participant `sees_answers`."""
    trial: int
    seed: int | None
    endpoint: Endpoint
    http_server: HttpServer | None
    notes: list[str]
    """Saved with the episode."""
    joins_late: bool = False
    """The conversation began without it: in the task's history, or before a fork."""
    fixed_url: FixedUrl | None = None
    session: str = field(default_factory=new_session)
    """Names the episode to a remote agent, and in that agent's calls to the `fixed_url`."""
    usage: Usage = field(default_factory=Usage)
    output: str | None = None
    """What an agent's process printed, to be saved with the episode."""
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    """Times the turn that the party is taking."""
    traffic: ModelTraffic | None = None
    """The model requests that an attached agent makes by itself, as far as they are seen."""
    _client: mcp.Client | None = None

    @property
    def party(self) -> Party:
        return self.endpoint.party

    @property
    def policy(self) -> str:
        return self.endpoint.instructions or ""

    @property
    def prompt(self) -> str:
        """The whole system prompt for a model that plays this party."""
        if briefing := self.suite.briefing(self.task):
            return briefing.users_prompt if self.party == "user" else fill(briefing.agents_prompt, policy=self.policy)
        if self.party == "user":
            return user_prompt(self.suite.wording, self.task.user_scenario, bool(self.endpoint.tools()))
        return agent_prompt(self.suite.wording, self.policy, self.task.ticket if self.suite.rules.solo else None)

    def message(self, text: str | None, calls: Sequence[ToolCall] = ()) -> Message:
        return Message(role=ROLE[self.party], content=text, tool_calls=list(calls) or None)

    @contextmanager
    def publish(self, *extras: ExtraTool, expects_calls: bool = True) -> Iterator[str]:
        """Serve this party's tools over HTTP, and give their own URL. Only for a participant that `has_own_client`.

        They are served at the fixed URL too, if there is one. `expects_calls` is that of their `Route`.
        """
        assert self.http_server is not None
        endpoint = replace(self.endpoint, extras={extra.tool.name: extra for extra in extras})
        with self.http_server.publish(endpoint) as url, self.routed(Route(endpoint, self.notes, expects_calls)):
            yield url

    def routed(self, route: Route) -> AbstractContextManager[None]:
        return self.fixed_url.router.open(self.session, route) if self.fixed_url else nullcontext()

    async def remote_turn(self, request: Callable[[], Awaitable[_Answer]]) -> _Answer:
        """Make a request to a remote agent, during which it may call the fixed URL."""
        if not self.fixed_url:
            return await request()
        await self.fixed_url.relisted()
        return await self.fixed_url.router.turn(self.session, request)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Keep one MCP client open for `tools` and `call`, which otherwise connect each time."""
        async with self._connection() as self._client:
            yield

    async def tools(self) -> list[mcp_types.Tool]:
        """Listing costs as much as three calls, so episodes that are shown the same tools share one listing."""
        shown = tuple(self.endpoint.tools())
        listing = _listing_of(shown)
        if shown and not listing:
            async with self._connection() as client:
                listing[:] = (await client.list_tools()).tools
        return listing

    async def call(self, call: ToolCall) -> Result:
        async with self._connection() as client:
            try:
                result = await client.call_tool(call.name, call.arguments)
            except mcp.MCPError as error:
                if not self.suite.external:
                    raise
                return Result(f"Error: {error.message}", error=True)  # some servers refuse a call in this way
        return Result(text_of(result), result.is_error)

    def _connection(self) -> AbstractAsyncContextManager[mcp.Client]:
        if self._client:
            return nullcontext(self._client)
        return mcp.Client(endpoint_server(self.endpoint), mode=_IN_PROCESS_REVISION, validate_tool_results=False)


class Participant(ABC):
    """A kind of agent or user. One instance serves every episode of a run, many of them at once."""

    model: Model | None = None
    has_own_client = False
    """It reaches its tools over HTTP, with an MCP client of its own."""
    sees_answers = False
    most_at_once: int | None = None
    interactive = False
    """It uses the terminal, so no progress bar is drawn."""
    task_ids: Collection[str] | None = None
    """The only tasks that it can play, if it cannot play them all."""
    fixed_url: FixedUrl | None = None
    """Where its episodes are also served, under `--mcp-at`."""

    def announced_tools(self) -> Sequence[ExtraTool]:
        """What the fixed URL lists beside the domain's tools, before the first episode."""
        return ()

    async def check(self) -> None:
        """Raise `InputError`, before the first episode, if it cannot work."""
        if self.model:
            await self.model.check()

    @abstractmethod
    def open(self, context: PartyContext) -> AbstractAsyncContextManager[Speaker]:
        """Join an episode. The context manager is left once the episode has ended, or when the run is cancelled."""
