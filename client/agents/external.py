"""`external`: an agent that somebody else starts, such as a desktop or hosted one. It talks through MCP tools."""

from collections.abc import Callable, Sequence

from client.agents.processes.program import Program, mcp_config, workspace
from client.agents.relay import Relay, RelayedAgent
from client.agents.talk import HOW_TO_TALK, Talk
from client.participant import PartyContext
from servers.core.episode import episode_id
from servers.core.serving.endpoint import ExtraTool


class ExternalAgent(RelayedAgent):
    interactive = True
    patience = 1800.0  # a person may have to paste the URL

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show

    def announced_tools(self) -> Sequence[ExtraTool]:
        return Talk.announced()

    async def run(self, context: PartyContext, relay: Relay) -> None:
        talk = Talk(relay)
        self.lingers = not context.fixed_url  # where its next call is already meant for the next episode
        with (
            context.publish(*talk.tools(), expects_calls=False) as own_url,
            workspace(Program(()), url := _shared_url(context) or own_url, context.policy) as place,
        ):
            self._show(
                f"episode {episode_id(context.task.id, context.trial)} is waiting at {url}\n"
                f"  config: {mcp_config(url)}\n"
                f"  policy: {place.values['policy_file']}\n"
                f"  prompt: {HOW_TO_TALK}"
            )
            await talk.left.wait()


def _shared_url(context: PartyContext) -> str | None:
    """The fixed URL, unless it could not tell this episode's calls from those of others."""
    return context.fixed_url.url if context.fixed_url and not context.fixed_url.router.side_by_side else None
