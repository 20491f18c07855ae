"""`external`: an agent that somebody else starts, such as a desktop or hosted one. It talks through MCP tools."""

from collections.abc import Callable

from client.agents.processes.program import Program, mcp_config, workspace
from client.agents.relay import Relay, RelayedAgent
from client.agents.talk import HOW_TO_TALK, Talk
from client.participant import PartyContext
from servers.core.episode import episode_id


class ExternalAgent(RelayedAgent):
    interactive = True
    patience = 1800.0  # a person may have to paste the URL

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show

    async def run(self, context: PartyContext, relay: Relay) -> None:
        talk = Talk(relay)
        with context.publish(*talk.tools()) as url, workspace(Program(()), url, context.policy) as place:
            self._show(
                f"episode {episode_id(context.task.id, context.trial)} is waiting at {url}\n"
                f"  config: {mcp_config(url)}\n"
                f"  policy: {place.values['policy_file']}\n"
                f"  prompt: {HOW_TO_TALK}"
            )
            await talk.left.wait()
