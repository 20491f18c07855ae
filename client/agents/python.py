"""`python:FILE:NAME`: an agent function in a process of its own, and if need be in another interpreter."""

import site
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import anyio

from client.agents import function_runner
from client.agents.outages import raise_if_reported, raise_unless_agents_fault
from client.agents.processes.program import Program, ProgramAgent, workspace
from client.agents.relay import Relay
from client.endings import AgentFault, Ended, HangUp
from client.participant import PartyContext
from servers.core.errors import InputError


class PythonAgent(ProgramAgent):
    def __init__(self, target: str, interpreter: str | None, model: str | None, env: Mapping[str, str]) -> None:
        self._target = target
        file, _, name = target.rpartition(":")
        if not file or not name.isidentifier():
            raise InputError("write the agent as python:FILE:NAME, such as python:my_agent.py:agent")
        command = [
            interpreter or sys.executable,
            "-u",
            function_runner.__file__,
            str(Path(file).expanduser().absolute()),
            name,
        ]
        imports = {"PYTHONPATH": str(Path.cwd()), "PYTHONUSERBASE": site.getuserbase()}
        super().__init__(Program(command, model=model, env={**imports, **env}))

    async def check(self) -> None:
        sandbox = partial(self.sandbox_command, notes=[])
        with workspace(self.program, url="", policy="", sandbox=sandbox) as place, anyio.move_on_after(self.patience):
            try:
                async with place.start(self.program.command) as process:
                    await process.finish()
            except* Ended as faults:
                why = str(place.output).rpartition("\n")[2] or faults.exceptions[0]
                raise InputError(f"cannot load the agent {self._target}: {why}") from None

    async def run(self, context: PartyContext, relay: Relay) -> None:
        async with self.workspace(context) as place, place.start(self.program.command) as process:
            place.output.leave_out("stdout")  # it carries our own lines, and the function's prints go to stderr
            while (line := await process.receive()) and line.keys() & {"reply", "usage"}:
                if "reply" in line:
                    await process.send({"message": await relay.exchange(line["reply"])})
                elif context.traffic:
                    context.traffic.report(line["usage"])
            last = line or {}
            raise_if_reported(last.get("outage"))
            if "last_words" in last:
                relay.leave(HangUp(last["last_words"]))
            try:
                await process.finish()
            except AgentFault:
                raise_unless_agents_fault(last.get("failed_requests", []))
                raise
