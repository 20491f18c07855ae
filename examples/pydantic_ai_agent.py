"""pydantic-ai.

evaluator run --server airline --agent python:examples/pydantic_ai_agent.py:agent \
    --agent-llm openai/gpt-4.1 --agent-env OPENAI_API_KEY
"""

import os

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

MODEL = os.environ.get("TAU_MODEL", "openai/gpt-4.1").replace("/", ":", 1)


async def agent(conversation):
    # By default, a tool's second error in a row would end the run. Here the model reads it and goes on.
    tools = MCPToolset(conversation.mcp_url, tool_error_behavior="failed")
    async with Agent(MODEL, instructions=conversation.policy, toolsets=[tools]) as support:
        history = []
        async for message in conversation:
            result = await support.run(message, message_history=history)
            history = result.all_messages()
            conversation.say(result.output)
