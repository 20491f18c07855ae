"""Only tools that do nothing but read are advertised as read-only."""

import mcp
import pytest

from evaluator import Harness, TauBench
from tests.support.agents import one_episode, printed, python_command

LISTING = """
import json, os, urllib.request
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode()
text = urllib.request.urlopen(urllib.request.Request(os.environ["TAU_MCP_URL"], body, headers)).read().decode()
tools = json.loads(text[text.index("{"):])["result"]["tools"]
print(json.dumps({tool["name"]: tool["annotations"]["readOnlyHint"] for tool in tools}))
"""


@pytest.mark.parametrize("domain", ["mock", "airline", "retail", "telecom", "banking"])
def test_a_hand_over_is_not_read_only(domain):
    hints = {}

    async def agent(conversation):
        async with mcp.Client(conversation.mcp_url) as client:
            hints.update({tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools})

    Harness(agent, TauBench(domain), num_tasks=1).run()
    assert hints["transfer_to_human_agents"] is False and hints.get("calculate", True)
    assert all(hint for name, hint in hints.items() if name.startswith("get_"))


def test_talking_is_not_read_only():
    hints = printed(one_episode(f"cmd:{python_command(LISTING)}")[0])
    assert [hints[name] for name in ("send_message_to_user", "end_conversation", "get_users")] == [False, False, True]
