"""A scripted model on loopback, with the APIs that real agents use: Chat Completions, Responses, Gemini and Anthropic.

A script is a list of steps, each a text or a (tool, arguments) pair. A request gets the step after those in its
history, so an agent that forgets its history never gets to the end. With no script, the model is down.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 120, 30, 17
"""What each answer says that it used. The cached tokens are a part of the input."""


class Api:
    """One request. `whole` answers it in one piece, and `events` as a stream."""

    def __init__(self, request, script):
        self.request = request
        self.turns = self.count_turns()
        self.id = f"call_{self.turns}"
        step = script[min(self.turns, len(script) - 1)] if self.tools() else "Nothing to do."
        self.text, self.tool, self.arguments = (step, None, None) if isinstance(step, str) else (None, *step)
        if self.tool:  # each agent puts a prefix of its own on the names
            self.tool = next((name for name in self.tools() if name.endswith(self.tool)), self.tool)

    def count_turns(self):
        return sum(message["role"] == "assistant" for message in self.request["messages"])


class ChatCompletions(Api):
    def tools(self):
        return [tool["function"]["name"] for tool in self.request.get("tools") or []]

    def system(self):
        return [message for message in self.request["messages"] if message["role"] in ("system", "developer")]

    def whole(self, key="message", kind="chat.completion"):
        message = {"role": "assistant", "content": self.text}
        if self.tool:
            function = {"name": self.tool, "arguments": json.dumps(self.arguments)}
            message["tool_calls"] = [{"index": 0, "id": self.id, "type": "function", "function": function}]
        choice = {"index": 0, key: message, "finish_reason": "tool_calls" if self.tool else "stop"}
        usage = {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        return {"id": self.id, "object": kind, "created": 1, "model": "scripted", "choices": [choice], "usage": usage}

    def events(self):
        return [self.whole("delta", "chat.completion.chunk")]


class Responses(Api):
    def count_turns(self):
        return sum(i.get("type") == "function_call" or i.get("role") == "assistant" for i in self.request["input"])

    def tools(self):
        """Each with its namespace, if it has one. For some models, Codex lists them in the input."""
        groups = [group for holder in (self.request, *self.request["input"]) for group in holder.get("tools") or []]
        return {
            tool.get("name", tool["type"]): {"namespace": group["name"]} if group is not tool else {}
            for group in groups
            for tool in group.get("tools", [group])
        }

    def system(self):
        return [self.request.get("instructions"), *(i for i in self.request["input"] if i.get("role") == "developer")]

    def item(self):
        done = {"id": f"item_{self.turns}", "status": "completed"}
        if not self.tool:
            content = [{"type": "output_text", "text": self.text, "annotations": []}]
            return done | {"type": "message", "role": "assistant", "content": content}
        call = {"type": "function_call", "call_id": self.id, "name": self.tool, "arguments": json.dumps(self.arguments)}
        return done | call | self.tools().get(self.tool, {})

    def whole(self):
        usage = {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        usage |= {
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        about = {"id": f"resp_{self.turns}", "object": "response", "created_at": 1, "model": "scripted"}
        return about | {"status": "completed", "output": [self.item()], "usage": usage}

    def events(self):
        return [
            {"type": "response.output_item.done", "output_index": 0, "item": self.item()},
            {"type": "response.completed", "response": self.whole()},
        ]


class Gemini(Api):
    def count_turns(self):
        return sum(content["role"] == "model" for content in self.request["contents"])

    def tools(self):
        return [tool["name"] for group in self.request.get("tools", []) for tool in group["functionDeclarations"]]

    def system(self):
        return self.request.get("systemInstruction")

    def whole(self):
        """Gemini CLI adds `wait_for_previous` to every tool, and this model sets it."""
        call = self.tool and {"functionCall": {"name": self.tool, "args": self.arguments | {"wait_for_previous": True}}}
        content = {"role": "model", "parts": [call or {"text": self.text}]}
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS - 5, "thoughtsTokenCount": 5}
        return {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}

    def events(self):
        return [self.whole()]


class Anthropic(Api):
    def tools(self):
        return [tool["name"] for tool in self.request.get("tools", [])]

    def system(self):
        return self.request.get("system")

    def events(self):
        if self.tool:
            block = {"type": "tool_use", "id": self.id, "name": self.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(self.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": self.text}
        usage = {
            "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
            "cache_read_input_tokens": CACHED_TOKENS,
            "output_tokens": 1,
        }
        message = {"id": f"msg_{self.turns}", "type": "message", "role": "assistant", "model": "scripted"}
        return [
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": "tool_use" if self.tool else "end_turn"},
                "usage": {"output_tokens": OUTPUT_TOKENS},
            },
            {"type": "message_stop"},
        ]


_BY_PATH = {"/completions": ChatCompletions, "/responses": Responses, "enerateContent": Gemini, "/messages": Anthropic}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = next((api for end, api in _BY_PATH.items() if self.path.partition("?")[0].endswith(end)), None)
        if api is None:
            return self.send_error(404)
        if not self.server.script:
            return self.refuse()
        self.server.asked.append(asked := api(request, self.server.script))
        streamed = request.get("stream") or "alt=sse" in self.path
        body = "".join(map(_frame, asked.events())) if streamed else json.dumps(asked.whole())
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body.encode())

    def refuse(self):
        body = json.dumps({"error": {"code": 503, "message": "The scripted model is down."}}).encode()
        self.send_response(503)
        for name, value in {"Content-Length": len(body), "Retry-After": 0, "X-Should-Retry": "false"}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def _frame(event):
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


@contextmanager
def scripted_model(script):
    """Yields a server with `asked`, an `Api` for each request, and the `env` that leads any agent to it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        server.script, server.asked = script, []
        server.env = {"OPENAI_BASE_URL": f"{url}/v1", "GOOGLE_GEMINI_BASE_URL": url, "ANTHROPIC_BASE_URL": url}
        server.env |= dict.fromkeys(("OPENAI_API_KEY", "GEMINI_API_KEY", "ANTHROPIC_API_KEY"), "dummy-key-for-tests")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
