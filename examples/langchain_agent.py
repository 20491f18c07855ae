"""LangChain.

evaluator run --server airline --agent python:examples/langchain_agent.py:agent \
    --agent-llm openai/gpt-4.1 --agent-env OPENAI_API_KEY
"""

import os

from langchain.agents import create_agent
from langchain.mcp import MCPAdapter

MODEL = os.environ.get("TAU_MODEL", "openai/gpt-4.1").replace("/", ":", 1)


async def agent(conversation):
    async with MCPAdapter(conversation.mcp_url) as tools:
        support = create_agent(MODEL, await tools.list_tools(), system_prompt=conversation.policy)
        history = []
        async for message in conversation:
            history = (await support.ainvoke({"messages": [*history, ("user", message)]}))["messages"]
            conversation.say(str(history[-1].text))
