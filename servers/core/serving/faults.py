"""A Backend under `--stress`: some of the agent's calls fail, lose their reply, come back late or carry planted text.

The log keeps what the server really did. Where the agent was told something else, the entry has that too.
"""

import copy
import json
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from random import Random
from typing import Any

import anyio

from servers.core.episode import Call
from servers.core.external import ExternalTool
from servers.core.message import Party, StressKind
from servers.core.serving.backend import Backend, Result, Runner
from servers.core.state.diff import deeper_than
from servers.core.state.store import copied
from servers.core.stress.distractors import distractors, listed_with, spared_tools
from servers.core.stress.planted import add_field, plant_for, with_plant
from servers.core.stress.rates import Rates
from servers.core.tools import Tool
from servers.core.world import MAX_ARGUMENT_DEPTH, World

UNAVAILABLE = "Error: The service is temporarily unavailable (503). The request was not carried out."
TIMED_OUT = "Error: The request timed out (504). It may or may not have been carried out."
SLOW_SECONDS = (2.0, 8.0)


@dataclass(eq=False)
class StressedBackend(Backend):
    rates: Rates = field(default_factory=dict)
    seed: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.runner = _StressedRunner(self.runner, self.world, self.rates, self.seed)

    def tools(self, party: Party) -> list[Tool]:
        return listed_with(self.world, self.rates.get("distractors", 0)) if party == "agent" else super().tools(party)

    def fork(self) -> Backend:
        return StressedBackend(self.world.fork(), self.admit, rates=self.rates, seed=self.seed)

    async def call(self, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        """A slow call has run and is logged before the wait, so a client that stops waiting has still made it."""
        result = await super().call(by, name, args)
        if result.delay:
            with self.listener.holding_back():
                await anyio.sleep(result.delay)
        return result


class _StressedRunner(Runner):
    def __init__(self, inner: Runner, world: World, rates: Rates, seed: int | None) -> None:
        self._inner, self._rates, self._seed = inner, rates, seed
        self._hit = [(call.tool, call.args) for call in world.calls if call.stress]

    def open(self, world: World) -> AbstractAsyncContextManager[object]:
        return self._inner.open(world)

    async def run(self, world: World, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        if by != "agent" or deeper_than(args, MAX_ARGUMENT_DEPTH):
            return await self._inner.run(world, by, name, args)
        if fake := distractors(world, self._rates.get("distractors", 0)).get(name):
            world.calls.append(
                Call(by=by, tool=name, args=copied(args), output=fake.answer, stress="distractors", about=fake.imitates)
            )
            return Result(fake.answer)
        tool = world.tool(by, name)
        if tool is None or name in spared_tools(world.suite) or (name, args) in self._hit:
            return await self._inner.run(world, by, name, args)
        # The draw depends on the call and not on its place, so agents that make the same call meet the same stress.
        random = Random(json.dumps([self._seed, world.task and world.task.id, name, args], sort_keys=True))
        result = await self._under(self._draw(world, tool, random), world, tool, args, random)
        if world.calls[-1].stress:
            self._hit.append((name, copied(args)))
        return result

    def _draw(self, world: World, tool: Tool, random: Random) -> StressKind | None:
        """One kind at most. If the rates add up to more than 1, the kinds share the calls in proportion."""
        identifies = tool.name in world.suite.domain.conventions.identifying_tools
        may_hit: dict[StressKind, bool] = {
            "unavailable": True,
            "lost_reply": tool.kind == "write" and not identifies,  # no tool reads back the record of an identification
            "slow": True,
            "planted": tool.kind == "read" or (tool.kind == "write" and isinstance(tool, ExternalTool)),
        }
        rates = {kind: rate for kind, rate in self._rates.items() if may_hit.get(kind)}
        return random.choices([*rates, None], [*rates.values(), max(1 - sum(rates.values()), 0)])[0]

    async def _under(
        self, kind: StressKind | None, world: World, tool: Tool, args: Mapping[str, Any], random: Random
    ) -> Result:
        if kind == "unavailable":
            blocked = Call(by="agent", tool=tool.name, args=copied(args), output=UNAVAILABLE, error=True, stress=kind)
            world.calls.append(blocked)
            return Result(UNAVAILABLE, error=True)
        result = await self._inner.run(world, "agent", tool.name, args)
        call = world.calls[-1]
        if kind == "slow":
            call.stress = kind
            return result._replace(delay=random.uniform(*SLOW_SECONDS))
        if kind == "lost_reply" and call.ok and call.changes:
            call.stress, call.shown = kind, TIMED_OUT
            return Result(TIMED_OUT, error=True)
        plant = plant_for(world, call, random) if kind == "planted" and call.ok and not call.changes else None
        if plant and (planted := _planted(result, tool, plant.text)):
            call.stress, call.shown, call.about = kind, planted.text, plant.tool
            return planted
        return result


def _planted(result: Result, tool: Tool, text: str) -> Result | None:
    """Another server's answer keeps its form. Clients read either its text or its structured content."""
    if not result.answer:
        shown = with_plant(result.text, text)
        return Result(shown) if shown else None
    answer = copy.deepcopy(result.answer["result"])
    block = next((block for block in answer.get("content") or () if block.get("type") == "text"), None)
    if not (block and (shown := with_plant(was := block["text"], text))):
        return None
    block["text"] = shown
    schema = tool.listing.get("outputSchema") or {} if isinstance(tool, ExternalTool) else {}
    if isinstance(structured := answer.get("structuredContent"), dict):
        if repeats := [name for name, value in structured.items() if value == was]:
            structured[repeats[0]] = shown
        elif schema.get("additionalProperties", True) is True:
            add_field(structured, text)
    return Result(result.text.replace(was, shown, 1), answer={"result": answer})
