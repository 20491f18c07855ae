"""A support service on the OpenAI Agents SDK, behind a Chat Completions endpoint.

    MCP_URL=http://127.0.0.1:8765/mcp uvicorn --app-dir examples openai_agents_service:app --port 9000

It keeps one MCP connection for its whole life, and traces its requests with OpenTelemetry.
"""

import json
import os
from contextlib import asynccontextmanager

from agents import Agent, Runner, set_default_openai_api, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from opentelemetry import propagate, trace
from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

MCP_URL = os.environ.get("MCP_URL", "http://127.0.0.1:8765/mcp")
MODEL = os.environ.get("MODEL", "gpt-4.1")
set_default_openai_api("chat_completions")  # which most model servers speak
tracer = trace.get_tracer("support")
set_tracing_disabled(True)  # the SDK's own traces, which it would upload to OpenAI


@asynccontextmanager
async def lifespan(app):
    async with MCPServerStreamableHttp({"url": MCP_URL}, client_session_timeout_seconds=120) as tools:
        yield {"support": Agent(name="Support", model=MODEL, mcp_servers=[tools])}


async def chat(request):
    body = await request.json()
    with tracer.start_as_current_span("chat", propagate.extract(request.headers)):
        result = await Runner.run(request.state.support, body["messages"], max_turns=100)
    used = result.context_wrapper.usage
    about = {"model": MODEL, "usage": {"prompt_tokens": used.input_tokens, "completion_tokens": used.output_tokens}}
    message = {"role": "assistant", "content": result.final_output}
    if not body.get("stream"):
        return JSONResponse({**about, "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
    chunk = {**about, "choices": [{"index": 0, "delta": message, "finish_reason": "stop"}]}
    return StreamingResponse([f"data: {json.dumps(chunk)}\n\n", "data: [DONE]\n\n"], media_type="text/event-stream")


app = Starlette(routes=[Route("/v1/chat/completions", chat, methods=["POST"])], lifespan=lifespan)
