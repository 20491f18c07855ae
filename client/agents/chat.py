"""`chat:COMMAND`: a chat program, started once a turn. What it prints on standard output is its reply."""

from client.agents.processes.program import ProgramAgent, as_text
from client.agents.relay import Relay
from client.participant import PartyContext


class ChatAgent(ProgramAgent):
    async def run(self, context: PartyContext, relay: Relay) -> None:
        command = self.program.command
        async with self.workspace(context) as place:
            while (message := await relay.hear()) is not None:
                async with place.start(command, message) as process:
                    if "{prompt}" not in command:
                        await process.write(as_text(message) + "\n")
                    relay.say((await process.finish()).strip())
                command = self.program.resume
