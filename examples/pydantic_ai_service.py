"""A support service on pydantic-ai, with a JSON API of its own. It remembers each chat by its id.

    MCP_URL=http://127.0.0.1:8765/mcp uvicorn --app-dir examples pydantic_ai_service:app --port 9000

POST /chat takes {"chat": ID, "text": TEXT, "instructions": TEXT}, and gives {"answer": {"text": TEXT}, "usage": ...}.
"""

import os

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

MCP_URL = os.environ.get("MCP_URL", "http://127.0.0.1:8765/mcp")
MODEL = os.environ.get("MODEL", "openai:gpt-4.1")

# By default, a tool's second error in a row would end the run. Here the model reads it and goes on.
support = Agent(MODEL, toolsets=[MCPToolset(MCP_URL, tool_error_behavior="failed")])
histories = {}


async def chat(request):
    body = await request.json()
    history = histories.get(body["chat"])
    result = await support.run(body["text"], message_history=history, instructions=body.get("instructions"))
    histories[body["chat"]] = result.all_messages()
    usage = {"input_tokens": result.usage.input_tokens, "output_tokens": result.usage.output_tokens}
    return JSONResponse({"answer": {"text": result.output}, "usage": usage})


app = Starlette(routes=[Route("/chat", chat, methods=["POST"])])
