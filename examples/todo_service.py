"""A service for the mock domain that needs no key: it adds a to-do once it knows the title and the user.

python examples/todo_service.py
"""

import os
import re

import mcp
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

MCP_URL = os.environ.get("MCP_URL", "http://127.0.0.1:8765/mcp")


async def answer(said):
    title, user_id = re.search(r"titled '(.+)'", "\n".join(said)), re.search(r"user_\d+", "\n".join(said))
    if not title:
        return "I can only add to-dos."
    if not user_id:
        return "What is your user id?"
    if not said[-1].startswith("Yes"):
        return f"Shall I add {title[1]}?"
    async with mcp.Client(MCP_URL) as tools:
        await tools.call_tool("create_task", {"user_id": user_id[0], "title": title[1]})
    return "That is done. Anything else?"


async def chat(request):
    said = [message["content"] for message in (await request.json())["messages"] if message["role"] == "user"]
    return JSONResponse({"choices": [{"message": {"role": "assistant", "content": await answer(said)}}]})


if __name__ == "__main__":
    uvicorn.run(Starlette(routes=[Route("/v1/chat/completions", chat, methods=["POST"])]), port=9000, log_level="error")
