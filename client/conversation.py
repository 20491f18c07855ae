"""One episode: two participants take turns over one World, until the transcript says that it is over."""

import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import datetime

import anyio

from client.endings import AgentFault, Ended, HangUp, Outage
from client.keys import redact
from client.participant import Participant, Seat, Speaker
from client.transcript import OTHER, Transcript
from servers.core.endpoint import Endpoint, Host, Result
from servers.core.episode import Call, Episode, Usage
from servers.core.errors import InputError, first_cause
from servers.core.gateway import Gateway
from servers.core.message import ROLE, Message, Party, ToolCall
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World

MAX_NUDGES = 2
NUDGE = "Your last reply was empty. Please write a message or call a tool."


@dataclass(frozen=True)
class Match:
    """What the episodes of a run have in common."""

    suite: Suite
    agent: Participant
    user: Participant
    timeout: float | None = None
    gateway: Gateway | None = None

    async def play(self, task: Task, trial: int = 0, seed: int | None = None) -> Episode:
        """Every failure is recorded in the episode, but for an `InputError`, which no other episode would escape."""
        return await _Conversation(self, task, trial, seed).play()


def episode_id(task_id: str, trial: int) -> str:
    return f"{task_id}.{trial}"


class _Conversation:
    def __init__(self, match: Match, task: Task, trial: int, seed: int | None) -> None:
        self.match, self.task, self.trial, self.seed = match, task, trial, seed
        self.world = World(match.suite, task)
        self.transcript = Transcript(match.suite.rules, task.history)
        self.host = Host(
            self.world, self._log_call, lambda problem: self.transcript.end("infrastructure_error", problem)
        )
        self.notes: list[str] = []
        self.seats: dict[Party, Seat] = {}
        self._talking = anyio.CancelScope()
        self._calling: Party | None = None
        self._last_call: dict[Party, int] = {}
        self.transcript.on_end = self._close

    async def play(self) -> Episode:
        started, clock = datetime.now().isoformat(), time.monotonic()
        try:
            with anyio.move_on_after(self.match.timeout):
                await self._seat_and_talk()
            self.transcript.end("timeout", f"the episode took more than {self.match.timeout} seconds")
        except Exception as error:
            self._fail(first_cause(error))
        agent, user = self.seats.get("agent"), self.seats.get("user")
        if self.match.agent.needs_url and not any(call.by == "agent" for call in self.world.calls):
            self.notes.append("no tool call of the agent's reached the server")
        return Episode(
            id=episode_id(self.task.id, self.trial),
            task_id=self.task.id,
            trial=self.trial,
            seed=self.seed,
            ending=self.transcript.ending or "infrastructure_error",
            problem=self.transcript.problem and redact(self.transcript.problem),
            messages=self.transcript.messages,
            calls=self.world.calls,
            changes=self.world.changes(),
            agent_usage=agent.usage if agent else Usage(),
            user_usage=user.usage if user else Usage(),
            notes=self.notes,
            agent_output=redact(agent.output) if agent and agent.output else None,
            started=started,
            seconds=time.monotonic() - clock,
        )

    async def _seat_and_talk(self) -> None:
        participants: dict[Party, Participant] = {"agent": self.match.agent}
        if not self.match.suite.rules.solo:
            participants["user"] = self.match.user
        async with AsyncExitStack() as stack:
            speakers: dict[Party, Speaker] = {}
            for party, participant in participants.items():
                seat = self.seats[party] = self._seat(party, participant)
                if not participant.needs_url and seat.endpoint.tools():
                    await stack.enter_async_context(seat.connected())
                speakers[party] = await stack.enter_async_context(participant.open(seat))
            with self._talking:
                try:
                    while not self.transcript.ending:
                        await self._turn(self.seats[self.transcript.next], speakers[self.transcript.next])
                except Ended as ended:
                    self._fail(ended)

    def _seat(self, party: Party, participant: Participant) -> Seat:
        suite = self.match.suite
        task = self.task if participant.sees_answers else self.task.without_answers()
        endpoint = Endpoint(self.host, party, suite.policy_for(self.task) if party == "agent" else None)
        return Seat(suite, task, self.trial, self.seed, endpoint, self.match.gateway, self.notes)

    async def _turn(self, seat: Seat, speaker: Speaker) -> None:
        message = self.transcript.admit(await self._next_message(seat, speaker))
        self._calling = seat.party
        results = [await self._run(seat, call) for call in message.tool_calls or []]
        self._calling = None
        self.transcript.add(message, results)

    async def _next_message(self, seat: Seat, speaker: Speaker) -> Message:
        seen = self.transcript.view(seat.party)
        for nudges in range(MAX_NUDGES + 1):
            if nudges:
                self.notes.append(f"the {seat.party} was nudged after an empty reply at message {len(seen)}")
            message = await speaker([*seen, Message(role=ROLE[OTHER[seat.party]], content=NUDGE)] if nudges else seen)
            if message.tool_calls or (message.content or "").strip():
                return message
            if seat.party == "user" and (unheard := _text_beside_last_calls(seen)):
                return seat.message(unheard)
        problem = f"the {seat.party} gave {MAX_NUDGES + 1} empty replies in a row"
        raise AgentFault(problem) if seat.party == "agent" else Outage(problem)

    async def _run(self, seat: Seat, call: ToolCall) -> Message:
        if call.malformed is not None:
            return _result_message(call, Result(f"Error: {call.name} needs a JSON object as its arguments", True), None)
        result = await seat.call(call)
        return _result_message(call, result, self._last_call.get(seat.party))

    def _log_call(self, call: Call) -> None:
        """Calls that an agent makes with its own MCP client enter the transcript from the server's log."""
        position = self._last_call[call.by] = len(self.world.calls) - 1
        if call.by != self._calling:
            made = Message(role=ROLE[call.by], tool_calls=[ToolCall(name=call.tool, arguments=call.args)])
            message = self.transcript.admit(made)
            result = Result(call.output, call.error)
            self.transcript.add(message, [_result_message(c, result, position) for c in message.tool_calls or []])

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
        self.host.closed = True
        self._talking.cancel()


def _result_message(call: ToolCall, result: Result, position: int | None) -> Message:
    return Message(
        role="tool", id=call.id, content=result.text, error=result.error, requestor=call.requestor, call=position
    )


def _text_beside_last_calls(seen: list[Message]) -> str:
    """A user model that spoke along with a tool call often has nothing to add, though the agent never heard it."""
    last = next((message for message in reversed(seen) if message.role != "tool"), None)
    return (last.content or "").strip() if last and last.tool_calls else ""
