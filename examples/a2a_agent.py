"""A deployed A2A agent. It finds each episode's tools and policy in the metadata of the user's messages.

python examples/a2a_agent.py 9999 &
evaluator run --server airline --agent a2a:http://127.0.0.1:9999 --user llm:openai/gpt-4.1
"""

import sys

import uvicorn
from a2a.helpers import new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard, AgentInterface
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from starlette.applications import Starlette


class Support(AgentExecutor):
    def __init__(self):
        self.histories = {}

    async def execute(self, context, event_queue):
        episode = context.message.metadata
        tools = MCPToolset(episode["tau_mcp_url"], tool_error_behavior="failed")
        agent = Agent("openai:gpt-4.1", instructions=episode["tau_policy"], toolsets=[tools])
        result = await agent.run(context.get_user_input(), message_history=self.histories.get(context.context_id))
        self.histories[context.context_id] = result.all_messages()
        await event_queue.enqueue_event(new_text_message(result.output, context_id=context.context_id))

    async def cancel(self, context, event_queue):
        raise NotImplementedError


def app(url, executor):
    interface = AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")
    card = AgentCard(name="Support", description="Customer service", version="1", supported_interfaces=[interface])
    handler = DefaultRequestHandler(executor, InMemoryTaskStore(), card)
    return Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


if __name__ == "__main__":
    port = int(sys.argv[1])
    uvicorn.run(app(f"http://127.0.0.1:{port}", Support()), port=port)
