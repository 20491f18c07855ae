"""`cmd:COMMAND`: any program, started once an episode, that talks to the user through MCP tools."""

from client.agents.processes.program import ProgramAgent
from client.agents.relay import Relay
from client.agents.talk import HOW_TO_TALK, Talk
from client.endings import AgentFault
from client.participant import PartyContext


class CommandAgent(ProgramAgent):
    async def run(self, context: PartyContext, relay: Relay) -> None:
        talk = Talk(relay)
        prompt = self.introduced(context, HOW_TO_TALK)
        async with (
            self.workspace(context, *talk.tools()) as place,
            place.start(self.program.command, prompt) as process,
        ):
            await process.finish()
        if not (relay.connected or talk.left.is_set()):
            raise AgentFault(
                "the agent never connected: it exited without calling start_conversation or any other tool"
            )
