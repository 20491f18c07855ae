"""What a run asks of the installation: an environment for each episode, a task's target, and a verdict."""

from __future__ import annotations

import json
import os
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING, Any

import anyio
import anyio.to_thread

from servers.core.episode import Call, Episode
from servers.core.external import Briefing, ExternalTool, GradingServer, Solved, TheirVerdict
from servers.core.message import ROLE, Party
from servers.core.serving.backend import Result, Runner
from servers.core.state.diff import deeper_than
from servers.core.state.store import Database, Snapshot, Store
from servers.core.task import Task
from servers.core.tools import Tool
from servers.core.world import MAX_ARGUMENT_DEPTH, World
from servers.external.tau2.process import OWN_VARIABLES, Worker, WorkerError

if TYPE_CHECKING:
    from servers.core.suite import Suite

_episode_numbers = count()


@dataclass(eq=False, kw_only=True)
class Tau2Server(GradingServer):
    worker: Worker
    data: Database
    judges_facts: bool = False
    """From version 2.0 on, the judge also decides whether the agent stated the facts."""
    _runs: int = field(default=0, init=False)

    def runner(self) -> Runner:
        return _Tau2Runner(self)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._runs += 1
        try:
            yield
        finally:
            self._runs -= 1
            if not self._runs:
                self.worker.stop()

    async def solve(self, suite: Suite, tasks: Sequence[Task]) -> None:
        for task in tasks:
            await anyio.to_thread.run_sync(self.solution, suite, task)

    def play(self, task: Task, calls: Sequence[Call]) -> Solved:
        asked = [call.model_dump(include={"by", "tool", "args"}) for call in calls if call.ran]
        reply = self.worker.ask("play", task=task.original, calls=asked)
        self.note(task, reply)
        start = _store(self.data, reply["start"])
        store, played, answers = start.fork(), [], iter(reply["answers"])
        for call in calls:
            answer = next(answers) if call.ran else None
            played.append(_logged(store, call.by, call.tool, call.args, answer).marked_like(call) if answer else call)
        return Solved(start=reply["start"], calls=played, target=store.snapshot(start))

    def verdict(self, task: Task, episode: Episode, judge: Mapping[str, Any] | None) -> TheirVerdict:
        ending = "user_stop" if episode.ending == "user_stop" else "agent_stop"
        messages, graded = list(_messages(task, episode)), dict(task.original or {})
        if episode.unheard and task.criteria.communicate_info:
            graded["evaluation_criteria"] = graded["evaluation_criteria"] | {"communicate_info": None}
        judge = judge if task.needs_judge or self.judges_facts else None
        keys = {name: value for name, value in os.environ.items() if name not in OWN_VARIABLES} if judge else {}
        reply = self.worker.ask("grade", task=graded, messages=messages, ending=ending, judge=judge, variables=keys)
        return TheirVerdict(reply["verdict"], reply["requests"])

    def note(self, task: Task, reply: Mapping[str, Any]) -> None:
        self.starts[task.id], self.briefings[task.id] = reply["start"], read_briefing(reply["briefing"])


def read_briefing(raw: Mapping[str, Any]) -> Briefing:
    policy, prompts = raw["policy"], raw["prompts"]
    agents_prompt = prompts["agent"].replace(policy, "{policy}") if policy.strip() else prompts["agent"]
    tools = {party: [read_tool(json.dumps(tool)) for tool in tools] for party, tools in raw["tools"].items()}
    return Briefing(_shared(policy), _shared(agents_prompt), prompts["user"], tools)


@cache
def read_tool(text: str, listed: bool = True) -> Tool:
    """Episodes that are shown the same tool share one object, and so one MCP listing."""
    raw = json.loads(text)
    only_reads = not raw["writes"] and raw["kind"] in ("read", "think")
    listing = {"name": raw["name"], "description": raw.get("description"), "inputSchema": raw["parameters"]}
    listing["annotations"] = {"readOnlyHint": only_reads, "openWorldHint": False}
    return replace(ExternalTool.of(listing, raw["kind"], listed), mutates=raw["writes"])


@cache
def _shared(text: str) -> str:
    return text


class _Tau2Runner(Runner):
    def __init__(self, server: Tau2Server) -> None:
        self._server, self._number = server, next(_episode_numbers)
        self._unanswered = False

    @asynccontextmanager
    async def open(self, world: World) -> AsyncIterator[None]:
        reply = await self._ask("open", task=world.task and world.task.original)
        if world.task:
            self._server.note(world.task, reply)
        world.store.restore(reply["start"])
        world.start = world.store.fork()
        try:
            yield
            if self._unanswered:  # the episode's time ran out in a call, which is not the agent's fault if it hangs
                await self._ask("close")
        finally:
            with suppress(WorkerError):
                await self._ask("close")

    async def run(self, world: World, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        if deeper_than(args, MAX_ARGUMENT_DEPTH):
            call = world.call(by, name, args)  # which refuses them
        else:
            self._unanswered = True
            answer = await self._ask("call", by=by, tool=name, args=args)
            self._unanswered = False
            world.calls.append(call := _logged(world.store, by, name, args, answer))
        return Result(call.output, call.error)

    async def _ask(self, method: str, **arguments: Any) -> Any:
        ask = partial(self._server.worker.ask, method, episode=self._number, **arguments)
        return await anyio.to_thread.run_sync(ask, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))


def _store(data: Database, state: Snapshot) -> Store:
    store = Store(data)
    store.restore(state)
    return store


def _logged(store: Store, by: Party, tool: str, args: Mapping[str, Any], answer: Mapping[str, Any]) -> Call:
    """The entry of the log for the worker's answer to a call. The store is brought to the state after it."""
    call = Call(by=by, tool=tool, args=dict(args), output=answer["output"], error=answer["error"])
    if answer["state"] is not None:
        now = _store(store.base, answer["state"])
        call.changes = store.diff(now)
        store.restore(now.snapshot(store))
    return call


def _messages(task: Task, episode: Episode) -> Iterator[dict[str, Any]]:
    """The conversation after the task's history, with the calls that reached the installation and what it answered."""
    said, sent = episode.messages[len(task.history) :], 0

    def turn(text: str | None, calls: Sequence[Call]) -> Iterator[dict[str, Any]]:
        named = [({"id": f"call_{n}", "requestor": ROLE[call.by]}, call) for n, call in enumerate(calls, sent)]
        named = [(about, call) for about, call in named if call.ran]
        made = [about | {"name": call.tool, "arguments": call.args} for about, call in named]
        if made:
            yield {"role": ROLE[calls[0].by], "content": text, "tool_calls": made}
        yield from (about | {"role": "tool", "content": call.output, "error": call.error} for about, call in named)

    for position, message in enumerate(said):
        results = said[position + 1 : position + 1 + len(message.tool_calls or [])]
        reached = max((result.call + 1 for result in results if result.call is not None), default=0)
        if message.is_speech:
            yield {"role": message.role, "content": message.content}
        elif reached > sent:
            yield from turn(message.content, episode.calls[sent:reached])
            sent = reached
    for call in episode.calls[sent:] if episode.unheard else ():
        yield from turn(None, [call])
        sent += 1
