"""A task's expected actions stay out of an agent's reach."""

import json
from contextlib import suppress
from pathlib import Path

import mcp

from evaluator import Harness, TauBench
from tests.support.data import builtin_suite

MARKER = "PLANTED-7731"


def test_a_marker_in_the_expected_actions_is_in_nothing_that_an_agent_can_list_or_read():
    task = builtin_suite("mock").tasks[0].model_dump(exclude_none=True)
    task["evaluation_criteria"]["actions"][-1]["arguments"]["description"] = MARKER
    Path("tasks.json").write_text(json.dumps([task]))
    seen = []

    async def look_everywhere(conversation):
        async with mcp.Client(conversation.mcp_url) as client:
            seen.extend([conversation.policy, client.instructions, tools := await client.list_tools()])
            seen.extend([await client.call_tool(tool.name, {}) for tool in tools.tools])
            with suppress(mcp.MCPError):
                seen.append(listed := await client.list_resources())
                seen.extend([await client.read_resource(resource.uri) for resource in listed.resources])
            with suppress(mcp.MCPError):
                seen.append(listed := await client.list_prompts())
                seen.extend([await client.get_prompt(prompt.name) for prompt in listed.prompts])
        async for message in conversation:
            seen.append(message)
            return

    results = Harness(look_everywhere, TauBench("mock", suite="tasks.json")).run()
    assert results.episodes[0].ending == "agent_stop"
    assert MARKER in results.episodes[0].reason
    assert "Front Desk" in str(seen) and MARKER not in str(seen)
