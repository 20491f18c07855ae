"""One episode: two participants take turns over one Backend, until the transcript says that it is over."""

import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime

import anyio

from client.endings import AgentFault, Ended, HangUp, Outage
from client.fork import Fork
from client.keys import redact
from client.models.limits import Budget
from client.models.pacing import Timer, clock_stopped, simulators_turn, time_limit
from client.models.replies import UNREADABLE_CALL
from client.participant import Participant, PartyContext, Speaker
from client.transcript import Transcript
from servers.core.episode import NO_CALLS, Call, Episode, TurnTime, Usage, episode_id
from servers.core.errors import InputError, first_cause
from servers.core.message import ENDED_EARLY, ROLE, Message, Party, ToolCall, early_end
from servers.core.serving.backend import Backend, Listener, Result
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.http import HttpServer
from servers.core.serving.routing import Route
from servers.core.suite import Suite
from servers.core.task import Task

MAX_NUDGES = 2
MAX_CALLS_IN_A_REPLY = 128
"""OpenAI refuses a history in which one message has more."""


@dataclass(eq=False)
class EpisodeLoop(Listener):
    """Either `play` it to its end, or `step` through it with the agent's messages."""

    suite: Suite
    agent: Participant
    user: Participant
    task: Task
    trial: int
    seed: int | None
    backend: Backend
    transcript: Transcript
    budget: Budget
    """It is charged with what the tools spend on models."""
    timeout: float | None = None
    http_server: HttpServer | None = None
    starts_from: Fork | None = None
    """The saved turns that the backend and the transcript have been brought through, if any."""

    def __post_init__(self) -> None:
        self.tool_usage = Usage()
        self.notes: list[str] = []
        self.turn_times: list[TurnTime] = []
        self.contexts: dict[Party, PartyContext] = {
            "agent": self._context("agent", self.agent),
            "user": self._context("user", self.user),
        }
        self._started, self._clock = datetime.now().isoformat(), time.monotonic()
        self._talking: anyio.CancelScope | None = None
        self._timer: Timer | None = None
        self._calling: Party | None = None
        self._last_call: dict[Party, int] = {}
        self.backend.listener, self.transcript.on_end = self, self._close

    async def play(self) -> Episode:
        """Every failure is recorded in the episode, but for an `InputError`, which no other episode would escape."""
        with self._recording_failure():
            async with self.backend.open():
                with time_limit(self.timeout) as self._timer:
                    await self._open_and_talk()
            self.transcript.end("timeout", f"the episode took more than {self.timeout} seconds")
        return self.record()

    async def step(self, message: Message | None = None) -> None:
        """Take the agent's message, if any, then let the user go on until it is the agent's turn.

        Nothing stays open between steps, so an episode that waits costs only its memory.
        """
        with self._recording_failure():
            if message:
                await self._take(self.contexts["agent"], message)
            if self._is_turn_of("user"):
                async with self.user.open(self.contexts["user"]) as speaker:
                    while self._is_turn_of("user"):
                        await self._turn(self.contexts["user"], speaker)

    def fork(self) -> "EpisodeLoop":
        """An independent episode at the same point, between two steps. Its usage starts at nothing."""
        fork = replace(self, backend=self.backend.fork(), transcript=self.transcript.fork())
        fork.notes += self.notes
        return fork

    def record(self) -> Episode:
        agent, user = self.contexts["agent"], self.contexts["user"]
        if self.agent.has_own_client and not any(call.by == "agent" for call in self.backend.calls):
            self.notes.append(NO_CALLS)
        output = redact(agent.output) if agent.output else None
        problem = self.transcript.problem and redact(self.transcript.problem)
        if output and self.transcript.ending in ("agent_error", "timeout"):
            problem = "\n".join([f"{problem}; its output ends with:", *output[-1000:].splitlines()[-6:]])
        return Episode(
            id=episode_id(self.task.id, self.trial),
            task_id=self.task.id,
            trial=self.trial,
            seed=self.seed,
            forked_from=self.starts_from.origin if self.starts_from else None,
            ending=self.transcript.ending or "infrastructure_error",
            problem=problem,
            messages=self.transcript.messages,
            calls=self.backend.calls,
            changes=self.backend.changes(),
            agent_usage=agent.usage,
            attached=self.agent.has_own_client,
            model_requests=agent.traffic.requests if agent.traffic else [],
            user_usage=user.usage,
            tool_usage=self.tool_usage,
            notes=self.notes,
            agent_output=output,
            started=self._started,
            seconds=time.monotonic() - self._clock,
            turn_times=self.turn_times,
        )

    def on_call(self, call: Call) -> None:
        """Calls that an agent makes with its own MCP client enter the transcript from the server's log."""
        position = self._last_call[call.by] = len(self.backend.calls) - 1
        if call.by != self._calling:
            made = Message(role=ROLE[call.by], tool_calls=[ToolCall(name=call.tool, arguments=call.args)])
            message = self.transcript.admit(made)
            result = Result(call.output_shown, call.error_shown)
            self.transcript.add(message, [self._result(c, result, position) for c in message.tool_calls or []])

    def on_crash(self, problem: str) -> None:
        self.transcript.end("infrastructure_error", problem)

    def on_usage(self, usage: Usage) -> None:
        self.tool_usage.add(usage)
        self.budget.charge(usage.cost or 0)

    @contextmanager
    def holding_back(self) -> Iterator[None]:
        """The wait counts toward neither time limit, nor as the agent's latency."""
        with clock_stopped(self._timer), self.contexts["agent"].stopwatch.paused():
            yield

    async def _open_and_talk(self) -> None:
        if self.suite.briefing(self.task):  # the task's policy is known only now that the backend is open
            self.contexts["agent"] = self._context("agent", self.agent)
        participants: dict[Party, Participant] = {"agent": self.agent}
        if not self.suite.rules.solo:
            participants["user"] = self.user
        async with AsyncExitStack() as stack:
            speakers: dict[Party, Speaker] = {}
            for party, participant in participants.items():
                context = self.contexts[party]
                if not participant.has_own_client and context.endpoint.tools():
                    await stack.enter_async_context(context.connected())
                    stack.enter_context(context.routed(Route(context.endpoint, self.notes)))
                speakers[party] = await stack.enter_async_context(participant.open(context))
            with anyio.CancelScope() as self._talking:
                while not self.transcript.ending:
                    await self._answer(self.contexts[self.transcript.next], speakers[self.transcript.next])

    async def _answer(self, context: PartyContext, speaker: Speaker) -> None:
        """Let a party go on until it has spoken or the episode has ended, and record how long that took."""
        messages, party = self.transcript.messages, context.party
        first = len(messages)
        context.stopwatch.restart()
        try:
            with context.stopwatch.paused_by_waits(), self._watching_its_model(context):
                while self._is_turn_of(party):
                    await self._turn(context, speaker)
        except Ended as ended:
            self._fail(ended)
        finally:
            own = (n for n in range(first, len(messages)) if messages[n].role == ROLE[party])
            seconds = round(context.stopwatch.seconds, 6)
            self.turn_times.append(TurnTime(by=party, seconds=seconds, last_message=max(own, default=None)))

    @contextmanager
    def _watching_its_model(self, context: PartyContext) -> Iterator[None]:
        """However an attached agent's turn ends, it is not the agent's own if its model was down."""
        if context.traffic:
            context.traffic.begin_turn()
        try:
            yield
        finally:
            if context.traffic and (problem := context.traffic.end_turn(self.timeout)):
                self.transcript.void(problem)

    def _context(self, party: Party, participant: Participant) -> PartyContext:
        task = self.task if participant.sees_answers else self.task.without_answers()
        endpoint = Endpoint(self.backend, party, self.suite.policy_for(self.task) if party == "agent" else None)
        late = bool(self.task.history or (self.starts_from and self.starts_from.turns))
        return PartyContext(
            self.suite, task, self.trial, self.seed, endpoint, self.http_server, self.notes, late, participant.fixed_url
        )

    def _is_turn_of(self, party: Party) -> bool:
        return not self.transcript.ending and self.transcript.next == party

    async def _turn(self, context: PartyContext, speaker: Speaker) -> None:
        with simulators_turn(self.timeout) if context.party == "user" else nullcontext():
            message = await speaker(self.transcript.view(context.party))
        await self._take(context, message)

    async def _take(self, context: PartyContext, message: Message) -> None:
        message = message.with_reasoning_apart()
        if message.finish_reason:
            self.notes.append(early_end(context.party, message.finish_reason))
        if not (message.tool_calls or (message.content or "").strip()):
            seen = self.transcript.view(context.party)
            if not (context.party == "user" and (unheard := _text_beside_last_calls(seen))):
                self._nudge(context.party, len(seen), message)
                return
            message = context.message(unheard)
        message = self.transcript.admit(message)
        if (count := len(message.tool_calls or [])) > MAX_CALLS_IN_A_REPLY:
            raise _fault_of(
                context.party, f"made {count:,} tool calls in one reply; the limit is {MAX_CALLS_IN_A_REPLY}"
            )
        self._calling = context.party
        results = [await self._run(context, call) for call in message.tool_calls or []]
        self._calling = None
        self.transcript.add(message, results)

    def _nudge(self, party: Party, position: int, empty: Message) -> None:
        if self.transcript.nudges == MAX_NUDGES:
            if empty.finish_reason:
                raise _fault_of(party, f"said nothing, because its reply {ENDED_EARLY[empty.finish_reason]}")
            raise _fault_of(party, f"gave {MAX_NUDGES + 1} empty replies in a row")
        self.transcript.nudges += 1
        self.notes.append(f"the {party} was nudged after an empty reply at message {position}")

    async def _run(self, context: PartyContext, call: ToolCall) -> Message:
        if call.malformed is not None:
            what = "the tool call could not be read. A listed tool" if call.name == UNREADABLE_CALL else call.name
            return self._result(call, Result(f"Error: {what} needs a JSON object as its arguments", True), None)
        result = await context.call(call)
        return self._result(call, result, self._last_call.get(context.party))

    def _result(self, call: ToolCall, result: Result, position: int | None) -> Message:
        return Message(
            role="tool",
            id=call.id,
            content=result.text,
            error=result.error,
            requestor=call.requestor,
            call=position,
            stress=None if position is None else self.backend.calls[position].stress,
        )

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._fail(first_cause(error))

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, InputError):
            raise error
        if isinstance(error, HangUp):
            self.transcript.hang_up(error.last_words)
        elif isinstance(error, Ended):
            self.transcript.end(error.ending, error.problem)
        else:
            self.transcript.end("infrastructure_error", f"{type(error).__name__}: {error}")

    def _close(self) -> None:
        self.backend.closed = True
        if self._talking:
            self._talking.cancel()


def _fault_of(party: Party, deed: str) -> Ended:
    """The agent's fault fails the episode. The simulator's leaves it without a score."""
    return (AgentFault if party == "agent" else Outage)(f"the {party} {deed}")


def _text_beside_last_calls(seen: list[Message]) -> str:
    """A user model that spoke along with a tool call often has nothing to add, though the agent never heard it."""
    last = next((message for message in reversed(seen) if message.role != "tool"), None)
    return (last.content or "").strip() if last and last.tool_calls else ""
