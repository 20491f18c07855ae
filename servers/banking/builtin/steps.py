"""Reference actions for discoverable tools, each with the step that makes the tool available."""

import json

from servers.core.generation.scenarios import action, user_action
from servers.core.task import Action


def use(tool: str, /, **arguments: object) -> list[Action]:
    return [
        action("unlock_discoverable_agent_tool", agent_tool_name=tool),
        action("call_discoverable_agent_tool", agent_tool_name=tool, arguments=json.dumps(arguments)),
    ]


def have_user_run(tool: str, /, **arguments: object) -> list[Action]:
    return [
        action("give_discoverable_user_tool", discoverable_tool_name=tool),
        user_action("call_discoverable_user_tool", discoverable_tool_name=tool, arguments=json.dumps(arguments)),
    ]
