"""Which episode a request belongs to, when all episodes share one URL."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio
from anyio.abc import TaskGroup

from servers.core.episode import LATE_CALLS, UNPLACED_CALLS
from servers.core.serving.backend import ENDED
from servers.core.serving.endpoint import Endpoint

SESSION_HEADER = "X-Tau-Session"
OPENING_TOOL = "start_conversation"
"""By calling it, an agent that talks through tools shows that it has moved on to a new episode."""
SHORTEST_WAIT_FOR_TURN = 30.0
"""The least time that an episode waits for the agent to finish a turn of the episode before."""
QUIET_SECONDS = 15.0
"""After a lost connection, an agent that makes no call for this long is taken to have stopped."""

_NO_SESSION = (
    f"a tool call carried neither {SESSION_HEADER} nor our traceparent, so it could belong to any episode; have the "
    "agent pass one of them on, or leave out --max-concurrency"
)
_OVERLAP = "the agent was still at work on a turn of an earlier episode, whose calls cannot be told from this one's"
_Answer = TypeVar("_Answer")


def new_session() -> str:
    """An id that is also a W3C trace id. Its checksum tells it from a trace that the agent began by itself."""
    return _with_checksum(secrets.token_hex(12))


def session_headers(session: str) -> dict[str, str]:
    """What each request to a remote agent carries."""
    return {SESSION_HEADER: session, "traceparent": f"00-{session}-{secrets.token_hex(8)}-01"}


def session_in(*carriers: Mapping[str, Any]) -> str | None:
    """The session that is named by the first of these headers, or `_meta` fields, to name one."""
    for carrier in carriers:
        fields = {name.lower(): value for name, value in carrier.items() if isinstance(value, str)}
        if session := fields.get(SESSION_HEADER.lower()):
            return session
        trace = fields.get("traceparent", "").partition("-")[2][:32]
        if trace.isascii() and trace == _with_checksum(trace[8:]):
            return trace
    return None


class Unplaced(Exception):
    """A call that is given to no episode. The caller reads the message."""


@dataclass(eq=False)
class Route:
    """An episode that can be reached at the shared URL."""

    endpoint: Endpoint
    notes: list[str]
    expects_calls: bool = True
    """While this is false, a call that names no session is taken to be left over from an earlier episode."""


@dataclass(eq=False)
class Router:
    tasks: TaskGroup
    """Holds the requests to the agent that outlive their episodes."""
    side_by_side: bool
    on_open: Callable[[Endpoint], None]
    routes: dict[str, Route] = field(default_factory=dict)
    sessions_are_named: bool = False
    reached: bool = False
    """Some client has got through to the URL."""
    turned_away: str | None = None
    """Why a client did not."""
    _turns: set[anyio.Event] = field(default_factory=set)
    _unsure: bool = False
    _last_call: float = 0.0

    @contextmanager
    def open(self, session: str, route: Route) -> Iterator[None]:
        self.routes[session] = route
        self.on_open(route.endpoint)
        try:
            yield
        finally:
            del self.routes[session]

    def place(self, session: str | None, tool: str) -> Route:
        """The episode that a call belongs to. Raises `Unplaced` rather than guess."""
        self._last_call = anyio.current_time()
        if session:
            if route := self.routes.get(session):
                self.sessions_are_named = True
                return route
            raise self._refuse(ENDED, LATE_CALLS)
        if not self.routes:
            raise Unplaced("No episode is under way, so no calls are accepted.")
        if self.side_by_side or len(self.routes) > 1:
            raise self._refuse(f"Nothing was done, because {_NO_SESSION}.", UNPLACED_CALLS)
        (route,) = self.routes.values()
        talks = OPENING_TOOL in route.endpoint.extras
        route.expects_calls |= talks and tool == OPENING_TOOL
        if not route.expects_calls:
            raise self._refuse(f"Call {OPENING_TOOL} first." if talks else ENDED, LATE_CALLS)
        return route

    def problem(self, session: str) -> str | None:
        """Why an episode cannot be scored, if its agent's calls have no way of reaching it."""
        if self.turned_away and not self.reached:
            return self.turned_away
        route = self.routes.get(session)
        return _NO_SESSION if route and UNPLACED_CALLS in route.notes and not self.sessions_are_named else None

    async def turn(self, session: str, request: Callable[[], Awaitable[_Answer]]) -> _Answer:
        """Make one request to a remote agent, and expect its calls meanwhile.

        To drop a request does not stop the agent's work on it. So if the episode ends first, the request goes on.
        """
        route, over = self.routes[session], anyio.Event()
        answers: list[_Answer] = []
        errors: list[Exception] = []

        async def to_its_end() -> None:
            try:
                answers.append(await request())
            except Exception as error:
                errors.append(error)
                if session not in self.routes:
                    self.lost_track()
            route.expects_calls = False
            self._turns.discard(over)
            over.set()
            if self._relies_on_order:
                for other in [each for each in self.routes.values() if each is not route]:
                    other.endpoint.backend.listener.on_crash(_OVERLAP)

        route.expects_calls = True
        self._turns.add(over)
        self.tasks.start_soon(to_its_end)
        await over.wait()
        if errors:
            raise errors[0]
        return answers[0]

    def lost_track(self) -> None:
        """A request broke off, so the agent may be at work on a turn whose end we will not hear of."""
        self._unsure, self._last_call = True, anyio.current_time()

    async def settle(self, patience: float) -> None:
        """Before an episode, wait for the agent to finish with earlier ones. Its calls are refused meanwhile."""
        if not self._relies_on_order:
            return
        with anyio.move_on_after(max(patience, SHORTEST_WAIT_FOR_TURN)):
            for over in list(self._turns):
                await over.wait()
            while self._unsure and (left := self._last_call + min(patience, QUIET_SECONDS) - anyio.current_time()) > 0:
                await anyio.sleep(left)
        self._turns.clear()
        self._unsure = False

    @property
    def _relies_on_order(self) -> bool:
        return not (self.side_by_side or self.sessions_are_named)

    def _refuse(self, why: str, note: str) -> Unplaced:
        for route in self.routes.values():
            if note not in route.notes:
                route.notes.append(note)
        return Unplaced(why)


def _with_checksum(random: str) -> str:
    return hashlib.sha256(random.encode()).hexdigest()[:8] + random
