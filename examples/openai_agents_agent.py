"""The OpenAI Agents SDK.

evaluator run --server airline --agent python:examples/openai_agents_agent.py:agent \
    --agent-llm openai/gpt-4.1 --agent-env OPENAI_API_KEY
"""

import os

from agents import Agent, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp

MODEL = os.environ.get("TAU_MODEL", "gpt-4.1")
set_tracing_disabled(True)


async def agent(conversation):
    async with MCPServerStreamableHttp(
        {"url": conversation.mcp_url}, cache_tools_list=True, client_session_timeout_seconds=120
    ) as tools:
        support = Agent(name="Support", model=MODEL, instructions=conversation.policy, mcp_servers=[tools])
        history = []
        async for message in conversation:
            result = await Runner.run(support, [*history, {"role": "user", "content": message}], max_turns=100)
            history = result.to_input_list()
            conversation.say(result.final_output)
